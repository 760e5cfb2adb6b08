//go:build history

package upgrade

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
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
				Name    string
				Params  []string
				Private bool
			}
		}
		require.NoError(t, yaml.Unmarshal(data, &library))
		for _, v := range library.Variables {
			if !v.Private {
				names = append(names, "variables."+v.Name)
			}
		}
		for _, f := range library.Functions {
			if !f.Private {
				names = append(names, fmt.Sprintf("%s/%d", f.Name, len(f.Params)))
			}
		}
	}
	require.NotEmpty(t, names)
	return names
}

// sharedCEL wants each shared name that an author can no longer use to be in testdata/withdrawn.txt.
func (r release) sharedCEL(t *testing.T) {
	today := sharedNames(t, policies.FS())
	gone := slices.DeleteFunc(sharedNames(t, os.DirFS(r.Path("policies"))), func(name string) bool { return slices.Contains(today, name) })
	assertListed(t, "testdata/withdrawn.txt", gone)
}

var update = flag.Bool("update", false, "write the lists of what has changed since the last release")

// assertListed wants a file to have just these lines.
func assertListed(t *testing.T, file string, lines []string) {
	slices.Sort(lines)
	text := strings.Join(lines, "\n") + "\n"
	if *update {
		require.NoError(t, os.WriteFile(file, []byte(text), 0o666))
	}
	listed, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, string(listed), text, "if that is meant, say so in CHANGELOG.md, and run `make test-history GOTESTFLAGS=-update`")
}

// failures runs a folder's cases on a set of policies, and gives the requests that do not end as they say.
func failures(t *testing.T, folder fs.FS, set *generator.Set) map[string]conformance.Result {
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

var tutorialFile = regexp.MustCompile("(?s)```yaml\n# policies/(\\S+)\n(.*?)```")

// ownPolicies are those that the release's scaffold and tutorial had a user write. Not one verdict or message may change.
func (r release) ownPolicies(t *testing.T) {
	own := t.TempDir()
	require.NoError(t, os.CopyFS(own, os.DirFS(r.Path("internal/command/scaffold/static/policies"))))
	tutorial, err := os.ReadFile(r.Path("docs/tutorial.md"))
	require.NoError(t, err)
	files := tutorialFile.FindAllSubmatch(tutorial, -1)
	require.NotEmpty(t, files)
	for _, file := range files {
		name := path.Join(own, string(file[1]))
		require.NoError(t, os.MkdirAll(path.Dir(name), 0o777))
		require.NoError(t, os.WriteFile(name, file[2], 0o666))
	}
	set, err := generator.Load(own)
	require.NoError(t, err)
	for request, result := range failures(t, os.DirFS(own), set) {
		t.Errorf("%s\n%s", request, result.Failure)
	}
}

// cases runs the release's cases on today's shipped policies. testdata/changed.txt has each request that ends otherwise.
// "deny to deny" is another message, or another validation.
func (r release) cases(t *testing.T) {
	set, err := generator.Load()
	require.NoError(t, err)
	var changed []string
	for request, result := range failures(t, os.DirFS(r.Path("policies")), set) {
		assert.Equal(t, result.CEL, result.Rego, request)
		changed = append(changed, result.Expected+" to "+result.CEL+": "+request)
	}
	assertListed(t, "testdata/changed.txt", changed)
}
