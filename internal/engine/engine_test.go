package engine

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

func parse(t testing.TB, text string) []*unstructured.Unstructured {
	t.Helper()
	var objects []*unstructured.Unstructured
	for document := range strings.SplitSeq(text, "\n---\n") {
		object := &unstructured.Unstructured{}
		require.NoError(t, yaml.Unmarshal([]byte(document), object))
		objects = append(objects, object)
	}
	return objects
}

func pod(t testing.TB, namespace, spec string) *unstructured.Unstructured {
	return parse(t, fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: %q}, spec: %s}", namespace, spec))[0]
}

// vap is a policy on everything about Pods, and its binding. The arguments go into their specs.
func vap(policy, binding string) string {
	return `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: policy}
spec: {matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: ["*"], resources: [pods, pods/status]}]}, ` + policy + `}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: binding}
spec: {policyName: policy, ` + binding + `}`
}

// constraint is a template with the given rules, and a Constraint of it with the given spec.
func constraint(rules, spec string) string {
	return fmt.Sprintf(`apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: probe}
spec:
  crd: {spec: {names: {kind: Probe}}}
  targets: [{target: admission.k8s.gatekeeper.sh, rego: %q}]
---
{apiVersion: constraints.gatekeeper.sh/v1beta1, kind: Probe, metadata: {name: c}, spec: {%s}}`, "package probe\n"+rules, spec)
}

const (
	denies      = "validationActions: [Deny]"
	alwaysFails = `violation[{"msg": "no"}] { true }`
	labelled    = "\n---\n{apiVersion: v1, kind: Namespace, metadata: {name: a, labels: {tier: gold}}}"
)

func review(t *testing.T, e Engine, request Request) []Violation {
	t.Helper()
	violations, err := e.Review(t.Context(), request)
	require.NoError(t, err)
	return violations
}

func TestCEL(t *testing.T) {
	const params = "paramKind: {apiVersion: v1, kind: ConfigMap}, validations: [{expression: 'false', messageExpression: 'string(params.data.say)'}]"
	const configMaps = `
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: one, namespace: a, labels: {x: z}}, data: {say: first}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: two, namespace: a, labels: {x: z}}, data: {say: second}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: one}, data: {say: default}}`
	failed := func(validation, action, message string) Violation {
		return Violation{Rule: "binding", Validation: validation, Action: action, Message: message}
	}
	errored := func(validation, message string) []Violation {
		return []Violation{{Rule: "binding", Validation: validation, Action: Deny, Message: message, Errored: true}}
	}
	const missing = "expression 'object.x == 1' resulted in error: no such key: x"
	for name, tc := range map[string]struct {
		objects string
		want    []Violation
	}{
		"every failure": {vap("validations: [{expression: 'false', message: a}, {expression: 'true'}, {expression: 'false', messageExpression: 'string(object.kind)'}]", denies),
			[]Violation{failed("0", Deny, "a"), failed("2", Deny, "Pod")}},
		"strongest action":        {vap("validations: [{expression: 'false', message: a}]", "validationActions: [Audit, Warn]"), []Violation{failed("0", Warn, "a")}},
		"audit":                   {vap("validations: [{expression: 'false', message: a}]", "validationActions: [Audit]"), []Violation{failed("0", Audit, "a")}},
		"an error denies":         {vap("validations: [{expression: 'object.x == 1'}]", denies), errored("0", missing)},
		"unless ignored":          {vap("failurePolicy: Ignore, validations: [{expression: 'object.x == 1'}]", denies), nil},
		"erring match condition":  {vap("matchConditions: [{name: m, expression: 'object.x == 1'}], validations: [{expression: 'true'}]", denies), errored("", missing)},
		"false match condition":   {vap("matchConditions: [{name: m, expression: 'false'}], validations: [{expression: 'false'}]", denies), nil},
		"erring audit annotation": {vap("auditAnnotations: [{key: k, valueExpression: 'string(object.x)'}]", "validationActions: [Warn]"), errored("", "expression 'string(object.x)' resulted in error: no such key: x")},
		"a message with a newline falls back": {vap(`validations: [{expression: 'false', message: static, messageExpression: '"a\nb"'}]`, denies),
			[]Violation{failed("0", Deny, "static")}},
		"excluded by name": {vap("validations: [{expression: 'false'}]",
			denies+", matchResources: {namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [a]}]}}"), nil},
		"a given namespace": {vap(`validations: [{expression: 'false', messageExpression: 'namespaceObject.metadata.labels.tier'}]`,
			denies+", matchResources: {namespaceSelector: {matchLabels: {tier: gold}}}") + labelled, []Violation{failed("0", Deny, "gold")}},
		"the request": {vap(`validations: [{expression: 'false', messageExpression: '[request.operation, request.resource.resource, request.name, request.namespace, request.userInfo.username, string(request.options.kind)].join(" ")'}]`, denies),
			[]Violation{failed("0", Deny, "CREATE pods p a developer CreateOptions")}},
		"params in the request's namespace": {vap(params, denies+", paramRef: {name: one}") + configMaps, []Violation{failed("0", Deny, "first")}},
		"params with no namespace":          {vap(params, denies+", paramRef: {name: one, namespace: default}") + configMaps, []Violation{failed("0", Deny, "default")}},
		"params by selector": {vap(params, denies+", paramRef: {selector: {matchLabels: {x: z}}}") + configMaps,
			[]Violation{failed("0", Deny, "first"), failed("0", Deny, "second")}},
		"missing params allowed": {vap(params, denies+", paramRef: {name: none, parameterNotFoundAction: Allow}"), nil},
		"missing params denied": {vap(params, "validationActions: [Warn], paramRef: {name: none, parameterNotFoundAction: Deny}"),
			errored("", "failed to configure binding: no params found for policy binding with `Deny` parameterNotFoundAction")},
		"lockstep's names": {strings.NewReplacer(
			"{name: policy}", "{name: policy, annotations: {lockstep/validations: 'first,second'}}",
			"{name: binding}", "{name: binding, labels: {lockstep/rule: r}}",
		).Replace(vap("validations: [{expression: 'true'}, {expression: 'false', message: a}]", denies)),
			[]Violation{{Rule: "r", Validation: "second", Action: Deny, Message: "a"}}},
	} {
		t.Run(name, func(t *testing.T) {
			for _, opts := range [][]Option{nil, {LazyMessages()}} {
				e, err := NewCEL(parse(t, tc.objects), opts...)
				require.NoError(t, err)
				assert.Equal(t, tc.want, review(t, e, Request{Object: pod(t, "a", "{}"), User: authenticationv1.UserInfo{Username: "developer"}}))
			}
		})
	}
}

func TestJudgeTellsPassedFromNotApplied(t *testing.T) {
	e, err := NewCEL(parse(t, vap(`matchConditions: [{name: m, expression: 'request.namespace == "a"'}], validations: [{expression: 'true'}]`, denies)))
	require.NoError(t, err)
	for namespace, want := range map[string][]string{"a": {"binding"}, "b": nil} {
		result, err := e.Judge(t.Context(), Request{Object: pod(t, namespace, "{}")})
		require.NoError(t, err)
		assert.Equal(t, Result{Applied: want}, result)
	}
}

func TestSharedExpressionsKeepTheirOwnVariablesAndMessages(t *testing.T) {
	cache := &CompileCache{}
	build := func(value, message string) (*CEL, error) {
		return NewCEL(parse(t, vap(fmt.Sprintf("variables: [{name: v, expression: %q}], validations: [{expression: 'variables.v < 2', message: %s}]", value, message), denies)), WithCache(cache))
	}
	for _, tc := range [][3]string{{"1", "a", ""}, {"2", "b", "b"}, {"3", "c", "c"}} {
		e, err := build(tc[0], tc[1])
		require.NoError(t, err)
		got := ""
		for _, violation := range review(t, e, Request{Object: pod(t, "a", "{}")}) {
			got += violation.Message
		}
		assert.Equal(t, tc[2], got)
	}
	_, err := build("'text'", "d")
	assert.ErrorContains(t, err, "no matching overload")
}

func TestCELRefuses(t *testing.T) {
	fine := vap("validations: [{expression: 'true'}]", denies)
	for want, objects := range map[string]string{
		"validations: compilation failed":     vap("validations: [{expression: '1 +'}]", denies),
		"variable v: compilation failed":      vap("variables: [{name: v, expression: nothing}]", denies),
		"matchConditions: compilation failed": vap("variables: [{name: v, expression: 'true'}], matchConditions: [{name: m, expression: variables.v}]", denies),
		"undeclared reference to 'format'":    vap("validations: [{expression: 'format.named(\"uri\").hasValue()'}]", denies),
		"none of the validationActions":       vap("validations: [{expression: 'true'}]", ""),
		`missing policy "other"`:              strings.Replace(fine, "policyName: policy", "policyName: other", 1),
		"given twice":                         fine + "\n---\n" + fine,
		"lists 2 IDs for 1 validations":       strings.Replace(fine, "{name: policy}", "{name: policy, annotations: {lockstep/validations: 'a,b'}}", 1),
	} {
		_, err := NewCEL(parse(t, objects), OldestCEL())
		assert.ErrorContains(t, err, want)
	}
}

func TestRego(t *testing.T) {
	for name, tc := range map[string]struct {
		objects string
		want    []Violation
	}{
		"details": {constraint(`violation[{"msg": "b", "details": {"validation": "two", "error": true}}] { true }
violation[{"msg": "a", "details": {"validation": "one"}}] { true }`, ""),
			[]Violation{{Rule: "c", Validation: "one", Action: Deny, Message: "a"}, {Rule: "c", Validation: "two", Action: Deny, Message: "b", Errored: true}}},
		"warn":     {constraint(alwaysFails, "enforcementAction: warn"), []Violation{{Rule: "c", Action: Warn, Message: "no"}}},
		"dryrun":   {constraint(alwaysFails, "enforcementAction: dryrun"), []Violation{{Rule: "c", Action: Audit, Message: "no"}}},
		"excluded": {constraint(alwaysFails, "match: {excludedNamespaces: [a]}"), nil},
		"a given namespace": {constraint(`violation[{"msg": input.review.namespaceObject.metadata.labels.tier}] { true }`,
			"match: {namespaceSelector: {matchLabels: {tier: gold}}}") + labelled, []Violation{{Rule: "c", Action: Deny, Message: "gold"}}},
		"an ignored namespace": {constraint(alwaysFails, "") + strings.Replace(labelled, "tier", "admission.gatekeeper.sh/ignore", 1), nil},
	} {
		t.Run(name, func(t *testing.T) {
			e, err := NewRego(t.Context(), parse(t, tc.objects))
			require.NoError(t, err)
			assert.Equal(t, tc.want, review(t, e, Request{Object: pod(t, "a", "{}")}))
		})
	}
}

func TestRegoFailureOfOPADenies(t *testing.T) {
	e, err := NewRego(t.Context(), parse(t, constraint("x = 1 { input.review }\nx = 2 { input.review }\n"+`violation[{"msg": "no"}] { x }`, "")))
	require.NoError(t, err)
	violations := review(t, e, Request{Object: pod(t, "a", "{}")})
	require.Len(t, violations, 1)
	assert.True(t, violations[0].Errored)
	assert.Contains(t, violations[0].Message, "eval_conflict_error")
}

func TestRegoPresents(t *testing.T) {
	objects := parse(t, constraint(`violation[{"msg": msg}] {
  r := input.review
  msg := sprintf("%v|%v|%v|%v|%v", [r.operation, r.resource.resource, object.get(r.userInfo, "username", ""), r.object.metadata.namespace, r.oldObject != null])
}`, ""))
	p, developer := pod(t, "", "{}"), authenticationv1.UserInfo{Username: "developer"}
	update := Request{Object: p, OldObject: p, Namespace: "a", User: developer}
	deletion := Request{OldObject: p, Namespace: "a", User: developer}
	status := Request{Object: p, OldObject: p, Namespace: "a", SubResource: "status"}
	for name, tc := range map[string]struct {
		options []Option
		request Request
		want    string
	}{
		"update":               {nil, update, "UPDATE|pods|developer|a|true"},
		"no delete":            {nil, deletion, ""},
		"no status":            {nil, status, ""},
		"not its own":          {nil, Request{Object: p, Namespace: "gatekeeper-system"}, ""},
		"delete, when widened": {[]Option{AllRequests()}, deletion, "DELETE|pods|developer|a|true"},
		"audit":                {nil, update, "|||a|false"},
	} {
		t.Run(name, func(t *testing.T) {
			e, err := NewRego(t.Context(), objects, tc.options...)
			require.NoError(t, err)
			if name == "audit" {
				e = e.Auditor()
			}
			got := ""
			for _, violation := range review(t, e, tc.request) {
				got += violation.Message
			}
			assert.Equal(t, tc.want, got)
			assert.Empty(t, p.GetNamespace(), "the caller's object is left alone")
		})
	}
}

func TestRegoLoad(t *testing.T) {
	e, err := NewRego(t.Context(), parse(t, constraint(alwaysFails, "")))
	require.NoError(t, err)
	require.NoError(t, e.Load(t.Context(), parse(t, strings.Replace(constraint(`violation[{"msg": "new"}] { true }`, ""), "{name: c}", "{name: d}", 1))))
	assert.Equal(t, []Violation{{Rule: "d", Action: Deny, Message: "new"}}, review(t, e, Request{Object: pod(t, "a", "{}")}))

	assert.ErrorContains(t, e.Load(t.Context(), parse(t, constraint(alwaysFails, ""))[1:]), "no ConstraintTemplate defines the kind Probe")
	assert.ErrorContains(t, e.Load(t.Context(), parse(t, constraint("violation[", ""))), `ConstraintTemplate "probe"`)
}

func TestStockWebhookIsGatekeepersOwn(t *testing.T) {
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/open-policy-agent/gatekeeper/v3").Output()
	require.NoError(t, err)
	manifest, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "deploy", "gatekeeper.yaml"))
	require.NoError(t, err)
	documents := strings.Split(string(manifest), "\n---\n")
	var configuration registrationv1.ValidatingWebhookConfiguration
	require.NoError(t, yaml.Unmarshal([]byte(documents[len(documents)-1]), &configuration))
	webhook := configuration.Webhooks[0]
	require.Equal(t, "validation.gatekeeper.sh", webhook.Name)
	require.Len(t, webhook.Rules, 1)
	assert.Equal(t, []registrationv1.OperationType{"CREATE", "UPDATE"}, webhook.Rules[0].Operations)
	assert.ElementsMatch(t, append(stockSubresources(), "*"), webhook.Rules[0].Resources)
}

func bothEngines(t *testing.T) []Engine {
	cel, err := NewCEL(parse(t, vap("validations: [{expression: 'false', messageExpression: 'request.namespace'}]", denies)))
	require.NoError(t, err)
	rego, err := NewRego(t.Context(), parse(t, constraint(`violation[{"msg": input.review.namespace}] { true }`, "")))
	require.NoError(t, err)
	return []Engine{cel, rego}
}

func TestConcurrentReviewsKeepApart(t *testing.T) {
	var group sync.WaitGroup
	for _, e := range bothEngines(t) {
		for i := range 50 {
			group.Go(func() {
				namespace := fmt.Sprint("n", i)
				violations, err := e.Review(t.Context(), Request{Object: pod(t, namespace, "{}")})
				if assert.NoError(t, err) && assert.Len(t, violations, 1) {
					assert.Equal(t, namespace, violations[0].Message)
				}
			})
		}
	}
	group.Wait()
}

func TestBadRequests(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, e := range bothEngines(t) {
		for want, request := range map[string]Request{
			"has no object":                   {},
			"lacks its apiVersion or kind":    {Object: &unstructured.Unstructured{}},
			"but has the objects of a CREATE": {Operation: Update, Object: pod(t, "a", "{}")},
		} {
			_, err := e.Review(t.Context(), request)
			assert.ErrorContains(t, err, want)
		}
		_, err := e.Review(cancelled, Request{Object: pod(t, "a", "{}")})
		assert.ErrorIs(t, err, context.Canceled)
	}
}

func TestResourceFor(t *testing.T) {
	for kind, want := range map[string]string{
		"Pod": "pods", "Ingress": "ingresses", "NetworkPolicy": "networkpolicies", "Gateway": "gateways",
		"BatchSandbox": "batchsandboxes", "Endpoints": "endpoints",
	} {
		assert.Equal(t, want, ResourceFor(schema.GroupVersionKind{Kind: kind}).Resource)
	}
}

func TestTheWordsOfAnErrorDoNotOrderViolations(t *testing.T) {
	failures := func(ofWarning, ofRefusal string) []Violation {
		found := []Violation{{Action: Warn, Message: ofWarning, Errored: true}, {Action: Deny, Message: ofRefusal, Errored: true}}
		sortViolations(found)
		return found
	}
	assert.True(t, Agree(failures("a", "b"), failures("b", "a")))
}
