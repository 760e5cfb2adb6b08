//go:build live

package live

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/cli"
)

// TestMain lets the manual's commands run this program as lockstep, which saves linking the command.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "lockstep" {
		ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
		code := cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
		stop()
		os.Exit(code)
	}
	os.Exit(m.Run())
}

var fence = regexp.MustCompile("(?ms)^```\\w+\n(.*?)^```$")

// blocks gives the code blocks of the section whose heading starts so, up to the next heading of any level.
func blocks(t testing.TB, page, heading string) (all []string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("../..", page))
	require.NoError(t, err)
	_, section, found := strings.Cut(string(text), "# "+heading)
	require.True(t, found, "%s has no heading %q", page, heading)
	section, _, _ = strings.Cut(section, "\n##")
	for _, block := range fence.FindAllStringSubmatch(section, -1) {
		all = append(all, block[1])
	}
	return all
}

// terminal is a reader of the manual, in a folder that has the checkout's charts and example values.
type terminal struct {
	*site
	dir string
}

func (s *site) terminal(t testing.TB) terminal {
	t.Helper()
	dir := t.TempDir()
	self, err := os.Executable()
	require.NoError(t, err)
	require.NoError(t, os.Mkdir(filepath.Join(dir, "bin"), 0o777))
	require.NoError(t, os.Symlink(self, filepath.Join(dir, "bin", "lockstep")))
	for _, folder := range []string{"charts", "policies"} {
		require.NoError(t, os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join("../..", folder))))
	}
	return terminal{s, dir}
}

// enter runs commands that must succeed.
func (r terminal) enter(t testing.TB, script string) string {
	t.Helper()
	out, err := r.Shell(r.dir, script)
	require.NoError(t, err, out)
	return out
}

func (r terminal) save(t testing.TB, name, text string) {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o600))
}
