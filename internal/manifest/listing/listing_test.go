package listing

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/lockstep/lockstep/internal/kube"
	"github.com/lockstep/lockstep/internal/manifest"
)

// TestPagesAndFailures uses a stand-in, since a real server takes five minutes to expire a token.
func TestPagesAndFailures(t *testing.T) {
	page := func(name, next string) string {
		return fmt.Sprintf(`{"kind":"PodList","apiVersion":"v1","metadata":{"continue":%q},"items":[{"metadata":{"name":%q}}]}`, next, name)
	}
	answers := map[string]struct {
		code int
		body string
	}{
		"/version": {200, `{"gitVersion":"v1.34.3"}`},
		"/api":     {200, `{"kind":"APIVersions","versions":["v1"]}`},
		"/apis":    {200, `{"kind":"APIGroupList","groups":[]}`},
		"/api/v1": {200, `{"kind":"APIResourceList","groupVersion":"v1","resources":[
			{"name":"pods","namespaced":true,"verbs":["list"]},{"name":"limitranges","namespaced":true,"verbs":["list"]},{"name":"bindings","verbs":["create"]}]}`},
		"/api/v1/limitranges": {403, `{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"Forbidden","code":403,"message":"not for you"}`},
		"/api/v1/pods":        {200, page("a", "old")},
		"/api/v1/podsold":     {410, `{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"Expired","code":410,"metadata":{"continue":"new"}}`},
		"/api/v1/podsnew":     {200, page("b", "")},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := answers[r.URL.Path+r.URL.Query().Get("continue")]
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(answer.code)
		_, _ = w.Write([]byte(answer.body))
	}))
	defer server.Close()
	client, err := kube.Connect(t.Context(), &rest.Config{Host: server.URL})
	require.NoError(t, err)
	lister, err := New(client)
	require.NoError(t, err)

	var got []string
	source := lister.Source(t.Context(), "", schema.GroupResource{Resource: "*"}, schema.GroupResource{Group: "example.com", Resource: "boxes"})
	require.NoError(t, manifest.Each(t.Context(), source, func(item manifest.Item) error {
		if item.Document != nil {
			got = append(got, item.Document.Object.GetName())
		} else {
			got = append(got, item.Notes.Error()+item.Problems.Error()+item.Progress)
		}
		return nil
	}))
	assert.Equal(t, []string{
		"the cluster does not serve boxes.example.com", "limitranges could not be listed: not for you", "a", "pods: 1 so far", "b", "pods: 2 listed",
	}, got)
}
