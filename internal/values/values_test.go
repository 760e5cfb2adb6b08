package values

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
)

const awkward = `
a: [yes, No, "yes", ~, null, 1., +1, .5, 129e6, 1_000, 0x10, 0, 007, 1e-7, 2001-02-03, 12:30, .5Gi, '', falsey, -]
b: {c: , "on": 1, 123: x, d: !!str 5}
base: &base {x: 1, z: 2}
merged: {<<: *base, z: 3}
text: |
  two
  lines
`

func TestReadsAsHelmDoes(t *testing.T) {
	file, err := Parse("v", []byte(awkward))
	require.NoError(t, err)
	helms, err := loader.LoadValues(bytes.NewReader([]byte(awkward)))
	require.NoError(t, err)
	want, err := json.Marshal(helms)
	require.NoError(t, err)
	require.JSONEq(t, string(want), string(file.JSON))
}

func TestRefusesWhatHelmWouldMisread(t *testing.T) {
	for text, want := range map[string]string{
		"tenants: {no: {}}":               "v:1:11: Helm reads the key no as false; put it in quotes",
		"tenants: {1e3: {}}":              "v:1:11: Helm reads the key 1e3 as 1000; put it in quotes",
		"pods: 010":                       "v:1:7: Helm reads 010 as octal, which is 8; drop the leading zero",
		"cpu: .inf":                       "v:1:6: .inf cannot be a value; put it in quotes",
		"a: &a {x: 1}\nb: {x: 2, <<: *a}": `v:2:11: Helm lets this << replace the key "x" above it; move the << to the top of its mapping`,
		"rules: {}\nrules: {}":            `v:2:1: duplicate key "rules", first at line 1; keep one of them`,
		"- rules":                         "v:1:1: a values file must be a mapping; start with a key such as rules",
	} {
		_, err := Parse("v", []byte(text))
		assert.EqualError(t, err, want, text)
	}
}

func TestFieldsAndPlaces(t *testing.T) {
	file, err := Parse("v", []byte("tenants:\n  a:\n    tier: t\n    quota: {requests.cpu: 1.5, requests: x}\n"))
	require.NoError(t, err)
	require.Equal(t, "t", file.Tenants["a"].TierName)
	require.Equal(t, Quantity("1.5"), file.Tenants["a"].Quota["requests.cpu"])

	path := file.Split("tenants.a.quota.requests.cpu")
	require.Equal(t, []string{"tenants", "a", "quota", "requests.cpu"}, path)
	require.Equal(t, "v:4:13", file.Locate(path...).String())
	require.Equal(t, "v:2:3", file.Locate(file.Split("tenants.a.missing.key")...).String())
}
