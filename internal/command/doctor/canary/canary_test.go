package canary

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func load(text string) (*Set, error) {
	return Load(fstest.MapFS{fileName: {Data: []byte(text)}}, "mine")
}

func TestExpressions(t *testing.T) {
	stored := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"size": int64(1 << 60), "class": "fast"}}}
	before := stored.DeepCopy()
	for expression, want := range map[string]any{
		`above('8Gi')`:                    "8589934593",
		`above(params.cpu)`:               "5",
		`above(0.5)`:                      "1500m",
		`below('100m')`:                   "0",
		`below('2')`:                      "1",
		`units(quota.pods)`:               int64(1000),
		`get(object, ['spec', 'size'])`:   int64(1 << 60),
		`get(object, ['spec', 'a', 'b'])`: nil,
		`set(object, ['spec'], null)`:     map[string]any{},
		`set(object, ['spec', 'class', 'a'], true).spec.class`:              map[string]any{"a": true},
		`deployment(2, {'containers': [{'name': 'a'}]}).spec.template.spec`: map[string]any{"containers": []any{map[string]any{"name": "a", "image": "example.com/canary"}}},
	} {
		set, err := load("fromStored: true\nadmit: '[]'\nrefuse: |-\n  [{'apiVersion': 'v1', 'kind': 'A', 'value': " + expression + "}]")
		require.NoError(t, err)
		objects, err := set.Refuse(Input{Params: map[string]any{"cpu": int64(4)}, Quota: map[string]string{"pods": "1k"}, Object: stored})
		require.NoError(t, err, expression)
		assert.Equal(t, want, objects[0].Object["value"], expression)
	}
	assert.Equal(t, before, stored)
}

func TestNoFileIsNoError(t *testing.T) {
	set, err := Load(fstest.MapFS{}, "mine")
	require.NoError(t, err)
	assert.Nil(t, set)
}

func TestErrorsHaveTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		"refuse: '[]'":                               "mine/canaries.yaml:1:1: admit must be a CEL expression",
		"admit: '[]'\nrefuse: [a]":                   "mine/canaries.yaml:2:9: refuse must be a CEL expression",
		"admit: '[]'\nrefuse: '[]'\nrefuses: 1":      `mine/canaries.yaml:3:1: unknown key "refuses"`,
		"admit: '[]'\nrefuse: |-\n  [1,\n   object]": "mine/canaries.yaml:4:4: undeclared reference to 'object'",
		"admit: '[]'\nrefuse: '[1]'":                 "mine/canaries.yaml:2:9: the result is not a list of objects",
		"admit: '[]'\nrefuse: '{}'":                  "the result is not a list of objects",
		"admit: '[]'\nrefuse: '[params.x]'":          "mine/canaries.yaml:2:9: no such key: x",
		"admit: '[]'\nrefuse: above('8GB')":          "above: 8GB is not a quantity",
		"admit: '[]'\nrefuse: deployment(1, 2)":      "deployment: 2 is not a Pod spec",
		"admit: '[]'\nrefuse: set({}, [], 1)":        "at least one key",
	} {
		set, err := load(text)
		if err == nil {
			_, err = set.Refuse(Input{})
		}
		assert.ErrorContains(t, err, want, text)
	}
}
