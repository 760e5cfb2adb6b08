package render_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/render"
)

// randomName has 40 characters, 32 of them random.
func randomName(i int) string {
	id := sha256.Sum256(fmt.Append(nil, i))
	return fmt.Sprintf("tenant--%x", id[:16])
}

// lines formats a line for each number below count, with a name and the number.
func lines(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format+"\n", randomName(i), i)
	}
	return text.String()
}

func ofKind(all []*unstructured.Unstructured, kind string) []*unstructured.Unstructured {
	return slices.DeleteFunc(slices.Clone(all), func(o *unstructured.Unstructured) bool { return o.GetKind() != kind })
}

const placement = "rules: {pool: {policy: worker-placement, params: {label: pool, value: games}}}\n"

func TestViolatorsInTwoThousandNamespaces(t *testing.T) {
	t.Parallel()
	all := objects(t, placement+"exceptions:\n"+
		lines(2000, "  e%[2]d: {rules: [pool], namespaces: [%[1]s], names: [d%[2]d, %[1]s], asIs: true, until: '2200-01-01', reason: r}"), "both")
	assert.LessOrEqual(t, len(ofKind(all, "ValidatingAdmissionPolicy")), 7)
	for _, object := range all {
		applied, err := object.MarshalJSON()
		require.NoError(t, err)
		require.Less(t, len(applied), 256<<10-1000, "%s must fit in kubectl's annotation", object.GetName())
	}
	cel, err := engine.NewCEL(all, engine.OldestCEL())
	require.NoError(t, err)
	rego, err := engine.NewRego(t.Context(), all)
	require.NoError(t, err)
	for i := 0; i < 2100; i += 99 {
		for name, excused := range map[string]bool{fmt.Sprint("d", i): i < 2000, fmt.Sprint("d", i+1): false} {
			deployment := hugeDeployment(randomName(i))
			deployment.SetName(name)
			deployment.SetCreationTimestamp(metav1.Now())
			for _, judge := range []engine.Engine{cel, rego} {
				violations, err := judge.Review(t.Context(), engine.Request{Object: deployment})
				require.NoError(t, err)
				nodeNames := slices.DeleteFunc(violations, func(v engine.Violation) bool { return v.Validation != "node-name" })
				require.Len(t, nodeNames, map[bool]int{false: 1}[excused], "%s in %d", name, i)
			}
		}
	}
}

func TestAnExceptionHasOnePolicyThatSelectsItsNamespace(t *testing.T) {
	all := objects(t, "tiers:\n"+lines(5, "  t%[2]d: {namespaceLabels: {tier: %[1]s}}")+
		"rules: {pool: {policy: worker-placement, match: {tiers: [t0, t1, t2, t3, t4]}, params: {label: pool, value: games}}}\nexceptions:\n"+
		lines(50, "  e%[2]d: {rules: [pool], namespaces: [%[1]s], params: {value: v%[2]d}, reason: r}"), "cel")
	require.Len(t, all, 2*(5+50))
	policy := ofKind(all, "ValidatingAdmissionPolicy")[0]
	require.Equal(t, "lockstep.pool.except-e0", policy.GetName())
	assert.NotContains(t, policy.Object["spec"], "matchConditions")
	selected, _, _ := unstructured.NestedSlice(policy.Object, "spec", "matchConstraints", "namespaceSelector", "matchExpressions")
	assert.Contains(t, selected, map[string]any{"key": "kubernetes.io/metadata.name", "operator": "In", "values": []any{randomName(0)}})
}

// judgedBy lists those of the namespaces that a Constraint matches by name.
func judgedBy(constraint *unstructured.Unstructured, namespaces []string) []string {
	list := func(fields ...string) []string {
		found, _, _ := unstructured.NestedStringSlice(constraint.Object, append([]string{"spec"}, fields...)...)
		return found
	}
	namespaces = slices.Clone(namespaces)
	for field, keeps := range map[string]bool{"namespaces": true, "excludedNamespaces": false} {
		if listed := list("match", field); listed != nil {
			wildcards := slices.DeleteFunc(slices.Clone(listed), func(name string) bool { return !strings.Contains(name, "*") })
			namespaces = slices.DeleteFunc(namespaces, func(name string) bool {
				_, named := slices.BinarySearch(listed, name)
				return keeps != (named || slices.ContainsFunc(wildcards, func(w string) bool { ok, _ := path.Match(w, name); return ok }))
			})
		}
	}
	for field, keeps := range map[string]bool{"rule_patterns": true, "rule_excludedPatterns": false} {
		for _, text := range list("parameters", field) {
			pattern := regexp.MustCompile(text)
			namespaces = slices.DeleteFunc(namespaces, func(name string) bool { return keeps != pattern.MatchString(name) })
		}
	}
	return namespaces
}

// Helm and kubectl write the objects in order. Helm then deletes those that have gone.
func TestAnUpgradeLeavesNoNamespaceUnjudged(t *testing.T) {
	t.Parallel()
	const budget = "tiers: {t: {quota: {pods: 1}}, p: {namespaces: ['tenant-*']}}\nrules: {budget: {policy: tenant-quota}}\ntenants:\n"
	const tiers = "tiers: {a: {}, b: {}, p: {namespaces: ['tenant--0*']}}\n" + placement
	tenants := func(count int) string { return budget + lines(count, "  %s: {tier: t, quota: {pods: %d}}") }
	layer := func(count int) string {
		return placement + "exceptions:\n" + lines(count, "  e%[2]d: {rules: [pool], namespaces: [%[1]s], names: [%[1]s-a, %[1]s-b, %[1]s-c], reason: r}")
	}
	tiered := func(tier, excepted string) string {
		return tiers + "exceptions: {e: {rules: [pool], tiers: [" + excepted + "], names: [x], reason: r}}\ntenants:\n" + lines(9, "  %s: {tier: "+tier+"} # %d")
	}
	var namespaces []string
	for i := range 1600 {
		namespaces = append(namespaces, randomName(i))
	}
	for name, steps := range map[string][]string{
		"more tenants":  {tenants(1400), tenants(1600), tenants(2100)},
		"excused":       {placement, layer(700), layer(1100), layer(700), placement},
		"between tiers": {placement, tiered("a", "a"), tiered("b", "a"), tiered("b", "p"), tiered("a", "a")},
	} {
		installed, most := map[string][]string{}, 0
		for step, text := range steps {
			b, err := bundle(t, text, render.Options{Engine: "rego"})
			require.NoError(t, err)
			written := map[string][]string{}
			for _, object := range b.Unstructured() {
				if object.GroupVersionKind().Group == chartmeta.ConstraintGroup {
					written[object.GetName()] = judgedBy(object, namespaces)
					installed[object.GetName()] = written[object.GetName()]
					judged := slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(installed))...))))
					require.True(t, step == 0 || len(judged) == len(namespaces), "%s, step %d: a gap after %s", name, step, object.GetName())
				}
			}
			require.Len(t, slices.Concat(slices.Collect(maps.Values(written))...), len(namespaces), "%s, step %d: each is judged once", name, step)
			installed, most = written, max(most, len(written))
		}
		require.Greater(t, most, 2, name)
	}
}

// The API server, `check` and `doctor` all read an entry of resourceRules as every group with every resource.
func TestResourceRulesNameOnlyWhatTheRuleJudges(t *testing.T) {
	b, err := bundle(t, placement, render.Options{Engine: "cel"})
	require.NoError(t, err)
	var policy admissionregistrationv1.ValidatingAdmissionPolicy
	require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(b.Objects[0].Object, &policy))
	var judged, matched []string
	for _, r := range b.Rules[0].Resources {
		judged = append(judged, r.Resource+"."+r.Group)
	}
	for _, entry := range policy.Spec.MatchConstraints.ResourceRules {
		for _, group := range entry.APIGroups {
			for _, resource := range entry.Resources {
				matched = append(matched, resource+"."+group)
			}
		}
	}
	assert.ElementsMatch(t, judged, matched)
}
