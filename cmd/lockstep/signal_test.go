//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/filetree"
)

func TestOneSignalEndsABlockedCommand(t *testing.T) {
	t.Parallel()
	command := exec.CommandContext(t.Context(), "lockstep", "render", "--engine", "cel", "-f", "-")
	input, err := command.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	// This is more than a pipe holds, so once it is written the command is reading, and its handler is in place.
	_, err = input.Write(bytes.Repeat([]byte("\n"), 1<<20))
	require.NoError(t, err)
	require.NoError(t, command.Process.Signal(syscall.SIGTERM))
	require.EqualError(t, command.Wait(), "exit status 2")
}

func TestASignalBeforeTheWritingLeavesNothing(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "out")
	command := exec.CommandContext(t.Context(), "lockstep", "render", "--engine", "cel", "-f", "-", "-o", dir)
	input, err := command.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	_, err = input.Write(append(bytes.Repeat([]byte("\n"), 1<<20), "rules: {r: {policy: disruption-budget}}"...))
	require.NoError(t, err)
	require.NoError(t, command.Process.Signal(syscall.SIGINT))
	require.NoError(t, input.Close())
	require.EqualError(t, command.Wait(), "exit status 2")
	require.NoDirExists(t, dir)
}

// Thousands of stale files keep the command renaming for long enough to be caught at it. From the first rename on, it
// gets one signal after another.
func TestSignalsNeverLeaveAMix(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		signal syscall.Signal
		folder string
		args   []string
	}{
		{syscall.SIGHUP, ".", []string{"render", "--engine", "cel"}},
		{syscall.SIGINT, ".", []string{"render", "--engine", "cel"}},
		{syscall.SIGTERM, "cel", []string{"generate"}},
	} {
		dir := t.TempDir()
		require.NoError(t, os.MkdirAll(filepath.Join(dir, c.folder), 0o777))
		stale := func(i int) string { return filepath.Join(dir, c.folder, fmt.Sprintf("stale-%04d.yaml", i)) }
		for i := range 3000 {
			require.NoError(t, os.WriteFile(stale(i), []byte(filetree.Header), 0o666))
		}
		command := exec.CommandContext(t.Context(), "lockstep", append(c.args, "-o", dir)...)
		require.NoError(t, command.Start())
		ended := make(chan error, 1)
		go func() { ended <- command.Wait() }()
		for ; len(ended) == 0; time.Sleep(time.Millisecond) {
			if _, err := os.Stat(stale(0)); err != nil {
				_ = command.Process.Signal(c.signal) // it may just have ended
			}
		}
		for _, pattern := range []string{filepath.Join(c.folder, "stale-*"), ".lockstep-*"} {
			left, err := filepath.Glob(filepath.Join(dir, pattern))
			require.NoError(t, err)
			require.Zero(t, len(left), "%s after %s", pattern, c.signal)
		}
		require.FileExists(t, filepath.Join(dir, c.folder, "pool-ref.yaml"))
	}
}
