package conformance_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubernetes "k8s.io/component-base/version"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/engine"
)

var (
	podCount = flag.Int("pods", 1120, "how many Pods to compare with Pod Security Admission")
	drawSeed = flag.Uint64("seed", 1, "picks the Pods and the image references")
)

// checkNames has the name under which each of upstream's checks is compared: that of our validation for it.
var checkNames = map[policy.CheckID]string{
	"allowPrivilegeEscalation": "privilege-escalation", "appArmorProfile": "apparmor",
	"capabilities_baseline": "capabilities", "capabilities_restricted": "capabilities",
	"hostNamespaces": "host-namespaces", "hostPathVolumes": "host-paths", "restrictedVolumes": "host-paths",
	"hostPorts": "host-ports", "hostProbesAndHostLifecycle": "probe-hosts", "privileged": "privileged",
	"procMount": "proc-mount", "procMount_restricted": "proc-mount", "runAsNonRoot": "run-as-non-root", "runAsUser": "run-as-user",
	"seLinuxOptions": "selinux", "seccompProfile_baseline": "seccomp", "seccompProfile_restricted": "seccomp",
	"sysctls": "sysctls", "windowsHostProcess": "host-process",
}

// partOf has the validations that upstream counts as a part of another check.
var partOf = map[string]string{"drop-capabilities": "capabilities", "volume-types": "host-paths"}

// admission is upstream's evaluator, whose results each give their check's name as the reason.
type admission struct{ policy.Evaluator }

func newAdmission(t *testing.T) admission {
	checks := policy.DefaultChecks()
	for _, check := range checks {
		require.Contains(t, checkNames, check.ID, "the standards have a new check")
		for i, version := range check.Versions {
			check.Versions[i].CheckPod = func(metadata *metav1.ObjectMeta, spec *corev1.PodSpec) policy.CheckResult {
				return policy.CheckResult{Allowed: version.CheckPod(metadata, spec).Allowed, ForbiddenReason: checkNames[check.ID]}
			}
		}
	}
	evaluator, err := policy.NewEvaluator(checks, nil)
	require.NoError(t, err)
	return admission{evaluator}
}

// passes has, for each check of the standard, whether the Pod passes it.
func (a admission) passes(standard api.LevelVersion, pod *corev1.Pod) map[string]bool {
	out := map[string]bool{}
	for _, result := range a.EvaluatePod(standard, &pod.ObjectMeta, &pod.Spec) {
		out[result.ForbiddenReason] = result.Allowed
	}
	return out
}

func (a admission) failures(standard api.LevelVersion, pod *corev1.Pod) map[string]bool {
	out := a.passes(standard, pod)
	maps.DeleteFunc(out, func(_ string, passed bool) bool { return passed })
	return out
}

// standardVersions gives v1.24 to the release of the k8s.io modules, and then `latest`.
func standardVersions(t *testing.T) []api.Version {
	newest, err := api.ParseVersion("v" + kubernetes.DefaultKubeBinaryVersion)
	require.NoError(t, err)
	var versions []api.Version
	for minor := 24; minor <= newest.Minor(); minor++ {
		versions = append(versions, api.MajorMinorVersion(1, minor))
	}
	return append(versions, api.LatestVersion())
}

// drawAtEdge looks for a Pod that a neighbouring version judges otherwise. Chance alone gives few of those.
func (a admission) drawAtEdge(d dice, standard api.LevelVersion, neighbour api.Version) (pod *corev1.Pod, varied []string) {
	for range 200 {
		pod, varied = drawSecurityPod(d)
		if !maps.Equal(a.failures(standard, pod), a.failures(api.LevelVersion{Level: standard.Level, Version: neighbour}, pod)) {
			break
		}
	}
	return pod, varied
}

// TestPodSecurityDecidesAsAdmission compares the failing checks, and not only the verdicts, so that no fault hides behind another.
func TestPodSecurityDecidesAsAdmission(t *testing.T) {
	versions := standardVersions(t)
	levels := []api.Level{api.LevelBaseline, api.LevelRestricted}
	each := (*podCount-1)/(len(levels)*len(versions)) + 1
	for stream, level := range levels {
		t.Run(string(level), func(t *testing.T) {
			t.Parallel()
			upstream, d := newAdmission(t), newDice(stream)
			both := newEngines(t, engine.WithCache(&engine.CompileCache{}))
			// A pass counts only where the check's own fields were varied.
			passed, failed, admitted := map[string]int{}, map[string]int{}, 0
			for v, version := range versions {
				standard := api.LevelVersion{Level: level, Version: version}
				both.load(t, fmt.Sprintf("rules: {secure: {policy: pod-security, params: {level: %s, version: %s}}}", level, version))
				for i := range each {
					pod, varied := drawSecurityPod(d)
					if i%4 == 0 {
						pod, varied = upstream.drawAtEdge(d, standard, versions[min(max(v+oneOf(d, -1, 1), 0), len(versions)-1)])
					}
					ours := map[string]bool{}
					for _, violation := range both.create(t, podOrDeployment(d, pod)) {
						failed[violation.Validation]++
						ours[cmp.Or(partOf[violation.Validation], violation.Validation)] = false
					}
					if theirs := upstream.failures(standard, pod); !maps.Equal(ours, theirs) {
						shown, _ := yaml.Marshal(pod)
						t.Fatalf("%s: we fail %v, and upstream %v:\n%s", standard, slices.Sorted(maps.Keys(ours)), slices.Sorted(maps.Keys(theirs)), shown)
					}
					for name, ok := range upstream.passes(standard, pod) {
						if ok && slices.Contains(varied, name) {
							passed[name]++
						}
					}
					admitted += 1 - min(len(ours), 1)
				}
			}
			t.Logf("%d Pods, %d admitted\npassed: %v\nfailed: %v", each*len(versions), admitted, passed, failed)
			assert.Greater(t, admitted, each*len(versions)/10, "too few Pods are admitted")
			for name := range upstream.passes(api.LevelVersion{Level: level, Version: api.LatestVersion()}, &corev1.Pod{}) {
				assert.NotZero(t, passed[name], "no Pod passes %s", name)
				assert.NotZero(t, failed[name], "no Pod fails %s", name)
			}
			for name := range partOf {
				assert.Equal(t, level == api.LevelRestricted, failed[name] > 0, name)
			}
		})
	}
}

func podOrDeployment(d dice, pod *corev1.Pod) any {
	if !d.oneIn(5) {
		return pod
	}
	return &appsv1.Deployment{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"},
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name, Namespace: pod.Namespace},
		Spec:       appsv1.DeploymentSpec{Template: corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec}},
	}
}
