package doctor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
)

func TestReleaseIsReadFromTheChartsNames(t *testing.T) {
	set, err := generator.Load()
	require.NoError(t, err)
	charts, err := set.ChartsWithTemplates()
	require.NoError(t, err)
	v, err := values.Parse("values.yaml", fmt.Appendf(nil, "rules: {a: &rule {policy: disruption-budget}, a-b: *rule, %s: *rule}", strings.Repeat("long-", 7)+"one"))
	require.NoError(t, err)
	for _, release := range []string{"a", "a.a", "prod.eu-1", strings.Repeat("r-", 20) + "r", strings.Repeat("r", 53)} {
		bundle, err := render.Render(charts, v, render.Options{Engine: "cel", Release: release})
		require.NoError(t, err)
		require.Len(t, bundle.Objects, 6)
		for _, o := range bundle.Unstructured() {
			labels := o.GetLabels()
			labels[releaseLabel] = "argo-app"
			o.SetLabels(labels)
			assert.Equal(t, release, releaseOf(o), o.GetName())
			if name := o.GetName(); len(name) < 57 {
				o.SetName(name + ".listed")
				assert.Equal(t, release, releaseOf(o), o.GetName())
			}
		}
	}
}
