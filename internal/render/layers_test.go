package render_test

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/engine"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
	"github.com/lockstep/lockstep/policies"
)

// layered renders files named 1, 2 and so on.
func layered(t *testing.T, texts ...string) (*render.Bundle, error) {
	var files []*values.File
	for i, text := range texts {
		file, err := values.Parse(fmt.Sprint(i+1), []byte(text))
		require.NoError(t, err)
		files = append(files, file)
	}
	merged, err := values.Merge(files...)
	require.NoError(t, err)
	chart, err := charts()
	require.NoError(t, err)
	return render.Render(chart, merged, render.Options{Engine: "cel"})
}

const baseLayer = `tiers: {t: {quota: {pods: 1, requests.cpu: 2}}, old: {}}
tenants: {a: {tier: t}, gone: {tier: old}}
rules:
  bounds: {policy: worker-bounds, match: {namespaces: [a, b]}, params: {limits: {max: {cpu: 1, memory: 1Gi}}}}
  drains: {policy: disruption-budget}
  pool: {policy: worker-placement, params: {label: a, value: b}}
`

func TestLayersGiveWhatOneFileWould(t *testing.T) {
	got, err := layered(t, baseLayer, `
tiers: {t: {quota: {requests.cpu: null, pods: 3}}, old: null}
tenants: {gone: null}
rules:
  bounds: {match: {namespaces: [c]}, params: {limits: {max: {cpu: }}}}
  drains: null
  pool: {enabled: false}
  never-defined: {enabled: false}
`, "enabled: false\nglobal: {anything: null}")
	require.NoError(t, err)
	want, err := layered(t, `
tiers: {t: {quota: {pods: 3}}}
tenants: {a: {tier: t}}
rules: {bounds: {policy: worker-bounds, match: {namespaces: [c]}, params: {limits: {max: {memory: 1Gi}}}}}`)
	require.NoError(t, err)
	assert.Equal(t, want.Resolved, got.Resolved)
	assert.Equal(t, string(want.YAML()), string(got.YAML()))
	assert.Empty(t, got.Warnings)
}

func TestErrorsNameTheFileThatSetTheKey(t *testing.T) {
	for want, layers := range map[string][]string{
		"2:1:18: rules.drains.mach: unknown key":       {"rules: {drains: {mach: {}}}", "rules: {drains: {action: warn}}"},
		"3:1:18: rules.drains.action: unknown value":   {"rules: {drains: {action: warn}}", "rules: {drains: {action: wran}}"},
		"1:2:32: tenants.gone.tier: unknown tier":      {"tiers: {old: null}", "tenants: {gone: {quota: {pods: 1}}}"},
		"2:1:25: rules.pool.params.label: missing":     {"rules: {pool: {params: {label: null}}}"},
		"3:1:9: rules.pool.policy: missing":            {"rules: {pool: null}", "rules: {pool: {action: warn}}"},
		"2:1:21: tiers.t.quota.count/pods: 0.5 is not": {"tiers: {t: {quota: {count/pods: 0.5}}}", "tiers: {t: {quota: {pods: 2}}}"},
		"2:1:21: tiers.t.quota.requests.cpu: 9Ei is":   {"tiers: {t: {quota: {requests.cpu: 9Ei}}}", "tiers: {t: {quota: {pods: 2}}}"},
	} {
		_, err := layered(t, append([]string{baseLayer}, layers...)...)
		assert.ErrorContains(t, err, want)
	}
}

func TestBlankThatRemovesNothingIsWarnedOf(t *testing.T) {
	b, err := layered(t, "rules: {r: {policy: worker-bounds, params: {limits: {max: {cpu: 1, memory: }}}}}")
	require.NoError(t, err)
	assert.EqualError(t, b.Warnings, "1:1:68: warning: rules.r.params.limits.max.memory is blank, and so not set; give it a value, or remove the key")
}

func TestNullAtAnyKeyIsTheKeyLeftOut(t *testing.T) {
	example, err := fs.ReadFile(policies.FS(), "bundle.yaml")
	require.NoError(t, err)
	var root map[string]any
	require.NoError(t, yaml.Unmarshal(example, &root))
	outcome := func() string {
		text, err := yaml.Marshal(root)
		require.NoError(t, err)
		b, err := layered(t, string(text))
		if err != nil {
			_, problem, _ := strings.Cut(strings.Split(err.Error(), "\n")[0], ": ")
			return problem
		}
		return string(b.YAML())
	}
	var visit func(map[string]any)
	visit = func(mapping map[string]any) {
		for _, key := range slices.Sorted(maps.Keys(mapping)) {
			value := mapping[key]
			delete(mapping, key)
			want := outcome()
			mapping[key] = nil
			require.Equal(t, want, outcome(), key)
			mapping[key] = value
			if inner, isMapping := value.(map[string]any); isMapping {
				visit(inner)
			}
		}
	}
	visit(root)
}

func TestChartAsSubchart(t *testing.T) {
	chart, err := loader.Load("../../charts/lockstep")
	require.NoError(t, err)
	defaults, err := loader.LoadValues(strings.NewReader("lockstep:\n  " + strings.ReplaceAll(baseLayer, "\n", "\n  ")))
	require.NoError(t, err)
	parent := &chartv2.Chart{Metadata: &chartv2.Metadata{Name: "platform", APIVersion: "v2", Version: "1.0.0"}, Values: defaults}
	parent.AddDependency(chart)
	given, err := loader.LoadValues(strings.NewReader(`
global: {region: north}
lockstep: {enabled: true, engine: cel, tenants: {gone: null}, rules: {drains: null, pool: {enabled: false}}}`))
	require.NoError(t, err)
	top, err := util.ToRenderValues(parent, given, common.ReleaseOptions{Name: "platform"}, common.DefaultCapabilities)
	require.NoError(t, err)
	files, err := engine.Render(parent, top)
	require.NoError(t, err)
	manifest := files["platform/charts/lockstep/templates/bundle.tpl"]
	assert.Contains(t, manifest, `name: platform.bounds`)
	assert.Equal(t, 1, strings.Count(manifest, "kind: ValidatingAdmissionPolicy\n"))
	assert.Equal(t, 1, strings.Count(manifest, "kind: ResourceQuota\n"))
}
