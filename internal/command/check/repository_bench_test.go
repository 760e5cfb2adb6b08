package check_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// fluxRepository has, for each application, a Kustomization of an overlay with a Namespace, a LimitRange and a HelmRelease.
func fluxRepository(b *testing.B, applications int) string {
	files := map[string]string{
		"values.yaml": memoryValues, "repo/chart/Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}", "repo/chart/templates/pod.yaml": podTemplate,
		"repo/base/kustomization.yaml": "resources: [all.yaml]",
		"repo/base/all.yaml": `{apiVersion: v1, kind: Namespace, metadata: {name: any}}
---
{apiVersion: v1, kind: LimitRange, metadata: {name: own}, spec: {limits: [{type: Container, default: {cpu: 1}}]}}
---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web}, spec: {chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: own}}}}}`,
	}
	for i := range applications {
		files[fmt.Sprintf("repo/apps/%d/kustomization.yaml", i)] = "resources: [../../base]"
		files[fmt.Sprintf("repo/cluster/%d.yaml", i)] = fmt.Sprintf(`{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: app-%d},
  spec: {path: ./apps/%[1]d, targetNamespace: app-%[1]d, sourceRef: {kind: GitRepository, name: own}}}`, i)
	}
	return writeFiles(b, files)
}

// BenchmarkRepository checks 20 applications and 200 in turn. Time grows in proportion if their ratio is at most 10.
func BenchmarkRepository(b *testing.B) {
	dirs, spent := map[int]string{20: fluxRepository(b, 20), 200: fluxRepository(b, 200)}, map[int]time.Duration{}
	for b.Loop() {
		for applications, dir := range dirs {
			start := time.Now()
			findings, _ := checkFolder(b, dir, 1)
			spent[applications] += time.Since(start)
			require.Len(b, findings, applications)
		}
	}
	b.ReportMetric(spent[20].Seconds()/float64(b.N), "s/20")
	b.ReportMetric(spent[200].Seconds()/float64(b.N), "s/200")
	b.ReportMetric(spent[200].Seconds()/spent[20].Seconds(), "ratio")
}
