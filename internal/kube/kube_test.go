package kube

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
)

var (
	quick = backoff{attempts: 3, first: time.Millisecond, most: 5 * time.Millisecond}
	pods  = schema.GroupVersionResource{Version: "v1", Resource: "pods"}
)

// serve answers /version itself, and leaves the rest to the handler.
func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path == "/version" {
			_, _ = io.WriteString(w, `{"gitVersion": "v1.30.3"}`)
			return
		}
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func client(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	c, err := connect(t.Context(), &rest.Config{Host: serve(t, handler)}, quick)
	require.NoError(t, err)
	return c
}

func TestFailuresAreBoundedAndNamed(t *testing.T) {
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(code)
		}
	}
	for name, test := range map[string]struct {
		handler  http.HandlerFunc
		requests int32
		want     string
	}{
		"throttling":    {status(429), 3, "is throttling requests: 429 Too Many Requests (3 attempts)"},
		"unhealthy":     {status(503), 3, "cannot serve /version: 503 Service Unavailable (3 attempts)"},
		"500, retry":    {status(500), 3, "cannot serve /version: 500"},
		"expired token": {status(401), 1, "does not accept your credentials"},
		"dropping":      {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, 3, "the connection was dropped (3 attempts)"},
		"a web site":    {func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") }, 1, "is not a Kubernetes API server"},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int32
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				requests.Add(1)
				test.handler(w, r)
			}))
			defer server.Close()
			_, err := connect(t.Context(), &rest.Config{Host: server.URL}, quick)
			require.ErrorContains(t, err, test.want)
			assert.ErrorContains(t, err, server.URL)
			assert.Equal(t, test.requests, requests.Load())
		})
	}
}

func TestServerDown(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	_, err := connect(t.Context(), &rest.Config{Host: server.URL}, quick)
	require.EqualError(t, err, "cannot reach the API server at "+server.URL+": connection refused (3 attempts); "+fixAddress)
	assert.True(t, IsUnavailable(err))
}

func TestServerSilent(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer server.Close()
	_, err := connect(t.Context(), &rest.Config{Host: server.URL, Timeout: 50 * time.Millisecond}, quick)
	require.ErrorContains(t, err, "did not answer in time")
}

func TestDelayGrowsToItsCap(t *testing.T) {
	b := defaultBackoff()
	assert.InDelta(t, 220*time.Millisecond, b.delay(1, ""), float64(20*time.Millisecond))
	assert.InDelta(t, 880*time.Millisecond, b.delay(3, "soon"), float64(80*time.Millisecond))
	assert.Equal(t, time.Second, b.delay(1, "1"))
	assert.Equal(t, b.most, b.delay(1, "3600"))
	assert.Equal(t, b.most, b.delay(5, ""))
}

func TestOnlyHarmlessWritesAreRepeated(t *testing.T) {
	for _, dryRun := range [][]string{nil, {metav1.DryRunAll}} {
		var requests atomic.Int32
		c := client(t, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if requests.Add(1) == 1 {
				w.WriteHeader(http.StatusBadGateway)
				return
			}
			w.Header().Add("Warning", `299 - "mind this"`)
			_, _ = w.Write(body)
		})
		ctx, warnings := WithWarnings(t.Context())
		pod := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Pod"}}
		echo, err := c.Dynamic.Resource(pods).Namespace("a").Create(ctx, pod, metav1.CreateOptions{DryRun: dryRun})
		if dryRun == nil {
			require.Error(t, err)
			assert.EqualValues(t, 1, requests.Load())
			continue
		}
		require.NoError(t, err)
		assert.Equal(t, pod, echo)
		assert.Equal(t, []string{"mind this"}, warnings())
	}
}

func TestListFollowsPages(t *testing.T) {
	c := client(t, func(w http.ResponseWriter, r *http.Request) {
		name, next := "first", "more"
		if r.URL.Query().Get("continue") == "more" {
			name, next = "second", ""
		}
		_, _ = fmt.Fprintf(w, `{"apiVersion":"v1","kind":"PodList","metadata":{"continue":%q},"items":[{"metadata":{"name":%q}}]}`, next, name)
	})
	objects, err := c.List(t.Context(), pods, "", "")
	require.NoError(t, err)
	require.Len(t, objects, 2)
	assert.Equal(t, "second", objects[1].GetName())
	assert.Equal(t, "Pod", objects[1].GetKind())
}

func TestFlags(t *testing.T) {
	write := func(text string) string {
		path := filepath.Join(t.TempDir(), "config")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	path := write(`{clusters: [{name: c, cluster: {server: "` + serve(t, http.NotFound) + `"}}], current-context: one,
contexts: [{name: one, context: {cluster: c}}, {name: two, context: {cluster: c, namespace: team-a}}]}`)

	for want, flags := range map[string]Flags{
		"default": {Kubeconfig: path},
		"team-a":  {Kubeconfig: path, Context: "two"},
		"team-b":  {Kubeconfig: path, Context: "two", Namespace: "team-b"},
	} {
		c, err := flags.Connect(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, c.Namespace)
		assert.Equal(t, "v1.30.3", c.Version.GitVersion)
	}

	t.Setenv("KUBERNETES_SERVICE_HOST", "") // in a Pod, an empty kubeconfig would mean that Pod's cluster
	for want, flags := range map[string]Flags{
		`context "three" does not exist`: {Kubeconfig: path, Context: "three"},
		"no such file":                   {Kubeconfig: path + ".missing"},
		"no cluster is configured":       {Kubeconfig: write("")},
		"cannot use the kubeconfig":      {Kubeconfig: write("clusters: 3")},
		"is negative":                    {Kubeconfig: path, Timeout: -1},
	} {
		_, err := flags.Connect(t.Context())
		assert.ErrorContains(t, err, want)
	}
}
