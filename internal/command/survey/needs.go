package survey

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/workload"
)

// need is what a namespace must be allowed: its Pods as they would be made again, and those that its workloads would make.
// A workload that is scaled to zero, or a CronJob between runs, is as real as one that runs.
type need struct {
	// running sums the Pods, and wanted what the workloads ask for, whether or not they got it.
	running, wanted corev1.ResourceList
	// pod and container are the largest of each.
	pod, container corev1.ResourceList
	// unstated has the entries that some container lacks. A ResourceQuota on one would refuse that container.
	unstated map[corev1.ResourceName]bool
	// named and unnamed are the containers with no memory limit. The latter's workloads get a new name each time.
	named, unnamed excuse
	families       families
}

type excuse struct{ workloads, containers []string }

type needs struct {
	places
	byNamespace map[string]*need
	decoder     *apiserver.Decoder
	workloads   apiserver.Workloads
	// others has the LimitRanges that the values would not replace.
	others apiserver.Environment
	naming render.Rule
}

func readNeeds(ctx context.Context, cluster Cluster, values *render.Resolved) (*needs, error) {
	places, err := cluster.places(ctx, values)
	if err != nil {
		return nil, err
	}
	n := &needs{
		places: places, byNamespace: map[string]*need{}, decoder: apiserver.NewDecoder(), workloads: apiserver.BuiltInWorkloads(),
		naming: render.Rule{NameSuffixes: workload.NameSuffixes()},
	}
	err = cluster.read(ctx, func(d *manifest.Document) error {
		if d.Object.GetLabels()["app.kubernetes.io/name"] != "lockstep" {
			n.others.Add(d.Object)
		}
		return nil
	}, schema.GroupResource{Resource: "limitranges"})
	if err != nil {
		return nil, err
	}
	return n, cluster.read(ctx, n.add, workloadResources()...)
}

// finished reports whether a Pod or a Job has done its work.
func finished(object *unstructured.Unstructured) bool {
	phase, _, _ := unstructured.NestedString(object.Object, "status", "phase")
	conditions, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions")
	return phase == string(corev1.PodSucceeded) || phase == string(corev1.PodFailed) ||
		object.GetKind() == "Job" && slices.ContainsFunc(conditions, func(item any) bool {
			condition, _ := item.(map[string]any)
			return condition["status"] == "True" && (condition["type"] == "Complete" || condition["type"] == "Failed")
		})
}

// nextPod gives the Pod that a server would store for an object, or nil if it makes none.
func (n *needs) nextPod(object *unstructured.Unstructured) *unstructured.Unstructured {
	pod := object
	if !apiserver.IsPod(object) {
		if pod = n.workloads[object.GroupVersionKind().GroupKind()].Pod(object); pod == nil {
			return nil
		}
	}
	// This fills in the defaults. What a server has stored is valid, and a field too new for us is no fault.
	n.decoder.Decode(pod)
	for _, defaults := range n.others.ContainerDefaults(object.GetNamespace()) {
		defaults.Apply(pod)
	}
	if own := n.of(object.GetNamespace()).ContainerDefaults; n.values.Create.ContainerDefaults {
		apiserver.ContainerDefaults{Requests: asFields(own.Requests), Limits: asFields(own.Limits)}.Apply(pod)
	}
	n.decoder.Release.DefaultPodResources(pod)
	return pod
}

func asFields(list corev1.ResourceList) map[string]any {
	fields := map[string]any{}
	for name, amount := range list {
		fields[string(name)] = amount.String()
	}
	return fields
}

func (n *needs) add(d *manifest.Document) error {
	object := d.Object
	if finished(object) {
		return nil
	}
	next := n.nextPod(object)
	if next == nil {
		return nil
	}
	pod, err := typed[corev1.Pod](next)
	if err != nil {
		return err
	}
	usage, err := apiserver.Usage(next, schema.GroupResource{Resource: "pods"})
	if err != nil {
		return err
	}
	need := n.namespace(object.GetNamespace())
	need.families.add(object, next, containersOf(pod))
	raise(need.pod, usage)
	count := int64(1)
	if apiserver.IsPod(object) {
		addTo(need.running, usage, 1)
	} else {
		count = n.workloads[object.GroupVersionKind().GroupKind()].Count(object)
	}
	controller := metav1.GetControllerOf(object)
	if controller == nil || !n.isBuiltIn(controller) {
		addTo(need.wanted, usage, count)
	}

	for _, container := range containersOf(pod) {
		values := stated(pod, container)
		raise(need.container, values)
		// Not every release lets a Pod's own value satisfy a ResourceQuota.
		own := stated(&corev1.Pod{}, container)
		for _, entry := range computeEntries() {
			_, has := own[entry]
			need.unstated[entry] = need.unstated[entry] || !has
		}
		if _, limited := values[corev1.ResourceLimitsMemory]; limited {
			continue
		}
		if controller == nil && object.GetGenerateName() != "" || controller != nil && apiserver.IsPod(object) && !n.isBuiltIn(controller) {
			need.unnamed.containers = including(need.unnamed.containers, container.Name)
		} else {
			names := n.naming.WorkloadNames(object)
			need.named.workloads = including(need.named.workloads, names[len(names)-1])
			need.named.containers = including(need.named.containers, container.Name)
		}
	}
	return nil
}

func (n *needs) isBuiltIn(controller *metav1.OwnerReference) bool {
	_, known := n.workloads[schema.FromAPIVersionAndKind(controller.APIVersion, controller.Kind).GroupKind()]
	return known
}

func (n *needs) namespace(name string) *need {
	if n.byNamespace[name] == nil {
		n.byNamespace[name] = &need{
			running: corev1.ResourceList{}, wanted: corev1.ResourceList{}, pod: corev1.ResourceList{}, container: corev1.ResourceList{},
			unstated: map[corev1.ResourceName]bool{}, families: families{},
		}
	}
	return n.byNamespace[name]
}

func computeEntries() []corev1.ResourceName { return Headline()[1:] }

// raise makes each entry at least as high as in another list.
func raise(highest, other corev1.ResourceList) {
	for name, amount := range other {
		if known, has := highest[name]; !has || amount.Cmp(known) > 0 {
			highest[name] = amount
		}
	}
}

// including keeps a list sorted, and each name in it once.
func including(sorted []string, names ...string) []string {
	for _, name := range names {
		if i, found := slices.BinarySearch(sorted, name); !found {
			sorted = slices.Insert(sorted, i, name)
		}
	}
	return sorted
}
