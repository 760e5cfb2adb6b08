package cases

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The format lets an author leave a message out. A shipped case never does: a live cluster shows nothing else.
func TestShippedCasesStateTheirMessages(t *testing.T) {
	files, err := filepath.Glob("../../../policies/*/cases.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		suite, err := Parse(file, data)
		if !assert.NoError(t, err) {
			continue
		}
		for _, c := range suite.Cases {
			for _, step := range c.Steps {
				for _, expected := range step.Violations {
					assert.True(t, expected.Message != "" || expected.Errored, "%s has no message", expected.Pos)
				}
			}
		}
	}
}
