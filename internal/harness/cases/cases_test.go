package cases

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/engine"
)

// head is nine lines, so that a test's first case is on line 10.
const head = `values:
  rules: {r: {policy: p, params: {max: 1., min: 0}}}
kinds: [{group: example.com, version: v1, kind: Box, podTemplate: [spec, pod], replicas: [spec, size]}]
objects:
  pod: {apiVersion: v1, kind: Pod, metadata: {name: p, labels: {app: a}}, spec: {containers: [{name: c}]}}
  map: {apiVersion: v1, kind: ConfigMap, metadata: {name: m, namespace: own}}
paths:
  first: $pod.spec.containers.0
cases:
`

func parse(t *testing.T, cases string) []Case {
	t.Helper()
	suite, err := Parse("cases.yaml", []byte(head+cases))
	require.NoError(t, err)
	return suite.Cases
}

func assertYAML[T any](t *testing.T, want string, got T) {
	t.Helper()
	data, err := yaml.Marshal(got)
	require.NoError(t, err)
	assert.YAMLEq(t, want, string(data))
}

func TestEdits(t *testing.T) {
	request := parse(t, `
- name: group
  set: {$first.image: old, $first.tty: true}
  namespace: a
  groups: [team]
  cases:
  - name: case
    unset: [$first.tty]
    set:
      $first.image: new
      metadata.labels."example.com/b": "1"
      spec.initContainers.0.name: init
      spec.numbers: [1., 129e6, 0.5, "7", null, yes]
    expect: allow`)[0].Steps[0].Request
	assertYAML(t, `
apiVersion: v1
kind: Pod
metadata: {name: p, namespace: a, labels: {app: a, example.com/b: "1"}}
spec: {containers: [{name: c, image: new}], initContainers: [{name: init}], numbers: [1, 129000000, 0.5, "7", null, true]}`, request.Object.Object)
	numbers, _, _ := unstructured.NestedSlice(request.Object.Object, "spec", "numbers")
	assert.Equal(t, []any{int64(1), int64(129e6), 0.5}, numbers[:3])
	assert.Equal(t, "developer", request.User.Username)
	assert.Equal(t, []string{"team", "system:authenticated"}, request.User.Groups)
}

func TestWorkloads(t *testing.T) {
	cases := parse(t, "- {name: n, workloads: [all, Box], set: {$first.image: mark}, offline: why, offlineKinds: [Job], expect: allow}")
	var names []string
	for i, c := range cases {
		object := c.Steps[0].Request.Object
		names = append(names, c.Name+" "+c.Resource.Resource+c.Offline)
		assert.Equal(t, i, c.Variant)
		assert.Contains(t, fmt.Sprint(object.Object), "containers:[map[image:mark name:c]]")
		if typed, err := scheme.Scheme.New(object.GroupVersionKind()); object.GetKind() != "Box" && assert.NoError(t, err) {
			assert.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, typed, true))
		}
	}
	assert.Equal(t, []string{
		"n [Pod] pods", "n [Deployment] deployments", "n [ReplicaSet] replicasets", "n [StatefulSet] statefulsets", "n [DaemonSet] daemonsets",
		"n [ReplicationController] replicationcontrollers", "n [Job] jobswhy", "n [CronJob] cronjobs", "n [Box] boxes",
	}, names)
	assert.Len(t, parse(t, "- {name: n, workloads: controllers, expect: allow}"), 7)
	assert.Len(t, parse(t, "- {name: n, workloads: replicated, expect: allow}"), 4)
}

func TestSteps(t *testing.T) {
	c := parse(t, `
- name: n
  from: map
  steps:
  - {set: {data.v: refused}, expect: deny, violations: [{validation: v}]}
  - {set: {data.v: one, metadata.finalizers: [f]}, expect: allow}
  - {set: {data.v: refused}, expect: deny, violations: [{validation: v, message: "r: no"}]}
  - {set: {data.v: two}, expect: warn, violations: [{validation: v}]}
  - {operation: DELETE, expect: allow}
  - {name: last, unset: [metadata.finalizers], expect: allow}`)[0]
	value := func(object *unstructured.Unstructured) string {
		if object == nil {
			return "-"
		}
		v, _, _ := unstructured.NestedString(object.Object, "data", "v")
		return v
	}
	var got []string
	for _, step := range c.Steps {
		got = append(got, fmt.Sprint(step.Request.Operation, " ", value(step.Request.OldObject), " ", value(step.Request.Object)))
	}
	assert.Equal(t, []string{"CREATE - refused", "CREATE - one", "UPDATE one refused", "UPDATE one two", "DELETE two -", "UPDATE two two"}, got)
	assert.NotNil(t, c.Steps[5].Request.OldObject.GetDeletionTimestamp())
	assert.Equal(t, []string{"own", "n: step 1", "n: last"}, []string{c.Namespace, c.Title(0), c.Title(5)})
	expected := c.Steps[2].Violations[0]
	expected.Pos = diag.Pos{}
	assert.Equal(t, Expected{Rule: "r", Validation: "v", Action: engine.Deny, Message: "r: no", ServerMessage: "r: no"}, expected)
}

func TestScaleAndAudit(t *testing.T) {
	cases := parse(t, `
- {name: scale, workloads: Box, old: {set: {spec.size: 3}}, subresource: scale, set: {spec.size: 0}, expect: allow}
- {name: audit, operation: AUDIT, expect: allow}
- {name: manifest, operation: MANIFEST, expect: allow}`)
	scale := cases[0].Steps[0].Request
	assertYAML(t, "{apiVersion: autoscaling/v1, kind: Scale, metadata: {name: p, namespace: default}, spec: {}, status: {replicas: 0}}", scale.Object.Object)
	assertYAML(t, "{replicas: 3}", scale.OldObject.Object["spec"])
	assert.Equal(t, "boxes", scale.Resource.Resource)
	assert.Equal(t, "Box", cases[0].Old.GetKind())

	audited := cases[1].Steps[0]
	assert.True(t, audited.Audit)
	assert.Empty(t, audited.Request.User)
	assert.NotEmpty(t, audited.Request.Object.GetUID())
	assert.NotEmpty(t, cases[1].Offline)
	assert.True(t, cases[2].Steps[0].Audit)
	assert.Empty(t, cases[2].Steps[0].Request.Object.GetUID())
}

func TestValues(t *testing.T) {
	cases := parse(t, `- {name: a, expect: allow}
- {name: b, values: {rules: {r: {action: warn, params: {min: null}}}}, expect: allow}
- {name: c, expect: allow}`)
	assert.Same(t, cases[0].Values, cases[2].Values)
	values := cases[1].Values
	assert.Equal(t, "rules:\n    r:\n        policy: p\n        params:\n            max: 1.\n        action: warn\n", string(values.YAML))
	assert.EqualError(t, values.Locate(diag.List{
		{Pos: diag.Pos{Line: 5, Col: 18}, Problem: "the suite's"},
		{Pos: diag.Pos{Line: 6, Col: 9}, Problem: "the case's"},
	}), "cases.yaml:2:40: the suite's\ncases.yaml:11:34: the case's")
}

func problems() map[string]string {
	const deny = "expect: deny, violations: [{validation: v}]"
	return map[string]string{
		"{name: n, expct: allow}":        `10:13: unknown key "expct"; did you mean "expect"?`,
		"{name: n}":                      "10:3: the expected verdict is missing",
		"{expect: allow}":                "10:3: a case needs a name",
		"{name: n, expect: denied}":      `10:3: unknown verdict "denied"`,
		"{name: n, expect: deny}":        "10:3: every verdict but allow lists its violations",
		"{name: n, cases: []}":           "10:3: an empty list of cases or steps tests nothing",
		"{name: n, from: pot}":           `10:19: unknown object "pot"; did you mean "pod"?`,
		"{name: n, from: {kind: Pod}}":   "10:19: an object needs its apiVersion and kind",
		"{name: n, workloads: [Jobs]}":   `10:25: unknown workload kind "Jobs"; did you mean "Job"?`,
		"{name: n, features: [sidecar]}": `10:24: unknown feature "sidecar"`,
		"{name: n, offlineKinds: [Job]}": "10:3: offlineKinds needs a reason",
		"{name: n, since: 36}":           "10:20: since must be a release of Kubernetes",
		"{name: n, values: 3}":           "10:21: values must be a mapping",

		"{name: n, expect: allow}\n- {name: n, expect: allow}":  `11:3: the name "n" is taken, at line 10`,
		"{name: n, expect: allow, cases: [{name: m}]}":          "10:3: a group of cases cannot be a case too",
		"{name: n, expect: allow, steps: [{expect: allow}]}":    "10:3: a case with steps has its operation and expectations in them",
		"{name: n, expect: allow, from: map, workloads: all}":   "10:3: workloads are made from a Pod, not a ConfigMap",
		"{name: n, expect: allow, unset: [spec.hostPid]}":       "10:36: in the Pod, there is no spec.hostPid to unset",
		"{name: n, expect: allow, set: {spec.containers.2: a}}": "10:34: in the Pod, the next index of spec.containers is 1, not 2",
		"{name: n, expect: allow, set: {spec.containers.c: a}}": `10:34: in the Pod, spec.containers is a list, so "c" must be an index`,
		"{name: n, expect: allow, set: {metadata.name.x: a}}":   "10:34: in the Pod, metadata.name is neither a mapping nor a list",
		"{name: n, expect: allow, set: {'a[0]': a}}":            `10:34: "a[0]" is not a path`,
		"{name: n, expect: allow, set: {$frist.a: a}}":          `10:34: unknown path $frist`,
		"{name: n, expect: allow, set: {kind: a}}":              "10:34: an edit cannot change an object's kind or namespace",
		"{name: n, expect: allow, set: {a: .inf}}":              "10:37: kubectl could not send this value",
		"{name: n, expect: allow, from: map, set: {$pod.a: a}}": "10:45: a ConfigMap has no Pod template",
		"{name: n, expect: allow, operation: UPDATE}":           "10:3: the step needs a stored object",
		"{name: n, expect: allow, old: {}, operation: CREATE}":  "10:3: the step can only be UPDATE, not CREATE",
		"{name: n, expect: allow, old: {}, subresource: scale}": `10:3: unknown Pod subresource "scale"`,
		"{name: n, expect: allow, operation: AUDIT, user: u}":   "10:3: AUDIT has no subresource, user or groups",
		"{name: n, old: {}, operation: DELETE, " + deny + "}":   "10:3: Gatekeeper's stock webhook is not sent this request",

		"{name: n, expect: allow, old: {}, operation: DELETE, set: {a: b}}":       "10:3: a DELETE cannot set or unset fields",
		"{name: n, expect: deny, violations: [{message: 'r: m'}]}":                "10:40: a violation needs the ID of its validation",
		"{name: n, expect: deny, violations: [{validation: v, message: 'q: m'}]}": `10:40: unknown rule "q"`,
		"{name: n, expect: deny, violations: [{error: true, message: 'r: m'}]}":   "10:40: each engine has its own message for an error",
		"{name: n, expect: deny, violations: [{validation: v, action: warn}]}":    "10:3: the violations' actions make the verdict warn, not deny",
		"{name: n, values: {rules: {q: {policy: p}}}, " + deny + "}":              "10:75: the violation's rule is unclear",
	}
}

func TestProblems(t *testing.T) {
	for text, want := range problems() {
		_, err := Parse("cases.yaml", []byte(head+"- "+text))
		assert.ErrorContains(t, err, "cases.yaml:"+want, text)
	}
	for text, want := range map[string]string{
		"":                                   "there are no cases",
		"cases: [{name: n, expect: allow}]":  "the case has no object",
		"kinds: [{kind: Box}]":               "a kind needs its group, version and kind",
		"equivalentMutants: [{mutant: one}]": "needs both mutant and reason",
	} {
		_, err := Parse("cases.yaml", []byte(text))
		assert.ErrorContains(t, err, want, text)
	}
}

func FuzzParse(f *testing.F) {
	for text := range problems() {
		f.Add(head + "- " + text)
	}
	f.Add(head + "- &c {name: n, workloads: [all, Box], old: {}, steps: [{subresource: status, set: {$first.a.0: ~}, expect: allow}]}\n- {<<: *c, name: m}")
	f.Fuzz(func(t *testing.T, text string) {
		suite, err := Parse("cases.yaml", []byte(text))
		if err != nil {
			require.True(t, strings.HasPrefix(err.Error(), "cases.yaml"), "no position: %v", err)
			return
		}
		for _, c := range suite.Cases {
			require.NotEmpty(t, c.Steps)
			for _, step := range c.Steps {
				_, err := step.Request.AdmissionRequest()
				require.NoError(t, err)
			}
		}
	})
}
