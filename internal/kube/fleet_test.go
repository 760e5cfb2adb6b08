package kube

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
)

func parse(args ...string) (*Fleet, error) {
	var f Fleet
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	f.AddTo(set, "")
	return &f, set.Parse(args)
}

func TestRequestTimeoutIsAsKubectls(t *testing.T) {
	for text, want := range map[string]time.Duration{"10": 10 * time.Second, "1m30s": 90 * time.Second, "0": 0} {
		f, err := parse("--request-timeout", text)
		require.NoError(t, err)
		assert.Equal(t, want, f.Timeout)
	}
	f, err := parse()
	require.NoError(t, err)
	assert.Equal(t, 30*time.Second, f.Timeout)
	_, err = parse("--request-timeout", "soon")
	assert.ErrorContains(t, err, "Invalid timeout value")
}

// twoClusters is a kubeconfig whose context "locked" does not accept the caller.
func twoClusters(t *testing.T) string {
	t.Helper()
	locked := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	t.Cleanup(locked.Close)
	path := filepath.Join(t.TempDir(), "config")
	require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, `
clusters: [{name: up, cluster: {server: %q}}, {name: locked, cluster: {server: %q}}]
current-context: west
contexts: [{name: west, context: {cluster: up}}, {name: locked, context: {cluster: locked}}, {name: "east,1", context: {cluster: up}}]`,
		serve(t, http.NotFound), locked.URL), 0o600))
	return path
}

func TestZeroIsNoTimeout(t *testing.T) {
	c, err := (&Flags{Kubeconfig: twoClusters(t)}).Connect(t.Context())
	require.NoError(t, err)
	assert.Zero(t, c.Typed.CoreV1().RESTClient().(*rest.RESTClient).Client.Timeout)
}

func TestVisit(t *testing.T) {
	path := twoClusters(t)
	visit := func(args ...string) (visited []string, failures, err error) {
		f, err := parse(append([]string{"--kubeconfig", path}, args...)...)
		require.NoError(t, err)
		results, err := Visit(t.Context(), f, func(_ context.Context, c *Client) (string, error) { return c.Context, nil })
		for _, result := range results {
			visited = append(visited, result.Value)
		}
		return visited, Failures(results), err
	}
	for _, test := range []struct {
		args, visited []string
		failure       string
	}{
		{nil, []string{"west"}, ""},
		{[]string{"--context=west", "--context=east,1", "--context=west"}, []string{"west", "east,1"}, ""},
		{[]string{"--all-contexts"}, []string{"east,1", "", "west"}, `^context "locked": the API server at \S+ does not accept your credentials`},
		{[]string{"--context=north", "--context=west"}, []string{"", "west"}, `^context "north": .*does not exist$`},
	} {
		visited, failures, err := visit(test.args...)
		require.NoError(t, err)
		assert.Equal(t, test.visited, visited)
		if test.failure == "" {
			assert.NoError(t, failures)
		} else if assert.Error(t, failures) {
			assert.Regexp(t, test.failure, failures.Error())
		}
	}
	for want, args := range map[string][]string{
		"give one or the other":     {"--all-contexts", "--context=west"},
		"one --context is empty":    {"--context=", "--context=west"},
		"cannot use the kubeconfig": {"--all-contexts", "--kubeconfig", path + ".missing"},
		"has no contexts":           {"--all-contexts", "--kubeconfig", os.DevNull},
	} {
		_, _, err := visit(args...)
		assert.ErrorContains(t, err, want)
	}
}
