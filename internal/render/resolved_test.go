package render_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/render"
)

const oneTenant = `
tiers: {t: {quota: {pods: 1, requests.cpu: 1.5}, containerDefaults: {limits: {memory: 1Gi}}}, unused: {}}
tenants: {a: {tier: t, quota: {pods: 0}}}
`

func TestCreateHoldsObjectsBack(t *testing.T) {
	for create, want := range map[string][]string{
		"{}":                         {"ResourceQuota lockstep a", "LimitRange lockstep a"},
		"{quotas: false}":            {"LimitRange lockstep a"},
		"{containerDefaults: false}": {"ResourceQuota lockstep a"},
		"{quotas: false, containerDefaults: false}": nil,
	} {
		b, err := bundle(t, oneTenant+"create: "+create, render.Options{Engine: "cel"})
		require.NoError(t, err)
		assert.Equal(t, want, names(b.Unstructured()), create)

		tenant := b.Tenants["a"]
		assert.Equal(t, "t", tenant.Tier)
		assert.Len(t, tenant.Quota, 2)
		assert.Equal(t, "0", tenant.Quota.Pods().String())
		assert.Equal(t, "1500m", tenant.Quota.Name("requests.cpu", "").String())
		assert.Equal(t, "1Gi", tenant.ContainerDefaults.Requests.Memory().String())
	}
}

func TestResolvedRules(t *testing.T) {
	const text = oneTenant + `actionOverride: warn
rules:
  idle: {policy: disruption-budget, match: {tiers: [unused]}}
  guard:
    policy: transition-guard
    match: {tiers: [t], namespaces: [c, b], labels: {k: v}, kinds: [{group: a.b, kind: C, resource: cs}]}
    exempt: {users: [u], namespaces: [c]}
    params: {path: [spec, pool]}
`
	b, err := bundle(t, text, render.Options{Engine: "cel"})
	require.NoError(t, err)
	require.Len(t, b.Rules, 2)
	guard := b.Rules[0]
	assert.Equal(t, []string{"guard", "transition-guard", "warn"}, []string{guard.Name, guard.Policy, guard.Action})
	assert.JSONEq(t, `{"path": ["spec", "pool"], "from": [], "to": []}`, string(guard.Params))
	assert.Equal(t, []string{"a", "b"}, guard.Namespaces)
	assert.Equal(t, map[string]string{"k": "v"}, guard.Labels)
	assert.Equal(t, render.Exempt{Users: []string{"u"}, Namespaces: []string{"c"}}, guard.Exempt)
	assert.Equal(t, "cs", guard.Kinds[0].Resource)
	assert.Equal(t, []render.Resource{{Group: "a.b", Resource: "cs", KindGroup: "a.b", Kind: "C", Operations: []string{"UPDATE"}}}, guard.Resources)
	assert.True(t, guard.AppliesIn(render.Namespace{Name: "b"}))
	assert.False(t, guard.AppliesIn(render.Namespace{Name: "c"}))
	assert.EqualError(t, b.Warnings, "v:6:3: warning: idle matches no namespace, so it is left out")

	manifest, err := helmTemplate(t, text, "1.34.0", stable)
	require.NoError(t, err)
	assert.NotContains(t, manifest+string(b.YAML()), "resolved")
}

func TestDefaultsAreCertainOnlyWhereSomethingMakesTheirLimitRange(t *testing.T) {
	const text = "tiers: {t: {namespaces: ['pr-*'], containerDefaults: {limits: {memory: 1Gi}}}}\ntenants: {a: {tier: t, containerDefaults: {limits: {memory: 2Gi}}}}\n"
	for more, want := range map[string][]string{
		"":                       {"2Gi", "0", "0"},
		"sync: {external: true}": {"2Gi", "1Gi", "0"},
		"sync: {external: true}\ncreate: {containerDefaults: false}": {"0", "0", "0"},
	} {
		b, err := bundle(t, text+more, render.Options{Engine: "cel"})
		require.NoError(t, err)
		var got []string
		for _, name := range []string{"a", "pr-1", "other"} {
			certain := b.Namespace(name, nil).CertainDefaults
			got = append(got, certain.Limits.Memory().String())
		}
		assert.Equal(t, want, got, more)
	}
}

func TestFoldedHelpLosesItsLastNewline(t *testing.T) {
	b, err := bundle(t, "rules:\n  r:\n    policy: disruption-budget\n    help: >\n      Ask us\n      in the chat.\n", render.Options{Engine: "cel"})
	require.NoError(t, err)
	assert.Equal(t, "Ask us in the chat.", b.Rules[0].Help)
}
