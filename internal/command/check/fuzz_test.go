package check

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/command/explain"
	"github.com/lockstep/lockstep/internal/manifest"
)

// FuzzCheckAndExplain takes any input all the way: no panic, and no answer without its reason.
func FuzzCheckAndExplain(f *testing.F) {
	const template = "template: {spec: {resources: {limits: {cpu: 1}}, containers: [{name: a, resources: {limits: {memory: 1Gi}}}]," +
		" volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {}}}}]}}"
	for _, kind := range []string{"apps/v1, kind: StatefulSet", "batch/v1, kind: Job", "v1, kind: ReplicationController", "example.com/v1, kind: Box"} {
		f.Add("{apiVersion: " + kind + ", metadata: {name: a}, spec: {volumeClaimTemplates: [{}], " + template + "}}\n---\n" +
			"{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {cpu: 2, requests.storage: 1}}}\n---\n" +
			"{apiVersion: v1, kind: LimitRange, metadata: {name: r}, spec: {limits: [{type: Container, max: {cpu: 1}, maxLimitRequestRatio: {cpu: 2}}]}}")
		f.Add("{apiVersion: " + kind + ", spec: null}")
	}
	f.Add("{apiVersion: batch/v1, kind: CronJob, metadata: 1}")
	f.Add(benchPod(99))
	checker := newChecker(f, `rules:
  bounds:
    policy: worker-bounds
    match: {kinds: [{group: example.com, kind: Box, resource: boxes, podTemplate: [spec, template]}]}
    params: {limits: {max: {memory: 8Gi}}}
`)
	f.Fuzz(func(t *testing.T, input string) {
		for _, r := range results(t, checker, input) {
			require.True(t, r.Subject != nil || r.Problems != nil || r.Notes != nil || r.NotJudged != nil)
		}
		in := explain.NewInput(apiserver.BuiltInWorkloads(), "default", apiserver.Newest)
		require.NoError(t, in.Read(t.Context(), manifest.Files([]string{"-"}, strings.NewReader(input))))
		for _, e := range in.Explain() {
			require.Equal(t, e.Verdict == explain.Fits, len(e.Findings) == 0)
		}
	})
}
