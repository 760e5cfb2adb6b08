package controlplane

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/version"
)

// Programs finds every program of that name in LOCKSTEP_TEST_PATH, a list of folders that the Makefile sets.
// It fails the test if there is none.
func Programs(t testing.TB, name string) []string {
	t.Helper()
	return find(t, name, os.Getenv("LOCKSTEP_TEST_PATH"))
}

// serverProgram prefers KUBEBUILDER_ASSETS, the usual way to choose a test's control plane.
func serverProgram(t testing.TB, name string) string {
	t.Helper()
	return find(t, name, os.Getenv("KUBEBUILDER_ASSETS")+string(filepath.ListSeparator)+os.Getenv("LOCKSTEP_TEST_PATH"))[0]
}

func find(t testing.TB, name, dirs string) []string {
	t.Helper()
	var paths []string
	for _, dir := range filepath.SplitList(dirs) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); dir != "" && err == nil {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 {
		t.Fatalf("%s is not in %q: run this test through `make test-live`, which installs it", name, dirs)
	}
	return paths
}

// ServerMinor is 34 if Start would run Kubernetes 1.34.
func ServerMinor(t testing.TB) int {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), serverProgram(t, "kube-apiserver"), "--version").Output()
	require.NoError(t, err)
	v, err := version.ParseGeneric(strings.TrimPrefix(strings.TrimSpace(string(out)), "Kubernetes "))
	require.NoError(t, err)
	return int(v.Minor())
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

// Shell runs a script in a folder, and stops at the first command that fails. The script finds helm, kubectl and what
// lies in the folder's bin/ by name, and has this cluster as its only kubeconfig.
func (c *Cluster) Shell(dir, script string) (string, error) {
	path := []string{filepath.Join(dir, "bin"), filepath.Dir(Programs(c.t, "helm")[0]), filepath.Dir(serverProgram(c.t, "kubectl")), os.Getenv("PATH")}
	// Bash's own -e passes over a failure to the left of &&.
	script = `cd "$1"; PATH="$2"; ` + strings.ReplaceAll(script, " &&\n", "\n")
	return c.Run("bash", "", "-e", "-o", "pipefail", "-c", script, "bash", dir, strings.Join(path, string(filepath.ListSeparator)))
}

// Helm runs helm against this cluster.
func (c *Cluster) Helm(args ...string) (string, error) {
	return c.Run(Programs(c.t, "helm")[0], "", append([]string{"--kubeconfig", c.Kubeconfig}, args...)...)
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
