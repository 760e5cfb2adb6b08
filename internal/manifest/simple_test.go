package manifest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

const everydayYAML = `# A comment.
apiVersion: v1
kind: Pod  # and another
metadata:
  name: "a \"b\" \\ c"
  labels: {app.kubernetes.io/name: game, 'it''s': "1"}
  annotations:
    last-applied: |
      {"a": 1}

        # not a comment
    note: |-
      über
spec:
  containers:
  - name: game
    image: example.com/game:1.0#x
    args: [--port=1, a b, 1.0, no, [], {}]
    ports:
      - containerPort: 80
      -
        containerPort: 0x51
    resources:
  -   - nested
      -
`

// agrees checks the simple parser's answer against the library's, and reports whether it gave one.
func agrees(t require.TestingT, input string) bool {
	data, line, column, ok := parseSimple(input)
	if !ok {
		return false
	}
	values, remarks := (&chunk{text: []byte(input)}).parseYAML()
	require.Empty(t, append(remarks.Problems, remarks.Notes...), "%q", input)
	if data == nil {
		require.Empty(t, values, "%q", input)
		return true
	}
	require.Len(t, values, 1, "%q", input)
	require.Equal(t, values[0].data, data, "%q", input)
	require.Equal(t, [2]int{values[0].pos.Line, values[0].pos.Col}, [2]int{line, column}, "%q", input)
	return true
}

func TestEverydayYAMLIsSimple(t *testing.T) {
	require.True(t, agrees(t, everydayYAML))
	require.True(t, agrees(t, strings.ReplaceAll(everydayYAML, "\n", "\r\n")))
}

// TestSimpleAgreesWithLibrary builds documents from YAML's own tokens, which reaches odd corners sooner than random bytes.
func TestSimpleAgreesWithLibrary(t *testing.T) {
	tokens := append(strings.Fields(`a b c - : , [ ] { } ' " \ # | |- > & * ! ? % --- ... << 1 no ~ é`), " ", " ", "  ", ": ", ", ", " #", "- ", "\t", "\r")
	line := rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat(" ", rapid.IntRange(0, 4).Draw(t, "indent")) +
			rapid.SampledFrom([]string{"", "a:", "b: ", "c: ", "d: |", "e: [", "f: {g: ", "- ", "- h: ", "- i:", "-", "'j': "}).Draw(t, "start") +
			strings.Join(rapid.SliceOfN(rapid.SampledFrom(tokens), 0, 3).Draw(t, "rest"), "") +
			rapid.SampledFrom([]string{"\n", "\n", "\n", "]\n", "}\n"}).Draw(t, "end")
	})
	taken := 0
	for seed := range 30000 {
		if agrees(t, strings.Join(rapid.SliceOfN(line, 1, 5).Example(seed), "")) {
			taken++
		}
	}
	require.Greater(t, taken, 1000)
}

func FuzzSimpleAgreesWithLibrary(f *testing.F) {
	f.Add(everydayYAML)
	f.Add("a:\n- b: |\n   x\n  c: [d, {e: f}]\n- 'g'\n")
	for _, s := range scalars() {
		f.Add("x: " + s + "\n")
	}
	f.Fuzz(func(t *testing.T, input string) { agrees(t, input) })
}
