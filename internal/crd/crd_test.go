package crd_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	schemacel "k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/crd"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
)

const widgets = `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "widgets.example.com"},
"spec": {"group": "example.com", "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"},
"versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": %s}}}}]}}`

// Every change of a field, of each type that a schema has, goes before the API server's CRD validator and before the VAP.
func TestTheCRDDecidesAsTheVAPDoes(t *testing.T) {
	set, err := generator.Load()
	require.NoError(t, err)
	charts, err := set.ChartsWithTemplates("transition-guard")
	require.NoError(t, err)

	property := func(schema string) string { return `{"type": "object", "properties": {"if-x": ` + schema + `}}` }
	for _, c := range []struct {
		spec, from, to string
		values         []string
		refused        int
	}{
		{property(`{"type": "string", "nullable": true}`), `["", "*"]`, `[""]`, []string{`""`, `"*"`, `"a"`, `"b"`, `null`}, 4},
		{property(`{"type": "string"}`), `[]`, `[]`, []string{`""`, `"a"`}, 6},
		{property(`{"type": "string"}`), `["it's \\ \""]`, `[]`, []string{`"it's \\ \""`, `"a"`}, 7},
		{property(`{"type": "integer"}`), `["0"]`, `["1000000"]`, []string{`0`, `1`, `1000000`}, 11},
		{property(`{"type": "boolean"}`), `[""]`, `["true"]`, []string{`true`, `false`}, 5},
		{property(`{"x-kubernetes-int-or-string": true}`), `[""]`, `["5"]`, []string{`5`, `"50%"`, `""`}, 7},
		{property(`{"type": "array", "items": {"type": "string"}}`), `[""]`, `[]`, []string{`["a"]`, `["b"]`}, 6},
		{`{"type": "object", "additionalProperties": {"type": "string"}}`, `[""]`, `[""]`, []string{`"a"`, `"b"`}, 2},
	} {
		v, err := values.Parse("v", fmt.Appendf(nil, `rules: {guard: {policy: transition-guard, params: {path: [spec, if-x], from: %s, to: %s},
  match: {kinds: [{group: example.com, kind: Widget, resource: widgets}]}}}`, c.from, c.to))
		require.NoError(t, err)
		bundle, err := render.Render(charts, v, render.Options{Engine: "rego"})
		require.NoError(t, err)
		guarded, warnings, err := crd.Guards{Values: v, Rules: bundle.Rules, Rendered: bundle.Unstructured(), Compile: set.CRDRules}.Add("crd.json", fmt.Appendf(nil, widgets, c.spec))
		require.NoError(t, err, warnings)
		validator, structural := accept(t, guarded)

		bundle, err = render.Render(charts, v, render.Options{Engine: "cel"})
		require.NoError(t, err)
		vap, err := engine.NewCEL(bundle.Unstructured())
		require.NoError(t, err)

		specs := []string{``, `, "spec": {}`}
		for _, value := range c.values {
			specs = append(specs, `, "spec": {"if-x": `+value+`}`)
		}
		refused := 0
		for before := range slices.Values(specs) {
			for after := range slices.Values(specs) {
				old, changed := widget(t, before), widget(t, after)
				violations, err := vap.Review(t.Context(), engine.Request{Object: changed, OldObject: old})
				require.NoError(t, err)
				problems, _ := validator.Validate(t.Context(), nil, structural, changed.Object, old.Object, celconfig.RuntimeCELCostBudget)
				if assert.Len(t, problems, len(violations), "%s: %s to %s", c.spec, before, after) && len(problems) > 0 {
					assert.Contains(t, problems[0].Detail, "guard: spec.if-x cannot change from its old value to this one; ")
					refused++
				}
			}
		}
		assert.Equal(t, c.refused, refused, c)
	}
}

// The VAP of such a guard also reads a Scale, which a CRD's rule never sees.
func TestAGuardOnTheReplicaCount(t *testing.T) {
	set, err := generator.Load()
	require.NoError(t, err)
	charts, err := set.ChartsWithTemplates("transition-guard")
	require.NoError(t, err)
	v, err := values.Parse("v", []byte(`rules: {guard: {policy: transition-guard, params: {path: [spec, replicas], to: ["0"]},
  match: {kinds: [{group: example.com, kind: Widget, resource: widgets}]}}}`))
	require.NoError(t, err)
	bundle, err := render.Render(charts, v, render.Options{Engine: "rego"})
	require.NoError(t, err)
	definition := fmt.Appendf(nil, widgets, `{"type": "object", "properties": {"replicas": {"type": "integer"}}}`)
	guarded, warnings, err := crd.Guards{Values: v, Rules: bundle.Rules, Rendered: bundle.Unstructured(), Compile: set.CRDRules}.Add("crd.json", definition)
	require.NoError(t, err, warnings)

	validator, structural := accept(t, guarded)
	sized := func(n int) map[string]any { return widget(t, fmt.Sprintf(`, "spec": {"replicas": %d}`, n)).Object }
	for replicas, refusals := range map[int]int{0: 0, 3: 1} {
		problems, _ := validator.Validate(t.Context(), nil, structural, sized(replicas), sized(2), celconfig.RuntimeCELCostBudget)
		assert.Len(t, problems, refusals, replicas)
	}
}

func widget(t *testing.T, spec string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	require.NoError(t, json.Unmarshal([]byte(`{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "w", "namespace": "a"}`+spec+`}`), &object.Object))
	return object
}

// accept validates a CRD as the API server does, the estimated cost of its rules included.
func accept(t *testing.T, text []byte) (*schemacel.Validator, *schema.Structural) {
	var external apiextensionsv1.CustomResourceDefinition
	require.NoError(t, yaml.UnmarshalStrict(text, &external))
	apiextensionsv1.SetDefaults_CustomResourceDefinition(&external)
	var internal apiextensions.CustomResourceDefinition
	require.NoError(t, apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(&external, &internal, nil))
	require.Empty(t, validation.ValidateCustomResourceDefinition(t.Context(), &internal), string(text))
	structural, err := schema.NewStructural(internal.Spec.Validation.OpenAPIV3Schema)
	require.NoError(t, err)
	return schemacel.NewValidator(structural, true, celconfig.PerCallLimit), structural
}
