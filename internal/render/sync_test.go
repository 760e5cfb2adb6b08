package render_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/render"
)

func TestNetworkPoliciesAreRenderedAsStored(t *testing.T) {
	const text = `
tiers: {t: {networkPolicy: {ingress: [{from: [{podSelector: {}}], ports: [{port: 8080}]}]}}, open: {}}
tenants:
  a: {tier: t}
  b: {tier: t, networkPolicy: {ingress: [], egress: [{to: [], ports: [{port: dns, protocol: UDP}]}]}}
  c: {tier: open}
  d: {tier: open, networkPolicy: {}}
`
	specs := map[string]any{}
	for _, object := range objects(t, text, "cel") {
		if object.GetKind() == "NetworkPolicy" {
			specs[object.GetNamespace()] = object.Object["spec"]
		}
	}
	got, err := yaml.Marshal(specs)
	require.NoError(t, err)
	assert.YAMLEq(t, `
a: {podSelector: {}, policyTypes: [Ingress], ingress: [{from: [{podSelector: {}}], ports: [{port: 8080, protocol: TCP}]}]}
b: {podSelector: {}, policyTypes: [Ingress, Egress], egress: [{ports: [{port: dns, protocol: UDP}]}]}
d: {podSelector: {}, policyTypes: [Ingress]}
`, string(got))
	assert.Len(t, objects(t, text+"create: {networkPolicies: false}", "cel"), 4)
}

func TestBadTenancyValues(t *testing.T) {
	network := func(spec string) string { return "tiers: {t: {networkPolicy: " + spec + "}}" }
	shared := func(tier, quota string) string {
		return "{tiers: {t: {quota: {" + tier + "}}}, tenants: {a1: {tier: t}, a2: {tier: t}, b: {tier: t}}, budgets: {a: {namespaces: [a*], quota: {" + quota + "}}}}"
	}
	for text, want := range map[string]string{
		network("{ingress: [{form: []}]}"):                                            `tiers.t.networkPolicy.ingress.0.form: unknown key; did you mean "from"?`,
		network("{egress: []}"):                                                       "Kubernetes ignores this, and allows all egress; add Egress to policyTypes",
		network("{policyTypes: [Egress], ingress: [{}]}"):                             "add Ingress to policyTypes",
		network("{ingress: [{from: [{podSelector: null}]}]}"):                         "ingress.0.from.0: names no peer",
		network("{egress: [{to: [{ipBlock: {cidr: 10.0.0.0/8}, podSelector: {}}]}]}"): "an ipBlock cannot share an entry",
		network("{egress: [{to: [{ipBlock: {cidr: 10.0.0.1}}]}]}"):                    "write a range of addresses",
		network(`{ingress: [{ports: [{port: "80"}]}]}`):                               "write a port's number without quotes",

		shared("requests.cpu: 600m", "requests.cpu: 1200m"): "",
		shared("requests.cpu: 600m", "requests.cpu: 1199m"): "budgets.a.quota.requests.cpu: the quotas of the listed tenants (a1, a2) add up to more than 1199m",
		shared("cpu: 1", "requests.cpu: 1"):                 "add up to more than 1",
		shared("memory: 512Mi", "memory: 1Gi"):              "",
		shared("memory: 512Mi", "memory: 1073741823"):       "add up to more than",
		shared("memory: 5Ei", "memory: 7Ei"):                "add up to more than 7Ei",
		shared("pods: 0", "pods: 0"):                        "",
		shared("pods: 1", "cpu: 1"):                         "the quota of the tenant a1 has no cpu",
		shared("pods: 1", ""):                               "budgets.a.quota: missing or empty",
		"budgets: {a: {quota: {pods: 1}}}":                  "budgets.a.namespaces: missing or empty",

		"{tiers: {t: {namespaces: [pr-big-*]}}, budgets: {a: {namespaces: [pr-*], quota: {pods: 1}}}}": "the quota of the tier t has no pods",
		"{tiers: {t: {namespaces: [qa-*]}}, budgets: {a: {namespaces: [pr-*], quota: {pods: 1}}}}":     "",

		"{sync: {image: i, namespace: pr-sync}, tiers: {t: {namespaces: [pr-*]}}}":                                                     "sync would run in pr-sync, where tiers.t could block its Pod",
		"{sync: {image: i}, tiers: {t: {}}, tenants: {kube-system: {tier: t}}}":                                                        "where tenants.kube-system could block",
		"{sync: {image: i}, rules: {r: {policy: worker-placement, match: {namespaces: [kube-system]}, params: {label: a, value: b}}}}": "where rules.r could block",
	} {
		if _, err := bundle(t, text, render.Options{Engine: "cel"}); want == "" {
			assert.NoError(t, err, text)
		} else {
			assert.ErrorContains(t, err, want, text)
		}
	}
}

func TestNoRuleBlocksSync(t *testing.T) {
	const rules = `
tiers: {gold: {namespaceLabels: {tier: gold}, quota: {pods: 0}, containerDefaults: {limits: {memory: 1Gi}}}}
rules:
  everywhere: {policy: worker-placement, params: {label: a, value: b}}
  pattern: {policy: worker-placement, match: {namespaces: ["*"]}, params: {label: a, value: b}}
  labelled: {policy: worker-placement, match: {tiers: [gold]}, params: {label: a, value: b}}
`
	for home, sync := range map[string]string{"kube-system": "sync: {image: example.com/lockstep:0.3}", "own": "sync: {image: i, namespace: own}"} {
		b, err := bundle(t, rules+sync, render.Options{Engine: "both"})
		require.NoError(t, err)
		assert.Equal(t, b.Tiers["gold"].ContainerDefaults, b.Tiers["gold"].CertainDefaults)
		assert.Empty(t, b.Namespace(home, map[string]string{"tier": "gold"}).Tier)
		all := b.Unstructured()
		ofKind := func(kind string) *unstructured.Unstructured {
			return all[slices.IndexFunc(all, func(o *unstructured.Unstructured) bool { return o.GetKind() == kind })]
		}

		var deployment appsv1.Deployment
		require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(ofKind("Deployment").Object, &deployment, true))
		require.Equal(t, home, deployment.Namespace)

		for _, name := range []string{home, "other"} {
			all = append(all, &unstructured.Unstructured{Object: map[string]any{
				"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": name, "labels": map[string]any{"tier": "gold"}},
			}})
		}
		cel, err := engine.NewCEL(all)
		require.NoError(t, err)
		rego, err := engine.NewRego(t.Context(), all)
		require.NoError(t, err)
		for _, judge := range []engine.Engine{cel, rego} {
			for namespace, denials := range map[string]int{home: 0, "other": 3} {
				pod := ofKind("Deployment").DeepCopy()
				pod.SetNamespace(namespace)
				violations, err := judge.Review(t.Context(), engine.Request{Object: pod})
				require.NoError(t, err)
				assert.Len(t, violations, denials, namespace)
			}
		}

		given, _, err := unstructured.NestedString(ofKind("ConfigMap").Object, "data", "values.yaml")
		require.NoError(t, err)
		own, err := bundle(t, given, render.Options{Engine: "cel"})
		require.NoError(t, err)
		assert.Equal(t, b.Tiers, own.Tiers, "sync gets the same tiers")
		assert.Equal(t, home, own.SyncNamespace)
	}
}
