//go:build live

package live

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/command/doctor"
	"github.com/lockstep/lockstep/internal/dryrun"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/harness/cases"
	"github.com/lockstep/lockstep/internal/testrig/controlplane"
	"github.com/lockstep/lockstep/internal/values"
)

// TestCRDGuard runs the transition guard's cases against CRDs from `render --engine crd`, with no engine at all.
func TestCRDGuard(t *testing.T) {
	s := start(t, controlplane.Options{})
	r := newReplay(t, s)
	supported := r.features.Get("crdValidationRules").Yes()

	t.Run("the example", func(t *testing.T) {
		s.CreateNamespaces(t, "team-a")
		s.CreateCRDs(t, object(t, mustLockstep(t, "render", "-f", exampleValues, "--engine", "crd", "--crd", tempFile(t, sandboxCRD))))
		unproved := ruleIn(t, s.doctor(t, 1, "-f", exampleValues), "pool-ref")
		s.Create(t, sandbox(t, "a"))
		proved := ruleIn(t, s.doctor(t, 1, "-f", exampleValues), "pool-ref")
		assertAdmitted(t, s.repoint(t, ""))
		if refusal := s.repoint(t, "b").Refusal; supported {
			assert.ErrorContains(t, refusal, "pool-ref: spec.poolRef cannot change from its old value to this one; clear it first")
		} else {
			assert.NoError(t, refusal, "an old server drops the guard, and doctor must say so")
			assertGaps(t, proved, false, "this cluster drops or ignores a guard in a CRD", "not installed")
			return
		}
		assertGaps(t, unproved, true, "not proved: the cluster has no BatchSandbox")
		assertGaps(t, proved, true)
		assert.True(t, proved.Proved)
		assert.Equal(t, []string{"crd"}, proved.Engines)
	})
	if !supported {
		return
	}

	t.Run("doctor compares the CRD with the values", func(t *testing.T) {
		const kind = "{group: sandbox.opensandbox.io, kind: BatchSandbox, resource: batchsandboxes}"
		examine := func(code int, name, rest string) doctor.RuleReport {
			rules := fmt.Sprintf("rules: {%s: {policy: transition-guard, %s}}", name, rest)
			return ruleIn(t, s.doctor(t, code, "-f", tempFile(t, rules)), name)
		}
		const params = `params: {path: [spec, poolRef], from: ["", "*"], to: [""]}`
		assertGaps(t, examine(0, "pool-ref", "match: {kinds: ["+kind+"]}, "+params), true)
		assertGaps(t, examine(1, "other", "match: {kinds: ["+kind+"]}, "+params), false, "not installed")
		assertGaps(t, examine(1, "pool-ref", "match: {kinds: ["+kind+`]}, params: {path: [spec, poolRef], to: [""]}`), false, "has another guard")
		assertGaps(t, examine(1, "pool-ref", "match: {kinds: ["+kind+"], namespaces: [team-a]}, "+params), false, "cannot carry the rule")
		assertGaps(t, examine(1, "pool-ref", "match: {kinds: ["+kind+", {group: apps, kind: Deployment, resource: deployments}]}, "+params),
			false, "Deployment has no CRD")
	})

	groups, denials := map[string]bool{}, 0
	for number, c := range loadSuite(t, "transition-guard").Cases {
		g, ok := guardOf(t, c)
		if !ok {
			continue
		}
		// A CRD's rule holds in every namespace, so each rule gets a kind of its own for each type of its field.
		group := fmt.Sprintf("%s.%s.example.com", g.fieldType, g.name)
		if !groups[group] {
			groups[group] = true
			s.CreateNamespaces(t, c.Namespace)
			s.CreateCRDs(t, g.crd(t, group, c.Resource.Version))
		}
		t.Run(c.Name, func(t *testing.T) { denials += r.playGuard(t, liveCase{inGroup(c, group), number}, g.name) })
	}
	assert.GreaterOrEqual(t, denials, 15, "most of the cases apply")
}

// guard is the rule that a case tests.
type guard struct {
	values.Rule
	name      string
	path      []string
	fieldType string
}

// guardOf passes over the cases that a CRD has no part in: of scope, of built-in kinds, and of objects that no schema allows.
func guardOf(t testing.TB, c cases.Case) (guard, bool) {
	file, err := values.Parse("values", c.Values.YAML)
	require.NoError(t, err)
	var g guard
	for name, rule := range file.Rules {
		if slices.Contains(rule.Match.Namespaces, c.Namespace) && rule.Match.Kinds[0].Resource == c.Resource.Resource {
			g = guard{Rule: rule, name: name}
		}
	}
	if g.name == "" || g.Action != "" || len(g.Match.Labels) > 0 || c.Offline != "" || !strings.Contains(c.Resource.Group, ".") {
		return g, false
	}
	var params struct{ Path []string }
	require.NoError(t, json.Unmarshal(g.Params, &params))
	g.path = params.Path

	objects := []*unstructured.Unstructured{c.Old}
	for _, step := range c.Steps {
		if user := step.Request.User; user.Username != "developer" || len(user.Groups) > 1 || step.Request.SubResource != "" {
			return g, false
		}
		objects = append(objects, step.Request.Object)
	}
	types := map[string]bool{}
	for _, o := range slices.DeleteFunc(objects, func(o *unstructured.Unstructured) bool { return o == nil }) {
		value, _, err := unstructured.NestedFieldNoCopy(o.Object, g.path...)
		if err != nil {
			return g, false
		}
		if value != nil {
			g.fieldType = map[string]string{
				"string": "string", "int64": "integer", "float64": "number", "bool": "boolean", "[]interface {}": "array", "map[string]interface {}": "object",
			}[fmt.Sprintf("%T", value)]
			types[g.fieldType] = true
		}
	}
	g.fieldType = cmp.Or(g.fieldType, "string")
	return g, len(types) <= 1 && g.path[0] != "metadata"
}

// crd declares the guarded field, takes any other, and has the rule without its scope.
func (g guard) crd(t testing.TB, group, version string) *unstructured.Unstructured {
	schema := map[string]string{
		"array":  `{type: array, maxItems: 8, items: {type: string, maxLength: 64}}`,
		"object": `{type: object, maxProperties: 8, additionalProperties: {type: string, maxLength: 64}}`,
	}[g.fieldType]
	schema = cmp.Or(schema, "{type: "+g.fieldType+"}")
	for _, key := range slices.Backward(g.path) {
		schema = fmt.Sprintf("{type: object, x-kubernetes-preserve-unknown-fields: true, properties: {%q: %s}}", key, schema)
	}
	kind := g.Match.Kinds[0]
	crd := fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[1]s.%[2]s}
spec:
  group: %[2]s
  scope: Namespaced
  names: {kind: %[3]s, plural: %[1]s}
  versions: [{name: %[4]s, served: true, storage: true, schema: {openAPIV3Schema: %[5]s}}]`, kind.Resource, group, kind.Kind, version, schema)
	rules := fmt.Sprintf("rules: {%s: {policy: transition-guard, match: {kinds: [{group: %s, kind: %s, resource: %s}]}, params: %s}}",
		g.name, group, kind.Kind, kind.Resource, g.Params)
	return object(t, mustLockstep(t, "render", "-f", tempFile(t, rules), "--engine", "crd", "--crd", tempFile(t, crd)))
}

func inGroup(c cases.Case, group string) cases.Case {
	c.Resource.Group = group
	move := func(o *unstructured.Unstructured) *unstructured.Unstructured {
		if o = o.DeepCopy(); o != nil {
			o.SetAPIVersion(c.Resource.GroupVersion().String())
		}
		return o
	}
	c.Old, c.Steps = move(c.Old), slices.Clone(c.Steps)
	for i := range c.Steps {
		request := &c.Steps[i].Request
		request.Resource, request.Object = c.Resource, move(request.Object)
	}
	return c
}

// playGuard returns the number of denials.
func (r *replay) playGuard(t *testing.T, c liveCase, rule string) (denials int) {
	if c.Old != nil {
		_, err := r.Dynamic.Resource(c.Resource).Namespace(c.Namespace).Create(t.Context(), c.own(c.Old, 0), metav1.CreateOptions{})
		require.NoError(t, err)
	}
	for i, step := range c.Steps {
		request := r.request(t, c, step, 0, c.objectName(0))
		got, err := dryrun.Ask(t.Context(), r.Client, request)
		require.NoError(t, err)
		if step.Verdict == engine.Deny {
			require.ErrorContains(t, got.Refusal, rule+": ", "%s: %s", step.Pos, c.Title(i))
			denials++
			continue
		}
		require.NoError(t, got.Refusal, "%s: %s", step.Pos, c.Title(i))
		store(t, r.Client, request)
	}
	return denials
}
