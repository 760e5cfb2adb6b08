package explain

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/manifest"
)

// explain explains the last object of the input.
func explain(t *testing.T, input string, prepare ...func(*State)) Explanation {
	t.Helper()
	documents, err := manifest.ReadAll(t.Context(), []string{"-"}, strings.NewReader(input))
	require.NoError(t, err)
	decoder := &apiserver.Decoder{Release: 34} // that of the recorded server
	state := NewState(decoder, apiserver.BuiltInWorkloads())
	var problems []apiserver.Problem
	for _, d := range documents {
		problems = decoder.Decode(d.Object)
		apiserver.Place(d.Object, "team")
		state.Add(d.Object, problems)
	}
	for _, f := range prepare {
		f(state)
	}
	last := documents[len(documents)-1].Object
	require.True(t, state.Explains(last))
	return state.Explain(last, problems)
}

func object(apiVersion, kind, name, rest string) string {
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}\n", apiVersion, kind, name, rest)
}

func quotaOf(hard, used, more string) string {
	return object("v1", "ResourceQuota", "q", fmt.Sprintf("spec: {hard: {%s}, %s}, status: {hard: {%[1]s}, used: {%[3]s}}", hard, more, used))
}

func rangeOf(name, item string) string {
	return object("v1", "LimitRange", name, "spec: {limits: [{"+item+"}]}")
}

func podOf(resources, more string) string {
	return object("v1", "Pod", "p", "spec: {containers: [{name: app, resources: {"+resources+"}}], "+more+"}")
}

func claimOf(size, more string) string {
	return object("v1", "PersistentVolumeClaim", "c", "spec: {resources: {requests: {storage: "+size+"}}, "+more+"}")
}

func setOf(more string) string {
	template := func(name, size, class string) string {
		return fmt.Sprintf("{metadata: {name: %s}, spec: {storageClassName: %s, resources: {requests: {storage: %s}}}}", name, class, size)
	}
	return object("apps/v1", "StatefulSet", "db", "spec: {replicas: 2, template: {spec: {containers: [{name: app}]}}, volumeClaimTemplates: ["+
		template("data", "6Gi", "fast")+", "+template("wal", "1536Mi", "fast")+", "+template("log", "1Gi", "slow")+"]}, "+more)
}

func priorityScope(operator, values string) string {
	return "scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: " + operator + ", values: [" + values + "]}]}"
}

func TestFindings(t *testing.T) {
	const (
		podsFull    = "exceeds-quota ResourceQuota/q: pods is at its limit (2 of 2 used), and the Pod needs 1"
		fastStorage = "fast.storageclass.storage.k8s.io/requests.storage"
		conditional = "; conditional: only a claim that does not exist yet is created"
	)
	memory := quotaOf("requests.memory: 2Gi", "requests.memory: 1Gi", "")
	full := func(scope string) string { return quotaOf("pods: 2", "pods: 2", scope) }
	sandbox := object("node.k8s.io/v1", "RuntimeClass", "sandbox", "overhead: {podFixed: {memory: 120Mi}}")
	fast := quotaOf(fastStorage+": 10Gi", fastStorage+": 3Gi", "")
	defaults := func(a, b string) string {
		return rangeOf("a", "type: Container, default: {memory: "+a+"}") + rangeOf("b", "type: Container, default: {memory: "+b+"}")
	}
	for name, c := range map[string]struct {
		input   string
		verdict Verdict
		want    []string
	}{
		"at the bound": {memory + podOf("requests: {memory: 1Gi}", ""), Fits, nil},
		"a byte over": {memory + podOf("requests: {memory: 1073741825}", ""), Blocked, []string{
			"exceeds-quota ResourceQuota/q: would exceed requests.memory: the Pod needs 1073741825, 1Gi remains (1Gi of 2Gi used)"}},
		"a limit stands in, in the quota's units": {memory + podOf("limits: {memory: 1.5Gi}", ""), Blocked, []string{
			"exceeds-quota ResourceQuota/q: would exceed requests.memory: the Pod needs 1536Mi, 1Gi remains (1Gi of 2Gi used)"}},
		"decimal quota": {quotaOf("memory: 1G", "memory: 0", "") + podOf("requests: {memory: 1Gi}", ""), Blocked, []string{
			"exceeds-quota ResourceQuota/q: would exceed memory: the Pod needs 1073741824, 1G remains (0 of 1G used)"}},
		"sidecar before an init container": {quotaOf("cpu: 2", "cpu: 600m", "") + podOf("requests: {cpu: 100m}",
			"initContainers: [{name: s, restartPolicy: Always, resources: {requests: {cpu: 0.5}}}, {name: i, resources: {requests: {cpu: 1}}}]"), Blocked, []string{
			"exceeds-quota ResourceQuota/q: would exceed cpu: the Pod needs 1500m, 1400m remains (600m of 2 used)"}},
		"overdrawn, but needs none": {quotaOf("cpu: 1", "cpu: 2", "") + podOf("requests: {cpu: 0}", ""), Fits, nil},
		"huge pages and devices": {quotaOf("hugepages-2Mi: 2Mi, requests.example.com/gpu: 1, limits.example.com/gpu: 0",
			"hugepages-2Mi: 0, requests.example.com/gpu: 0, limits.example.com/gpu: 0", "") + podOf("limits: {cpu: 1, hugepages-2Mi: 4Mi, example.com/gpu: 2}", ""), Blocked, []string{
			"exceeds-quota ResourceQuota/q: would exceed hugepages-2Mi: the Pod needs 4Mi, 2Mi remains (0 of 2Mi used)",
			"exceeds-quota ResourceQuota/q: would exceed requests.example.com/gpu: the Pod needs 2, 1 remains (0 of 1 used)"}},
		"missing field": {memory + podOf("", "initContainers: [{name: setup}]"), Blocked, []string{
			`missing-field ResourceQuota/q: requests.memory requires resources.requests.memory, which is not set on container "app", init container "setup"`}},
		"Pod-level values stand in": {memory + podOf("", "resources: {limits: {memory: 1Gi}}"), Fits, nil},
		"a template's Pod": {full("") + object("batch/v1", "CronJob", "c", "spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: a}]}}}}}"),
			Blocked, []string{podsFull}},

		"max is a default too": {memory + rangeOf("r", "type: Container, max: {memory: 2Gi}") + podOf("", ""), Blocked, []string{
			"exceeds-quota ResourceQuota/q: would exceed requests.memory: the Pod needs 2Gi, 1Gi remains (1Gi of 2Gi used)"}},
		"default limit below the request": {rangeOf("r", "type: Container, default: {memory: 512Mi}") + podOf("requests: {memory: 1Gi}", ""), Blocked, []string{
			`limit-range LimitRange/r: container "app" default memory limit 512Mi is below its memory request 1Gi`}},
		"default limit above the Pod's": {rangeOf("r", "type: Container, default: {cpu: 2}, defaultRequest: {cpu: 1}") + podOf("", "resources: {limits: {cpu: 1}}"), Blocked, []string{
			`limit-range LimitRange/r: container "app" default cpu limit 2 is above the Pod's own limit 1`}},
		"own limit below the request": {podOf("requests: {cpu: 2}, limits: {cpu: 1}", ""), Blocked, []string{
			`invalid Pod/p: container "app" cpu limit 1 is below its cpu request 2`}},
		"container bounds": {rangeOf("r", "type: Container, min: {cpu: 200m}, max: {cpu: 1}, maxLimitRequestRatio: {cpu: 2.5}") + podOf("requests: {cpu: 0.1}, limits: {cpu: 1.5}", ""), Blocked, []string{
			`limit-range LimitRange/r: container "app" cpu request 100m is below the minimum of 200m per Container`,
			`limit-range LimitRange/r: container "app" cpu limit 1500m is above the maximum of 1 per Container`,
			`limit-range LimitRange/r: container "app" cpu limit 1500m is more than 2.5 times its cpu request 100m, the highest ratio per Container`}},
		"at the container bounds": {rangeOf("r", "type: Container, min: {cpu: 400m}, max: {cpu: 1}, maxLimitRequestRatio: {cpu: 2.5}") + podOf("requests: {cpu: 0.4}, limits: {cpu: 1}", ""), Fits, nil},
		"Pod bounds": {rangeOf("r", "type: Pod, max: {cpu: 1}") + podOf("", ""), Blocked, []string{
			"limit-range LimitRange/r: the Pod has no cpu limit, which the maximum of 1 per Pod requires"}},

		"Terminating":     {full("scopes: [Terminating]") + podOf("", "activeDeadlineSeconds: 5"), Blocked, []string{podsFull}},
		"NotTerminating":  {full("scopes: [NotTerminating]") + podOf("", "activeDeadlineSeconds: 5"), Fits, nil},
		"BestEffort":      {full("scopes: [BestEffort]") + podOf("requests: {ephemeral-storage: 1Gi, cpu: 0}", ""), Blocked, []string{podsFull}},
		"by a default":    {full("scopes: [BestEffort]") + rangeOf("r", "type: Container, min: {cpu: 1}") + podOf("", ""), Fits, nil},
		"all must hold":   {full("scopes: [NotBestEffort], "+priorityScope("In", "high")) + podOf("", "priorityClassName: high"), Fits, nil},
		"In":              {full(priorityScope("In", "high")) + podOf("", "priorityClassName: high"), Blocked, []string{podsFull}},
		"NotIn":           {full(priorityScope("NotIn", "high")) + podOf("", "priorityClassName: high"), Fits, nil},
		"Exists":          {full(priorityScope("Exists", "")) + podOf("", "priorityClassName: high"), Blocked, []string{podsFull}},
		"DoesNotExist":    {full(priorityScope("DoesNotExist", "")) + podOf("", "priorityClassName: high"), Fits, nil},
		"other namespace": {full("scopes: [CrossNamespacePodAffinity]") + podOf("", "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{namespaces: [x]}]}}"), Blocked, []string{podsFull}},
		"unknown scope": {full("scopes: [Spot]") + podOf("", ""), NotEstablished, []string{
			`not-established ResourceQuota/q: unknown scope "Spot", so the quota may or may not apply`}},
		"unknown scope beside a false one": {full("scopes: [Spot, Terminating]") + podOf("", ""), Fits, nil},

		"no priority class": {full(priorityScope("In", "high")) + podOf("", ""), NotEstablished, []string{
			`not-established ResourceQuota/q: the Pod names no priority class; if the cluster's default PriorityClass is "high": pods is at its limit (2 of 2 used), and the Pod needs 1`}},
		"a default priority class": {full(priorityScope("In", "high")) + object("scheduling.k8s.io/v1", "PriorityClass", "high", "globalDefault: true") + podOf("", ""), Blocked, []string{podsFull}},
		"not the default":          {full(priorityScope("In", "high")) + object("scheduling.k8s.io/v1", "PriorityClass", "high", "") + podOf("", ""), Fits, nil},
		"absent from a dump": {object("scheduling.k8s.io/v1", "PriorityClass", "system-node-critical", "") + podOf("", "priorityClassName: high"), Blocked, []string{
			`invalid PriorityClass/high: the cluster has no PriorityClass "high"`}},

		"conflicting defaults": {memory + defaults("1Gi", "2Gi") + podOf("", ""), NotEstablished, []string{
			`not-established ResourceQuota/q: conflicting defaults: LimitRanges apply in no fixed order; if it is "b", then "a": would exceed requests.memory: the Pod needs 2Gi, 1Gi remains (1Gi of 2Gi used)`}},
		"either default is too much": {memory + defaults("3Gi", "2Gi") + podOf("", ""), Blocked, []string{
			"exceeds-quota ResourceQuota/q: would exceed requests.memory: the Pod needs at least 2Gi, 1Gi remains (1Gi of 2Gi used)"}},
		"either default fits": {memory + defaults("1Gi", "1Mi") + podOf("", ""), Fits, nil},

		"unknown overhead": {memory + podOf("requests: {memory: 1Gi}", "runtimeClassName: sandbox"), NotEstablished, []string{
			"not-established RuntimeClass/sandbox: the RuntimeClass is not in the input, and its overhead would count against ResourceQuota/q"}},
		"too much without overhead": {memory + podOf("requests: {memory: 2Gi}", "runtimeClassName: sandbox"), Blocked, []string{
			"exceeds-quota ResourceQuota/q: would exceed requests.memory: the Pod needs at least 2Gi, 1Gi remains (1Gi of 2Gi used)",
			"not-established RuntimeClass/sandbox: the RuntimeClass is not in the input, and its overhead would count against ResourceQuota/q"}},
		"known overhead": {memory + sandbox + podOf("requests: {memory: 1Gi}", "runtimeClassName: sandbox"), Blocked, []string{
			"exceeds-quota ResourceQuota/q: would exceed requests.memory: the Pod needs 1144Mi, 1Gi remains (1Gi of 2Gi used)"}},

		"unparsable request": {memory + podOf("requests: {memory: 8GB}", ""), NotEstablished, []string{
			`not-established Pod/p: unparsable value: spec.containers[0].resources.requests.memory is "8GB", which is not a quantity`}},
		"unparsable beside too much": {memory + podOf("requests: {memory: lots}", "initContainers: [{name: i, resources: {requests: {memory: 2Gi}}}]"), Blocked, []string{
			"exceeds-quota ResourceQuota/q: would exceed requests.memory: the Pod needs at least 2Gi, 1Gi remains (1Gi of 2Gi used)",
			`not-established Pod/p: unparsable value: spec.containers[0].resources.requests.memory is "lots", which is not a quantity`}},
		"unparsable quota": {object("v1", "ResourceQuota", "q", "spec: {hard: {cpu: many}}") + podOf("requests: {cpu: 1}", ""), NotEstablished, []string{
			`not-established ResourceQuota/q: unparsable value: spec.hard.cpu is "many", which is not a quantity`}},
		"unparsable LimitRange": {memory + rangeOf("r", "type: Container, max: {memory: 8GB}") + podOf("requests: {memory: 1Gi}", ""), NotEstablished, []string{
			`not-established LimitRange/r: unparsable value: spec.limits[0].max.memory is "8GB", which is not a quantity`}},

		"stale": {object("v1", "ResourceQuota", "q", "spec: {hard: {pods: 4}}, status: {hard: {pods: 2}, used: {pods: 2}}") + podOf("", ""), NotEstablished, []string{
			"not-established ResourceQuota/q: stale quota: pods is 4 in its spec but 2 in its status"}},
		"stale, and over both": {object("v1", "ResourceQuota", "q", "spec: {hard: {pods: 1}}, status: {hard: {pods: 2}, used: {pods: 2}}") + podOf("", ""), Blocked, []string{
			podsFull, "not-established ResourceQuota/q: stale quota: pods is 1 in its spec but 2 in its status"}},
		"not counted": {quotaOf("pods: 2", "", "") + podOf("", ""), NotEstablished, []string{
			"not-established ResourceQuota/q: stale quota: the usage of pods is not counted yet, and until it is the server refuses what it covers"}},
		"a manifest raises the live quota": {full("") + object("v1", "ResourceQuota", "q", "spec: {hard: {pods: 3}}") + podOf("", ""), Fits, nil},
		"a manifest meets the live usage":  {object("v1", "ResourceQuota", "q", "spec: {hard: {pods: 2}}") + quotaOf("pods: 9", "pods: 2", "") + podOf("", ""), Blocked, []string{podsFull}},

		"claim count": {quotaOf("persistentvolumeclaims: 1", "persistentvolumeclaims: 1", "") + claimOf("1Gi", ""), Blocked, []string{
			`exceeds-quota ResourceQuota/q: persistentvolumeclaims is at its limit (1 of 1 used), and claim "c" needs 1`}},
		"claim bounds": {rangeOf("r", "type: PersistentVolumeClaim, max: {storage: 1Gi}") + claimOf("1.5Gi", ""), Blocked, []string{
			`limit-range LimitRange/r: claim "c" storage request 1536Mi is above the maximum of 1Gi per PersistentVolumeClaim`}},
		"a Pod's scope on a claim": {quotaOf("requests.storage: 0", "requests.storage: 0", "scopes: [NotTerminating]") + claimOf("1Gi", ""), Fits, nil},
		"omitted storage class": {fast + claimOf("8Gi", ""), NotEstablished, []string{
			`not-established ResourceQuota/q: claim "c" names no storage class; if the cluster's default StorageClass is "fast": would exceed ` + fastStorage + `: claim "c" needs 8Gi, 7Gi remains (3Gi of 10Gi used)`}},
		"no storage class": {fast + claimOf("8Gi", "storageClassName: ''"), Fits, nil},
		"a default storage class": {fast + object("storage.k8s.io/v1", "StorageClass", "fast, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}", "") + claimOf("8Gi", ""), Blocked, []string{
			"exceeds-quota ResourceQuota/q: would exceed " + fastStorage + `: claim "c" needs 8Gi, 7Gi remains (3Gi of 10Gi used)`}},
		"an ordinal's claims": {fast + setOf(""), Blocked, []string{
			"exceeds-quota ResourceQuota/q: would exceed " + fastStorage + `: the set of claims "data-db-0", "wal-db-0" needs 7680Mi, 7Gi remains (3Gi of 10Gi used)` + conditional}},
		"the next ordinal": {fast + setOf("status: {replicas: 1}"), Blocked, []string{
			"exceeds-quota ResourceQuota/q: would exceed " + fastStorage + `: the set of claims "data-db-1", "wal-db-1" needs 7680Mi, 7Gi remains (3Gi of 10Gi used)` + conditional}},
		"a claim that exists": {fast + object("v1", "PersistentVolumeClaim", "wal-db-0", "") + setOf(""), Fits, nil},
		"ephemeral volume": {fast + podOf("", "volumes: [{name: tmp, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: fast, resources: {requests: {storage: 8Gi}}}}}}]"), Blocked, []string{
			"exceeds-quota ResourceQuota/q: would exceed " + fastStorage + `: claim "p-tmp" needs 8Gi, 7Gi remains (3Gi of 10Gi used)`}},
	} {
		t.Run(name, func(t *testing.T) {
			got := explain(t, c.input)
			assert.Equal(t, c.want, lines(got))
			assert.Equal(t, c.verdict, got.Verdict)
			for _, f := range got.Findings {
				assert.Equal(t, strings.HasSuffix(f.Message, conditional), f.Conditional)
			}
		})
	}
}

func lines(e Explanation) []string {
	var all []string
	for _, f := range e.Findings {
		all = append(all, fmt.Sprintf("%s %s: %s", f.Reason, f.Source, f.Message))
	}
	return all
}

func TestIncompleteInput(t *testing.T) {
	gap := func(kind string) func(*State) { return func(s *State) { s.Gap(kind, "list.json", "cut short") } }
	memory := quotaOf("requests.memory: 1Gi", "requests.memory: 0", "")

	whole := explain(t, podOf("", ""))
	assert.Equal(t, Fits, whole.Verdict)
	assert.Contains(t, whole.Notes[0], "nothing constrains this")

	cut := explain(t, podOf("", ""), gap("ResourceQuota"))
	assert.Equal(t, []string{"not-established list.json: cut short, so a quota or LimitRange may be missing"}, lines(cut))
	assert.Empty(t, cut.Notes)

	assert.Equal(t, Fits, explain(t, podOf("", ""), gap("Pod")).Verdict)
	assert.Equal(t, Blocked, explain(t, memory+podOf("", ""), gap("ResourceQuota")).Verdict)
	assert.Equal(t, NotEstablished, explain(t, memory+podOf("", ""), gap("LimitRange")).Verdict, "an unseen default may fill the field")
	assert.Equal(t, Blocked, explain(t, memory+podOf("requests: {memory: 2Gi}", ""), gap("")).Verdict)
}

func TestNotes(t *testing.T) {
	got := explain(t, object("v1", "ResourceQuota", "q", "spec: {hard: {cpu: 4, pods: 5}}")+object("apps/v1", "Deployment", "d",
		"spec: {replicas: 10, template: {spec: {containers: [{name: a, resources: {limits: {cpu: 1.1, memory: 1Gi}}}]}}}"))
	assert.Equal(t, Fits, got.Verdict)
	assert.Equal(t, []string{
		"ResourceQuota/q comes without its usage, so the whole quota counts as free",
		"ResourceQuota/q (cpu) has room for at most 3 of the 10 Pods that it lacks",
	}, got.Notes)
	assert.EqualValues(t, "Guaranteed", got.QOSClass)
	assert.Equal(t, "1100m", new(got.Demand["requests.cpu"]).String())
}
