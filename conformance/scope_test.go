package conformance_test

import (
	"fmt"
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
