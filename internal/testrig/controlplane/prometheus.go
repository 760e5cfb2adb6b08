package controlplane

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
)

const prometheusConfig = `
global: {scrape_interval: 2s, scrape_timeout: 2s, evaluation_interval: 1s}
rule_files: [rules.yaml]
scrape_configs:
  - job_name: apiserver
    scheme: https
    bearer_token: %q
    tls_config: {ca_file: %q}
    static_configs: [{targets: ["%s:%d"]}]
`

// Prometheus scrapes a cluster's API server. It does not scrape Gatekeeper, whose exporter would listen on every interface.
type Prometheus struct{ address string }

// StartPrometheus runs one with a file of rules until the test ends.
func (c *Cluster) StartPrometheus(t testing.TB, rules string) Prometheus {
	t.Helper()
	dir, host := t.TempDir(), fmt.Sprintf("%s:%d", loopback, freePort(t))
	config := filepath.Join(dir, "prometheus.yaml")
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, prometheusConfig, c.config.BearerToken, c.path("tls.crt"), loopback, c.port), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "rules.yaml"), []byte(rules), 0o600))
	p := Prometheus{"http://" + host}
	c.spawn(t, Programs(t, "prometheus")[0], nil, "--config.file="+config, "--storage.tsdb.path="+filepath.Join(dir, "data"), "--web.listen-address="+host).
		await(t, &rest.Config{Host: p.address}, "/-/ready")
	return p
}

// Query gives the labels of each series that an expression has now.
func (p Prometheus) Query(t testing.TB, expression string) []map[string]string {
	t.Helper()
	response, err := http.PostForm(p.address+"/api/v1/query", url.Values{"query": {expression}})
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	var answer struct {
		Error string `json:"error"`
		Data  struct {
			Result []struct {
				Metric map[string]string `json:"metric"`
			} `json:"result"`
		} `json:"data"`
	}
	require.NoError(t, json.NewDecoder(response.Body).Decode(&answer))
	require.Empty(t, answer.Error, expression)
	var series []map[string]string
	for _, result := range answer.Data.Result {
		series = append(series, result.Metric)
	}
	return series
}
