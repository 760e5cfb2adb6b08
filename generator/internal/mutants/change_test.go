package mutants

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestChanges(t *testing.T) {
	for text, want := range map[string][]string{
		"a < b":               {"a <= b", "a > b"},
		"!a":                  {"a"},
		"a in b":              {"!(a in b)"},
		"a && b && c":         {"a && b || c", "a && b && true", "(a || b) && c", "true && b && c", "a && true && c"},
		"a || b":              {"a && b", "false || b", "a || false"},
		"a ? b : c":           {"true ? b : c", "false ? b : c"},
		"a * (b + c)":         {"a / (b + c)", "a * (b - c)"},
		"'a' + b + c":         nil,
		"!a.isLessThan(b)":    {"a.isLessThan(b)", "!a.isGreaterThan(b)", "!(a.compareTo(b) <= 0)"},
		"l.all(x, x.?y == z)": {"l.exists(x, x.?y == z)", "l.all(x, x.?y != z)"},
		"l.map(x, f(x), x)":   {"l.map(x, true, x)"},
		"(a == b).f()[?c]":    {"(a != b).f()[?c]"},
	} {
		changes, err := changesOf(text, nil)
		require.NoError(t, err)
		var got []string
		for _, c := range changes {
			got = append(got, c.text)
		}
		assert.Equal(t, want, got, text)
	}
}

func TestAChangeSaysWhatAndWhere(t *testing.T) {
	changes, err := changesOf("f('é',\n  variables.a == 1)", []string{"true"})
	require.NoError(t, err)
	assert.Equal(t, []change{
		{text: "true", summary: "all => true"},
		{text: `f("é", variables.a != 1)`, summary: "a == 1 => == to !=", offset: 21},
	}, changes)
}
