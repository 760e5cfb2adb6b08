package render_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/render"
)

const excepted = `tiers: {gold: {namespaces: ["gold-*"]}}
rules:
  pool: {policy: worker-placement, params: {label: pool, value: games}}
  bounds: {policy: worker-bounds, params: {limits: {max: {memory: 1Gi}}}}
`

func TestBadExceptionsAndTiers(t *testing.T) {
	exception := func(fields string) string { return excepted + "exceptions: {e: {" + fields + "}}" }
	bounds := func(fields string) string { return exception("rules: [bounds], namespaces: [a], reason: r, " + fields) }
	for text, want := range map[string]string{
		exception("rules: [bound], namespaces: [a], reason: r"):                 `exceptions.e.rules.0: unknown rule "bound"; did you mean "bounds"?`,
		exception("rules: [bounds], tiers: [glod], reason: r"):                  `exceptions.e.tiers.0: unknown tier "glod"; did you mean "gold"?`,
		exception("rules: [bounds], namespaces: [a]"):                           "exceptions.e.reason: missing",
		exception("rules: [bounds], reason: r"):                                 "exceptions.e.namespaces: missing; add it, or tiers",
		exception("rules: [pool], namespaces: [a], reason: r, containers: [c]"): "exceptions.e.containers: none of these validations judges a container",
		bounds("validations: [limit-mx]"):                                       `unknown validation "limit-mx"; did you mean "limit-max"?`,
		bounds("asIs: true, action: warn"):                                      "exceptions.e.asIs: asIs cannot go with params or action",
		bounds("labels: {}"):                                                    "empty labels would excuse every object",
		bounds("until: '2027-02-30'"):                                           "exceptions.e.until: 2027-02-30 is no day",
		bounds("params: {limit: {max: {memory: 2Gi}}}"):                         `did you mean "limits"?`,
		bounds("params: {limits: {max: {memory: 8GB}}}"):                        "exceptions.e.params.limits.max.memory: ",
		"tiers: {t: {namespaces: ['a*b']}}":                                     "tiers.t.namespaces.0: ",
		"tiers: {a: {namespaceLabels: {x: v}}, b: {namespaceLabels: {z: v}}}":   "tiers.b.namespaceLabels: a namespace could have these labels and those of a",
		"workloads: [agonse]":                                                   `did you mean "agones"?`,
	} {
		_, err := bundle(t, text, render.Options{Engine: "cel"})
		assert.ErrorContains(t, err, want, text)
		_, err = helmTemplate(t, text+"\nengine: cel", "v1.34.0")
		assert.Error(t, err, text)
	}
}

func TestAnExceptionLeavesOtherRulesAlone(t *testing.T) {
	plain := objects(t, excepted, "cel")
	with := objects(t, excepted+"exceptions: {e: {rules: [bounds], namespaces: [a], names: [x], reason: r, until: '2030-01-01'}}", "cel")
	require.Equal(t, names(plain), names(with))
	for i, object := range plain {
		if object.GetName() == "lockstep.bounds" && object.GetKind() == "ValidatingAdmissionPolicy" {
			assert.NotEqual(t, object, with[i])
		} else {
			assert.Equal(t, object, with[i])
		}
	}
}

func TestAStrongerActionIsCapped(t *testing.T) {
	b, err := bundle(t, `rules: {pool: {policy: worker-placement, action: warn, params: {label: pool, value: games}}}
exceptions: {e: {rules: [pool], namespaces: [a], action: deny, reason: r}}`, render.Options{Engine: "cel"})
	require.NoError(t, err)
	assert.EqualError(t, b.Warnings, "v:2:50: warning: an exception only loosens, so pool stays at warn; to deny here, add a rule")
	assert.NotContains(t, string(b.YAML()), "Deny")
}
