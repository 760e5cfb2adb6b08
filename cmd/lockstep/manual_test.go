package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
)

func manual(t *testing.T) map[string]string {
	pages := map[string]string{}
	for _, pattern := range []string{"../../README.md", "../../docs/*.md", "../../docs/policies/*.md"} {
		names, err := filepath.Glob(pattern)
		require.NoError(t, err)
		require.NotEmpty(t, names)
		for _, name := range names {
			text, err := os.ReadFile(name)
			require.NoError(t, err)
			pages[name] = string(text)
		}
	}
	return pages
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([-\w./]+)(#[-\w]+)?\)`)
	for name, text := range manual(t) {
		for _, target := range link.FindAllStringSubmatch(fence.ReplaceAllString(text, ""), -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(name), target[1]))
			assert.NoError(t, err, name)
		}
	}
}

func TestValuesInTheManualRender(t *testing.T) {
	set, err := generator.Load()
	require.NoError(t, err)
	charts, err := set.ChartsWithTemplates()
	require.NoError(t, err)
	isValues := regexp.MustCompile(`^(engine|tiers|rules):`)
	rendered := 0
	for name, text := range manual(t) {
		for _, block := range fence.FindAllStringSubmatch(text, -1) {
			if block[1] != "yaml" || !isValues.MatchString(block[2]) || strings.Contains(block[2], "...") {
				continue
			}
			v, err := values.Parse(name, []byte(block[2]))
			require.NoError(t, err)
			_, err = render.Render(charts, v, render.Options{Engine: "cel"})
			assert.NoError(t, err)
			rendered++
		}
	}
	require.GreaterOrEqual(t, rendered, len(set.Policies()), "each policy's page has an example")
}
