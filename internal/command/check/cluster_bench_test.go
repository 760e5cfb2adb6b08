//go:build unix

package check

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// storedPod is one of five in a ReplicaSet, and has about the 4 KB of a real one.
func storedPod(i int) string {
	return fmt.Sprintf(`{"metadata":{"name":"web-%d","namespace":"team-%d","uid":"u","annotations":{"filler":%q},
"ownerReferences":[{"apiVersion":"apps/v1","kind":"ReplicaSet","name":"web-%d","uid":"u","controller":true}]},
"spec":{"containers":[{"name":"app","image":"app:1","resources":{"limits":{"cpu":"1","memory":"9Gi"}}},
{"name":"proxy","image":"proxy:1","resources":{"limits":{"cpu":"1","memory":"128Mi"}}}]},"status":{"phase":"Running"}}`,
		i, i/5%200, strings.Repeat("x", 3500), i/5)
}

// servePods stands in for a cluster, since filling a real one takes far longer than checking it.
func servePods(b *testing.B, n int) (kubeconfig string) {
	fixed := map[string]string{
		"/version": `{"gitVersion":"v1.34.3"}`, "/api": `{"kind":"APIVersions","versions":["v1"]}`, "/apis": `{"kind":"APIGroupList"}`,
		"/api/v1": `{"kind":"APIResourceList","groupVersion":"v1","resources":[{"name":"pods","kind":"Pod","namespaced":true,"verbs":["list"]}]}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := fixed[r.URL.Path]
		if answer == "" {
			from, _ := strconv.Atoi(r.URL.Query().Get("continue")) // the first page has none
			var items []string
			for i := from; i < min(from+500, n); i++ {
				items = append(items, storedPod(i))
			}
			next := ""
			if from+500 < n {
				next = strconv.Itoa(from + 500)
			}
			answer = fmt.Sprintf(`{"apiVersion":"v1","kind":"PodList","metadata":{"continue":%q},"items":[%s]}`, next, strings.Join(items, ","))
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(answer))
	}))
	b.Cleanup(server.Close)
	return writeFile(b, fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: c,
  clusters: [{name: c, cluster: {server: %q}}], contexts: [{name: c, context: {cluster: c}}]}`, server.URL))
}

// BenchmarkProcessCluster has every Pod over its bound, which is the worst case for memory.
func BenchmarkProcessCluster(b *testing.B) {
	lockstep := filepath.Join(b.TempDir(), "lockstep")
	goCommand(b, "build", "-o", lockstep, "../../../cmd/lockstep")
	values, few, many := writeFile(b, limitsValues), servePods(b, 5_000), servePods(b, 50_000)
	var small, large cost
	for b.Loop() {
		small.run(b, "deny: ", 1_000, lockstep, "check", "-f", values, "--cluster", "--kubeconfig", few)
		large.run(b, "deny: ", 10_000, lockstep, "check", "-f", values, "--cluster", "--kubeconfig", many)
	}
	large.report(b)
	b.ReportMetric(small.peakMB, "peak-MB-of-5000")
	b.ReportMetric(float64(large.wall)/float64(small.wall), "x-time-of-5000")
	b.ReportMetric(float64(large.cpu)/float64(small.cpu), "x-cpu-of-5000")
}
