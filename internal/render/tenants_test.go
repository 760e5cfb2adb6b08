package render_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/render"
)

func tenantName(i int) string { return fmt.Sprintf("tenant-%033d", i) }

// manyTenants gives each tenant a quota of its number in Pods if own is set, and else a quota of 1.
func manyTenants(count int, own bool) string {
	var text strings.Builder
	text.WriteString(`
tiers: {t: {quota: {pods: 1}}}
rules:
  budget: {policy: tenant-quota}
  pool: {policy: worker-placement, match: {tiers: [t]}, params: {label: pool, value: games}}
tenants:
`)
	for i := 1; i <= count; i++ {
		if own {
			fmt.Fprintf(&text, "  %s: {tier: t, quota: {pods: %d}}\n", tenantName(i), i)
		} else {
			fmt.Fprintf(&text, "  %s: {tier: t}\n", tenantName(i))
		}
	}
	return text.String()
}

// hugeDeployment breaks both rules.
func hugeDeployment(namespace string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "apps/v1", "kind": "Deployment", "metadata": map[string]any{"name": "d", "namespace": namespace},
		"spec": map[string]any{"replicas": int64(9999), "template": map[string]any{"spec": map[string]any{"nodeName": "n", "nodeSelector": map[string]any{"pool": "games"}}}},
	}}
}

func TestFiveThousandTenants(t *testing.T) {
	var admission []*unstructured.Unstructured
	policies := map[string]int{}
	for _, object := range objects(t, manyTenants(5000, true), "both") {
		if object.GetNamespace() != "" {
			continue
		}
		admission = append(admission, object)
		applied, err := object.MarshalJSON()
		require.NoError(t, err)
		require.Less(t, len(applied), 256<<10-1000, "%s must fit in kubectl's annotation", object.GetName())
		if object.GetKind() != "ValidatingAdmissionPolicy" {
			continue
		}
		policies[object.GetLabels()[chartmeta.RuleLabel]]++
		var policy admissionregistrationv1.ValidatingAdmissionPolicy
		require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &policy))
		require.LessOrEqual(t, len(policy.Spec.MatchConditions), 64)
	}
	require.Equal(t, map[string]int{"pool": 1, "budget": 4}, policies)

	// Compiling holds each expression to the server's limit.
	cel, err := engine.NewCEL(admission, engine.OldestCEL())
	require.NoError(t, err)
	rego, err := engine.NewRego(t.Context(), admission)
	require.NoError(t, err)
	for i := 0; i <= 5001; i++ {
		deployment := hugeDeployment(tenantName(i))
		judges := []engine.Engine{cel}
		if i%250 < 2 {
			judges = append(judges, rego)
		} else if i%1200 > 2 && i%97 != 0 {
			continue
		}
		for _, judge := range judges {
			violations, err := judge.Review(t.Context(), engine.Request{Object: deployment})
			require.NoError(t, err)
			if i == 0 || i > 5000 {
				require.Empty(t, violations)
				continue
			}
			require.Len(t, violations, 2, i)
			require.Contains(t, violations[0].Message, "budget: 9999 replicas exceed the pods quota of "+strings.Replace(fmt.Sprint(i), "000", "k", 1))
		}
	}
}

func TestTenantsOfOneTierNeedOnePolicyForEachRule(t *testing.T) {
	require.Len(t, objects(t, manyTenants(5000, false), "cel"), 2*2+5000)
}

func TestTooManyTenants(t *testing.T) {
	_, err := bundle(t, manyTenants(10001, false), render.Options{Engine: "cel"})
	require.EqualError(t, err, "v:6:1: tenants: 10001 tenants are more than the 10000 that one release takes; split them over several releases")
}

// Past a thousand tenants, a tenant's own quota is stored under the end of its name.
func TestTenantsWhoseNamesEndAlikeKeepTheirOwnQuotas(t *testing.T) {
	long := strings.Repeat("x", 40)
	for _, alike := range [][]string{{"a", "aa", "aaaa", "baaaa"}, {"red-games", "blue-games"}, {"a" + long, "b" + long}} {
		// The first has only its tier's quota, and so no entry.
		text := manyTenants(1001, false) + "  " + alike[0] + ": {tier: t}\n"
		for i, name := range alike[1:] {
			text += fmt.Sprintf("  %s: {tier: t, quota: {pods: %d}}\n", name, 701+i)
		}
		rendered := objects(t, text, "both")
		cel, err := engine.NewCEL(rendered)
		require.NoError(t, err)
		rego, err := engine.NewRego(t.Context(), rendered)
		require.NoError(t, err)
		for i, name := range alike {
			want := fmt.Sprint(700 + i)
			if i == 0 {
				want = "1"
			}
			for _, judge := range []engine.Engine{cel, rego} {
				violations, err := judge.Review(t.Context(), engine.Request{Object: hugeDeployment(name)})
				require.NoError(t, err)
				require.Equal(t, "budget: 9999 replicas exceed the pods quota of "+want, violations[0].Message, name)
			}
		}
	}
}
