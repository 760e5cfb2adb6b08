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

// sources is what decides whether a Constraint should say `source: Original`. The chart's _engine.tpl asks the same.
type sources struct {
	// expansions has the names of the ExpansionTemplates, by the kind that each makes up.
	expansions map[string][]string
	// fromCache is whether Gatekeeper's audit reads its cache, where objects have no source.
	fromCache bool
	forbidden string
}

var cacheFlag = regexp.MustCompile(`^--?audit-from-cache(=(1|[tT].*))?$`)

func readSources(ctx context.Context, client *kube.Client) (sources, error) {
	s := sources{expansions: map[string][]string{}}
	var found listing
	for _, resource := range []schema.GroupVersionResource{
		{Group: "expansion.gatekeeper.sh", Version: "v1alpha1", Resource: "expansiontemplate"},
		{Group: "status.gatekeeper.sh", Version: "v1beta1", Resource: "constrainttemplatepodstatuses"},
	} {
		if err := found.add(ctx, client, resource, "", ""); err != nil {
			return s, err
		}
	}
	s.forbidden = found.forbidden
	auditors := map[string]string{}
	for _, o := range found.objects {
		if kind, expands, _ := unstructured.NestedString(o.Object, "spec", "generatedGVK", "kind"); expands {
			s.expansions[kind] = append(s.expansions[kind], o.GetName())
		} else if operations, _, _ := unstructured.NestedStringSlice(o.Object, "status", "operations"); slices.Contains(operations, "audit") {
			pod, _, _ := unstructured.NestedString(o.Object, "status", "id")
			auditors[pod] = o.GetNamespace()
		}
	}
	for name, namespace := range auditors {
		switch pod, err := client.Typed.CoreV1().Pods(namespace).Get(ctx, name, metav1.GetOptions{}); {
		case err == nil:
			for _, container := range pod.Spec.Containers {
				s.fromCache = s.fromCache || slices.ContainsFunc(container.Args, cacheFlag.MatchString)
			}
		case kube.Unauthorized(err) != "":
			s.forbidden = kube.Unauthorized(err)
		case !apierrors.IsNotFound(err):
			return s, fmt.Errorf("cannot read Gatekeeper's audit Pod: %w", client.Explain(err))
		}
	}
	return s, nil
}

// check returns false if the rule's Constraints do not do their work on this Gatekeeper.
func (s sources) check(r rule, constraints []*unstructured.Unstructured, needs []need, f *findings) bool {
	if s.forbidden != "" {
		f.gap("not checked: Gatekeeper's audit and ExpansionTemplates, because you may not %s", s.forbidden)
	}
	source, _, _ := unstructured.NestedString(constraints[0].Object, "spec", "match", "source")
	if source != "" {
		if s.fromCache {
			f.gap("audit from the cache: Gatekeeper's audit cannot match `source: Original`, and reports every object; " +
				"upgrade the release with Helm, or set gatekeeper.auditFromCache: true")
		}
		return !s.fromCache || r.Action != engine.Audit
	}
	i := slices.IndexFunc(needs, func(n need) bool { return len(s.expansions[n.kind]) > 0 })
	if i < 0 {
		return true
	}
	fix := "set gatekeeper.expansion: true"
	if s.fromCache {
		fix = "stop Gatekeeper auditing from its cache, and " + fix
	}
	f.gap("expanded workloads: the rule also judges each %s that the ExpansionTemplate %s makes up, which can keep a workload from stopping; %s",
		needs[i].kind, some(s.expansions[needs[i].kind]), fix)
	return false
}

// withoutSource leaves out `source: Original`, which Helm adds or omits by what it finds in the cluster.
func withoutSource(object *unstructured.Unstructured) *unstructured.Unstructured {
	if source, _, _ := unstructured.NestedString(object.Object, "spec", "match", "source"); source == "Original" {
		object = object.DeepCopy()
		unstructured.RemoveNestedField(object.Object, "spec", "match", "source")
	}
	return object
}
