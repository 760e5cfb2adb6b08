//go:build history

package upgrade

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/testrig/controlplane"
	"github.com/lockstep/lockstep/internal/testrig/lastrelease"
)

var (
	commandList = regexp.MustCompile(`(?s)Available Commands:\n(.*?)\n\n`)
	flagLine    = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)(?: (\S+))?  .*?(?:\(default ([^ ]+)\))?$`)
)

// option is what a script can depend on.
type option struct {
	short, fallback string
	takesValue      bool
	// choices is empty if the help lists none.
	choices []string
}

func flagsIn(help string) map[string]option {
	flags := map[string]option{}
	for _, m := range flagLine.FindAllStringSubmatch(help, -1) {
		f := option{short: m[1], takesValue: m[3] != "", fallback: strings.Trim(m[4], `"`)}
		if strings.Contains(m[3], "|") {
			f.choices = strings.Split(m[3], "|")
		}
		flags[m[2]] = f
	}
	return flags
}

// flags compares the help of a command, and of each command under it.
func (r release) flags(t *testing.T, command ...string) {
	args := append(slices.Clone(command), "--help")
	released, _ := r.Run(t, args...)
	help, stderr, code := lockstep(t, args...)
	require.Zero(t, code, stderr)
	require.Contains(t, flagsIn(released), "--policies", "the help of %v could not be read", command)

	today := flagsIn(help)
	for name, was := range flagsIn(released) {
		is, kept := today[name]
		if !assert.True(t, kept, "%v has lost %s", command, name) {
			continue
		}
		assert.Equal(t, was.takesValue, is.takesValue, "whether %v %s takes a value", command, name)
		assert.Equal(t, was.fallback, is.fallback, "the default of %v %s", command, name)
		assert.Contains(t, []string{"", is.short}, was.short, "the short form of %v %s", command, name)
		assert.Subset(t, is.choices, was.choices, "the values of %v %s", command, name)
	}
	if list := commandList.FindStringSubmatch(released); list != nil {
		for line := range strings.Lines(list[1]) {
			r.flags(t, append(slices.Clone(command), strings.Fields(line)[0])...)
		}
	}
}

// values wants each file to render every object that it did, under the same name: kubectl would leave a renamed one behind.
func (r release) values(t *testing.T) {
	files, err := filepath.Glob(r.Path("examples/*.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	names := func(manifests string) (all []string) {
		for _, o := range controlplane.Objects(t, manifests) {
			all = append(all, o.GetKind()+" "+o.GetNamespace()+"/"+o.GetName())
		}
		return all
	}
	for _, file := range append(files, r.Path("policies/bundle.yaml")) {
		args := []string{"render", "-f", file, "--engine", "both", "--release", "fleet"}
		released, code := r.Run(t, args...)
		require.Zero(t, code)
		today, stderr, code := lockstep(t, args...)
		require.Zero(t, code, stderr)
		assert.Empty(t, stderr, file)
		assert.Subset(t, names(today), names(released), file)
	}
}

// changedOnPurpose has what CHANGELOG.md says that reports no longer hold. SARIF gives errors as results. A template
// that leaves out a value is itself at fault, not its Pod. A limit that is no quantity fails the validation `readable`.
var changedOnPurpose = regexp.MustCompile(`\.invocations\[]\.(executionSuccessful =|toolExecutionNotifications)|\.via |\.validation = limit-max$`)

// reports runs both commands on the files of the release's own scripts. $RELEASE is its tree.
func (r release) reports(t *testing.T) {
	const games, sandboxes, cloud = "-f $RELEASE/examples/game-hosting.yaml", "-f $RELEASE/examples/sandbox-pool.yaml", "-f $RELEASE/examples/config-connector.yaml"
	const bundle = "-f $RELEASE/policies/bundle.yaml"
	for script, lines := range map[string][]string{
		"examples": {
			"check -o json " + games + " games-good.yaml",
			"check -o json --engine both " + games + " games-bad.yaml",
			"check -o json " + sandboxes + " --old sandboxes-good.yaml sandboxes-bad.yaml",
			"check -o json --strict " + cloud + " cloud-good.yaml",
			"check -o json " + cloud + " --old cloud-good.yaml cloud-bad.yaml",
		},
		"check_verdicts": {
			"check -o json -f values.yaml bad.yaml hungry.yaml custom.yaml missing.yaml",
			"check -o json -f values.yaml --as developer --as-group admins -n team-a pod.yaml bad.yaml",
			"check -o sarif -f values.yaml bad.yaml pinned.yaml missing.yaml",
		},
		"explain": {
			"explain -o json -n team-a game.yaml quota.yaml",
			"explain -o json -n team-a " + bundle + " $RELEASE/examples/workloads/game-server.yaml",
			"explain -o json --strict game.yaml page.json",
		},
	} {
		t.Run(script, func(t *testing.T) {
			archive, err := txtar.ParseFile(r.Path("cmd/lockstep/testdata/script/" + script + ".txtar"))
			require.NoError(t, err)
			dir := t.TempDir()
			require.NoError(t, txtar.Write(archive, dir))
			t.Chdir(dir)
			for _, line := range lines {
				args := strings.Fields(line)
				for i := range args {
					args[i] = os.Expand(args[i], func(string) string { return string(r.Tree) })
				}
				released, want := r.Run(t, args...)
				today, stderr, code := lockstep(t, args...)
				assert.Equal(t, want, code, "%s\n%s", line, stderr)
				// Prose may improve, and SARIF names the program's version.
				lost := lastrelease.Lost(t, released, today, "message", "notes", "text", "line", "startLine", "version")
				assert.Empty(t, slices.DeleteFunc(lost, changedOnPurpose.MatchString), line)
			}
		})
	}
}
