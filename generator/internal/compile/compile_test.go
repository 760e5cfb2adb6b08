package compile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/manifest"
)

const anyPod = `resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: ["*"], resources: [pods]}]`

func policyYAML(match, rest string) string {
	return fmt.Sprintf(`
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: p}
spec: {matchConstraints: {%s}, %s}`, match, rest)
}

func bindingYAML(name, spec string) string {
	return fmt.Sprintf(`
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %s}
spec: {policyName: p, %s}`, name, spec)
}

const never = `validations: [{expression: "false", message: refused}]`

func objects(t *testing.T, text []byte) []*unstructured.Unstructured {
	docs, err := manifest.ReadAll(t.Context(), []string{"-"}, bytes.NewReader(text))
	require.NoError(t, err)
	var all []*unstructured.Unstructured
	for _, doc := range docs {
		all = append(all, doc.Object)
	}
	return all
}

func object(apiVersion, kind, namespace, name string, labels map[string]string) *unstructured.Unstructured {
	u := &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind}}
	u.SetName(name)
	u.SetNamespace(namespace)
	u.SetLabels(labels)
	return u
}

func requests() map[string]engine.Request {
	pod, red := object("v1", "Pod", "a", "x", nil), object("v1", "Pod", "b", "y", map[string]string{"colour": "red"})
	big := object("v1", "Pod", "b", "y", map[string]string{"size": "big"})
	scale := object("autoscaling/v1", "Scale", "a", "x", nil)
	return map[string]engine.Request{
		"pod":        {Object: pod},
		"red":        {Object: red},
		"relabel":    {Object: big, OldObject: red},
		"delete":     {OldObject: pod},
		"status":     {Object: pod, OldObject: pod, SubResource: "status"},
		"deployment": {Object: object("apps/v1", "Deployment", "a", "x", nil)},
		"scale":      {Object: scale, OldObject: scale, SubResource: "scale", Resource: schema.GroupVersionResource{Group: "apps", Version: "v1", Resource: "deployments"}},
		"node":       {Object: object("v1", "Node", "", "x", nil)},
		"proxy":      {Object: object("example.com/v1", "Proxy", "a", "x", nil)},
	}
}

const namespaces = `
---
{apiVersion: v1, kind: Namespace, metadata: {name: a, labels: {tier: gold}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: b}}`

// engines gives the API server's, Gatekeeper's webhook's, and Gatekeeper's audit's.
func engines(t *testing.T, input string) (server, webhook, audit engine.Engine) {
	out, err := Files(t.Context(), []string{"-"}, strings.NewReader(input), "Deny")
	require.NoError(t, err)
	templates, constraints, err := out.YAML()
	require.NoError(t, err)
	server, err = engine.NewCEL(objects(t, []byte(input+namespaces)))
	require.NoError(t, err)
	gatekeeper, err := engine.NewRego(t.Context(), objects(t, slices.Concat(templates, constraints, []byte(namespaces))), engine.AllRequests())
	require.NoError(t, err)
	return server, gatekeeper, gatekeeper.Auditor()
}

func TestMatching(t *testing.T) {
	rule := func(group, operations, resources, rest string) string {
		return fmt.Sprintf(`[{apiGroups: [%q], apiVersions: ["*"], operations: [%s], resources: [%s]%s}]`, group, operations, resources, rest)
	}
	everything := "resourceRules: " + rule("*", `"*"`, `"*"`, "")
	const named = "{key: kubernetes.io/metadata.name, operator: %s, values: [%s]}"
	for name, tc := range map[string]struct{ policy, binding, denied string }{
		"operations":        {"resourceRules: " + rule("", "UPDATE, DELETE", "pods", ""), "", "relabel delete"},
		"subresources":      {"resourceRules: " + rule("*", "UPDATE", "pods/status, deployments/scale", ""), "", "status scale"},
		"any subresource":   {"resourceRules: " + rule("apps", `"*"`, "deployments/*", ""), "", "deployment scale"},
		"any resource":      {everything, "", "pod red relabel delete deployment node proxy"},
		"any scale":         {"resourceRules: " + rule("*", `"*"`, `"*/scale"`, ""), "", "scale"},
		"names":             {"resourceRules: " + rule("", "CREATE", "pods, nodes", ", resourceNames: [x]"), "", "pod node"},
		"scope":             {"resourceRules: " + rule("*", "CREATE", `"*"`, ", scope: Cluster"), "", "node"},
		"known scope":       {"resourceRules: " + rule("", "CREATE", "pods, nodes", ", scope: Namespaced"), "", "pod red"},
		"custom resource":   {"resourceRules: " + rule("example.com", "CREATE", "proxies", ""), "", "proxy"},
		"another version":   {`resourceRules: [{apiGroups: [apps], apiVersions: [v1beta1], operations: [CREATE], resources: [deployments]}]`, "", ""},
		"exclusions":        {everything + ", excludeResourceRules: " + rule("", `"*"`, "pods", ""), "", "deployment node proxy"},
		"a binding's rules": {everything, "resourceRules: " + rule("apps", `"*"`, `"*"`, ""), "deployment"},
		"namespace labels":  {anyPod, "namespaceSelector: {matchLabels: {tier: gold}}", "pod delete"},
		"namespace names":   {everything, "namespaceSelector: {matchExpressions: [" + fmt.Sprintf(named, "NotIn", "a") + "]}", "red relabel node"},
		"no common namespace": {
			anyPod + ", namespaceSelector: {matchExpressions: [" + fmt.Sprintf(named, "In", "a") + "]}",
			"namespaceSelector: {matchExpressions: [" + fmt.Sprintf(named, "In", "b") + "]}", "",
		},
		"object labels":          {anyPod + ", objectSelector: {matchLabels: {colour: red}}", "", "red relabel"},
		"one selector each side": {anyPod + ", objectSelector: {matchLabels: {colour: red}}", "objectSelector: {matchLabels: {size: big}}", "relabel"},
		"absent labels": {
			anyPod + ", objectSelector: {matchExpressions: [{key: colour, operator: DoesNotExist}]}",
			"objectSelector: {matchExpressions: [{key: size, operator: NotIn, values: [big]}]}", "pod relabel delete",
		},
	} {
		t.Run(name, func(t *testing.T) {
			server, webhook, audit := engines(t, policyYAML(tc.policy, never)+bindingYAML("b", "validationActions: [Deny], matchResources: {"+tc.binding+"}"))
			for which, e := range map[string]engine.Engine{"server": server, "webhook": webhook, "audit": audit} {
				for name, request := range requests() {
					if which == "audit" && request.OldObject != nil {
						continue
					}
					var want []engine.Violation
					if strings.Contains(" "+tc.denied+" ", " "+name+" ") {
						want = []engine.Violation{{Rule: "b", Validation: "0", Action: engine.Deny, Message: "refused"}}
					}
					got, err := e.Review(t.Context(), request)
					require.NoError(t, err)
					assert.ElementsMatch(t, want, got, "%s on the %s", name, which)
				}
			}
		})
	}
}

func TestParametersAndActions(t *testing.T) {
	policy := policyYAML(anyPod, `paramKind: {apiVersion: v1, kind: ConfigMap}, `+
		`validations: [{expression: "false", messageExpression: "'says ' + params.data.word"}]`)
	config := func(namespace, name string) string {
		return fmt.Sprintf("\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: %s, labels: {set: one}}, data: {word: %[1]s}}", name, namespace)
	}
	for name, tc := range map[string]struct{ rest, inA, inB string }{
		"by name": {bindingYAML("b", "validationActions: [Warn, Audit], paramRef: {name: x, namespace: c, parameterNotFoundAction: Deny}") +
			config("c", "x") + config("c", "z"), "warn says x", "warn says x"},
		"by selector": {bindingYAML("b", "validationActions: [Audit], paramRef: {selector: {matchLabels: {set: one}}, namespace: c, parameterNotFoundAction: Deny}") +
			config("c", "x") + config("c", "z"), "audit says x, audit says z", "audit says x, audit says z"},
		"in the request's namespace, or allowed": {bindingYAML("b", "validationActions: [Deny], paramRef: {name: x, parameterNotFoundAction: Allow}") +
			config("a", "x"), "deny says x", ""},
		"in the request's namespace, or denied": {bindingYAML("b", "validationActions: [Warn], paramRef: {name: x, parameterNotFoundAction: Deny}") +
			config("a", "x"), "warn says x", "deny"},
		"no reference": {bindingYAML("b", "validationActions: [Deny]"), "deny", "deny"},
	} {
		t.Run(name, func(t *testing.T) {
			server, webhook, _ := engines(t, policy+tc.rest)
			for _, e := range []engine.Engine{server, webhook} {
				for request, want := range map[string]string{"pod": tc.inA, "red": tc.inB} {
					violations, err := e.Review(t.Context(), requests()[request])
					require.NoError(t, err)
					var got []string
					for _, v := range violations {
						if got = append(got, v.Action); strings.HasPrefix(v.Message, "says") {
							got[len(got)-1] += " " + v.Message
						}
					}
					assert.Equal(t, want, strings.Join(got, ", "), "%T", e)
				}
			}
		})
	}
}

func TestBadInput(t *testing.T) {
	withParams := policyYAML(anyPod, "paramKind: {apiVersion: v1, kind: ConfigMap}, "+never)
	for input, want := range map[string]string{
		"{apiVersion: v1, kind: Pod}":                                                              "nothing to compile",
		policyYAML(anyPod, "validation: []"):                                                       `<stdin>:6:121: unknown field "spec.validation"`,
		policyYAML(anyPod, "validations: []"):                                                      "has no validations",
		policyYAML("", never):                                                                      "needs matchConstraints.resourceRules",
		policyYAML(anyPod, "failurePolicy: fail, "+never):                                          `did you mean "Fail"?`,
		policyYAML(strings.Replace(anyPod, `"*"`, "create", 1), never):                             `did you mean "CREATE"?`,
		policyYAML(strings.Replace(anyPod, "[v1]", "[]", 1), never):                                "the rule needs apiVersions",
		policyYAML(anyPod+", objectSelector: {matchExpressions: [{key: a, operator: In}]}", never): "the selector is not valid",
		policyYAML(anyPod, `validations: [{expression: "params.a == 1"}]`):                         "the policy has no paramKind",
		policyYAML(anyPod, never) + policyYAML(anyPod, never):                                      "is given twice",
		policyYAML(anyPod, never) + bindingYAML("b", "validationActions: []"):                      "needs validationActions",
		bindingYAML("b", "validationActions: [Deny]"):                                              `the policy "p" is not among the inputs`,
		withParams + bindingYAML("b", "validationActions: [Deny], paramRef: {name: x}"):            "no ConfigMap among the inputs matches",
		withParams + bindingYAML("b", "validationActions: [Deny], paramRef: {}"):                   "either a name or a selector",
	} {
		out, err := Files(t.Context(), []string{"-"}, strings.NewReader(input), "Deny")
		assert.ErrorContains(t, err, want, input)
		assert.Nil(t, out)
	}
}

func TestKindsAreValidAndDistinct(t *testing.T) {
	var input string
	for _, name := range []string{"a-b", "a.b", "ab", "3-tier", strings.Repeat("long-", 20) + "1", strings.Repeat("long-", 20) + "2"} {
		input += strings.Replace(policyYAML(anyPod, never), "name: p", "name: "+name, 1)
	}
	out, err := Files(t.Context(), []string{"-"}, strings.NewReader(input), "Deny")
	require.NoError(t, err)
	templates, constraints, err := out.YAML()
	require.NoError(t, err)
	gatekeeper, err := engine.NewRego(t.Context(), objects(t, slices.Concat(templates, constraints)))
	require.NoError(t, err)
	violations, err := gatekeeper.Review(t.Context(), requests()["pod"])
	require.NoError(t, err)
	assert.Len(t, violations, 6)
	for i, template := range out.Templates {
		assert.Regexp(t, "^[a-z][a-z0-9]{0,58}$", template.Metadata.Name)
		assert.LessOrEqual(t, len(out.Constraints[i].Metadata.Name), 63)
	}
}
