package regobench

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/open-policy-agent/gatekeeper/v3/pkg/gator/bench"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
)

var peerPath = flag.String("containerlimits", "", "gatekeeper-library's containerlimits/template.yaml (default: the demo template in Gatekeeper's module)")

const limitsRule = `
rules:
  limits:
    policy: worker-bounds
    params: {limits: {max: {cpu: 4, memory: 8Gi}}}
`

const peerConstraint = `
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: K8sContainerLimits
metadata: {name: limits}
spec:
  match: {kinds: [{apiGroups: [""], kinds: [Pod]}]}
  parameters: {cpu: "4", memory: 8Gi}
`

// emptyTemplate costs what Gatekeeper charges for any template, so it is the fastest that one can be.
const emptyTemplate = `
apiVersion: templates.gatekeeper.sh/v1beta1
kind: ConstraintTemplate
metadata: {name: k8scontainerlimits}
spec:
  crd: {spec: {names: {kind: K8sContainerLimits}}}
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package empty
        violation[{"msg": "never"}] { false }
` + peerConstraint

func peer(b *testing.B) string {
	path := *peerPath
	if path == "" {
		dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/open-policy-agent/gatekeeper/v3").Output()
		require.NoError(b, err)
		path = filepath.Join(strings.TrimSpace(string(dir)), "demo/agilebank/templates/k8scontainterlimits_template.yaml")
	}
	template, err := os.ReadFile(path)
	require.NoError(b, err)
	return string(template) + peerConstraint
}

// rendered gives the templates and Constraints. gator would review anything else, such as a ResourceQuota.
func rendered(b *testing.B, valuesFile []byte) string {
	set, err := generator.Load()
	require.NoError(b, err)
	charts, err := set.Charts()
	require.NoError(b, err)
	v, err := values.Parse("values.yaml", valuesFile)
	require.NoError(b, err)
	bundle, err := render.Render(charts, v, render.Options{Engine: "rego"})
	require.NoError(b, err)
	bundle.Objects = slices.DeleteFunc(bundle.Objects, func(o render.Object) bool { return o.GroupVersionKind().Group == "" })
	return string(bundle.YAML())
}

// pod has distinct values, because OPA remembers a function's results within a review.
func pod(containers int, lastMemoryLimit string, forBundle bool) string {
	var text strings.Builder
	text.WriteString("apiVersion: v1\nkind: Pod\nmetadata:\n  name: game\n  namespace: team-a\n")
	if forBundle {
		text.WriteString("  labels: {app.kubernetes.io/name: game}\n")
	}
	text.WriteString("spec:\n  containers:\n")
	for i := range containers {
		memory := fmt.Sprint(257+i, "Mi")
		if i == containers-1 && lastMemoryLimit != "" {
			memory = lastMemoryLimit
		}
		fmt.Fprintf(&text, "    - name: c%d\n      image: example.com/game:1\n      resources:\n        limits: {cpu: %dm, memory: %s}\n", i, 201+i, memory)
		if forBundle {
			fmt.Fprintf(&text, "        requests: {cpu: %dm, memory: %dMi}\n", 101+i, 129+i)
		}
	}
	if forBundle {
		text.WriteString("  nodeSelector: {example.com/pool: games}\n  tolerations:\n" +
			"    - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 300}\n" +
			"    - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 300}\n")
	}
	return text.String()
}

func review(b *testing.B, policies, object string, iterations int) bench.Results {
	file := filepath.Join(b.TempDir(), "input.yaml")
	require.NoError(b, os.WriteFile(file, []byte(policies+"\n---\n"+object), 0o600))
	results, err := bench.Run(&bench.Opts{Filenames: []string{file}, Engine: bench.EngineRego, Iterations: iterations, Warmup: iterations / 10})
	require.NoError(b, err)
	return results[0]
}

// medians gives each contestant's median time, in microseconds, for an object that it admits. They take turns, so a
// busy machine slows them alike.
func medians(b *testing.B, object string, contestants ...string) []float64 {
	rounds := make([][]float64, len(contestants))
	for b.Loop() {
		for i, policies := range contestants {
			result := review(b, policies, object, 200)
			require.Zero(b, result.ViolationCount)
			rounds[i] = append(rounds[i], result.Latencies.P50.Seconds()*1e6)
		}
	}
	b.ReportMetric(0, "ns/op")
	times := make([]float64, len(contestants))
	for i, each := range rounds {
		times[i] = slices.Sorted(slices.Values(each))[len(each)/2]
	}
	return times
}

func BenchmarkWorkerBounds(b *testing.B) {
	ours, theirs := rendered(b, []byte(limitsRule)), peer(b)
	for _, containers := range []int{1, 4, 32} {
		b.Run(fmt.Sprint("containers=", containers), func(b *testing.B) {
			for _, policies := range []string{ours, theirs} {
				require.Positive(b, review(b, policies, pod(containers, "9Gi", false), 1).ViolationCount, "a template that judges nothing is fast")
			}
			times := medians(b, pod(containers, "", false), ours, theirs, emptyTemplate)
			b.ReportMetric(times[0], "µs/review")
			b.ReportMetric(times[1], "peer-µs/review")
			b.ReportMetric(times[1]/times[0], "times-faster")
			b.ReportMetric(times[1]/times[2], "limit-times-faster")
			assert.GreaterOrEqual(b, times[1]/times[0], 1.3, "worker-bounds must have 1.3 times the speed of its peer")
		})
	}
}

func BenchmarkExampleBundle(b *testing.B) {
	example, err := os.ReadFile("../../../policies/bundle.yaml")
	require.NoError(b, err)
	ours, theirs := rendered(b, example), peer(b)
	for _, containers := range []int{1, 4, 32} {
		b.Run(fmt.Sprint("containers=", containers), func(b *testing.B) {
			require.Positive(b, review(b, ours, pod(containers, "9Gi", true), 1).ViolationCount)
			times := medians(b, pod(containers, "", true), ours, theirs)
			b.ReportMetric(times[0], "µs/review")
			b.ReportMetric(times[1], "peer-µs/review")
			b.ReportMetric(times[0]/times[1], "times-the-peer")
		})
	}
}
