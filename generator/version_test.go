package generator_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
)

func TestTheChartsVersionFollowsTheirContent(t *testing.T) {
	v, err := values.Parse("values.yaml", []byte("rules: {r: {policy: disruption-budget}}"))
	require.NoError(t, err)
	build := func(message string) (versions []string, rendered []byte) {
		dir := t.TempDir()
		require.NoError(t, os.Mkdir(filepath.Join(dir, "own"), 0o777))
		source := "description: d\nkinds: workloads\nvalidations: [{id: v, expression: 'variables.replicas < 3', message: " + message + "}]"
		require.NoError(t, os.WriteFile(filepath.Join(dir, "own", "policy.yaml"), []byte(source), 0o666))
		set, err := generator.Load(dir)
		require.NoError(t, err)
		charts, err := set.ChartsWithTemplates("own", "disruption-budget")
		require.NoError(t, err)
		for _, chart := range []string{"lockstep", "lockstep-templates"} {
			versions = append(versions, string(regexp.MustCompile(`(?m)^version: 0\.3\.(0|[1-9]\d*)$`).Find(charts[chart+"/Chart.yaml"])))
		}
		require.NotContains(t, versions, "")
		bundle, err := render.Render(charts, v, render.Options{Engine: "both"})
		require.NoError(t, err)
		return versions, bundle.YAML()
	}
	first, objects := build("too many")
	again, _ := build("too many")
	other, otherObjects := build("too much")
	assert.Equal(t, first, again, "the folder of the sources is no part of the content")
	assert.NotEqual(t, first[0], other[0])
	assert.NotEqual(t, first[1], other[1])
	assert.True(t, bytes.Equal(objects, otherObjects), "a new version must not change the objects of other policies")
}
