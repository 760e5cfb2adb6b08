package quotas_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/cli"
	"github.com/lockstep/lockstep/internal/testrig/controlplane"
	"github.com/lockstep/lockstep/internal/testrig/listserver"
)

// The quantities are spelled so that the chart and the Go type each have to make them canonical.
const values = `
tiers:
  gold:
    quota: {requests.cpu: 1.5, requests.memory: 1.5Gi, limits.memory: 2e9, pods: 2000, requests.nvidia.com/gpu: 0, count/jobs.batch: "7"}
    containerDefaults: {requests: {cpu: 0.1}, limits: {memory: 1024Mi}}
  bare: {}
  asks: {containerDefaults: {requests: {memory: 128M}}}
tenants:
  a: {tier: gold}
  b: {tier: gold, quota: {pods: 3}, containerDefaults: {limits: {cpu: 2000m}}}
  "007": {tier: bare}
  "no": {tier: asks}
`

func TestListedTenantsGetTheChartsObjects(t *testing.T) {
	var namespaces []*unstructured.Unstructured
	for _, name := range []string{"a", "b", "007", "no"} {
		namespaces = append(namespaces, controlplane.Objects(t, `{apiVersion: v1, kind: Namespace, metadata: {name: "`+name+`"}}`)...)
	}
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	stop, err := listserver.Start(kubeconfig, namespaces)
	require.NoError(t, err)
	defer stop()

	for create, count := range map[string]int{"": 7, "create: {quotas: false}": 3, "create: {containerDefaults: false}": 4} {
		objects := func(args ...string) []*unstructured.Unstructured {
			var out, errs strings.Builder
			require.Zero(t, cli.Run(t.Context(), slices.Concat(args, []string{"-f", "-", "--release", "games"}), strings.NewReader(values+create), &out, &errs), &errs)
			return controlplane.Objects(t, out.String())
		}
		chart := objects("render", "--engine", "cel")
		require.Len(t, chart, count)
		assert.Equal(t, chart, objects("quotas", "--cluster", "--kubeconfig", kubeconfig), create)
	}
}
