package apiserver

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseRelease(t *testing.T) {
	for text, want := range map[string]Release{"1.30": 30, "v1.34.3-eks-a737599": 34, "v1.21.2+k3s1": 21} {
		got, err := ParseRelease(text)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for text, want := range map[string]Release{"1.3": Oldest, "1.99": Newest, "2.30": Newest, "30": Newest, "latest": Newest} {
		got, err := ParseRelease(text)
		require.Error(t, err)
		assert.Equal(t, want, got)
	}
}

func TestPodLevelResourcesByRelease(t *testing.T) {
	limitRange := decoded(t, "{apiVersion: v1, kind: LimitRange, spec: {limits: [{type: Container, default: {cpu: 1, memory: 1Gi}}]}}")
	for release, want := range map[Release]any{
		33: nil,
		34: object{"limits": object{"cpu": "4"}, "requests": object{"cpu": "4"}},
		// The LimitRange has filled the container by then.
		37: object{"limits": object{"cpu": "4", "memory": "1Gi"}, "requests": object{"cpu": "1", "memory": "1Gi"}},
	} {
		pod := parse(t, "{apiVersion: v1, kind: Pod, spec: {resources: {limits: {cpu: 4}}, containers: [{name: a}]}}")
		problems := (&Decoder{release}).Decode(pod)
		environment := Environment{Release: release}
		environment.Add(limitRange)
		environment.Admit(pod)
		assert.Equal(t, want, at(pod.Object, "spec")["resources"], release)
		assert.Equal(t, want == nil, len(problems) == 1, "%s: %v", release, problems)
	}
}

func TestDroppedFields(t *testing.T) {
	const cronJob = `{apiVersion: batch/v1, kind: CronJob, spec: {jobTemplate: {spec: {managedBy: a, template: {spec: {
		volumes: [{name: a, image: {reference: a}}, {name: b}, {name: c, image: {reference: c}}],
		initContainers: [{name: a, restartPolicy: Always, securityContext: {procMount: Unmasked}}]}}}}}}`
	u := parse(t, cronJob)
	var fields []string
	for _, p := range (&Decoder{30}).Decode(u) {
		require.False(t, p.Refuses())
		fields = append(fields, FieldName(p.Path[3:]))
	}
	assert.Equal(t, []string{"managedBy", "template.spec.initContainers[0].securityContext.procMount", "template.spec.volumes[0].image", "template.spec.volumes[2].image"}, fields)
	job := at(u.Object, "spec", "jobTemplate", "spec")
	assert.NotContains(t, job, "managedBy")
	assert.Equal(t, []any{object{"name": "b", "emptyDir": object{}}}, at(job, "template", "spec")["volumes"])
	for container := range containers(at(job, "template", "spec")) {
		assert.Equal(t, "Always", container["restartPolicy"])
		assert.Equal(t, object{"procMount": "Default"}, container["securityContext"])
	}

	stored := parse(t, cronJob)
	stored.SetUID("a")
	assert.Empty(t, (&Decoder{30}).Decode(stored))
	assert.Contains(t, at(stored.Object, "spec", "jobTemplate", "spec"), "managedBy")
}
