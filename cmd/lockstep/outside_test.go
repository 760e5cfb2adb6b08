//go:build live

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/testrig/controlplane"
	"github.com/lockstep/lockstep/internal/version"
)

// folder is a place outside the checkout.
type folder struct {
	*testing.T
	dir string
	env []string
}

func (f folder) try(program string, args ...string) (string, error) {
	command := exec.CommandContext(f.Context(), program, args...)
	var stderr strings.Builder
	command.Dir, command.Env, command.Stderr = f.dir, append(os.Environ(), f.env...), &stderr
	out, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s%s", command, err, out, &stderr)
	}
	return string(out), err
}

func (f folder) run(program string, args ...string) string {
	f.Helper()
	out, err := f.try(program, args...)
	require.NoError(f, err)
	return out
}

// step gives the script of a step in the workflow that init wrote.
func (f folder) step(name string) string {
	text, err := os.ReadFile(filepath.Join(f.dir, ".github/workflows/policies.yaml"))
	require.NoError(f, err)
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Name, Run string } }
	}
	require.NoError(f, yaml.Unmarshal(text, &workflow))
	for _, step := range workflow.Jobs["verify"].Steps {
		if strings.HasPrefix(step.Name, name) {
			return step.Run
		}
	}
	f.Fatalf("the workflow has no step %q", name)
	return ""
}

func checkout(t *testing.T) string {
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	return root
}

func TestOutsideInit(t *testing.T) {
	t.Parallel()
	repo := folder{t, t.TempDir(), []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}}
	commit := func() {
		repo.run("git", "add", "--all")
		repo.run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--quiet", "--message=test")
	}
	repo.run("git", "init", "--quiet")
	repo.run("lockstep", "init", ".")
	repo.run("go", "mod", "edit", "-replace", version.Module+"="+checkout(t))
	commit()

	repo.run("sh", "-ec", repo.step("Generate"))
	_, err := repo.try("sh", "-ec", repo.step("Fail if"))
	require.ErrorContains(t, err, "quick-stop.yaml", "the committed output is not what was generated")
	commit()
	repo.run("sh", "-ec", repo.step("Fail if"))
	// The shipped policies' suites take minutes, and `make test-gator` has them.
	own := strings.Replace(repo.step("Verify"), "./...", "./generated/conformance/suites/grace-period/...", 1)
	assert.Contains(t, repo.run("sh", "-ec", own), "grace-period")
	repo.run("sh", "-ec", repo.step("Test the values"))

	helm := controlplane.Programs(t, "helm")[0]
	for _, chart := range []string{"lockstep", "lockstep-templates"} {
		repo.run(helm, "package", "generated/charts/"+chart, "--destination", chart)
	}
	packaged := func(chart string, args ...string) string {
		archives, err := filepath.Glob(filepath.Join(repo.dir, chart, "*.tgz"))
		require.NoError(t, err)
		require.Len(t, archives, 1)
		return repo.run(helm, append([]string{"template", "lockstep", archives[0]}, args...)...)
	}
	assert.ElementsMatch(t,
		controlplane.Objects(t, repo.run("lockstep", "render", "--policies", "policies", "-f", "values.yaml", "--engine", "cel")),
		controlplane.Objects(t, packaged("lockstep", "-f", "values.yaml", "--set", "engine=cel")))
	assert.Contains(t, packaged("lockstep-templates"), "LockstepGracePeriod")
}

func TestOutsideHelmPackage(t *testing.T) {
	t.Parallel()
	for _, helm := range controlplane.Programs(t, "helm") {
		for chart, args := range map[string][]string{
			"lockstep": {"-f", filepath.Join(checkout(t), "policies/bundle.yaml"), "--set", "engine=cel"}, "lockstep-templates": nil,
		} {
			here, source := folder{T: t, dir: t.TempDir()}, filepath.Join(checkout(t), "charts", chart)
			here.run(helm, "package", source)
			archives, err := filepath.Glob(filepath.Join(here.dir, "*.tgz"))
			require.NoError(t, err)
			require.Len(t, archives, 1)
			got := here.run(helm, append([]string{"template", "lockstep", archives[0]}, args...)...)
			require.Contains(t, got, "worker-bounds")
			assert.Equal(t, here.run(helm, append([]string{"template", "lockstep", source}, args...)...), got)
		}
	}
}
