package probe

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/rest"

	"github.com/lockstep/lockstep/internal/feature"
	"github.com/lockstep/lockstep/internal/kube"
)

func TestVendorVersions(t *testing.T) {
	for _, test := range []struct {
		info version.Info
		want int
	}{
		{version.Info{GitVersion: "v1.34.3"}, 34},
		{version.Info{GitVersion: "v1.30.4-eks-a737599", Major: "1", Minor: "30+"}, 30},
		{version.Info{GitVersion: "v1.29.8-gke.1031000"}, 29},
		{version.Info{GitVersion: "v1.28.5+k3s1"}, 28},
		{version.Info{GitVersion: "v1.27.10+28ed2d7"}, 27},
		{version.Info{GitVersion: "v0.0.0-master+$Format:%H$", Major: "1", Minor: "31+"}, 31},
		{version.Info{GitVersion: "nightly"}, 0},
	} {
		assert.Equal(t, test.want, minor(test.info), test.info.GitVersion)
	}
}

// refusing is a 1.30 server with KEDA and no engine, which refuses every write with the message.
func refusing(t *testing.T, code int32, message string) *kube.Client {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.Method != http.MethodGet:
			assert.Equal(t, "All", r.URL.Query().Get("dryRun"), "%s %s would be stored", r.Method, r.URL)
			w.WriteHeader(int(code))
			_ = json.NewEncoder(w).Encode(metav1.Status{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure, Code: code, Message: message})
		case r.URL.Path == "/version":
			_, _ = io.WriteString(w, `{"gitVersion": "v1.30.4-eks-a737599", "major": "1", "minor": "30+"}`)
		case r.URL.Path == "/apis":
			_, _ = io.WriteString(w, `{"groups": [{"name": "keda.sh"}]}`)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	client, err := kube.Connect(t.Context(), &rest.Config{Host: server.URL})
	require.NoError(t, err)
	return client
}

func TestForbiddenIsUnknown(t *testing.T) {
	report, err := Detect(t.Context(), refusing(t, 403, `pods is forbidden: User "developer" cannot create resource "pods" in API group "" in the namespace "default"`))
	require.NoError(t, err)
	assert.Equal(t, Answer{Name: "sidecarContainers", Source: Forbidden, Note: "you may not create pods in default; on by default from 1.29"}, report.Get("sidecarContainers"))
	assert.True(t, report.Get("keda").Yes())
	assert.True(t, report.Get("kueue").No())
	assert.Equal(t, "none", report.Engine())
}

func TestVersionIsTheMarkedFallback(t *testing.T) {
	report, err := Detect(t.Context(), refusing(t, 403, `admission webhook "freeze.example.com" denied the request`))
	require.NoError(t, err)
	for name, want := range map[string]bool{"sidecarContainers": true, "podLevelResources": false, "readWriteOncePod": true} {
		answer := report.Get(name)
		assert.Equal(t, &want, answer.Supported, name)
		assert.Equal(t, Version, answer.Source, name)
		assert.Contains(t, answer.Note, "freeze.example.com")
	}
}

func TestLostCredentialsAreAnError(t *testing.T) {
	_, err := Detect(t.Context(), refusing(t, 401, "Unauthorized"))
	require.ErrorContains(t, err, "does not accept your credentials")
}

func TestEngineWhereBothRun(t *testing.T) {
	both := []Answer{found(true, Metrics), found(true, DryRun)}
	both[0].Name, both[1].Name = feature.AdmissionPolicy, feature.Gatekeeper
	assert.Equal(t, "rego", (&Report{Minor: 28, Answers: both}).Engine())
	assert.Equal(t, "cel", (&Report{Minor: 29, Answers: both}).Engine())
}

func TestMetricsThatSettleNothing(t *testing.T) {
	_, ok := policyPlugin(strings.NewReader("go_goroutines 12\n"), "v1")
	assert.False(t, ok)
}
