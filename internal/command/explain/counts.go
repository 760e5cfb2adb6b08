package explain

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/apiserver"
)

// workloadName is what makes a manifest and a stored object versions of one workload.
type workloadName struct {
	kind            schema.GroupKind
	namespace, name string
}

func nameOf(u *unstructured.Unstructured) workloadName {
	return workloadName{u.GroupVersionKind().GroupKind(), u.GetNamespace(), u.GetName()}
}

// judgeCounts holds against the quotas the objects that have to be created before a Pod can be.
func (e *inquiry) judgeCounts(workload apiserver.Workload) {
	kind, stored := e.object.GroupVersionKind().GroupKind(), e.stored[nameOf(e.object)]
	if stored == nil {
		e.chargeCount(schema.GroupResource{Group: kind.Group, Resource: workload.Resource}, "the "+kind.Kind)
	}
	switch kind.String() {
	case "Deployment.apps":
		if stored == nil || !workload.SameTemplate(e.object, stored) || lacksReplicaSet(stored) {
			e.chargeCount(schema.GroupResource{Group: "apps", Resource: "replicasets"}, "its ReplicaSet")
		}
	case "CronJob.batch":
		e.chargeCount(schema.GroupResource{Group: "batch", Resource: "jobs"}, "its Job")
	}
}

func lacksReplicaSet(deployment *unstructured.Unstructured) bool {
	conditions, _, _ := unstructured.NestedSlice(deployment.Object, "status", "conditions")
	for _, item := range conditions {
		if condition, _ := item.(map[string]any); condition["reason"] == "ReplicaSetCreateError" {
			return true
		}
	}
	return false
}

func (e *inquiry) chargeCount(resource schema.GroupResource, subject string) {
	var p possibility
	for _, q := range e.namespaceQuotas() {
		for _, b := range q.bounds {
			// A quota with a scope counts only Pods or claims.
			if len(q.scopes) == 0 && apiserver.Counts(b.name, resource) {
				e.charge(&p, q, b, one(), false, subject)
			}
		}
	}
	e.conclude([]*possibility{&p})
}

// countsWorkloads reports whether a quota's answer depends on which of a resource's objects exist already.
func countsWorkloads(quota *unstructured.Unstructured, resource schema.GroupResource) bool {
	hard, _, _ := unstructured.NestedMap(quota.Object, "spec", "hard")
	return hard["count/"+resource.String()] != nil || hard[resource.String()] != nil ||
		resource.String() == "deployments.apps" && hard["count/replicasets.apps"] != nil
}
