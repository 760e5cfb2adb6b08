package conformance_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
)

// Rules that use all that their policy has.
const (
	securityRule = "{policy: pod-security, params: {level: restricted, allow: {hostPorts: [7000-8000], hostPaths: [/srv/maps]}}}"
	imagesRule   = "{policy: allowed-images, params: {registries: [docker.io/library/nginx, example.com/games], tags: no-latest}}"
	labelsRule   = "{policy: required-labels, params: {labels: {team: '', stage: dev|live}}}"
	runtimeRule  = "{policy: runtime-class, params: {allowed: [gvisor], required: true}}"
)

func parseObject(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	require.NoError(t, yaml.Unmarshal([]byte(text), &object.Object))
	return object
}

func TestVAPsCanBeReviewed(t *testing.T) {
	const kb = 1024
	comments := regexp.MustCompile(`(?m)^\s*#.*\n`)
	for rule, most := range map[string]int{
		securityRule: 20 * kb, labelsRule: 5 * kb, runtimeRule: 5 * kb,
		"{policy: pod-security, params: {level: baseline, version: v1.24}}":                  20 * kb,
		"{policy: service-exposure, params: {types: [ClusterIP], externalIPs: [192.0.2.1]}}": 5 * kb,
		"{policy: route-hosts, params: {domains: ['{namespace}.example.com']}}":              5 * kb,
		// Any workload rule takes 4 KB, and reading a reference nearly 2 more.
		imagesRule: 7 * kb,
	} {
		file, err := values.Parse("values.yaml", []byte("rules: {reviewed: "+rule+"}"))
		require.NoError(t, err)
		bundle, err := render.Render(shipped(t).charts, file, render.Options{Engine: "cel"})
		require.NoError(t, err)
		require.Len(t, bundle.Objects, 2, "a VAP and its binding")
		for _, object := range bundle.Objects {
			text := comments.ReplaceAllString(string(object.YAML), "")
			assert.LessOrEqual(t, len(text), most, rule)
			for line := range strings.SplitSeq(text, "\n") {
				assert.LessOrEqual(t, len(line), 140, line)
			}
			for _, at := range placesIn(object.Object, nil) {
				if expression, ok := at.value.(string); ok {
					assert.LessOrEqual(t, len(expression), 1000, expression)
				}
			}
		}
	}
}

// crowdedPod has 100 containers, each with all that the workload policies read, and passes the rules above.
func crowdedPod(t *testing.T, replacements ...string) *unstructured.Unstructured {
	var containers, volumes, mounts, annotations []string
	for i := range 10 {
		volumes = append(volumes, fmt.Sprintf("{name: v%d, hostPath: {path: /srv/maps/%[1]d}}", i))
		mounts = append(mounts, fmt.Sprintf("{name: v%d, mountPath: /%[1]d, readOnly: true}", i))
	}
	for i := range 100 {
		annotations = append(annotations, fmt.Sprintf("container.apparmor.security.beta.kubernetes.io/c%d: runtime/default", i))
		containers = append(containers, fmt.Sprintf(`{name: c%d, image: "example.com/games/server-%[1]d:1@sha256:%s", volumeMounts: [%s],
			ports: [{containerPort: 1}, {containerPort: 2, hostPort: 7%03[1]d}], livenessProbe: {httpGet: {port: 1, host: ""}},
			securityContext: {allowPrivilegeEscalation: false, privileged: false, procMount: Default, runAsNonRoot: true, runAsUser: 1,
			capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}, seccompProfile: {type: RuntimeDefault}, seLinuxOptions: {type: container_t}}}`,
			i, strings.Repeat("0", 64), strings.Join(mounts, ", ")))
	}
	text := fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: crowd, namespace: team, labels: {team: blue, stage: live}, annotations: {%s}},
		spec: {runtimeClassName: gvisor, volumes: [%s], containers: [%s]}}`, strings.Join(annotations, ", "), strings.Join(volumes, ", "), strings.Join(containers, ", "))
	return parseObject(t, strings.NewReplacer(append(replacements, "\t", " ")...).Replace(text))
}

// The CEL engine here counts the cost as the API server does, and review fails on a policy that is over the limit.
func TestCrowdedPodStaysWithinCostLimit(t *testing.T) {
	t.Parallel()
	both := newEngines(t)
	both.load(t, fmt.Sprintf("rules: {secure: %s, images: %s, labels: %s, runtime: %s}", securityRule, imagesRule, labelsRule, runtimeRule))
	good := crowdedPod(t)
	bad := crowdedPod(t, "example.com", "example.net", "gvisor", "runc", "live}", "test}", "false", "true", "true", "false", "Default", "Unmasked",
		"runtime/default", "unconfined", "hostPort: 7", "hostPort: 9", `host: ""`, "host: a", "runAsUser: 1", "runAsUser: 0", "ALL", "KILL",
		"NET_BIND_SERVICE", "NET_RAW", "container_t", "spc_t")

	assert.Empty(t, both.review(t, engine.Request{Object: good}))
	assert.Empty(t, both.review(t, engine.Request{Object: crowdedPod(t, ":1@", ":2@"), OldObject: good}))
	for _, old := range []*unstructured.Unstructured{nil, good} {
		failed := map[string]int{}
		for _, violation := range both.review(t, engine.Request{Object: bad, OldObject: old}) {
			failed[violation.Rule]++
		}
		assert.Equal(t, map[string]int{"secure": 13, "images": 1, "labels": 1, "runtime": 1}, failed)
	}
}
