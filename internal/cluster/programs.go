package cluster

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Program finds a program in LOCKSTEP_TEST_PATH, a list of folders that the Makefile sets.
func Program(t testing.TB, name string) string {
	t.Helper()
	return find(t, name, filepath.SplitList(os.Getenv("LOCKSTEP_TEST_PATH")))
}

// serverProgram prefers KUBEBUILDER_ASSETS, the usual way to choose a test's control plane.
func serverProgram(t testing.TB, name string) string {
	t.Helper()
	return find(t, name, filepath.SplitList(os.Getenv("KUBEBUILDER_ASSETS")+string(filepath.ListSeparator)+os.Getenv("LOCKSTEP_TEST_PATH")))
}

func find(t testing.TB, name string, dirs []string) string {
	t.Helper()
	for _, dir := range dirs {
		if dir == "" {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	t.Fatalf("%s is in none of %q: run this test through `make test-live`, which installs it", name, dirs)
	return ""
}

// Run runs a program that has this cluster as its only kubeconfig, and returns its standard output.
// An error holds its standard error.
func (c *Cluster) Run(program, stdin string, args ...string) (string, error) {
	var stdout, stderr strings.Builder
	cmd := c.command(program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return stdout.String(), fmt.Errorf("%s %s: %w\n%s", filepath.Base(program), strings.Join(args, " "), err, &stderr)
	}
	return stdout.String(), nil
}

// Helm runs helm against this cluster.
func (c *Cluster) Helm(args ...string) (string, error) {
	return c.Run(Program(c.t, "helm"), "", append([]string{"--kubeconfig", c.Kubeconfig}, args...)...)
}

// Kubectl runs kubectl against this cluster.
func (c *Cluster) Kubectl(stdin string, args ...string) (string, error) {
	return c.Run(serverProgram(c.t, "kubectl"), stdin, append([]string{"--kubeconfig", c.Kubeconfig}, args...)...)
}

// Apply is `kubectl apply` of the manifests, and fails the test if that fails.
func (c *Cluster) Apply(t testing.TB, manifests string) {
	t.Helper()
	_, err := c.Kubectl(manifests, "apply", "-f", "-")
	require.NoError(t, err)
}
