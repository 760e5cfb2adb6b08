package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/render"
)

// quotaRule stands where a rule's name would for what a ResourceQuota refuses. No rule's name has a capital.
const quotaRule = "ResourceQuota"

// underQuota gives a copy of an admitted Pod as its namespace's quota will see it. That is with the values' defaults,
// unless the quota is made without them: values that hold both back are on their way to having both.
func (c *Checker) underQuota(pod *unstructured.Unstructured, namespace render.Namespace) *unstructured.Unstructured {
	pod = pod.DeepCopy()
	if create := c.bundle.Create; create.ContainerDefaults || !create.Quotas {
		asDefaults(namespace.ContainerDefaults).Apply(pod)
	}
	return pod
}

// refuseByQuota reports why the values' quota would refuse an admitted Pod of a cluster, however much room it has.
func (t *trial) refuseByQuota(pod *unstructured.Unstructured, via string) {
	namespace := t.namespace(pod.GetNamespace())
	if t.document.Resource.Empty() || len(namespace.Quota) == 0 {
		return
	}
	pod = t.underQuota(pod, namespace)
	found, err := lackingValues(pod, namespace.Quota)
	if err == nil && len(found) == 0 && via == "Pod" {
		// A running Pod that is too large shows under overQuota, but a CronJob may have none just now.
		found, err = excesses(pod, namespace.Quota)
	}
	if err != nil {
		t.fail(err)
	}
	for i := range found {
		found[i].Rule, found[i].Action, found[i].Via, found[i].Message = quotaRule, engine.Deny, via, quotaRule+": "+found[i].Message
	}
	t.refuse(pod, found...)
}

// lackingValues mirrors the Constraints of the Pod quota evaluator in Kubernetes 1.34: a quota on CPU or memory needs that
// value of every container, unless the Pod has resources of its own.
func lackingValues(object *unstructured.Unstructured, quota corev1.ResourceList) (found []Violation, err error) {
	var pod corev1.Pod
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &pod); err != nil || resourcehelper.IsPodLevelResourcesSet(&pod) {
		return nil, err
	}
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		for _, entry := range slices.Sorted(maps.Keys(quota)) {
			side, stated := "request", container.Resources.Requests
			name, isLimit := strings.CutPrefix(strings.TrimPrefix(string(entry), "requests."), "limits.")
			if isLimit {
				side, stated = "limit", container.Resources.Limits
			}
			if _, has := stated[corev1.ResourceName(name)]; !has && (name == "cpu" || name == "memory") {
				found = append(found, Violation{
					Validation: "missing-value", container: container.Name, field: []string{containerStep, "resources", side + "s", name},
					Message: fmt.Sprintf("container %q has no %s %s, which the quota on %s requires; set one, or give the tier containerDefaults", container.Name, name, side, entry),
				})
			}
		}
	}
	return found, nil
}

func excesses(pod *unstructured.Unstructured, quota corev1.ResourceList) (found []Violation, err error) {
	usage, err := apiserver.Usage(pod, schema.GroupResource{Resource: "pods"})
	for _, entry := range slices.Sorted(maps.Keys(quota)) {
		if need, hard := usage[entry], quota[entry]; need.Cmp(hard) > 0 {
			found = append(found, Violation{
				Validation: "too-large", Message: fmt.Sprintf("one Pod needs %s of %s, and the whole quota is %s; ask for less, or raise the quota", &need, entry, &hard),
			})
		}
	}
	return found, err
}
