package kube

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

const podList = `{"apiVersion":"v1","kind":"PodList","items":[{"metadata":{"name":"a"}}]}`

func startBody(w http.ResponseWriter) {
	_, _ = io.WriteString(w, podList[:20])
	w.(http.Flusher).Flush()
}

func TestConnectionLostInABody(t *testing.T) {
	for _, http2 := range []bool{false, true} {
		var failures atomic.Int32
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			assert.Equal(t, http2, r.ProtoMajor == 2)
			switch {
			case r.URL.Path == "/version":
				_, _ = io.WriteString(w, `{"gitVersion": "v1.30.3"}`)
			case failures.Add(-1) >= 0:
				startBody(w)
				panic(http.ErrAbortHandler)
			default:
				_, _ = io.WriteString(w, podList)
			}
		}))
		server.EnableHTTP2 = http2
		server.StartTLS()
		t.Cleanup(server.Close)
		c, err := connect(t.Context(), &rest.Config{Host: server.URL, Transport: server.Client().Transport}, quick)
		require.NoError(t, err)

		failures.Store(2)
		objects, err := c.List(t.Context(), pods, "", "")
		require.NoError(t, err)
		assert.Len(t, objects, 1)

		failures.Store(3)
		_, err = c.List(t.Context(), pods, "", "")
		require.EqualError(t, err, "cannot reach the API server at "+server.URL+": the connection was dropped (3 attempts); "+fixAddress)
	}
}

func TestBodyThatNeverEnds(t *testing.T) {
	host := serve(t, func(w http.ResponseWriter, r *http.Request) {
		startBody(w)
		<-r.Context().Done()
	})
	c, err := connect(t.Context(), &rest.Config{Host: host, Timeout: time.Second}, quick)
	require.NoError(t, err)
	_, err = c.List(t.Context(), pods, "", "")
	require.ErrorContains(t, err, "did not answer in time")
}

func TestOnlyDryRunDeletesAreRepeated(t *testing.T) {
	var requests atomic.Int32
	c := client(t, func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, `{"apiVersion":"v1","kind":"Status","status":"Success"}`)
	})
	for name, remove := range map[string]func(metav1.DeleteOptions) error{
		"JSON": func(o metav1.DeleteOptions) error {
			return c.Dynamic.Resource(pods).Namespace("a").Delete(t.Context(), "dryRun", o)
		},
		"protobuf": func(o metav1.DeleteOptions) error {
			return c.Typed.AppsV1().Deployments("a").Delete(t.Context(), "dryRun", o)
		},
	} {
		requests.Store(0)
		require.NoError(t, remove(metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}), name)
		assert.EqualValues(t, 2, requests.Load(), name)

		requests.Store(0)
		require.Error(t, remove(metav1.DeleteOptions{}), name)
		assert.EqualValues(t, 1, requests.Load(), name)
	}
}
