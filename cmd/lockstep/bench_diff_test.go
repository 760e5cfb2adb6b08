package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkDiff runs `diff` and `render` in turn, as whole processes, on the game-hosting example with 10,000 tenants. A tenth of
// them have a quota of their own.
func BenchmarkDiff(b *testing.B) {
	write := func(text string) string {
		name := filepath.Join(b.TempDir(), "values.yaml")
		require.NoError(b, os.WriteFile(name, []byte(text), 0o600))
		return name
	}
	var tenants strings.Builder
	for i := range 9997 {
		quota := ""
		if i%10 == 0 {
			quota = fmt.Sprintf(", quota: {pods: %d}", 50+i/10)
		}
		fmt.Fprintf(&tenants, "  studio-%d: {tier: %s%s}\n", i, []string{"dedicated", "burstable", "burstable"}[i%3], quota)
	}
	const example = "../../examples/game-hosting.yaml"
	many := write("tenants:\n" + tenants.String())
	run := func(code int, args ...string) (wall, cpu time.Duration) {
		command, start := exec.CommandContext(b.Context(), "lockstep", args...), time.Now()
		output, _ := command.CombinedOutput()
		require.Equal(b, code, command.ProcessState.ExitCode(), "%.2000s", output)
		return time.Since(start), command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	}
	for _, edit := range [][2]string{
		{"bound", "rules: {burstable-bounds: {params: {limits: {max: {memory: 80Gi}}}}}"},
		{"tier", "tiers: {burstable: {quota: {requests.cpu: 16}, containerDefaults: {limits: {memory: 1Gi}}}}"},
		{"every-rule", "actionOverride: warn"},
	} {
		b.Run(edit[0], func(b *testing.B) {
			layer := write(edit[1])
			var diffWall, diffCPU, renderWall, renderCPU time.Duration
			for b.Loop() {
				wall, cpu := run(1, "diff", "--since", example, "--since", many, "-f", example, "-f", many, "-f", layer)
				diffWall, diffCPU = diffWall+wall, diffCPU+cpu
				wall, cpu = run(0, "render", "--engine", "cel", "-f", example, "-f", many, "-f", layer)
				renderWall, renderCPU = renderWall+wall, renderCPU+cpu
			}
			b.ReportMetric(diffWall.Seconds()/float64(b.N), "diff-s")
			b.ReportMetric(float64(diffWall)/float64(renderWall), "time/render")
			b.ReportMetric(float64(diffCPU)/float64(renderCPU), "cpu/render")
		})
	}
}
