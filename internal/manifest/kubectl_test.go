package manifest

import (
	stdjson "encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

// asKubectl reads one document as kubectl does, and as the server then reads what kubectl sends.
func asKubectl(input string) (any, error) {
	data, err := yaml.YAMLToJSON([]byte(input))
	var out any
	for range 2 {
		if err == nil {
			err = json.Unmarshal(data, &out)
		}
		if err == nil {
			data, err = json.Marshal(out)
		}
	}
	return out, err
}

func scalars() []string {
	return strings.Fields(`yes No on OFF y n true tRUE ~ null Null "yes" 'no' 0 -0 +1 007 0755 0o17 08 0x1F 0b11 -0b11 0b-1 1_000 _1 1__
		1.0 1. .5 -.5 +.5 ._5 0.1 1e3 1E3 129e6 1e21 1e-7 1e 1e+ . - +. 0x1p2 9007199254740993 9223372036854775807 9223372036854775808
		18446744073709551616 -9223372036854775809 1234567890123456.0 12:30 2024-01-02 2024-01-02T03:04:05Z 1.2.3 100m 1Gi 1E 1Ei -inf +Inf
		<< = [] {} [a,1,no] ü`)
}

func TestValuesAreKubectls(t *testing.T) {
	inputs := []string{
		"x: 1e999", "x: !!str 1", "x: !!int '1'", "x: !!float 1", "x: !!bool yes", "x: !!null ''", "x: !!binary aGk=", "x: !custom 1",
		"x: |\n  1\n", "x: >-\n  a\n  b\n", "{1: a, 1.5: b, on: c, 0x10: d, 'no': e}",
		"a: &a {x: 1, z: 1}\nb: {<<: *a, x: 2}",
		"a: &a {x: 1}\nb: {x: 2, <<: *a}",
		"a: &a {x: 1}\nb: &b {x: 2, z: 2}\nc: {<<: [*a, *b]}",
		"a: &a {x: 1}\nb: &b {<<: *a, z: 2}\nc: {<<: *b, '<<': 1}",
	}
	for _, s := range scalars() {
		inputs = append(inputs, "x: "+s, `{"x": `+s+`}`)
	}
	for _, input := range inputs {
		want, err := asKubectl(input)
		c := &chunk{text: []byte(input), json: stdjson.Valid([]byte(input))}
		values, remarks := c.parse()
		if err != nil {
			assert.NotEmpty(t, remarks.Problems, input)
			continue
		}
		require.Empty(t, remarks.Problems, input)
		assert.Equal(t, want, values[0], input)
	}
}

func TestAliasesAreCopies(t *testing.T) {
	values, _ := (&chunk{text: []byte("a: &a {x: {}}\nb: *a\n")}).parse()
	fields := values[0].(map[string]any)
	fields["a"].(map[string]any)["x"].(map[string]any)["changed"] = true
	assert.Equal(t, map[string]any{"x": map[string]any{}}, fields["b"])
}

// FuzzRead holds for any bytes: no panic, and every object has a kind, a position and a place for its fields.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		podYAML("a") + "---\n" + podYAML("b"), podJSON("a") + podJSON("b"), "[" + podJSON("a") + "]",
		`{"apiVersion":"v1","items":[{"metadata":{}}],"kind":"PodList"}`,
		"apiVersion: v1\nkind: PodList\nitems:\n- &a {metadata: {}}\n- <<: *a\n", "\xff\xfea\x00:\x00",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		for batch := range text(input) {
			for item := range batch {
				if d := item.Document; d != nil {
					require.NotEmpty(t, d.Object.GetKind())
					require.Positive(t, d.Pos.Line)
					require.Positive(t, d.Locate("metadata", "name").Line)
					d.Object.DeepCopy() // panics on anything but JSON values
				} else {
					require.NotEmpty(t, append(item.Problems, item.Notes...))
				}
			}
		}
	})
}
