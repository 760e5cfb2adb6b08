//go:build live

package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/module"
	modzip "golang.org/x/mod/zip"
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

func (f folder) write(name string, data []byte) {
	require.NoError(f, os.MkdirAll(filepath.Dir(filepath.Join(f.dir, name)), 0o777))
	require.NoError(f, os.WriteFile(filepath.Join(f.dir, name), data, 0o666))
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
	assert.Contains(t, repo.run("sh", "-ec", repo.step("Verify")), "grace-period")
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

// TestOutsideGoInstall serves the checkout from a folder laid out as a module proxy. So what a module's archive leaves out, or
// a `replace`, would fail here.
func TestOutsideGoInstall(t *testing.T) {
	t.Parallel()
	here := folder{T: t, dir: t.TempDir()}
	cache := strings.TrimSpace(here.run("go", "env", "GOMODCACHE"))
	// The dependencies stay in the usual cache, where they are built already. This version is the test's own.
	release := module.Version{Path: version.Module, Version: fmt.Sprintf("v0.0.0-test.x%.6x", sha256.Sum256([]byte(here.dir)))}
	t.Cleanup(func() {
		downloads, err := filepath.Glob(filepath.Join(cache, "cache/download", release.Path, "@v", release.Version+".*"))
		assert.NoError(t, err)
		for _, path := range append(downloads, filepath.Join(cache, release.String())) {
			assert.NoError(t, os.RemoveAll(path))
		}
	})
	var archive bytes.Buffer
	require.NoError(t, modzip.CreateFromDir(&archive, release, checkout(t)))
	mod, err := os.ReadFile(filepath.Join(checkout(t), "go.mod"))
	require.NoError(t, err)
	versions := filepath.Join("proxy", release.Path, "@v")
	here.write(filepath.Join(versions, "list"), []byte(release.Version+"\n"))
	here.write(filepath.Join(versions, release.Version+".info"), fmt.Appendf(nil, `{"Version": %q}`, release.Version))
	here.write(filepath.Join(versions, release.Version+".mod"), mod)
	here.write(filepath.Join(versions, release.Version+".zip"), archive.Bytes())
	here.env = []string{
		"GOBIN=" + here.dir, "GOFLAGS=-modcacherw", "GOSUMDB=off", "GOPRIVATE=", "GONOPROXY=none",
		"GOPROXY=file://" + filepath.Join(here.dir, "proxy") + ",file://" + filepath.Join(cache, "cache/download"),
	}
	here.run("go", "install", release.Path+"/cmd/lockstep@"+release.Version)

	installed := filepath.Join(here.dir, "lockstep")
	assert.Contains(t, here.run(installed, "version"), release.Version)
	here.run(installed, "init", "repo")
	here.dir = filepath.Join(here.dir, "repo")
	assert.Contains(t, here.run(installed, "render", "--policies", "policies", "-f", "values.yaml", "--engine", "both"), "kind: ConstraintTemplate")
	assert.Equal(t, release.Version+"\n", here.run("go", "list", "-f", "{{.Module.Version}}", release.Path+"/cmd/lockstep"), "go.mod and go.sum need no edit")
}
