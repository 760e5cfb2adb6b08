package generator_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
)

// The embedded policies are neither checked nor compiled again, so they must be what the checkout's give.
func TestEmbeddedPoliciesPassEveryCheck(t *testing.T) {
	charts := func(set *generator.Set, err error) map[string][]byte {
		require.NoError(t, err)
		files, err := set.Charts()
		require.NoError(t, err)
		return files
	}
	require.Equal(t, charts(generator.LoadCheckout("..")), charts(generator.Load()))
}

func TestFolders(t *testing.T) {
	dir := t.TempDir()
	_, err := generator.Load(dir)
	require.EqualError(t, err, dir+": no policy here; name the folder that holds NAME/policy.yaml")
	_, err = generator.Load(filepath.Join(dir, "missing"))
	require.EqualError(t, err, dir+"/missing: no such file or directory")

	require.NoError(t, os.Mkdir(filepath.Join(dir, "worker-bounds"), 0o777))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "worker-bounds/policy.yml"), []byte(onWorkloads+passing), 0o666))
	_, err = generator.Load(dir)
	require.EqualError(t, err, dir+"/worker-bounds: the folder has no policy.yaml; add it under that exact name")

	require.NoError(t, os.Rename(filepath.Join(dir, "worker-bounds/policy.yml"), filepath.Join(dir, "worker-bounds/policy.yaml")))
	set, err := generator.Load(dir)
	require.NoError(t, err)
	for _, p := range set.Policies() {
		require.Equal(t, p.Name != "worker-bounds", p.Shipped, "a user's policy replaces a shipped one of its name")
	}
}

func renderCEL(t testing.TB, text string) []*unstructured.Unstructured {
	set, err := generator.Load()
	require.NoError(t, err)
	charts, err := set.ChartsWithTemplates()
	require.NoError(t, err)
	v, err := values.Parse("values.yaml", []byte(text))
	require.NoError(t, err)
	bundle, err := render.Render(charts, v, render.Options{Engine: "cel"})
	require.NoError(t, err)
	return bundle.Unstructured()
}

// Each shape takes the slow paths: bare numbers, a Pod-level stand-in, and the most sidecar and init pairs there can be.
func TestTwoHundredContainersStayInsideTheCostBudget(t *testing.T) {
	judge, err := engine.NewCEL(renderCEL(t, `
tiers:
  large:
    quota: {requests.cpu: 900, requests.memory: 9Ti, requests.ephemeral-storage: 9Ti, limits.cpu: 900, limits.memory: 9Ti, limits.ephemeral-storage: 9Ti}
tenants: {team: {tier: large}}
rules:
  budget: {policy: tenant-quota}
  bounds:
    policy: worker-bounds
    params:
      requests: {min: &least {cpu: 1m, memory: 1, ephemeral-storage: 1}, max: &most {cpu: 4, memory: 4Gi, ephemeral-storage: 4Gi}}
      limits: {max: *most}
      podRequests: {max: {cpu: 900, memory: 9Ti, ephemeral-storage: 9Ti}}
`), engine.OldestCEL())
	require.NoError(t, err)
	pod := func(apps, sidecars, inits int, lastCPU any) *unstructured.Unstructured {
		var all []any
		for i := range apps + sidecars + inits {
			limits := map[string]any{"cpu": 0.5 + float64(i)/1000, "memory": fmt.Sprintf("1.%03dGi", i), "ephemeral-storage": int64(1000 + i)}
			container := map[string]any{"name": fmt.Sprint("c", i), "resources": map[string]any{"limits": limits}}
			if i >= apps && i < apps+sidecars {
				container["restartPolicy"] = "Always"
			}
			if all = append(all, container); i == apps+sidecars+inits-1 {
				limits["cpu"] = lastCPU
			}
		}
		return &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "v1", "kind": "Pod", "metadata": map[string]any{"name": "large", "namespace": "team"},
			"spec": map[string]any{"containers": all[:apps], "initContainers": all[apps:]},
		}}
	}
	for _, shape := range [][3]int{{200, 0, 0}, {1, 99, 100}} {
		violations, err := judge.Review(t.Context(), engine.Request{Object: pod(shape[0], shape[1], shape[2], "1")})
		require.NoError(t, err)
		require.Empty(t, violations, shape)

		violations, err = judge.Review(t.Context(), engine.Request{
			Object: pod(shape[0], shape[1], shape[2], "5"), OldObject: pod(shape[0], shape[1], shape[2], "1"), SubResource: "resize",
		})
		require.NoError(t, err)
		require.Len(t, violations, 2, shape)
		require.Equal(t, `bounds: container "c199" cpu limit 5 exceeds 4`, violations[0].Message)
	}
}
