package conformance_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lockstep/lockstep/internal/engine"
)

func labelRule(pattern string) string {
	return fmt.Sprintf("rules: {owned: {policy: required-labels, params: {labels: {stage: %q}}}}", pattern)
}

func TestBadPatternsAreRefusedAtRender(t *testing.T) {
	// The last three would escape the group that anchors them.
	for _, pattern := range []string{"(", "[a", "a**", `a\`, "(?=a)", `(a)\1`, "a{1001}", "a)|(b", `\Qa`, "a)$|^(?:b"} {
		_, err := renderBoth(shipped(t).charts, []byte(labelRule(pattern)))
		assert.ErrorContains(t, err, "rules.owned.params.labels.stage", pattern)
	}
	for rule, key := range map[string]string{
		"{policy: allowed-images, params: {registries: ['example.com/*']}}":               "registries",
		`{policy: allowed-images, params: {registries: ["example.com/'] + ['"]}}`:         "registries",
		"{policy: route-hosts, params: {domains: ['*.example.com']}}":                     "domains",
		"{policy: route-hosts, params: {domains: ['{tenant}.example.com']}}":              "domains",
		"{policy: pod-security, params: {level: baseline, allow: {hostPorts: [8-7]}}}":    "hostPorts",
		"{policy: pod-security, params: {level: baseline, allow: {hostPorts: [70000]}}}":  "hostPorts",
		"{policy: pod-security, params: {level: baseline, allow: {hostPaths: [/a/../]}}}": "hostPaths",
		"{policy: service-exposure, params: {types: [], externalIPs: [192.0.2.0/24]}}":    "externalIPs",
	} {
		_, err := renderBoth(shipped(t).charts, []byte("rules: {owned: "+rule+"}"))
		assert.ErrorContains(t, err, key, rule)
	}
}

func TestPatternsStayData(t *testing.T) {
	t.Parallel()
	both := newEngines(t)
	for pattern, matching := range map[string]string{
		`a'b"c`: `a'b"c`, `' \|\| true \|\| '`: `' || true || '`, `"\) #`: `") #`, `\\\d\.`: `\1.`, `\\`: `\`, `'''`: `'''`, "`%v%!": "`%v%!",
		`\{\{ fail 1 }}`: "{{ fail 1 }}", `\$\{1}`: "${1}", `\x41é\pL`: "Aéß", "<a>&: b": "<a>&: b", "a\tb": "a\tb", "a|b": "b", "(?i)a": "A", "null": "null",
	} {
		both.load(t, labelRule(pattern))
		pod := parseObject(t, "{apiVersion: v1, kind: Pod, metadata: {name: game, namespace: team}}")
		pod.SetLabels(map[string]string{"stage": matching})
		assert.Empty(t, both.review(t, engine.Request{Object: pod}), pattern)
		for _, other := range []string{"x" + matching, matching + "x"} {
			pod.SetLabels(map[string]string{"stage": other})
			assert.Equal(t, []engine.Violation{{
				Rule: "owned", Validation: "labels", Action: engine.Deny, Message: `owned: label "stage" is "` + other + `"; set it to match ` + pattern,
			}}, both.review(t, engine.Request{Object: pod}))
		}
	}

	const folder = `/srv/a'b"c\d(.+`
	both.load(t, fmt.Sprintf("rules: {secure: {policy: pod-security, params: {level: baseline, allow: {hostPaths: [%q]}}}}", folder))
	for path, violations := range map[string]int{folder + "/maps": 0, `/srv/a'b"c1(x`: 1} {
		pod := parseObject(t, fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: game, namespace: team}, spec: {volumes: [{name: v, hostPath: {path: %q}}]}}", path))
		assert.Len(t, both.review(t, engine.Request{Object: pod}), violations, path)
	}
}
