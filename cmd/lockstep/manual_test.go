package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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

// anchors gives a page's headings as GitHub links to them.
func anchors(page string) []string {
	heading, link, dropped := regexp.MustCompile(`(?m)^#+ (.*)$`), regexp.MustCompile(`\]\([^)]*\)`), regexp.MustCompile(`[^-_ \pL\pN]`)
	var all []string
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(anyFence.ReplaceAllString(page, ""), -1) {
		name := strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(link.ReplaceAllString(match[1], "")), ""), " ", "-")
		if seen[name]++; seen[name] > 1 {
			name += fmt.Sprint("-", seen[name]-1)
		}
		all = append(all, name)
	}
	return all
}

var anyFence = regexp.MustCompile("(?ms)^ *```.*?^ *```$")

// brokenLinks follows each link that stays in the repository.
func brokenLinks(name, page string) []string {
	var broken []string
	prose := regexp.MustCompile("`[^`\n]*`").ReplaceAllString(anyFence.ReplaceAllString(page, ""), "")
	for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(prose, -1) {
		target, anchor := filepath.Join(filepath.Dir(name), link[1]), link[2]
		text := []byte(page)
		_, err := os.Stat(target)
		if err == nil && link[1] != "" && anchor != "" {
			text, err = os.ReadFile(target)
		}
		if err != nil || anchor != "" && !slices.Contains(anchors(string(text)), anchor) {
			broken = append(broken, strings.Trim(link[0], "]()"))
		}
	}
	return broken
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	for name, text := range manual(t) {
		assert.Empty(t, brokenLinks(name, text), name)
	}
	const page = "# A `b`, c\n## A b c\n```\n# code\n```\n[](#a-b-c) [](#a-b-c-1) [](#code) [](README.md#lockstep) [](README.md#none) [](none.md) [](https://example.com/#x)"
	assert.Equal(t, []string{"#code", "README.md#none", "none.md"}, brokenLinks("../../page.md", page))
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
