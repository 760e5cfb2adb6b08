package yamlfile

import (
	"testing"

	"github.com/stretchr/testify/require"
	kubeyaml "sigs.k8s.io/yaml"
)

func TestJSONReadsAsKubectlDoes(t *testing.T) {
	const text = `
scalars: [yes, No, "yes", 'on', ~, 1., 129e6, 1_000, 0x10, 010, 0o7, 2001-02-03, 12:30, .5Gi, '', !!str 5, !!float 1]
keys: {empty: , on: 1, "off": 2, 123: x} # a comment
base: &base {x: 1, z: 2}
merged: {<<: *base, z: 3}
folded: >
  two
    indented

  lines
literal: |2
    deeper
  first
`
	file, err := Parse("f", []byte(text))
	require.NoError(t, err)
	got, err := JSON(file.Root)
	require.NoError(t, err)
	want, err := kubeyaml.YAMLToJSON([]byte(text))
	require.NoError(t, err)
	require.JSONEq(t, string(want), string(got))
}
