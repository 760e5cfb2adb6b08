package describe

import (
	"context"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/tenancy"
)

// surroundings adds the namespace's own objects and its Pod defaults, and reports whether lockstep made any of those. Every
// ResourceQuota and LimitRange can refuse a Pod, so another tool's are among them.
func (c Cluster) surroundings(ctx context.Context, p *page, namespace subject) (hasOurs bool) {
	for _, kind := range []tenancy.Kind{tenancy.ResourceQuota, tenancy.LimitRange, tenancy.NetworkPolicy} {
		objects, err := c.Lister.Labelled(ctx, "", namespace.GetName(), kind.Resource().GroupResource())
		p.unknown(err)
		for _, object := range objects {
			isOurs := object.GetLabels()["app.kubernetes.io/name"] == "lockstep"
			hasOurs = hasOurs || isOurs && (c.Release == "" || object.GetName() == c.Release)
			if isOurs || kind != tenancy.NetworkPolicy {
				p.unknown(p.object(kind, object, isOurs))
			}
		}
	}
	defaults, err := c.podDefaults(ctx, namespace)
	p.unknown(err)
	p.podDefaults(defaults, render.SetByChart)
	return hasOurs || defaults != nil
}

func (p *page) unknown(err error) {
	if err != nil {
		p.add("  Not known: %v", err)
	}
}

func (p *page) object(kind tenancy.Kind, object *unstructured.Unstructured, isOurs bool) error {
	typed := kind.New()
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed); err != nil {
		return err
	}
	from := ""
	if !isOurs {
		from = " (from the " + string(kind) + " " + object.GetName() + ")"
	}
	switch typed := typed.(type) {
	case *corev1.ResourceQuota:
		if typed.Spec.Scopes != nil || typed.Spec.ScopeSelector != nil {
			from += ", for the Pods in its scope"
		}
		p.detail("Quota"+from+": ", amounts(typed.Spec.Hard)...)
		p.detail("  Used: ", amounts(typed.Status.Used)...)
		p.detail("  This namespace waits with a quota of 0, because ", typed.Annotations[tenancy.WaitingAnnotation])
	case *corev1.LimitRange:
		for _, item := range typed.Spec.Limits {
			each := " for each " + strings.Replace(string(item.Type), "Container", "container", 1) + from + ": "
			p.detail("Default requests"+from+": ", amounts(item.DefaultRequest)...)
			p.detail("Default limits"+from+": ", amounts(item.Default)...)
			p.detail("Minimum"+each, amounts(item.Min)...)
			p.detail("Maximum"+each, amounts(item.Max)...)
			p.detail("Largest ratio of limit to request"+each, amounts(item.MaxLimitRequestRatio)...)
		}
	default:
		spec, err := yaml.Marshal(object.Object["spec"])
		p.networkPolicy(strings.TrimSpace(string(spec)), true)
		return err
	}
	return nil
}

// podDefaults are what the installed mutators give to a Pod that states nothing. They are nil if that is nothing.
func (c Cluster) podDefaults(ctx context.Context, namespace subject) (*render.PodDefaults, error) {
	objects, err := c.Lister.Labelled(ctx, chartmeta.TierLabel, "", chartmeta.MutatorResources()...)
	if objects = c.ofRelease(objects); err != nil || len(objects) == 0 {
		return nil, err
	}
	mutators, err := engine.NewMutators(append(slices.Clip(objects), namespace.Unstructured))
	if err != nil {
		return nil, err
	}
	bare := &unstructured.Unstructured{}
	if bare.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(&corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "any"}}}}); err != nil {
		return nil, err
	}
	bare.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Pod"))
	bare.SetNamespace(namespace.GetName())
	bare.SetName("any")
	for _, mutator := range mutators {
		if bare, err = mutator.Mutate(ctx, engine.Request{Object: bare}); err != nil {
			return nil, err
		}
	}
	var pod corev1.Pod
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(bare.Object, &pod); err != nil {
		return nil, err
	}
	spec := pod.Spec
	defaults := &render.PodDefaults{
		NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations, RuntimeClassName: ptr.Deref(spec.RuntimeClassName, ""), HostUsers: spec.HostUsers,
		SecurityContext: spec.SecurityContext, ContainerSecurityContext: spec.Containers[0].SecurityContext,
	}
	if reflect.ValueOf(*defaults).IsZero() {
		return nil, namespace.unread
	}
	return defaults, nil
}
