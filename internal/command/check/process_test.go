//go:build unix

package check

import (
	"bufio"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func writeFile(b *testing.B, content string) string {
	path := filepath.Join(b.TempDir(), "input.yaml")
	require.NoError(b, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// writePods streams, because a child's peak memory starts from its parent's.
func writePods(b *testing.B, n int, asList bool) string {
	path := writeFile(b, "")
	file, err := os.Create(path)
	require.NoError(b, err)
	out := bufio.NewWriter(file)
	put := func(text string) { _, _ = out.WriteString(text) } // Flush returns the error
	if asList {
		put("apiVersion: v1\nitems:\n")
	}
	for i := range n {
		if pod := benchPod(i); asList {
			put("- " + strings.ReplaceAll(strings.TrimSpace(pod), "\n", "\n  ") + "\n")
		} else {
			put("---\n" + pod)
		}
	}
	if asList {
		put("kind: List\n")
	}
	require.NoError(b, out.Flush())
	require.NoError(b, file.Close())
	return path
}

func goCommand(b *testing.B, args ...string) string {
	out, err := exec.CommandContext(b.Context(), "go", args...).Output()
	require.NoError(b, err, "go %s", args)
	return strings.TrimSpace(string(out))
}

// cost is the best of several runs, which is the least disturbed, but the worst memory.
type cost struct {
	wall, cpu time.Duration
	peakMB    float64
}

// run also checks that the program found what there is to find: marker is in each of its findings once.
func (c *cost) run(b *testing.B, marker string, findings int, program string, args ...string) {
	cmd := exec.CommandContext(b.Context(), program, args...)
	start := time.Now()
	out, _ := cmd.CombinedOutput() // the exit code is checked below
	wall := time.Since(start)
	require.Equal(b, min(findings, 1), cmd.ProcessState.ExitCode(), "%.2000s", out)
	require.Equal(b, findings, bytes.Count(out, []byte(marker)), "%.2000s", out)

	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	if c.wall == 0 {
		c.wall, c.cpu = wall, cpu
	}
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	c.wall, c.cpu, c.peakMB = min(c.wall, wall), min(c.cpu, cpu), max(c.peakMB, peak/1e6)
}

func (c *cost) report(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(c.wall.Seconds()*1000, "wall-ms")
	b.ReportMetric(c.cpu.Seconds()*1000, "cpu-ms")
	b.ReportMetric(c.peakMB, "peak-MB")
}

func BenchmarkProcess(b *testing.B) {
	lockstep := filepath.Join(b.TempDir(), "lockstep")
	goCommand(b, "build", "-o", lockstep, "../../../cmd/lockstep")
	limits, pods := writeFile(b, limitsValues), writePods(b, 10_000, false)
	check := func(b *testing.B, c *cost, values, input string, n int) {
		c.run(b, ": deny: ", n/100, lockstep, "check", "-f", values, input)
	}
	measure := func(name, values, input string, n int) {
		b.Run(name, func(b *testing.B) {
			var c cost
			for b.Loop() {
				check(b, &c, values, input, n)
			}
			c.report(b)
		})
	}

	measure("OneFile", exampleValues, writePods(b, 1, false), 1)
	measure("10000Pods", limits, pods, 10_000)
	measure("10000PodsExampleBundle", exampleValues, pods, 10_000)

	b.Run("AgainstGator", func(b *testing.B) {
		gator, template := goCommand(b, "tool", "-n", "gator"), os.Getenv("CONTAINERLIMITS")
		if template == "" {
			module := goCommand(b, "list", "-m", "-f", "{{.Dir}}", "github.com/open-policy-agent/gatekeeper/v3")
			template = filepath.Join(module, "demo/agilebank/templates/k8scontainterlimits_template.yaml")
		}
		constraint := writeFile(b, limitsConstraint)
		var ours, theirs cost
		for b.Loop() {
			check(b, &ours, limits, pods, 10_000)
			theirs.run(b, "is higher than the maximum", 100, gator, "test", "-f", template, "-f", constraint, "-f", pods)
		}
		theirs.report(b)
		b.ReportMetric(float64(theirs.wall)/float64(ours.wall), "x-faster")
		b.ReportMetric(float64(theirs.cpu)/float64(ours.cpu), "x-less-cpu")
	})

	for _, form := range []string{"Documents", "OneList"} {
		b.Run("100000Pods"+form, func(b *testing.B) {
			few, many := writePods(b, 10_000, form == "OneList"), writePods(b, 100_000, form == "OneList")
			var small, large cost
			for b.Loop() {
				check(b, &small, limits, few, 10_000)
				check(b, &large, limits, many, 100_000)
			}
			large.report(b)
			b.ReportMetric(float64(large.wall)/float64(small.wall), "x-time-of-10000")
		})
	}
}
