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
)

func manual(t *testing.T) map[string]string {
	pages := map[string]string{}
	for _, pattern := range []string{"../../*.md", "../../docs/*.md", "../../docs/policies/*.md"} {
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
