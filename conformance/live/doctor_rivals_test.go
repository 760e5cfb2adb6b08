//go:build live

package live

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/lockstep/lockstep/internal/command/doctor"
)

// The policies in testdata/policies have no canaries, so nothing tells doctor what keeps them.
const rivalValues = `
rules:
  digests: {policy: pinned, match: {namespaces: [bare, stocked]}}
  memory: {policy: worker-bounds, match: {namespaces: [bare]}, params: {limits: {max: {memory: 2Gi}}}}
  house: {policy: house-style, match: {namespaces: [stocked, strict]}}
  pool: {policy: worker-placement, match: {namespaces: [stocked]}, params: {label: example.com/pool, value: games}}
  cpu: {policy: worker-bounds, match: {namespaces: [strict]}, params: {limits: {max: {cpu: 2}}}}
`

const houseDeployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: model, namespace: stocked}
spec:
  selector: {matchLabels: {app: model}}
  template:
    metadata: {labels: {app: model}}
    spec:
      securityContext: {runAsNonRoot: true}
      containers: [{name: app, image: "house.example.com/app@sha256:1111111111111111111111111111111111111111111111111111111111111111"}]
`

// rivals has rules whose plain canaries other rules refuse.
func (c clinic) rivals(t *testing.T) {
	c.CreateNamespaces(t, "bare", "stocked", "strict")
	model := object(t, houseDeployment)
	c.Create(t, model)
	defer c.remove(t, model)

	args := []string{"-f", tempFile(t, rivalValues), "--policies", "testdata/policies"}
	dir := filepath.Join(t.TempDir(), "rivals")
	mustLockstep(t, append([]string{"render", "--engine", c.engine, "--release", "rivals", "-o", dir}, args...)...)
	if c.engine == "rego" {
		for _, policy := range []string{"pinned", "house-style"} {
			own, err := filepath.Glob(filepath.Join(dir, "templates", "*"+policy+".yaml"))
			require.NoError(t, err)
			require.Len(t, own, 1)
			c.kubectl(t, "apply", "-f", own[0])
			c.awaitTemplates(t, "-f", own[0])
		}
		dir = filepath.Join(dir, "rules")
	}
	rules := readObjects(t, dir)
	for _, o := range rules {
		labels := o.GetLabels()
		labels["app.kubernetes.io/instance"] = "argo-application"
		o.SetLabels(labels)
	}
	c.Create(t, rules...)
	c.settle(t, c.engine)
	defer c.settle(t, c.engine)
	defer c.remove(t, rules...)

	report := c.doctor(t, 0, args...)
	assert.Equal(t, "rivals", report.Release)
	assert.Equal(t, []string{"default"}, slices.DeleteFunc(report.Uncovered, func(name string) bool { return name == "gatekeeper-system" }))
	for _, name := range []string{"memory", "pool"} {
		assert.True(t, ruleIn(t, report, name).Proved, "%+v", ruleIn(t, report, name))
	}
	// Gatekeeper lists every denial, so there a rival hides nothing.
	if c.engine == "cel" {
		assertGaps(t, ruleIn(t, report, "cpu"), true, "pass --canary-image")
		report = c.doctor(t, 0, append(args, "--canary-image", "house.example.com/any@sha256:"+strings.Repeat("2", 64))...)
	}
	for _, name := range []string{"memory", "pool", "cpu"} {
		assert.True(t, ruleIn(t, report, name).Proved, "%+v", ruleIn(t, report, name))
	}
}

// fleet sees one cluster through two contexts, beside a server that accepts nobody.
func (c clinic) fleet(t *testing.T) {
	locked := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	defer locked.Close()
	config, err := clientcmd.LoadFromFile(c.Kubeconfig)
	require.NoError(t, err)
	config.Clusters["locked"] = &clientcmdapi.Cluster{Server: locked.URL}
	own := config.Contexts[config.CurrentContext]
	config.Contexts = map[string]*clientcmdapi.Context{"east": own, "locked": {Cluster: "locked"}, "west": own}
	path := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, clientcmd.WriteToFile(*config, path))
	args := []string{"doctor", "--kubeconfig", path, "-f", c.values}

	table := mustLockstep(t, append(args, "--context", "west", "--context", "east")...)
	t.Log(table)
	assert.Regexp(t, `^CLUSTER +KUBERNETES +ENGINE +budget +memory +pool +pool-ref +watched\nwest +v\S+ +\w+( +enforced){5}, not proved\neast `, table)

	stdout, stderr, code := lockstep(t, append(args, "--all-contexts", "-o", "json")...)
	assert.Equal(t, 2, code)
	assert.Contains(t, stderr, `context "locked": the API server at `+locked.URL+" does not accept your credentials")
	var fleet doctor.Fleet
	require.NoError(t, json.Unmarshal([]byte(stdout), &fleet))
	require.Len(t, fleet.Clusters, 3)
	assert.Contains(t, fleet.Clusters[1].Error, "credentials")
	assert.Equal(t, "west", fleet.Clusters[2].Cluster)
	assert.True(t, ruleIn(t, fleet.Clusters[2].Report, "memory").Proved)
}
