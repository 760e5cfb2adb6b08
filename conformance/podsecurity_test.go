package conformance_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/engine"
)

var (
	podCount = flag.Int("pods", 1120, "how many Pods to compare with Pod Security Admission")
	drawSeed = flag.Uint64("seed", 1, "picks the Pods and the image references")
)

// checkNames has the name under which each of upstream's checks is compared: that of our validation for it.
var checkNames = map[string]string{
	"allowPrivilegeEscalation": "privilege-escalation", "appArmorProfile": "apparmor", "cgroupOptions": "cgroup-options",
	"capabilities_baseline": "capabilities", "capabilities_restricted": "capabilities",
	"hostNamespaces": "host-namespaces", "hostPathVolumes": "host-paths", "restrictedVolumes": "host-paths",
	"hostPorts": "host-ports", "hostProbesAndHostLifecycle": "probe-hosts", "privileged": "privileged",
	"procMount": "proc-mount", "procMount_restricted": "proc-mount", "runAsNonRoot": "run-as-non-root", "runAsUser": "run-as-user",
	"seLinuxOptions": "selinux", "seccompProfile_baseline": "seccomp", "seccompProfile_restricted": "seccomp",
	"sysctls": "sysctls", "windowsHostProcess": "host-process",
}

// partOf has the validations that upstream counts as a part of another check.
var partOf = map[string]string{"drop-capabilities": "capabilities", "volume-types": "host-paths", "host-cgroups": "host-namespaces"}

// admission asks upstream's code, in a process of its own, about one level.
type admission struct {
	level string
	in    *json.Encoder
	out   *json.Decoder
	// versions are those that upstream knows, from the oldest to `latest`.
	versions []string
}

func startAdmission(t *testing.T, level string) *admission {
	cmd := exec.Command("go", "run", ".")
	// That module needs a newer Go than ours, which the go command fetches as it does a module.
	cmd.Dir, cmd.Env, cmd.Stderr = "podsecurity", append(os.Environ(), "GOTOOLCHAIN=go1.27.3"), os.Stderr
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { require.NoError(t, errors.Join(in.Close(), cmd.Wait())) })
	a := &admission{level: level, in: json.NewEncoder(in), out: json.NewDecoder(out)}
	sorted := slices.Sorted(maps.Keys(a.ask(t, nil)))
	a.versions = slices.Concat(sorted[1:], sorted[:1])
	return a
}

// ask gives, for each version, whether the Pod passes each of upstream's checks.
func (a *admission) ask(t *testing.T, pod map[string]any) (passes map[string]map[string]bool) {
	require.NoError(t, a.in.Encode(map[string]any{"Level": a.level, "Pod": pod}))
	require.NoError(t, a.out.Decode(&passes))
	return passes
}

// judgedPod is a Pod, the checks whose fields were varied in it, and upstream's verdicts.
type judgedPod struct {
	pod    map[string]any
	varied []string
	passes map[string]map[string]bool
}

func (a *admission) draw(t *testing.T, d dice) judgedPod {
	typed, varied := drawSecurityPod(d)
	pod, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	require.NoError(t, err)
	varied = append(varied, varyCgroups(t, d, pod)...)
	return judgedPod{pod, varied, a.ask(t, pod)}
}

// failures names the checks of a version that the Pod fails.
func (p judgedPod) failures(version string) map[string]bool {
	failed := map[string]bool{}
	for check, passes := range p.passes[version] {
		if !passes {
			failed[checkNames[check]] = true
		}
	}
	return failed
}

// edges has, for each version, Pods that a neighbouring version judges otherwise. Chance alone gives few of those.
func (a *admission) edges(t *testing.T, d dice) map[string][]judgedPod {
	edges := map[string][]judgedPod{}
	for range 1500 {
		p := a.draw(t, d)
		for i, later := range a.versions[1:] {
			if earlier := a.versions[i]; !maps.Equal(p.failures(earlier), p.failures(later)) {
				edges[earlier], edges[later] = append(edges[earlier], p), append(edges[later], p)
			}
		}
	}
	return edges
}

// TestPodSecurityDecidesAsAdmission compares the failing checks, and not only the verdicts, so that no fault hides behind another.
func TestPodSecurityDecidesAsAdmission(t *testing.T) {
	levels := []string{"baseline", "restricted"}
	for stream, level := range levels {
		t.Run(level, func(t *testing.T) {
			t.Parallel()
			upstream, d := startAdmission(t, level), newDice(stream)
			checks := upstream.ask(t, nil)["latest"]
			require.Subset(t, slices.Collect(maps.Keys(checkNames)), slices.Collect(maps.Keys(checks)), "the standards have a new check")
			both, edges := newEngines(t, engine.WithCache(&engine.CompileCache{})), upstream.edges(t, d)
			each := (*podCount-1)/(len(levels)*len(upstream.versions)) + 1
			// A pass counts only where the check's own fields were varied.
			passed, failed, admitted := map[string]int{}, map[string]int{}, 0
			for _, version := range upstream.versions {
				both.load(t, fmt.Sprintf("rules: {secure: {policy: pod-security, params: {level: %s, version: %s}}}", level, version))
				for i := range each {
					p := upstream.draw(t, d)
					if i%4 == 0 && i/4 < len(edges[version]) {
						p = oneOf(d, edges[version]...)
					}
					ours := map[string]bool{}
					for _, violation := range both.review(t, engine.Request{Object: podOrDeployment(d, p.pod)}) {
						failed[violation.Validation]++
						ours[cmp.Or(partOf[violation.Validation], violation.Validation)] = true
					}
					if theirs := p.failures(version); !maps.Equal(ours, theirs) {
						shown, _ := yaml.Marshal(p.pod)
						t.Fatalf("%s: we fail %v, and upstream %v:\n%s", version, slices.Sorted(maps.Keys(ours)), slices.Sorted(maps.Keys(theirs)), shown)
					}
					for check, ok := range p.passes[version] {
						if ok && slices.Contains(p.varied, checkNames[check]) {
							passed[checkNames[check]]++
						}
					}
					admitted += 1 - min(len(ours), 1)
				}
			}
			total := each * len(upstream.versions)
			t.Logf("%v: %d Pods, %d admitted\npassed: %v\nfailed: %v", upstream.versions, total, admitted, passed, failed)
			assert.Greater(t, admitted, total/10, "too few Pods are admitted")
			for check := range checks {
				assert.NotZero(t, passed[checkNames[check]], "no Pod passes %s", check)
				assert.NotZero(t, failed[checkNames[check]], "no Pod fails %s", check)
			}
			for name := range partOf {
				assert.Equal(t, level == "restricted" || name == "host-cgroups", failed[name] > 0, name)
			}
		})
	}
}

func podOrDeployment(d dice, pod map[string]any) *unstructured.Unstructured {
	if !d.oneIn(5) {
		return &unstructured.Unstructured{Object: pod}
	}
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "apps/v1", "kind": "Deployment", "metadata": map[string]any{"name": "game", "namespace": "team"},
		"spec": map[string]any{"template": map[string]any{"metadata": pod["metadata"], "spec": pod["spec"]}},
	}}
}
