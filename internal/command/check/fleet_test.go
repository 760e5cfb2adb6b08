package check_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/cli"
)

const fleetValues = `
tiers:
  gold: {namespaceLabels: {tier: gold}, quota: {pods: 2}, containerDefaults: {requests: {cpu: 100m}}}
rules:
  bounds: {policy: worker-bounds, match: {tiers: [gold]}, params: {limits: {max: {memory: 1Gi}}}}
`

// stored has a Deployment with its ReplicaSet and Pods, and a bare Pod, all over the bound.
func stored() map[string][]string {
	const spec = "{containers: [{name: app, resources: {limits: {memory: 2Gi}}}]}"
	meta := func(name, ownerKind, owner string) string {
		references := ""
		if owner != "" {
			references = fmt.Sprintf("{apiVersion: apps/v1, kind: %s, name: %s, uid: u, controller: true}", ownerKind, owner)
		}
		return fmt.Sprintf("metadata: {name: %s, namespace: shop, uid: u, labels: {pod-template-hash: 7c9}, ownerReferences: [%s]}", name, references)
	}
	workload := func(meta string) string { return "{" + meta + ", spec: {replicas: 2, template: {spec: " + spec + "}}}" }
	pod := func(meta string) string { return "{" + meta + ", spec: " + spec + "}" }
	return map[string][]string{
		"namespaces":  {"{metadata: {name: shop, labels: {tier: gold}}}"},
		"deployments": {workload(meta("web", "", ""))},
		"replicasets": {workload(meta("web-7c9", "Deployment", "web"))},
		"pods":        {pod(meta("web-7c9-a", "ReplicaSet", "web-7c9")), pod(meta("web-7c9-b", "ReplicaSet", "web-7c9")), pod(meta("bare", "", ""))},
	}
}

// serve stands in for a cluster that answers 503 for one resource, or to everything.
func serve(t *testing.T, unavailable string) string {
	kinds := map[string]string{"namespaces": "Namespace", "pods": "Pod", "deployments": "Deployment", "replicasets": "ReplicaSet"}
	resources := func(version string, names ...string) string {
		list := "{kind: APIResourceList, groupVersion: " + version + ", resources: ["
		for _, name := range names {
			list += fmt.Sprintf("{name: %s, kind: %s, namespaced: %t, verbs: [list]},", name, kinds[name], name != "namespaces")
		}
		return list + "]}"
	}
	fixed := map[string]string{
		"/version": "{gitVersion: v1.34.3}", "/api": "{kind: APIVersions, versions: [v1]}",
		"/apis":   "{kind: APIGroupList, groups: [{name: apps, versions: [{groupVersion: apps/v1, version: v1}], preferredVersion: {groupVersion: apps/v1, version: v1}}]}",
		"/api/v1": resources("v1", "namespaces", "pods"), "/apis/apps/v1": resources("apps/v1", "deployments", "replicasets"),
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, http.MethodGet, r.Method)
		answer, resource := fixed[r.URL.Path], path.Base(r.URL.Path)
		if unavailable == resource || unavailable == "*" {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		if answer == "" {
			version := strings.SplitN(path.Dir(r.URL.Path), "/", 3)[2]
			answer = fmt.Sprintf("{apiVersion: %s, kind: %sList, items: [%s]}", version, kinds[resource], strings.Join(stored()[resource], ", "))
		}
		body, err := yaml.YAMLToJSON([]byte(answer))
		assert.NoError(t, err)
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(body)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestFleet(t *testing.T) {
	dir := t.TempDir()
	file := func(name, content string) string {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
		return filepath.Join(dir, name)
	}
	var clusters, contexts string
	for name, unavailable := range map[string]string{"well": "", "ailing": "deployments", "down": "*"} {
		clusters += fmt.Sprintf("{name: %s, cluster: {server: %q}},", name, serve(t, unavailable))
		contexts += fmt.Sprintf("{name: %s, context: {cluster: %[1]s}},", name)
	}
	kubeconfig := file("kubeconfig", "{apiVersion: v1, kind: Config, current-context: well, clusters: ["+clusters+"], contexts: ["+contexts+"]}")
	values := file("values.yaml", fleetValues)
	run := func(t *testing.T, want int, args ...string) string {
		var stdout, stderr bytes.Buffer
		code := cli.Run(t.Context(), append([]string{"check", "--cluster", "--kubeconfig", kubeconfig, "-f", values}, args...), nil, &stdout, &stderr)
		require.Equal(t, want, code, "%s%s", &stdout, &stderr)
		return stdout.String()
	}

	t.Run("one finding for a workload", func(t *testing.T) {
		assert.Equal(t, `deny: Deployment shop/web: bounds: container "app" memory limit 2Gi exceeds 1Gi
deny: Pod shop/bare (its replacement): bounds: container "app" memory limit 2Gi exceeds 1Gi
note: Deployment/web in shop: container "app" would get a new default request or limit in its next Pod
note: Pod/bare in shop: container "app" would get a new default request or limit in its next Pod
over quota: namespace shop uses 3 of pods, and its quota is 2; nothing more that counts against it will be created, not even a replacement
5 objects checked, 5 in scope of a rule: 2 denied, 1 over quota
`, run(t, 1))
	})
	t.Run("failures are named, and the rest is reported", func(t *testing.T) {
		var report struct {
			Violations []struct{ Cluster, Kind, Owner string }
			Errors     []struct{ Message string }
			OverQuota  []struct{ Cluster string }
		}
		require.NoError(t, json.Unmarshal([]byte(run(t, 2, "--all-contexts", "-o", "json")), &report))
		assert.Equal(t, "[{ailing ReplicaSet Deployment/web} {ailing Pod Pod/bare} {well Deployment Deployment/web} {well Pod Pod/bare}]", fmt.Sprint(report.Violations))
		assert.Equal(t, "[{ailing} {well}]", fmt.Sprint(report.OverQuota))
		require.Len(t, report.Errors, 2)
		assert.Regexp(t, `^context "ailing": deployments.apps could not be listed: .*503`, report.Errors[0].Message)
		assert.Regexp(t, `^context "down": .*503`, report.Errors[1].Message)
	})
	t.Run("exceptions", func(t *testing.T) {
		layer := run(t, 1, "-o", "exceptions")
		assert.Contains(t, layer, "names:\n    - bare\n    - web\n")
		text := run(t, 0, "-f", file("layer.yaml", layer), "-f", file("roomy.yaml", "tiers: {gold: {quota: {pods: 9}}}"))
		assert.Equal(t, 2, strings.Count(text, "excused: "), text)
	})
	t.Run("since", func(t *testing.T) {
		assert.Equal(t, "5 objects checked, 5 in scope of a rule: no violations\n", run(t, 0, "--since", values))
	})
}
