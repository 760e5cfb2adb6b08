package render_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/render"
)

func TestBadPodDefaults(t *testing.T) {
	for defaults, want := range map[string]string{
		"priorityClassName: high":                                                       "priorityClassName: unknown key",
		"securityContext: {runAsNonroot: true}":                                         "securityContext.runAsNonroot: unknown key",
		"securityContext: {allowPrivilegeEscalation: false}":                            "securityContext.allowPrivilegeEscalation: unknown key",
		"securityContext: {runAsUser: -1}":                                              "securityContext.runAsUser: is below 0",
		"nodeSelector: {gpu: true}":                                                     "nodeSelector.gpu: must be text",
		"nodeSelector: {a: 'b c'}":                                                      `nodeSelector.a: "b c" is not valid`,
		"runtimeClassName: gVisor":                                                      `runtimeClassName: "gVisor" is not valid`,
		"tolerations: [{key: a, effect: NoSchedul}]":                                    "tolerations.0.effect: unknown value",
		"tolerations: [{value: a}]":                                                     "tolerations.0.key: missing",
		"tolerations: [{key: a, operator: Exists, value: b}]":                           "tolerations.0.value: the operator Exists takes no value",
		"tolerations: [{key: a, tolerationSeconds: 0}]":                                 "tolerations.0.tolerationSeconds: this needs effect: NoExecute",
		"tolerations: [{key: a}, {key: a, value: ''}]":                                  "tolerations.1: this toleration is listed twice",
		"securityContext: {sysctls: [{name: a}]}":                                       "securityContext.sysctls.0.value: missing",
		"securityContext: {seccompProfile: {type: Localhost}}":                          "securityContext.seccompProfile.localhostProfile: missing",
		"securityContext: {seccompProfile: {localhostProfile: a}}":                      "securityContext.seccompProfile.type: missing",
		"securityContext: {seccompProfile: {type: Localhost, localhostProfile: /a}}":    "securityContext.seccompProfile.localhostProfile: write a path below",
		"securityContext: {appArmorProfile: {type: Unconfined, localhostProfile: a}}":   "securityContext.appArmorProfile.localhostProfile: this needs type: Localhost",
		"securityContext: {runAsNonRoot: true, runAsUser: 0}":                           "securityContext.runAsUser: no container starts as user 0",
		"containerSecurityContext: {procMount: Unmasked}":                               "containerSecurityContext.procMount: Kubernetes takes Unmasked only",
		"containerSecurityContext: {privileged: true, allowPrivilegeEscalation: false}": "containerSecurityContext.privileged: Kubernetes refuses",
	} {
		text := tier("podDefaults: {" + defaults + "}")
		_, err := bundle(t, text, render.Options{Engine: "cel"})
		assert.ErrorContains(t, err, "tiers.t.podDefaults."+want, text)
		_, err = helmTemplate(t, text+"engine: cel", "v1.36.0")
		key, _, _ := strings.Cut(want, ": ")
		assert.ErrorContains(t, err, key[strings.LastIndex(key, ".")+1:], text)
	}
}

func TestADefaultThatBreaksARule(t *testing.T) {
	const values = "tiers: {t: {podDefaults: {nodeSelector: {pool: a}}}}\ntenants: {a: {tier: t}, b: {tier: t, podDefaults: {nodeSelector: {pool: b}}}}\n"
	const want = `this default breaks the rule r, which needs the value "a"`
	rule := func(more string) string {
		return values + "rules: {r: {policy: worker-placement, params: {label: pool, value: a}, " + more + "}}\n"
	}
	_, err := bundle(t, rule(""), render.Options{Engine: "cel"})
	require.ErrorContains(t, err, "tenants.b.podDefaults.nodeSelector.pool: "+want)

	for _, text := range []string{
		rule("action: warn"), rule("match: {labels: {app: a}}"), rule("") + "actionOverride: warn",
		rule("") + "exceptions: {e: {rules: [r], namespaces: [b], params: {value: b}, reason: x}}",
	} {
		b, err := bundle(t, text, render.Options{Engine: "cel"})
		require.NoError(t, err, text)
		assert.ErrorContains(t, b.Warnings.Err(), want, text)
		assert.Len(t, b.Mutators(), 4, text)
	}
	for _, text := range []string{rule("exempt: {namespaces: [b]}"), rule("match: {namespaces: [a]}"), rule("") + "create: {podDefaults: false}"} {
		b, err := bundle(t, text, render.Options{Engine: "cel"})
		require.NoError(t, err, text)
		assert.Empty(t, b.Warnings, text)
	}
}

func TestWhatSetsThePodDefaults(t *testing.T) {
	const (
		pods     = "v1/Pod"
		policies = "admissionregistration.k8s.io/v1/MutatingAdmissionPolicy"
		betas    = "admissionregistration.k8s.io/v1beta1/MutatingAdmissionPolicy"
		assigns  = "mutations.gatekeeper.sh/v1/Assign"
	)
	for _, c := range []struct {
		values, want, fails string
		served              []string
	}{
		{values: "engine: cel", want: "k8s.io/v1\nkind: MutatingAdmissionPolicy\n"},
		{values: "engine: rego", want: "kind: Assign"},
		{values: "engine: cel\nmutation: rego", want: "kind: Assign"},
		{served: []string{pods, stable, policies, assigns}, want: "k8s.io/v1\nkind: MutatingAdmissionPolicy\n"},
		{served: []string{pods, stable, betas}, want: "k8s.io/v1beta1\nkind: MutatingAdmissionPolicy\n"},
		{served: []string{pods, stable, assigns}, want: "kind: Assign"},
		{served: []string{pods, stable}, fails: "neither MutatingAdmissionPolicy nor Gatekeeper's mutators"},
		{values: "mutation: cel", served: []string{pods, stable, assigns}, fails: "does not serve MutatingAdmissionPolicy"},
		{values: "actionOverride: warn", served: []string{pods, stable}, want: "no Pod gets its podDefaults"},
		{values: "create: {podDefaults: external}", served: []string{pods, stable}},
		{values: "create: {podDefaults: false}", served: []string{pods, stable, policies}},
	} {
		output, err := helmTemplate(t, tier("podDefaults: {hostUsers: false}")+c.values, "v1.34.0", c.served...)
		if c.fails != "" {
			assert.ErrorContains(t, err, c.fails, c)
			continue
		}
		require.NoError(t, err, c)
		assert.Contains(t, output, c.want, c)
		for _, kind := range []string{"kind: Assign", "kind: MutatingAdmissionPolicy"} {
			assert.Equal(t, strings.Contains(c.want, kind), strings.Contains(output, kind), c)
		}
	}
}
