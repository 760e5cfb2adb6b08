//go:build history

package upgrade

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/conformance"
	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/policies"
)

// sharedNames lists what a folder's lib/ offers, a function with its number of arguments.
func sharedNames(t *testing.T, folder fs.FS) (names []string) {
	files, err := fs.Glob(folder, "lib/*.yaml")
	require.NoError(t, err)
	for _, file := range files {
		data, err := fs.ReadFile(folder, file)
		require.NoError(t, err)
		var library struct {
			Variables, Functions []struct {
				Name   string
				Params []string
			}
		}
		require.NoError(t, yaml.Unmarshal(data, &library))
		for _, v := range library.Variables {
			names = append(names, "variables."+v.Name)
		}
		for _, f := range library.Functions {
			names = append(names, fmt.Sprintf("%s/%d", f.Name, len(f.Params)))
		}
	}
	require.NotEmpty(t, names)
	return names
}

func (r release) sharedCEL(t *testing.T) {
	today := sharedNames(t, policies.FS())
	for _, name := range sharedNames(t, os.DirFS(r.Path("policies"))) {
		assert.Contains(t, today, name)
	}
}

// failures runs the release's cases on a set of policies, and gives the requests that do not end as they say.
func (r release) failures(t *testing.T, set *generator.Set) map[string]conformance.Result {
	folder := os.DirFS(r.Path("policies"))
	files, err := fs.Glob(folder, "*/cases.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	var names []string
	for _, file := range files {
		names = append(names, path.Dir(file))
	}
	charts, err := set.ChartsWithTemplates(names...)
	require.NoError(t, err)

	failed := map[string]conformance.Result{}
	for i, file := range files {
		data, err := fs.ReadFile(folder, file)
		require.NoError(t, err)
		results, err := conformance.Run(t.Context(), charts, conformance.Suite{Policy: names[i], File: file, YAML: data})
		require.NoError(t, err)
		require.NotEmpty(t, results)
		for _, result := range results {
			if result.Failure != "" {
				failed[names[i]+": "+result.Request] = result
			}
		}
	}
	return failed
}

// ownPolicies takes the release's policies for a user's, without their lib/, so that they run on today's shared CEL.
// Between them they use `shortcut`, `judges` and `when`. Not one verdict or message may change.
func (r release) ownPolicies(t *testing.T) {
	own := t.TempDir()
	require.NoError(t, os.CopyFS(own, os.DirFS(r.Path("policies"))))
	require.NoError(t, os.RemoveAll(path.Join(own, "lib")))
	set, err := generator.Load(own)
	require.NoError(t, err)
	for request, result := range r.failures(t, set) {
		t.Errorf("%s\n%s", request, result.Failure)
	}
}

// cases runs the release's cases on today's shipped policies. testdata/changed.yaml has each request that ends otherwise.
func (r release) cases(t *testing.T) {
	data, err := os.ReadFile("testdata/changed.yaml")
	require.NoError(t, err)
	var changed map[string]string
	require.NoError(t, yaml.UnmarshalStrict(data, &changed))
	set, err := generator.Load()
	require.NoError(t, err)

	for request, result := range r.failures(t, set) {
		got := result.Expected + " to " + result.CEL
		assert.Equal(t, result.CEL, result.Rego, request)
		if changed[request] != got {
			t.Errorf("%q: %s\n%s\nIf that is meant, add it to testdata/changed.yaml and CHANGELOG.md.", request, got, result.Failure)
		}
		delete(changed, request)
	}
	assert.Empty(t, changed, "these end as in the release")
}
