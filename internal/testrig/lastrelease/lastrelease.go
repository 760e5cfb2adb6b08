// Package lastrelease gives tests the last release, from the repository's history, so that they can hold main to it.
package lastrelease

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Commit is the last release. CHANGELOG.md says what has changed since.
const Commit = "e40cb6955f30d1c8be5a59a5a71762705fc018fc"

// Tree is the folder of a copy of the release's files.
type Tree string

// Extract makes a copy that lasts as long as the test.
func Extract(t testing.TB) Tree {
	t.Helper()
	const fix = "the last release, commit " + Commit + ", must be in this clone: run `git fetch --unshallow`"
	root, err := output(t, "", "git", "rev-parse", "--show-toplevel")
	require.NoError(t, err, fix)
	archive, err := output(t, strings.TrimSpace(string(root)), "git", "archive", "--format=zip", "-0", Commit)
	require.NoError(t, err, fix)
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, files))
	return Tree(dir)
}

// Path locates a file of the release.
func (r Tree) Path(name string) string { return filepath.Join(string(r), name) }

// Program is the path of a lockstep command.
type Program string

// Build compiles the release's command. Its dependencies come from the build cache for as long as main has the same.
func (r Tree) Build(t testing.TB) Program {
	t.Helper()
	program := filepath.Join(t.TempDir(), "lockstep")
	_, err := output(t, string(r), "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", program, "./cmd/lockstep")
	require.NoError(t, err)
	return Program(program)
}

// Run gives the command's output and exit code.
func (p Program) Run(t testing.TB, args ...string) (stdout string, code int) {
	t.Helper()
	out, err := output(t, "", string(p), args...)
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		return string(out), exit.ExitCode()
	}
	require.NoError(t, err)
	return string(out), 0
}

// output puts a failed program's standard error into the error.
func output(t testing.TB, dir, program string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	out, err := cmd.Output()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		err = errors.Join(err, errors.New(string(exit.Stderr)))
	}
	return out, err
}
