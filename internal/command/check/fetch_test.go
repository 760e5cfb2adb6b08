package check_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/registry"

	"github.com/lockstep/lockstep/internal/cli"
)

const (
	memoryValues = "rules: {memory: {policy: worker-bounds, params: {limits: {max: {memory: 1Gi}}}}}"
	podTemplate  = `{apiVersion: v1, kind: Pod, metadata: {name: "{{ .Release.Name }}"},
  spec: {containers: [{name: a, resources: {limits: {memory: {{ .Values.memory | default "2Gi" }} }}}]}}`
)

func writeFiles(t testing.TB, files map[string]string) (dir string) {
	dir = t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func packagedChart(t *testing.T) string {
	file, err := chartutil.Save(&chart.Chart{
		Metadata:  &chart.Metadata{APIVersion: "v2", Name: "web", Version: "1.2.3"},
		Templates: []*common.File{{Name: "templates/pod.yaml", Data: []byte(podTemplate)}},
	}, t.TempDir())
	require.NoError(t, err)
	archive, err := os.ReadFile(file)
	require.NoError(t, err)
	return string(archive)
}

// checkFolder gives the findings as "FILE NAME", and the messages of what was not judged.
func checkFolder(t testing.TB, dir string, wantCode int, args ...string) (findings []string, notJudged string) {
	var stdout, stderr bytes.Buffer
	args = append([]string{"check", "-f", filepath.Join(dir, "values.yaml"), filepath.Join(dir, "repo"), "-o", "json"}, args...)
	require.Equal(t, wantCode, cli.Run(t.Context(), args, nil, &stdout, &stderr), "%s%s", &stdout, &stderr)
	var report struct {
		Violations, NotJudged, Errors []struct{ File, Name, Message string }
	}
	require.NoError(t, json.Unmarshal(stdout.Bytes(), &report))
	require.Empty(t, report.Errors)
	for _, v := range report.Violations {
		require.FileExists(t, v.File)
		findings = append(findings, filepath.Base(v.File)+" "+v.Name)
	}
	for _, n := range report.NotJudged {
		notJudged += n.Message + "\n"
	}
	return findings, notJudged
}

func TestAPackagedChartIsRendered(t *testing.T) {
	archive := packagedChart(t)
	findings, _ := checkFolder(t, writeFiles(t, map[string]string{
		"values.yaml": memoryValues, "repo/alone.tgz": archive,
		"repo/app/Chart.yaml":           "{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: web, version: 1.2.3, alias: other}]}",
		"repo/app/charts/web-1.2.3.tgz": archive,
	}), 1)
	assert.Equal(t, []string{"alone.tgz release-name", "web-1.2.3.tgz release-name"}, findings)
}

// chartServer is a chart repository and an OCI registry that need a login. Under /failed it fails, and under /slow it never answers.
func chartServer(t *testing.T, requests *atomic.Int32) string {
	archive, config := packagedChart(t), `{"apiVersion": "v2", "name": "web", "version": "1.2.3"}`
	digest := func(text string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text))) }
	describe := func(mediaType, text string) string {
		return fmt.Sprintf(`{"mediaType": %q, "digest": %q, "size": %d}`, mediaType, digest(text), len(text))
	}
	manifest := fmt.Sprintf(`{"schemaVersion": 2, "config": %s, "layers": [%s]}`, describe(registry.ConfigMediaType, config), describe(registry.ChartLayerMediaType, archive))
	const oci = "/v2/charts/web/"
	pages := map[string]string{
		"/index.yaml": "{apiVersion: v1, entries: {web: [{apiVersion: v2, name: web, version: 1.2.3, urls: [web.tgz]}]}}", "/web.tgz": archive,
		oci + "tags/list": `{"tags": ["1.2.3"]}`, oci + "manifests/1.2.3": manifest, oci + "manifests/" + digest(manifest): manifest,
		oci + "blobs/" + digest(config): config, oci + "blobs/" + digest(archive): archive,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		user, password, _ := r.BasicAuth()
		switch page := pages[r.URL.Path]; {
		case strings.Contains(r.URL.Path, "/slow/"):
			<-r.Context().Done()
		case strings.Contains(r.URL.Path, "/failed/"):
			w.WriteHeader(http.StatusInternalServerError)
		case user+":"+password != "ci:word":
			w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			w.WriteHeader(http.StatusUnauthorized)
		case page == "":
			w.WriteHeader(http.StatusNotFound)
		default:
			if page == manifest {
				w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
			}
			w.Header().Set("Docker-Content-Digest", digest(page))
			w.Header().Set("Content-Length", fmt.Sprint(len(page)))
			_, _ = w.Write([]byte(page))
		}
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestFetch(t *testing.T) {
	var requests atomic.Int32
	host := chartServer(t, &requests)
	release := func(name, url, version string) string {
		return fmt.Sprintf(`{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: %s, namespace: shop}, spec: {url: %q}}
---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: %[1]s, namespace: shop},
  spec: {chart: {spec: {chart: web, version: %[3]q, sourceRef: {kind: HelmRepository, name: %[1]s}}}}}
---
`, name, url, version)
	}
	dir := writeFiles(t, map[string]string{
		"values.yaml":               memoryValues,
		"helm/repositories.yaml":    fmt.Sprintf(`repositories: [{name: own, url: "http://%s", username: ci, password: word}]`, host),
		"helm/registry/config.json": fmt.Sprintf(`{"auths": {%q: {"auth": "Y2k6d29yZA=="}}}`, host),
		"repo/app/Chart.yaml":       fmt.Sprintf(`{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: web, version: 1.2.3, repository: "http://%s"}]}`, host),
		"repo/exact.yaml": release("exact", "http://"+host, "1.2.3") + fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: argo},
  spec: {destination: {namespace: shop}, source: {repoURL: "%s/charts", chart: web, targetRevision: 1.2.3}}}`, host),
		"repo/open.yaml": release("range", "http://"+host, "1.x") + release("oci-range", "oci://"+host+"/charts", ">=1.0.0") + release("absent", "http://"+host, "2.0.0") +
			release("failed", "http://"+host+"/failed", "") + release("oci-failed", "oci://"+host+"/failed", "1.2.3"),
		"repo/slow.yaml": release("slow", "http://"+host+"/slow", "") + release("oci-slow", "oci://"+host+"/slow", "1.2.3"),
		// kustomize would fetch this patch, which only the build itself comes across.
		"repo/kustomized/kustomization.yaml": "{resources: [map.yaml], transformers: [patcher.yaml]}",
		"repo/kustomized/map.yaml":           "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}",
		"repo/kustomized/patcher.yaml":       fmt.Sprintf(`{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: "http://%s/patch"}`, host),
	})
	for name, value := range map[string]string{
		"HOME": dir, "XDG_CACHE_HOME": dir, "DOCKER_CONFIG": dir, "HELM_CONFIG_HOME": filepath.Join(dir, "helm"), "HELM_REGISTRY_CONFIG": "", "HELM_REPOSITORY_CONFIG": "",
	} {
		t.Setenv(name, value)
	}

	findings, notJudged := checkFolder(t, dir, 2)
	assert.Empty(t, findings)
	assert.Equal(t, 10, strings.Count(notJudged, "pass --fetch"), notJudged)
	assert.Contains(t, notJudged, "no connection is opened")
	assert.Zero(t, requests.Load(), "without the flag")

	findings, notJudged = checkFolder(t, dir, 2, "--fetch", "--exclude", "slow.yaml", "--exclude", "kustomized")
	assert.Equal(t, []string{"Chart.yaml release-name", "exact.yaml exact", "exact.yaml argo", "open.yaml range", "open.yaml oci-range"}, findings)
	assert.Regexp(t, `^HelmRelease shop/absent: .* no such version of it\nHelmRelease shop/failed: .* 500 .*\nHelmRelease shop/oci-failed: .* 500.*\n$`, notJudged)

	_, notJudged = checkFolder(t, dir, 2, "--fetch", "--exclude", "*", "--exclude", "!slow.yaml", "--build-timeout", "500ms")
	assert.Equal(t, 2, strings.Count(notJudged, "there was no answer within 500ms"), notJudged)

	requests.Store(0)
	findings, _ = checkFolder(t, dir, 1, "--fetch", "--exclude", "*", "--exclude", "!exact.yaml")
	assert.Len(t, findings, 2)
	assert.Zero(t, requests.Load(), "an exact version comes from the cache")
}
