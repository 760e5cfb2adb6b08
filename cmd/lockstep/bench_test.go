//go:build linux

package main

import (
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkGenerate is a whole `lockstep generate` process in the checkout: every check, and every file written.
func BenchmarkGenerate(b *testing.B) {
	var peakKiB int64
	for b.Loop() {
		command := exec.CommandContext(b.Context(), "lockstep", "generate", "--checkout", "../..", "-o", filepath.Join(b.TempDir(), "out"))
		output, err := command.CombinedOutput()
		require.NoError(b, err, "%s", output)
		peakKiB = max(peakKiB, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	}
	b.ReportMetric(float64(peakKiB)/1024, "peak-MiB")
}
