package build

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPatternsReadAsGitDoes(t *testing.T) {
	for _, c := range []struct{ lines, excluded, kept string }{
		{"test", "test a/test a/test/b.yaml", "tests a/test.yaml"},
		{"/test", "test/a.yaml", "a/test/b.yaml"},
		{"test/", "a/test/b.yaml", "a/test"},
		{"a/*.yaml", "a/b.yaml", "a/b/c.yaml x/a/b.yaml"},
		{"a/**/c.yaml", "a/c.yaml a/b/b/c.yaml", "c.yaml"},
		{"a/** !a/keep.yaml", "a/b.yaml a/b/c.yaml", "a/keep.yaml"},
		{"a !a/keep.yaml", "a/keep.yaml", "b"},
		{"{a,b}", "{a,b}", "a"},
	} {
		var patterns Patterns
		for line := range strings.FieldsSeq(c.lines) {
			require.NoError(t, patterns.Set(line))
		}
		for want, files := range map[bool]string{true: c.excluded, false: c.kept} {
			for file := range strings.FieldsSeq(files) {
				assert.Equal(t, want, patterns.covers(".", file), "%s: %s", c.lines, file)
			}
		}
	}
}
