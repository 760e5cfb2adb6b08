package upgrade

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/cli"
)

// lockstep runs today's command.
func lockstep(t *testing.T, args ...string) (stdout, stderr string, code int) {
	var out, errs strings.Builder
	code = cli.Run(t.Context(), args, strings.NewReader(""), &out, &errs)
	return out.String(), errs.String(), code
}

// Each folder of testdata/values has files that the release of that name accepted. Never edit them.
func TestReleasedValuesStillLoad(t *testing.T) {
	files, err := filepath.Glob("testdata/values/*/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		stdout, stderr, code := lockstep(t, "render", "-f", file, "--engine", "cel")
		assert.Zero(t, code, "%s\n%s", file, stderr)
		assert.Contains(t, stdout, "kind: ValidatingAdmissionPolicyBinding", file)
	}
}
