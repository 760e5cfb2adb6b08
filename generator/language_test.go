package generator_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/conformance"
	"github.com/lockstep/lockstep/generator"
)

// TestLanguage runs policies that exist to try the source language, on both engines.
func TestLanguage(t *testing.T) {
	set, err := generator.Load("testdata/language")
	require.NoError(t, err)
	charts, err := set.ChartsWithTemplates("every-parameter", "hygiene", "loops", "readiness", "reads")
	require.NoError(t, err)
	ran := 0
	for _, p := range set.Policies() {
		if p.Shipped {
			continue
		}
		cases, err := fs.ReadFile(p.Folder, "cases.yaml")
		require.NoError(t, err)
		results, err := conformance.Run(t.Context(), charts, conformance.Suite{Policy: p.Name, File: p.Dir + "/cases.yaml", YAML: cases})
		require.NoError(t, err)
		for _, result := range results {
			assert.Empty(t, result.Failure, "%s: %s", result.Position, result.Request)
		}
		ran++
	}
	require.Equal(t, 5, ran)
}

// TestACopyOfTheLibraryChangesNothing has a team that took the shipped lib/ along, and changed one function in it.
func TestACopyOfTheLibraryChangesNothing(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "lib"), os.DirFS("../policies/lib")))
	require.NoError(t, os.CopyFS(filepath.Join(dir, "readiness"), os.DirFS("testdata/language/readiness")))
	edit := func(file, from, to string) {
		text, err := os.ReadFile(filepath.Join(dir, file))
		require.NoError(t, err)
		require.Contains(t, string(text), from)
		require.NoError(t, os.WriteFile(filepath.Join(dir, file), []byte(strings.Replace(string(text), from, to, 1)), 0o666))
	}
	// The policy admits nothing unless it gets the team's own limitOf, and lets no violator stop unless isFinal is the shipped one.
	edit("lib/resources.yaml", "expression: c.?resources.?limits[?resource].orValue(dyn(null))", "expression: dyn('own')")
	edit("readiness/policy.yaml", "has(c.readinessProbe))", "has(c.readinessProbe) && limitOf(c, 'cpu') == 'own' || !variables.isFinal && requestOf(c, 'cpu') == '9')")

	set, err := generator.Load(dir)
	require.NoError(t, err)
	charts, err := set.ChartsWithTemplates("readiness")
	require.NoError(t, err)
	cases, err := os.ReadFile(filepath.Join(dir, "readiness/cases.yaml"))
	require.NoError(t, err)
	results, err := conformance.Run(t.Context(), charts, conformance.Suite{Policy: "readiness", File: "cases.yaml", YAML: cases})
	require.NoError(t, err)
	require.NotEmpty(t, results)
	for _, result := range results {
		assert.Empty(t, result.Failure, "%s: %s", result.Position, result.Request)
	}
}

// compile gives the error for one policy.yaml, with its path as `p`.
func compile(t testing.TB, source string) string {
	dir := t.TempDir()
	file := filepath.Join(dir, "mine", "policy.yaml")
	require.NoError(t, os.Mkdir(filepath.Dir(file), 0o777))
	require.NoError(t, os.WriteFile(file, []byte(source), 0o666))
	set, err := generator.Load(dir)
	if err == nil {
		_, err = set.ChartsWithTemplates()
	}
	if err == nil {
		return ""
	}
	return strings.ReplaceAll(err.Error(), file, "p")
}

const (
	onWorkloads = "description: d\nkinds: workloads\n"
	passing     = "validations: [{id: v, message: m, expression: 'true'}]\n"
)

// withValidation puts the expression at line 7, column 7.
func withValidation(expression string) string {
	return onWorkloads + "validations:\n  - id: v\n    message: m\n    expression: |-\n      " + expression + "\n"
}

func TestErrorsInExpressions(t *testing.T) {
	for expression, want := range map[string]string{
		"variables.contaners.size() > 0":      `p:7:16: there is no variable "contaners"; did you mean "containers"?`,
		"variables.quantityFaults == []":      `p:7:16: there is no variable "quantityFaults"`,
		"1 +":                                 "p:7:10: Syntax error: mismatched input '<EOF>' expecting {'[', '{', '(', '.', '-', '!', 'true', 'false', 'null', NUM_FLOAT, NUM_INT, NUM_UINT, STRING, BYTES, IDENTIFIER}",
		"params.max > 1":                      `p:7:13: there is no parameter "max"`,
		"has(params.rule.name) && nope(1)":    `p:7:36: undeclared reference to 'nope'`,
		"true &&\n      1 + 'a' > 0":          `p:8:9: found no matching overload for '_+_' applied to '(int, string)'`,
		"[1].all(object, object > 0)":         `p:7:15: "object" cannot name a macro's variable here; choose a name of letters and digits that is not in use`,
		"size(variables) > 0":                 `p:7:12: variables can only be read as variables.NAME; every one of them is always present`,
		"namespaceObject.metadata.name != ''": `p:7:7: Gatekeeper has no namespaceObject before 3.22, nor in gator; choose namespaces in the rule's match`,

		"!has(object.spec.replcas)":                                                       `p:7:11: no kind that the policy matches has a field "replcas" here; did you mean "replicas"?`,
		"variables.containers.all(c, !has(c.securityContxt))":                             `p:7:39: no kind that the policy matches has a field "securityContxt" here; did you mean "securityContext"?`,
		"!variables.podSpec.?hostNetwrok.orValue(false)":                                  `p:7:25: no kind that the policy matches has a field "hostNetwrok" here; did you mean "hostNetwork"?`,
		"size(listAt(variables.old_podSpec, 'volums')) == 0":                              `p:7:18: no kind that the policy matches has a field "volums" here; did you mean "volumes"?`,
		"variables.containers.all(c, limitOf(c, 'memroy') == null)":                       `p:7:42: no kind that the policy matches has a field "memroy" here; did you mean "memory"?`,
		"variables.containers.filter(c, true).map(c, c.ports)[0].all(p, p.hostport == 0)": `p:7:71: no kind that the policy matches has a field "hostport" here; did you mean "hostPort"?`,

		"variables.containers.all(c, c.resources.limits['example.com/gpu'] == '1' && c.name != object.metadata.labels.any)": "",
		"valueAt(object, ['spec', 'poolRef']) == null": "",

		"[quantity(object.kind)].all(q, q.add(q).isInteger())": "p:7:43: in Kubernetes, add can change the quantity that it is called on; start from a new one, as in quantity('0').add(a).add(b)",

		"variables.containers.all(a, variables.containers.all(b, a.name != b.image))":                                             "",
		"variables.containers.all(a, variables.containers.all(b, variables.containers.all(c, a.name != b.name || c.name != '')))": "p:7:7: with lists of 100 this costs about 88241203, and the API server stops an expression at 1000000; nest fewer loops, or move a list that the inner loop builds into a variable",
	} {
		got := compile(t, withValidation(expression))
		if want == "" {
			assert.Empty(t, got, expression)
		} else {
			// Where the Rego compiler objects too, its line follows.
			assert.Contains(t, strings.Split(got, "\n"), want, expression)
		}
	}
}

func TestErrorsInShape(t *testing.T) {
	rule := func(fields string) string {
		return "description: d\nmatchConstraints:\n  resourceRules:\n    - {" + fields + "}\n" + passing
	}
	parameter := func(schema string) string { return onWorkloads + passing + "parameters:\n  " + schema + "\n" }
	for source, want := range map[string]string{
		"": "p:1:1: the policy has no description; say in a sentence what it enforces\n" +
			"p:1:1: the policy has no validations\n" +
			"p:1:1: the policy matches nothing; set kinds, or matchConstraints.resourceRules",
		onWorkloads + passing + "validation: []":      `p:4:1: unknown key "validation"; did you mean "validations"?`,
		"description: d\nkinds: workload\n" + passing: `p:2:8: unknown kinds "workload"; did you mean "workloads"?`,

		onWorkloads + "validations: [{id: v, expression: 'true'}]":                            "p:3:15: the validation has no message; add a message or a messageExpression that says what to fix",
		onWorkloads + "validations:\n- id: v\n  message: m\n  expression: ! has(object.kind)": "p:6:15: YAML does not read this expression as text; put it on its own line after |-",
		onWorkloads + "validations:\n- id: v\n  message: m\n  expression: !has(object.kind)":  "p:6:15: YAML does not read this expression as text; put it on its own line after |-",
		onWorkloads + "validations: [&v {id: v, message: m, expression: 'true'}, *v]":         `p:3:15: "v" is already a validation's id; rename one`,
		onWorkloads + passing + "matchConditions: [{name: c, expression: variables.isPod}]":   "p:4:50: a match condition cannot use variables, nor a function that does; write the expression out, or move the test into the validations",
		"description: d\nkinds: fromRule\nrefuseRestarts: true\n" + passing:                   "p:3:17: only a workload restarts; set `kinds: workloads`, or remove the key",

		onWorkloads + "validations: [{id: v, message: m, expression: 'true', shortcut: true}]": "p:3:65: shortcut does nothing; delete the key",
		onWorkloads + "validations: [{id: v, message: m, expression: 'true', let: {a: '1'}}]":  "p:3:15: let goes with forEach; outside a loop, name the value under variables",

		onWorkloads + passing + "variables: [{name: a, expression: variables.a}]": "p:4:44: a depends on itself: a -> a",
		onWorkloads + passing + "features: [{name: sidecarContainer}]":            `p:4:12: unknown feature "sidecarContainer"; did you mean "sidecarContainers"?`,

		rule("apiGroups: [apps], resources: [deployment]"):                                         `p:4:7: unknown resource "deployment" in ["apps"]; did you mean "deployments"?`,
		rule("apiGroups: [example.com], resources: [geese]"):                                       "p:4:7: unknown resource \"geese\" in [\"example.com\"]; for a custom resource, name its kind in `kinds` beside `resources`",
		rule("apiGroups: ['*'], resources: [pods]"):                                                "p:4:7: a wildcard matches other requests in Gatekeeper than in a ValidatingAdmissionPolicy; list them, or use `kinds: fromRule` to leave the list to each rule",
		rule("apiGroups: [autoscaling], apiVersions: [v2], resources: [horizontalpodautoscalers]"): `p:4:7: HorizontalPodAutoscaler may arrive in another version, and Gatekeeper does not convert it; write apiVersions: ["*"], and test request.kind.version where the versions differ`,
		rule("apiGroups: [''], operations: [PATCH], resources: [pods]"):                            `p:4:7: unknown operation "PATCH"; use one of CONNECT, CREATE, DELETE, UPDATE`,

		parameter("max: {type: integer}"):                                       "p:5:3: max needs either `required: true` or a default",
		parameter("max: {type: integer, minimum: 1, default: 0}"):               "p:5:3: the default 0 is not a value that max takes",
		parameter("max: {type: quantity, default: 8GB}"):                        `p:5:3: the default "8GB" is not a value that max takes`,
		parameter("strict: {type: boolean, default: true, defaultWhen: later}"): "p:5:3: defaultWhen is for a boolean whose default is true; name a parameter that stands before it, in the same mapping",
		parameter("strict: {type: boolean, formerDefault: [a]}"):                `p:5:3: the formerDefault ["a"] is not a value that strict takes`,
		parameter("names: {type: array}"):                                       "p:5:3: an array needs items; add `items: {type: string}`",
		parameter("all: {type: boolean, direction: {more: up}}"):                `p:5:3: unknown direction.more "up"; use one of both, loosens, tightens`,
		parameter("all: {type: boolean, direction: {key: both}}"):               "p:5:3: direction.key does not go with type boolean",
		parameter("by: {type: patterns, direction: {more: both}}"):              "p:5:3: direction.more does not go with type patterns",
		parameter("by: {type: map, direction: {more: loosens}}"):                "p:5:3: no value of type map is more than another; write `more: both`, or list the values in order under enum",
		parameter("rule: {type: boolean}"):                                      "p:5:3: params.rule is what the chart tells every policy; choose another name",
	} {
		assert.Equal(t, want, compile(t, source), source)
	}
}

func TestCallsThatMultiplyAreRefused(t *testing.T) {
	source := withValidation("f40(1) > 0") + "functions:\n  - {name: f0, params: [x], expression: int(x)}\n"
	for i := 1; i <= 40; i++ {
		source += strings.NewReplacer("N", strconv.Itoa(i), "M", strconv.Itoa(i-1)).Replace("  - {name: fN, params: [x], expression: fM(x) + fM(x)}\n")
	}
	require.Contains(t, compile(t, source), "p:7:7: with its functions written out, the expression is over the API server's 100000 characters")
}

func FuzzPolicy(f *testing.F) {
	for _, name := range []string{"testdata/language/hygiene", "testdata/language/every-parameter", "../policies/transition-guard"} {
		source, err := os.ReadFile(name + "/policy.yaml")
		require.NoError(f, err)
		f.Add(string(source))
	}
	f.Add(withValidation("text(object.kind, ) == milli()"))
	f.Fuzz(func(t *testing.T, source string) {
		if problem := compile(t, source); problem != "" {
			require.Regexp(t, `^p\b`, problem, "an error names its file")
		}
	})
}

func TestAnEmptyListHidesNoCost(t *testing.T) {
	source := withValidation("variables.all.all(a, variables.all.all(b, variables.all.all(c, a != b || b != c)))") +
		"variables:\n  - {name: all, expression: \"dyn(has(object.spec) ? object.spec : dyn([])).containers\"}\n"
	require.Contains(t, compile(t, source), "p:7:7: with lists of 100 this costs about")
}
