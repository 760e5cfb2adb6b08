package render_test

import (
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/testrig/rapidseed"
	"github.com/lockstep/lockstep/internal/values"
	"github.com/lockstep/lockstep/policies"
)

func TestMain(m *testing.M) { rapidseed.Main(m, 100) }

var charts = sync.OnceValues(func() (map[string][]byte, error) {
	set, err := generator.Load()
	if err != nil {
		return nil, err
	}
	return set.ChartsWithTemplates("tenant-quota", "worker-placement", "disruption-budget")
})

func bundle(t require.TestingT, text string, options render.Options) (*render.Bundle, error) {
	files, err := charts()
	require.NoError(t, err)
	v, err := values.Parse("v", []byte(text))
	if err != nil {
		return nil, err
	}
	return render.Render(files, v, options)
}

func objects(t require.TestingT, text, engine string) []*unstructured.Unstructured {
	b, err := bundle(t, text, render.Options{Engine: engine})
	require.NoError(t, err)
	return b.Unstructured()
}

func names(objects []*unstructured.Unstructured) (list []string) {
	for _, o := range objects {
		list = append(list, strings.TrimSpace(o.GetKind()+" "+o.GetName()+" "+o.GetNamespace()))
	}
	return list
}

// badValues maps a values file to its error in the lockstep command, after the place. Helm gives the same key.
func badValues() map[string]string {
	bounds := func(params string) string { return "rules: {r: {policy: worker-bounds, params: {" + params + "}}}" }
	guard := func(kind string) string {
		return "rules: {r: {policy: transition-guard, params: {path: [spec]}, match: {kinds: [" + kind + "]}}}"
	}
	const quantityHint = "write a quantity of at least zero, such as 500m, 2, 512Mi or 8Gi, and quote a number above 2^53"
	return map[string]string{
		"rule: {}":                           `1:1: rule: unknown key; did you mean "rules"?`,
		"engine: cell":                       `1:1: engine: unknown value "cell"; did you mean "cel"?`,
		"actionOverride: deny":               `1:1: actionOverride: unknown value "deny"; use one of audit, warn`,
		"rules: {r: 1}":                      "1:9: rules.r: must be a mapping, not a number",
		"tenants: {a: {tier: null}}":         "1:15: tenants.a.tier: missing; add it",
		"rules: {r: {}}":                     "1:9: rules.r.policy: missing; add it",
		"rules: {r: {policy: pull-always}}":  `1:13: rules.r.policy: unknown value "pull-always"; for a policy of your own, pass its parent folder with --policies`,
		"rules: {r: {policy: workerbounds}}": `1:13: rules.r.policy: unknown value "workerbounds"; did you mean "worker-bounds"?`,
		"rules: {R: {policy: tenant-quota}}": "1:9: rules.R: this name is not valid here; use up to 63 lower-case letters, digits and dashes, starting with a letter",

		"rules: {r: {policy: tenant-quota, params: {max: 1}}}":                    "1:44: rules.r.params.max: unknown key; use one of templates",
		"rules: {r: {policy: worker-placement, params: {label: a}}}":              "1:39: rules.r.params.value: missing; add it",
		"rules: {r: {policy: tenant-quota, match: {tiers: [null]}}}":              "1:51: rules.r.match.tiers.0: must be text, not empty; give it a value, or remove it",
		"rules: {r: {policy: worker-placement, params: {label: a, value: 1}}}":    "1:58: rules.r.params.value: must be text, not a number; put it in quotes",
		"rules: {r: {policy: tenant-quota, match: {tiers: t}}}":                   "1:43: rules.r.match.tiers: must be a list, not text; put it in [brackets]",
		"rules: {r: {policy: disruption-budget, match: {namespaces: []}}}":        "1:48: rules.r.match.namespaces: an empty list could mean no namespace or all of them; list some, or remove the key to match all",
		"rules: {r: {policy: tenant-quota, match: {namespaces: [a]}}}":            "1:56: rules.r.match.namespaces.0: a is no tenant, so tenant-quota has no quota for it; add it under tenants",
		"tiers: {standard: {}}\ntenants: {a: {tier: standrd}}":                    `2:15: tenants.a.tier: unknown tier "standrd"; did you mean "standard"?`,
		"rules: {r: {policy: tenant-quota, match: {tiers: [gold]}}}":              `1:51: rules.r.match.tiers.0: unknown tier "gold"; define it under tiers`,
		"tiers: {t: {quota: {limits.a/gpu: 1}}}":                                  "1:21: tiers.t.quota.limits.a/gpu: this name is not valid here; use a key that a ResourceQuota counts, such as requests.cpu, limits.memory, pods, count/jobs.batch or requests.nvidia.com/gpu",
		"tiers: {t: {}}\ntenants: {'false': {tier: t}}":                           "2:11: tenants.false: this name is not valid here; write a namespace's exact name, in quotes if YAML could take it for a number or a boolean",
		"tiers: {t: {quota: {pods: 1.5}}}":                                        "1:21: tiers.t.quota.pods: 1.5 is not a whole number",
		"tiers: {t: {quota: {request.cpu: 1}}}":                                   "1:21: tiers.t.quota.request.cpu: this name is not valid here; use a key that a ResourceQuota counts, such as requests.cpu, limits.memory, pods, count/jobs.batch or requests.nvidia.com/gpu",
		"tiers: {t: {containerDefaults: {requests: {cpu: 2}, limits: {cpu: 1}}}}": "1:44: tiers.t.containerDefaults.requests.cpu: 2 is above tiers.t.containerDefaults.limits.cpu, which is 1; change one of them",

		bounds(""):                                                          "1:36: rules.r.params: the rule would enforce nothing; set one of containers, limits.max, requests.max, requests.min, limits.maxRatio, podRequests.max",
		bounds("limit: {}"):                                                 `1:45: rules.r.params.limit: unknown key; did you mean "limits"?`,
		bounds("limits: {max: {memory: 8GB}}"):                              `1:60: rules.r.params.limits.max.memory: "8GB" is not valid; ` + quantityHint,
		bounds("limits: {max: {memory: -1}}"):                               "1:60: rules.r.params.limits.max.memory: is below 0; " + quantityHint,
		bounds("limits: {max: {memory: 0}}"):                                "1:60: rules.r.params.limits.max.memory: 0 is too small; set at least 1n, or leave it out",
		bounds("limits: {max: {memory: 8Ei}}"):                              "1:60: rules.r.params.limits.max.memory: 8Ei is more than a quantity can hold; stay below 8Ei",
		bounds("requests: {max: {memroy: 1}}"):                              "1:62: rules.r.params.requests.max.memroy: this name is not valid here; use cpu, memory, ephemeral-storage, hugepages-SIZE or an extended resource such as nvidia.com/gpu",
		bounds("requests: {min: {memory: 1073741825}, max: {memory: 1Gi}}"): "1:62: rules.r.params.requests.min.memory: 1073741825 is above rules.r.params.requests.max.memory, which is 1Gi; change one of them",
		"tiers: {t: {containerDefaults: {limits: {memory: 1Gi}}}}\ntenants: {a: {tier: t}}\n" + bounds("limits: {max: {memory: 1G}}"): "1:42: tiers.t.containerDefaults.limits.memory: 1Gi is above rules.r.params.limits.max.memory, which is 1G; change one of them",
		"tiers: {t: {}}\ntenants: {a: {tier: t, containerDefaults: {limits: {cpu: 1}}}}\n" + bounds("requests: {min: {cpu: 2}}"):      "3:62: rules.r.params.requests.min.cpu: 2 is above tenants.a.containerDefaults.limits.cpu, which is 1; change one of them",

		guard(""): "1:71: rules.r.match.kinds: transition-guard has no kinds of its own; list them, each as {group, kind, resource}",
		guard("{group: apps, kind: Deployment, resource: deployment}"):                                                                                  "1:79: rules.r.match.kinds.0: the resource of Deployment is deployments, not deployment",
		guard("{group: apps, kind: Deploymnt, resource: deployments}"):                                                                                  `1:79: rules.r.match.kinds.0: unknown kind "Deploymnt"; did you mean "Deployment"?`,
		guard("{group: a.b, kind: null, resource: cs}"):                                                                                                 "1:92: rules.r.match.kinds.0.kind: missing; add it",
		guard("{group: core, kind: ConfigMap, resource: configmaps}"):                                                                                   `1:79: rules.r.match.kinds.0: unknown group "core"; a CRD's group has a dot, and the core group is ""`,
		"rules: {r: {policy: tenant-quota, match: {kinds: [{group: a.b, kind: C, resource: cs}]}}}":                                                     "1:51: rules.r.match.kinds.0: tenant-quota needs the kind's Pod template; add its path, as in podTemplate: [spec, template]",
		"rules: {r: {policy: annotation-range, params: {key: k, min: 10000001, max: 10000000}, match: {kinds: [{group: a.b, kind: C, resource: cs}]}}}": "1:56: rules.r.params.min: 10000001 is above rules.r.params.max, which is 10000000; change one of them",
	}
}

func TestBadValues(t *testing.T) {
	for text, want := range badValues() {
		_, err := bundle(t, text, render.Options{Engine: "cel"})
		assert.EqualError(t, err, "v:"+want, text)
	}
}

func TestNamesAndFiles(t *testing.T) {
	const text = `
tiers: {full: {quota: {pods: 1}, containerDefaults: {requests: {cpu: 1}}}, bare: {}, unused: {}}
tenants: {a: {tier: full}, "1": {tier: bare}}
rules:
  budget: {policy: tenant-quota}
  idle: {policy: disruption-budget, match: {tiers: [unused]}}
  exempted: {policy: disruption-budget, match: {tiers: [full]}, exempt: {namespaces: [a]}}
`
	b, err := bundle(t, text, render.Options{Engine: "both", Release: "second"})
	require.NoError(t, err)
	require.Equal(t, []string{
		"ConstraintTemplate locksteptenantquota",
		"ValidatingAdmissionPolicy second.budget", "ValidatingAdmissionPolicyBinding second.budget", "LockstepTenantQuota second.budget",
		"ResourceQuota second 1", "ResourceQuota second a", "LimitRange second a",
	}, names(b.Unstructured()), "a rule that matches no namespace has no objects")
	require.Len(t, b.Files(), 3)
	require.Contains(t, b.Files(), "templates/tenant-quota.yaml")

	long := strings.Repeat("r", 60)
	got := objects(t, fmt.Sprintf("rules: {%s-a: &r {policy: disruption-budget}, %[1]s-b: *r}", long), "rego")
	require.Len(t, got[1].GetName(), 63, "the most that Gatekeeper takes")
	require.NotEqual(t, got[1].GetName(), got[2].GetName())
}

func TestActionOverrideOnlyWeakens(t *testing.T) {
	for override, want := range map[string]string{`""`: "dryrun warn deny", "warn": "dryrun warn warn", "audit": "dryrun dryrun dryrun"} {
		var actions []string
		for _, constraint := range objects(t, "actionOverride: "+override+
			"\nrules: {a: {<<: &r {policy: disruption-budget}, action: audit}, b: {<<: *r, action: warn}, c: *r}", "rego")[1:] {
			action, _, _ := unstructured.NestedString(constraint.Object, "spec", "enforcementAction")
			actions = append(actions, action)
		}
		assert.Equal(t, want, strings.Join(actions, " "), override)
	}
}

func spelling() *rapid.Generator[string] {
	return rapid.StringMatching(`\+?([0-9]{1,4}(000)?\.?[0-9]{0,4}|\.[0-9]{1,11}|1024|0)(|n|u|m|k|M|G|Ki|Mi|Gi|e-?[0-9]|E\+0[0-9])`)
}

// The chart's arithmetic is its own, so it is held to apimachinery's: in what is stored, and in what is larger.
func TestQuantitiesAgreeWithKubernetes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := spelling().Draw(t, "a"), spelling().Draw(t, "b")
		low, high := resource.MustParse(a), resource.MustParse(b)
		if max(low.AsApproximateFloat64(), high.AsApproximateFloat64()) > 9e18 {
			t.Skip()
		}
		rendered, err := bundle(t, fmt.Sprintf(`
tiers: {t: {quota: {cpu: %q}}}
tenants: {a: {tier: t}}
rules: {r: {policy: worker-bounds, match: {tiers: [t]}, exempt: {namespaces: [a]}, params: {requests: {min: {cpu: %[1]q}, max: {cpu: %q}}}}}`, a, b),
			render.Options{Engine: "cel"})
		if low.Cmp(high) > 0 {
			require.ErrorContains(t, err, " is above ")
			return
		}
		require.NoError(t, err)
		text, _, _ := unstructured.NestedString(rendered.Objects[0].Object, "spec", "hard", "cpu")
		stored := resource.MustParse(text)
		low.RoundUp(resource.Milli)
		require.Zero(t, stored.Cmp(low), text)
		stored.Add(resource.Quantity{}) // forgets the spelling that it was parsed from
		require.Equal(t, stored.String(), text)
	})
}

func FuzzValues(f *testing.F) {
	example, err := fs.ReadFile(policies.FS(), "bundle.yaml")
	require.NoError(f, err)
	f.Add(string(example))
	f.Add("tiers: {t: &t {quota: {pods: 1e3}}, u: {<<: *t}}\ntenants: {a: {tier: u}}")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := bundle(t, text, render.Options{Engine: "cel"}); err != nil {
			require.Regexp(t, `^v:`, err.Error(), "bad values are found before a template trips on them")
		}
	})
}
