package doctor

import (
	"context"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/kube"
)

// Workload names the object that people wrote, and not one that a controller made from it.
type Workload struct {
	Namespace string `json:"namespace"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`
}

func (w Workload) String() string { return fmt.Sprintf("%s %s/%s", w.Kind, w.Namespace, w.Name) }

// workloads reads a cluster's workloads, each once.
type workloads struct {
	client *kube.Client
	kinds  apiserver.Workloads
	read   map[corev1.ObjectReference]stored
}

// stored has no object if that is gone, or if the caller may not read it.
type stored struct {
	object *unstructured.Unstructured
	gone   bool
}

// newWorkloads knows the built-in kinds and, unless plan is nil, those of the values.
func newWorkloads(client *kube.Client, plan *Plan) *workloads {
	w := &workloads{client: client, kinds: apiserver.BuiltInWorkloads(), read: map[corev1.ObjectReference]stored{}}
	if plan == nil {
		return w
	}
	for _, r := range plan.rules {
		for _, k := range r.Kinds {
			w.kinds.Add(schema.GroupKind{Group: k.Group, Kind: k.Kind.Kind},
				apiserver.Workload{Resource: k.Resource, Template: k.PodTemplate, Replicas: k.Replicas, Custom: k.Definition})
		}
	}
	return w
}

func (w *workloads) get(ctx context.Context, ref corev1.ObjectReference) (stored, error) {
	if known, found := w.read[ref]; found {
		return known, nil
	}
	mapping, err := w.client.Mapper.RESTMapping(ref.GroupVersionKind().GroupKind())
	var s stored
	if err == nil {
		namespace := ref.Namespace
		if mapping.Scope.Name() == meta.RESTScopeNameRoot {
			namespace = ""
		}
		s.object, err = w.client.Dynamic.Resource(mapping.Resource).Namespace(namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	}
	switch {
	case kube.Unauthorized(err) != "":
	case apierrors.IsNotFound(err), meta.IsNoMatchError(err), err == nil && ref.UID != "" && s.object.GetUID() != ref.UID:
		s = stored{gone: true}
	case err != nil:
		return s, fmt.Errorf("cannot read the %s %s/%s: %w", ref.Kind, ref.Namespace, ref.Name, w.client.Explain(err))
	}
	w.read[ref] = s
	return s, nil
}

// maxOwners bounds a walk up the owners, which a client could make a loop.
const maxOwners = 8

// top follows an object's controllers as far as the caller may read them.
func (w *workloads) top(ctx context.Context, object *unstructured.Unstructured) (Workload, error) {
	top := Workload{object.GetNamespace(), object.GetKind(), object.GetName()}
	for range maxOwners {
		owner := metav1.GetControllerOf(object)
		if owner == nil {
			break
		}
		s, err := w.get(ctx, corev1.ObjectReference{APIVersion: owner.APIVersion, Kind: owner.Kind, Namespace: top.Namespace, Name: owner.Name, UID: owner.UID})
		if err != nil || s.gone || s.object != nil && s.object.GetNamespace() == "" {
			return top, err
		}
		if top.Kind, top.Name = owner.Kind, owner.Name; s.object == nil {
			break
		}
		object = s.object
	}
	return top, nil
}

// isRunning reports whether an object is a Pod that has not finished, or a workload that wants Pods.
func (w *workloads) isRunning(o *unstructured.Unstructured) bool {
	if apiserver.IsPod(o) {
		phase, _, _ := unstructured.NestedString(o.Object, "status", "phase")
		return o.GetDeletionTimestamp() == nil && phase != string(corev1.PodSucceeded) && phase != string(corev1.PodFailed)
	}
	_, isWorkload := w.kinds[o.GroupVersionKind().GroupKind()]
	return isWorkload && w.wanted(o) > 0
}

// wanted is how many Pods an object wants now. It is one for a kind that does not say.
func (w *workloads) wanted(o *unstructured.Unstructured) int64 {
	conditions, _, _ := unstructured.NestedSlice(o.Object, "status", "conditions")
	finished := o.GetKind() == "Job" && slices.ContainsFunc(conditions, func(item any) bool {
		condition, _ := item.(map[string]any)
		return condition["status"] == "True" && (condition["type"] == "Complete" || condition["type"] == "Failed")
	})
	if finished || o.GetDeletionTimestamp() != nil {
		return 0
	}
	return w.kinds[o.GroupVersionKind().GroupKind()].Count(o)
}

// lacksPods reports whether a controller that was refused at some moment still has fewer Pods than it wants.
func (w *workloads) lacksPods(ctx context.Context, o *unstructured.Unstructured, refused time.Time) (bool, error) {
	status := func(field string) int64 {
		n, _, _ := unstructured.NestedInt64(o.Object, "status", field)
		return n
	}
	wanted := w.wanted(o)
	switch kind := o.GroupVersionKind().GroupKind().String(); kind {
	case "Deployment.apps":
		return status("updatedReplicas") < wanted, nil
	case "Job.batch":
		if completions, stated, _ := unstructured.NestedInt64(o.Object, "spec", "completions"); stated {
			wanted = min(wanted, completions-status("succeeded"))
		}
		return status("active") < wanted, nil
	case "CronJob.batch":
		jobs, err := w.madeBy(ctx, o, batchv1.SchemeGroupVersion.WithResource("jobs"))
		isLater := func(job *unstructured.Unstructured) bool { return !job.GetCreationTimestamp().Time.Before(refused) }
		return wanted > 0 && !slices.ContainsFunc(jobs, isLater), err
	case "StatefulSet.apps", "DaemonSet.apps":
		// In older releases of Kubernetes, these controllers write no status while they are being refused.
		pods, err := w.madeBy(ctx, o, corev1.SchemeGroupVersion.WithResource("pods"))
		has := int64(len(slices.DeleteFunc(pods, func(pod *unstructured.Unstructured) bool { return !w.isRunning(pod) })))
		if kind == "DaemonSet.apps" && wanted > 0 {
			wanted, has = status("desiredNumberScheduled"), min(has, status("updatedNumberScheduled"))
		}
		return has < wanted, err
	}
	return status("replicas") < wanted, nil
}

// madeBy lists the objects that a controller has. There are none if the caller may not list them.
func (w *workloads) madeBy(ctx context.Context, owner *unstructured.Unstructured, resource schema.GroupVersionResource) ([]*unstructured.Unstructured, error) {
	selector, _, _ := unstructured.NestedStringMap(owner.Object, "spec", "selector", "matchLabels")
	var made listing
	err := made.add(ctx, w.client, resource, owner.GetNamespace(), labels.Set(selector).String())
	return slices.DeleteFunc(made.objects, func(o *unstructured.Unstructured) bool { return !metav1.IsControlledBy(o, owner) }), err
}
