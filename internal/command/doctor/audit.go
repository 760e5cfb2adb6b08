package doctor

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/kube"
)

// audit is how Gatekeeper audits. The chart's _engine.tpl finds that out in the same way.
type audit struct {
	// fromCache is whether it reads its cache, where objects have no source for a Constraint to match.
	fromCache bool
	forbidden string
}

var cacheFlag = regexp.MustCompile(`^--?audit-from-cache(=(1|[tT].*))?$`)

// readAudit reads the flags of each Pod that says in a template's status that it audits.
func readAudit(ctx context.Context, client *kube.Client) (audit, error) {
	var statuses listing
	err := statuses.add(ctx, client, schema.GroupVersionResource{Group: "status.gatekeeper.sh", Version: "v1beta1", Resource: "constrainttemplatepodstatuses"}, "", "")
	a := audit{forbidden: statuses.forbidden}
	if err != nil {
		return a, err
	}
	auditors := map[string]string{}
	for _, o := range statuses.objects {
		if operations, _, _ := unstructured.NestedStringSlice(o.Object, "status", "operations"); slices.Contains(operations, "audit") {
			pod, _, _ := unstructured.NestedString(o.Object, "status", "id")
			auditors[pod] = o.GetNamespace()
		}
	}
	for name, namespace := range auditors {
		switch pod, err := client.Typed.CoreV1().Pods(namespace).Get(ctx, name, metav1.GetOptions{}); {
		case err == nil:
			for _, container := range pod.Spec.Containers {
				a.fromCache = a.fromCache || slices.ContainsFunc(container.Args, cacheFlag.MatchString)
			}
		case kube.Unauthorized(err) != "":
			a.forbidden = kube.Unauthorized(err)
		case !apierrors.IsNotFound(err):
			return a, fmt.Errorf("cannot read Gatekeeper's audit Pod: %w", client.Explain(err))
		}
	}
	return a, nil
}

// check returns false for a rule that only audits, if the audit cannot match its Constraints.
func (a audit) check(r rule, constraints []*unstructured.Unstructured, f *findings) bool {
	switch {
	case !slices.ContainsFunc(constraints, matchesOriginals):
	case a.forbidden != "":
		f.gap("not checked: whether Gatekeeper audits from its cache, because you may not %s", a.forbidden)
	case a.fromCache:
		f.gap("audit from the cache: Gatekeeper's audit cannot match `source: Original`, and reports every object; " +
			"upgrade the release with Helm, or set gatekeeper.auditFromCache: true")
		return r.Action != engine.Audit
	}
	return true
}

func matchesOriginals(constraint *unstructured.Unstructured) bool {
	source, _, _ := unstructured.NestedString(constraint.Object, "spec", "match", "source")
	return source == "Original"
}

// withoutSource leaves out `source: Original`, which Helm adds or omits by what it finds in the cluster.
func withoutSource(object *unstructured.Unstructured) *unstructured.Unstructured {
	if matchesOriginals(object) {
		object = object.DeepCopy()
		unstructured.RemoveNestedField(object.Object, "spec", "match", "source")
	}
	return object
}
