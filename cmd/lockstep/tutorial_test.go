package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var fence = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$")

// TestTutorial follows the tutorial in an empty folder: it saves each file, and runs each console block's commands.
// The go tool's steps are slow, so TestOutside has them.
func TestTutorial(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/tutorial.md")
	require.NoError(t, err)
	dir := t.TempDir()
	for _, block := range fence.FindAllStringSubmatch(string(page), -1) {
		switch language, text := block[1], block[2]; language {
		case "yaml":
			name, _, _ := strings.Cut(strings.TrimPrefix(text, "# "), "\n")
			require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
		case "console":
			for _, step := range strings.Split("\n"+text, "\n$ ")[1:] {
				line, want, _ := strings.Cut(step, "\n")
				words := strings.Fields(line)
				command := exec.CommandContext(t.Context(), words[0], words[1:]...)
				var stderr strings.Builder
				command.Dir, command.Stderr = dir, &stderr
				got, err := command.Output()
				require.Equal(t, strings.TrimSpace(want), strings.TrimSpace(string(got)), "%s\n%s", line, &stderr)
				require.NoError(t, err, "%s\n%s", line, &stderr)
				require.NotContains(t, stderr.String(), "note:", line)
			}
		}
	}
	require.FileExists(t, filepath.Join(dir, "go.mod"), "the tutorial starts from init")
}
