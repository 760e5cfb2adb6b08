package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/kube"
)

const templateGroup = "templates.gatekeeper.sh"

// listing is the objects of some resources, or why they are not all known.
type listing struct {
	objects []*unstructured.Unstructured
	// forbidden is what the caller may not do: "list namespaces".
	forbidden string
}

// add lists a resource. One that is not served has no objects.
func (l *listing) add(ctx context.Context, client *kube.Client, resource schema.GroupVersionResource, namespace, selector string) error {
	objects, err := client.List(ctx, resource, namespace, selector)
	l.objects = append(l.objects, objects...)
	if action := kube.Unauthorized(err); action != "" {
		l.forbidden = action
	} else if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("cannot list %s: %w", resource.Resource, err)
	}
	return nil
}

func (l *listing) find(like *unstructured.Unstructured) *unstructured.Unstructured {
	for _, o := range l.objects {
		if identity(o) == identity(like) {
			return o
		}
	}
	return nil
}

func identity(o *unstructured.Unstructured) string {
	return o.GetKind() + " " + strings.TrimPrefix(o.GetNamespace()+"/"+o.GetName(), "/")
}

// engineOf gives the engine that an admission object belongs to, or "".
func engineOf(o *unstructured.Unstructured) string {
	switch o.GroupVersionKind().Group {
	case admissionregistrationv1.GroupName:
		return "cel"
	case chartmeta.ConstraintGroup, templateGroup:
		return "rego"
	default:
		return ""
	}
}

// listInstalled gives, by engine, the admission objects of every release.
func listInstalled(ctx context.Context, client *kube.Client, policyVersion string) (map[string]*listing, error) {
	cel, rego := &listing{}, &listing{}
	if policyVersion != "" {
		gv := schema.GroupVersion{Group: admissionregistrationv1.GroupName, Version: policyVersion}
		for _, resource := range []string{"validatingadmissionpolicies", "validatingadmissionpolicybindings"} {
			if err := cel.add(ctx, client, gv.WithResource(resource), "", chartmeta.RuleLabel); err != nil {
				return nil, err
			}
		}
	}
	constraints := schema.GroupVersion{Group: chartmeta.ConstraintGroup, Version: "v1beta1"}
	kinds, err := client.Resources(ctx, constraints)
	if err != nil {
		return nil, err
	}
	for _, kind := range kinds {
		if strings.HasPrefix(kind.Kind, "Lockstep") && !strings.Contains(kind.Name, "/") {
			if err := rego.add(ctx, client, constraints.WithResource(kind.Name), "", chartmeta.RuleLabel); err != nil {
				return nil, err
			}
		}
	}
	if len(rego.objects) > 0 {
		err = rego.add(ctx, client, schema.GroupVersionResource{Group: templateGroup, Version: "v1", Resource: "constrainttemplates"}, "", "")
	}
	return map[string]*listing{"cel": cel, "rego": rego}, err
}

// ofRule picks a rule's objects on one engine.
func (e *exam) ofRule(objects []*unstructured.Unstructured, name, engine string) []*unstructured.Unstructured {
	var picked []*unstructured.Unstructured
	for _, o := range objects {
		if engineOf(o) == engine && o.GetLabels()[chartmeta.RuleLabel] == name && releaseOf(o) == e.release {
			picked = append(picked, o)
		}
	}
	return picked
}

// drift lists how a rule's installed objects differ from the rendered ones.
func (e *exam) drift(r rule, engine string) []string {
	installed, rendered := e.installed[engine], listing{objects: e.ofRule(e.rendered, r.Name, engine)}
	for _, o := range e.rendered {
		kind, _, _ := unstructured.NestedString(o.Object, "spec", "crd", "spec", "names", "kind")
		if kind != "" && slices.ContainsFunc(rendered.objects, func(c *unstructured.Unstructured) bool { return c.GetKind() == kind }) {
			rendered.objects = append(rendered.objects, o)
		}
	}
	var gaps []string
	for _, want := range rendered.objects {
		if got := installed.find(want); got == nil {
			gaps = append(gaps, "not installed: "+identity(want)+" is missing")
		} else if d := difference(withoutSource(want), withoutSource(got)); d != "" {
			gaps = append(gaps, fmt.Sprintf("different from the values: in %s, %s", identity(want), d))
		}
	}
	for _, got := range e.ofRule(installed.objects, r.Name, engine) {
		if rendered.find(got) == nil {
			gaps = append(gaps, "different from the values: "+identity(got)+" is left over")
		}
	}
	return gaps
}

// leftOver finds the installed rules that the values no longer have.
func (e *exam) leftOver() []string {
	var gaps []string
	for _, engine := range engines() {
		for _, o := range e.installed[engine].objects {
			name := o.GetLabels()[chartmeta.RuleLabel]
			if name != "" && releaseOf(o) == e.release && !slices.ContainsFunc(e.plan.rules, func(r rule) bool { return r.Name == name }) {
				gaps = append(gaps, fmt.Sprintf("left over: rule %s is installed, but is not in the values", name))
			}
		}
	}
	slices.Sort(gaps)
	return slices.Compact(gaps)
}

// some names the first few of what may be thousands.
func some(names []string) string {
	const shown = 5
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
