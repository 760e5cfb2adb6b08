package describe

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
)

func rendered(t *testing.T, text, engine string) *render.Bundle {
	t.Helper()
	v, err := values.Parse("values.yaml", []byte(text))
	require.NoError(t, err)
	set, err := generator.Load()
	require.NoError(t, err)
	charts, err := set.ChartsFor(v.Policies(), engine != "cel")
	require.NoError(t, err)
	bundle, err := render.Render(charts, v, render.Options{Engine: engine})
	require.NoError(t, err)
	return bundle
}

func named(name string, labels map[string]string, unread error) subject {
	namespace := &unstructured.Unstructured{}
	namespace.SetName(name)
	all := map[string]string{"kubernetes.io/metadata.name": name}
	for key, value := range labels {
		all[key] = value
	}
	namespace.SetLabels(all)
	return subject{namespace, unread}
}

func unserved(schema.GroupResource) string { return "" }

// blocks gives the rules and exceptions in no order. It leaves out what only one source can say, and an exception's name, which a rule with many does not keep.
func blocks(lines []string) (kept []string) {
	for _, line := range lines[slices.Index(lines, ""):] {
		if strings.HasPrefix(line, "Exception") {
			_, term, _ := strings.Cut(line, "(")
			line = "Exception " + term
		}
		if !slices.ContainsFunc([]string{"Judges:", "Reason:", "Parameters, over", "The rule becomes:"}, func(lead string) bool { return strings.HasPrefix(line, "  "+lead) }) {
			kept = append(kept, line)
		}
	}
	return slices.Sorted(slices.Values(strings.Split(strings.Join(kept, "\n")+"\n", "\n\n")))
}

// The values reach every way in which the chart matches a namespace: a selector, lists in match conditions, patterns,
// labels, and tables under the ends of names.
func TestInstalledRulesAreThoseOfTheValues(t *testing.T) {
	var text strings.Builder
	text.WriteString(`
tiers:
  big: {quota: {pods: 9}}
  gold: {namespaceLabels: {tier: gold}, quota: {pods: 5}}
  preview: {namespaces: ["pr-*", "*-tmp"], quota: {pods: 1}}
rules:
  budget: {policy: tenant-quota}
  bounds: {policy: worker-bounds, exempt: {namespaces: ["pr-infra-*", t-0007]}, params: {limits: {max: {memory: 8Gi}}}}
  few: {policy: disruption-budget, action: audit, match: {namespaces: [t-0001, kube-system, "kube-*"]}}
  labels: {policy: required-labels, action: warn, match: {tiers: [gold], kinds: [{group: "", kind: Namespace, resource: namespaces}]}, params: {labels: {a: b}}}
tenants:
  pr-listed: {tier: gold}
`)
	for i := range 1300 {
		fmt.Fprintf(&text, "  t-%04d: {tier: big}\n", i)
	}
	text.WriteString(`exceptions:
  pilot: {rules: [bounds], tiers: [gold], action: warn, reason: r}
  larger: {rules: [bounds], namespaces: [t-0001, "pr-*"], names: [world], params: {limits: {max: {memory: 9Gi}}}, reason: r, until: 2020-02-29}
  quota: {rules: [budget], namespaces: [t-1299], validations: [pods], asIs: true, labels: {a: b}, reason: r}
`)
	for i := range 101 {
		fmt.Fprintf(&text, "  e%d: {rules: [bounds], namespaces: [t-%04d], names: [w%[1]d], reason: r}\n", i, i)
	}
	now := time.Now()
	for _, engine := range []string{"cel", "rego"} {
		bundle := rendered(t, text.String(), engine)
		for _, name := range []string{"t-0001", "t-0007", "t-0100", "t-1200", "t-1299", "t-1300", "pr-1", "pr-infra-1", "pr-listed", "a-tmp", "kube-system", "kube-public", "gatekeeper-system"} {
			for _, labels := range []map[string]string{nil, {"tier": "gold"}} {
				parts, err := partsIn(bundle.Unstructured(), named(name, labels, nil), unserved)
				require.NoError(t, err)
				got, place := &page{}, bundle.Namespace(name, labels)
				got.installedRules(parts, now)
				got.add("")
				assert.Equal(t, blocks(append(Lines(&bundle.Resolved, place, Standing{}, now), "")), blocks(got.lines), "%s: %s %v", engine, name, labels)
				for _, p := range parts {
					assert.Contains(t, []string{"", place.Tier}, p.tier(), "%s: %s in %s", engine, name, p.object.GetName())
				}
			}
		}
	}
}

func TestLabelsThatCannotBeReadMatterOnlyWhereTheyDecide(t *testing.T) {
	bundle := rendered(t, `
tiers: {gold: {namespaceLabels: {tier: gold}}}
tenants: {team-a: {tier: gold}}
rules: {drains: {policy: disruption-budget, match: {tiers: [gold]}}}`, "cel")
	parts, err := partsIn(bundle.Unstructured(), named("team-a", nil, assert.AnError), unserved)
	require.NoError(t, err)
	assert.Len(t, parts, 1)
	_, err = partsIn(bundle.Unstructured(), named("shop", nil, assert.AnError), unserved)
	assert.ErrorContains(t, err, "the labels of namespace shop decide whether the rule drains applies there")
}
