//go:build unix

package main

import (
	"bytes"
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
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
