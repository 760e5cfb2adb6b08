//go:build history

package upgrade

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/testrig/lastrelease"
	"github.com/lockstep/lockstep/internal/version"
)

const ownValues = "rules: {small: {policy: worker-bounds, params: {limits: {max: {memory: 1Gi}}}}}"

const largePod = `
apiVersion: v1
kind: Pod
metadata: {name: large}
spec: {containers: [{name: c, image: example.com/c:1, resources: {limits: {memory: 2Gi}}}]}`

// TestGoInstall installs the last commit as a user would, with git told that this clone is the module's URL. That finds
// what a checkout hides: a `replace`, an embedded file that is not committed or not in the module, a read of the tree.
func TestGoInstall(t *testing.T) {
	described, err := exec.CommandContext(t.Context(), "git", "rev-parse", "HEAD", "--show-toplevel").Output()
	require.NoError(t, err, "this test needs a git clone")
	commit, clone, _ := strings.Cut(strings.TrimSpace(string(described)), "\n")

	dir := t.TempDir()
	t.Chdir(dir)
	install := exec.CommandContext(t.Context(), "go", "install", "-ldflags=-s -w", version.Module+"/cmd/lockstep@"+commit)
	// The dependencies are those that go.sum has verified for this test's own build.
	install.Env = append(os.Environ(), "GOBIN="+dir, "GONOPROXY="+version.Module, "GOSUMDB=off", "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+clone+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+version.Module)
	out, err := install.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.NoError(t, errors.Join(os.WriteFile("values.yaml", []byte(ownValues), 0o666), os.WriteFile("pod.yaml", []byte(largePod), 0o666)))

	for _, run := range []struct {
		line, prints string
		code         int
	}{
		{"version", "lockstep version v0.", 0},
		{"render -f values.yaml --engine cel", "kind: ValidatingAdmissionPolicyBinding", 0},
		{"render -f values.yaml --engine rego", "kind: LockstepWorkerBounds", 0},
		{"check -f values.yaml --engine both pod.yaml", `small: container "c" memory limit 2Gi exceeds 1Gi`, 1},
		{"test disruption-budget", " ok\n", 0},
	} {
		stdout, code := lastrelease.Program(filepath.Join(dir, "lockstep")).Run(t, strings.Fields(run.line)...)
		assert.Equal(t, run.code, code, run.line)
		assert.Contains(t, stdout, run.prints, run.line)
		assert.NotContains(t, stdout, "-devel", run.line)
	}
}
