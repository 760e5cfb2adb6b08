package apiserver

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/lockstep/lockstep/internal/builtin"
	"github.com/lockstep/lockstep/internal/diag"
)

// Recognize catches a built-in kind that is misspelt or under a wrong apiVersion. No rule would match such an object,
// so it would pass in silence. An older version that a supported server converts is rewritten instead.
func Recognize(u *unstructured.Unstructured) []Problem {
	apiVersion, kind := u.GetAPIVersion(), u.GetKind()
	wantVersion, wantKind := servedAs(kind)
	group, _, _ := strings.Cut(apiVersion, "/")
	switch {
	case wantKind == "":
		return misspelt(u.GroupVersionKind())
	case apiVersion == wantVersion && kind == wantKind:
		return nil
	case strings.Contains(group, ".") && !scheme.Scheme.IsGroupRegistered(group):
		return nil // a custom kind of the same name
	case kind != wantKind:
		return []Problem{{Fault: BadValue, Path: []string{"kind"},
			Text: fmt.Sprintf("kind %q is not served: kinds are case-sensitive", kind), Fix: "write " + wantKind}}
	case apiVersion == wantVersion+"beta1" && (kind == "CronJob" || kind == "PodDisruptionBudget" || kind == RuntimeClass):
		u.SetAPIVersion(wantVersion)
		return nil
	default:
		return []Problem{{Fault: BadValue, Path: []string{"apiVersion"},
			Text: fmt.Sprintf("%s is not served in %q", kind, apiVersion), Fix: "write apiVersion: " + wantVersion}}
	}
}

// misspelt looks at the groups without a dot, in which no CRD can add a kind. A kind there that is unknown but like no
// other may be newer than this program.
func misspelt(kind schema.GroupVersionKind) []Problem {
	if strings.Contains(kind.Group, ".") || scheme.Scheme.Recognizes(kind) {
		return nil
	}
	var names []string
	for _, served := range judgedKinds() {
		names = append(names, served[1])
	}
	fix := diag.Suggest(kind.Kind, names)
	if fix == "" && len(validation.IsCIdentifier(kind.Kind)) == 0 {
		return nil
	}
	return []Problem{{Fault: BadValue, Path: []string{"kind"}, Text: fmt.Sprintf("kind %q is not served", kind.Kind), Fix: fix}}
}

func servedAs(written string) (apiVersion, kind string) {
	for _, served := range judgedKinds() {
		if strings.EqualFold(written, served[1]) {
			return served[0], served[1]
		}
	}
	return "", ""
}

// judgedKinds has the apiVersion and name of the built-in kinds that the shipped policies and the quotas read.
func judgedKinds() [15][2]string {
	return [...][2]string{
		{"v1", "Pod"}, {"apps/v1", "Deployment"}, {"apps/v1", "StatefulSet"}, {"apps/v1", "DaemonSet"},
		{"apps/v1", "ReplicaSet"}, {"batch/v1", "Job"}, {"batch/v1", "CronJob"}, {"v1", "ReplicationController"},
		{"v1", "PersistentVolumeClaim"}, {"v1", "ResourceQuota"}, {"v1", LimitRange}, {"policy/v1", "PodDisruptionBudget"},
		{"scheduling.k8s.io/v1", PriorityClass}, {"node.k8s.io/v1", RuntimeClass}, {"storage.k8s.io/v1", StorageClass},
	}
}

// CheckNamespace catches a placeholder or a slip where a namespace should be, which would put the object in no rule's scope.
func CheckNamespace(u *unstructured.Unstructured) []Problem {
	namespace := u.GetNamespace()
	if namespace == "" || len(validation.IsDNS1123Label(namespace)) == 0 {
		return nil
	}
	return []Problem{{Fault: BadValue, Path: []string{"metadata", "namespace"},
		Text: fmt.Sprintf("metadata.namespace %.70q cannot name a namespace", namespace), Fix: "use lower-case letters, digits and dashes"}}
}

// Place puts an object in its namespace: its own, else the fallback, and none for a cluster-scoped kind.
func Place(u *unstructured.Unstructured, fallback string) {
	metadata, ok := u.Object["metadata"].(object)
	switch {
	case !ok:
	case builtin.ClusterScoped(u.GroupVersionKind().GroupKind()):
		delete(metadata, "namespace")
	case metadata["namespace"] == nil || metadata["namespace"] == "":
		metadata["namespace"] = fallback
	}
}
