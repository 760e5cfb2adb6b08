package conformance_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lockstep/lockstep/internal/engine"
)

func TestALabelledTierHasANamespaceByItsOldOrNewLabels(t *testing.T) {
	t.Parallel()
	const namespaces, configMaps = `{group: "", kind: Namespace, resource: namespaces}`, `{group: "", kind: ConfigMap, resource: configmaps}`
	both := newEngines(t, labelledNamespaces())
	for kinds, inConfigMap := range map[string]int{namespaces: 0, namespaces + ", " + configMaps: 1} {
		both.load(t, fmt.Sprintf(`
tiers: {gold: {namespaceLabels: {tier: gold}}}
rules: {owned: {policy: required-labels, match: {tiers: [gold], kinds: [%s]}, params: {labels: {owner: ""}}}}`, kinds))
		for labels, want := range map[[2]string]int{
			{"tier: gold, owner: x", ""}: 1, {"owner: x", "tier: gold"}: 1, {"tier: gold, owner: x", "tier: gold"}: 1, {"owner: x", ""}: 0,
		} {
			const namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: paying, labels: {%s}}}"
			update := engine.Request{OldObject: parseObject(t, fmt.Sprintf(namespace, labels[0])), Object: parseObject(t, fmt.Sprintf(namespace, labels[1]))}
			assert.Len(t, both.review(t, update), want, "%s: %q", kinds, labels)
		}
		// Its own labels put no other object into the tier.
		const configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: m, namespace: %s, labels: {tier: %s}}}"
		assert.Len(t, both.review(t, engine.Request{Object: parseObject(t, fmt.Sprintf(configMap, "paying", "none"))}), inConfigMap, kinds)
		assert.Empty(t, both.review(t, engine.Request{Object: parseObject(t, fmt.Sprintf(configMap, "other", "gold"))}), kinds)
	}
}

func TestOnlyTheirNamesMatchTheSystemNamespaces(t *testing.T) {
	t.Parallel()
	both := newEngines(t)
	const bounds = "rules: {r: {policy: worker-bounds, params: {limits: {max: {memory: 1Gi}}}, "
	const excusing = bounds + "match: {namespaces: [kube-system, gatekeeper-system, a-system]}}}\nexceptions: {e: {rules: [r], reason: r, "
	for values, want := range map[string][]string{
		bounds + "match: {namespaces: ['*']}}}":                                                           {"a-system"},
		bounds + "match: {namespaces: ['*-system', kube-system]}}}":                                       {"a-system", "kube-system"},
		bounds + "match: {namespaces: ['*', kube-system]}, exempt: {namespaces: ['*system']}}}":           {"kube-system"},
		bounds + "match: {tiers: [t]}}}\ntiers: {t: {namespaces: ['*-system']}}":                          {"a-system"},
		bounds + "match: {tiers: [t]}}}\ntiers: {t: {namespaces: [kube-system]}, a: {namespaces: ['*']}}": {"kube-system"},
		excusing + "namespaces: ['*']}}":                                                                  {"gatekeeper-system", "kube-system"},
		excusing + "namespaces: ['*', kube-system]}}":                                                     {"gatekeeper-system"},
		excusing + "namespaces: ['*', kube-system], action: warn}}":                                       {"gatekeeper-system"},
	} {
		both.load(t, values)
		var denied []string
		for _, namespace := range []string{"a-system", "gatekeeper-system", "kube-system"} {
			for _, v := range both.review(t, engine.Request{Object: parseObject(t, boundedPod(namespace, "p", "2Gi"))}) {
				if v.Action == engine.Deny {
					denied = append(denied, namespace)
				}
			}
		}
		assert.Equal(t, want, denied, values)
	}
}

// omitting is a Deployment whose template sets no limit.
func omitting(t *testing.T, namespace string) engine.Request {
	return engine.Request{Object: parseObject(t, fmt.Sprintf(
		"{apiVersion: apps/v1, kind: Deployment, metadata: {name: d, namespace: %s}, spec: {template: {spec: {containers: [{name: c}]}}}}", namespace))}
}

func TestATemplateMayOmitWhatItsNamespaceIsCertainToSupply(t *testing.T) {
	t.Parallel()
	const values = `
tiers:
  small: &supplies {containerDefaults: {limits: {memory: 1Gi}}}
  large: {}
  preview: {<<: *supplies, namespaces: ["pr-*"]}
  gold: {<<: *supplies, namespaceLabels: {tier: gold}}
  silver: {namespaceLabels: {tier: silver}}
tenants: {team-a: {tier: small}, team-b: {<<: *supplies, tier: large}, pr-listed: {tier: large}}
rules: {r: {policy: worker-bounds, params: {limits: {max: {memory: 8Gi}}}, match: %s}}
%s`
	const synced, named = "sync: {external: true}", "{namespaces: [team-a, team-b, pr-listed, pr-1, paying, trying, other]}"
	both := newEngines(t, labelledNamespaces())
	for _, match := range []string{"{}", named} {
		for settings, want := range map[string][]string{
			"":     {"team-a", "team-b"},
			synced: {"team-a", "team-b", "pr-1", "paying"},
			synced + "\ncreate: {containerDefaults: false}": nil,
		} {
			both.load(t, fmt.Sprintf(values, match, settings))
			var admitted []string
			for _, namespace := range []string{"team-a", "team-b", "pr-listed", "pr-1", "paying", "trying", "other"} {
				if len(both.review(t, omitting(t, namespace))) == 0 {
					admitted = append(admitted, namespace)
				}
			}
			assert.Equal(t, want, admitted, "%s %s", match, settings)
		}
	}
}

// A rule for every namespace keeps such a table in shares, and one for listed tenants under the ends of their names.
func TestThousandsOfTenantsKeepTheirOwnDefaults(t *testing.T) {
	t.Parallel()
	const count = 3300
	name := func(i int) string { return fmt.Sprintf("tenant-%033d", i) }
	var values strings.Builder
	values.WriteString(`
tiers: {t0: {}, t1: {containerDefaults: {limits: {memory: 1Gi}}}}
rules:
  everywhere: &rule {policy: worker-bounds, params: {limits: {max: {memory: 8Gi}}}}
  listed: {<<: *rule, match: {tiers: [t0, t1]}}
create: {quotas: false}
tenants:
`)
	for i := range count {
		fmt.Fprintf(&values, "  %s: {tier: t%d}\n", name(i), i%2)
	}
	both := newEngines(t)
	both.load(t, values.String())
	for i := 0; i < count; i += 333 {
		assert.Len(t, both.review(t, omitting(t, name(i))), 2*(1-i%2), i)
	}
	assert.Len(t, both.review(t, omitting(t, name(count+1))), 1)
	assert.Len(t, both.review(t, omitting(t, "other")), 1)
}
