package manifest

import (
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/yamlfile"
)

// converter turns a tree that has passed yamlfile.Check into JSON values. Aliases become copies, so that a change to one
// container does not show in another.
type converter struct {
	file     string
	bytes    int
	problems diag.List
}

func (c *converter) pos(node *yaml.Node) diag.Pos {
	return diag.Pos{File: c.file, Line: node.Line, Col: node.Column}
}

func (c *converter) value(node *yaml.Node) any {
	if c.problems != nil {
		return nil
	}
	switch node = yamlfile.Resolve(node); node.Kind {
	case yaml.MappingNode:
		return c.mapping(node)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = c.value(item)
		}
		return items
	}
	if !c.count(node) {
		return nil
	}
	data, err := scalar(node)
	if err != nil {
		c.problems.Add(c.pos(node), err.Error(), "")
	}
	return data
}

func (c *converter) count(node *yaml.Node) bool {
	if c.bytes += len(node.Value); c.bytes > MaxExpandedBytes {
		c.problems.Add(c.pos(node), fmt.Sprintf("aliases expand to more than %d MiB", MaxExpandedBytes>>20), "")
	}
	return c.problems == nil
}

// mapping applies merge keys where they stand, as kubectl does: against the YAML standard, `<<` overrides the keys above it.
func (c *converter) mapping(node *yaml.Node) map[string]any {
	out := make(map[string]any, len(node.Content)/2)
	var merged map[string]bool
	for i := 0; i < len(node.Content) && c.problems == nil; i += 2 {
		keyNode, valueNode := yamlfile.Resolve(node.Content[i]), node.Content[i+1]
		if keyNode.Value == "<<" && keyNode.ShortTag() == "!!merge" {
			brought := c.merge(valueNode)
			if merged == nil {
				merged = map[string]bool{}
			}
			for key, item := range brought {
				out[key], merged[key] = item, true
			}
			continue
		}
		if !c.count(keyNode) {
			break
		}
		key, err := keyText(keyNode)
		if _, repeated := out[key]; err != nil {
			c.problems.Add(c.pos(keyNode), err.Error(), "quote it")
		} else if repeated && !merged[key] {
			// Only spellings such as `yes` and `true` get here.
			c.problems.Add(c.pos(keyNode), duplicateKey(key), "quote it")
		}
		out[key] = c.value(valueNode)
		delete(merged, key)
	}
	return out
}

// merge returns the entries that a merge key brings. In a list of mappings, the first wins.
func (c *converter) merge(node *yaml.Node) map[string]any {
	sources := []*yaml.Node{node}
	if resolved := yamlfile.Resolve(node); resolved.Kind == yaml.SequenceNode {
		sources = resolved.Content
	}
	brought := map[string]any{}
	for _, source := range slices.Backward(sources) {
		entries, _ := c.value(source).(map[string]any)
		maps.Copy(brought, entries)
	}
	return brought
}

func duplicateKey(key string) string { return fmt.Sprintf("duplicate key %q", key) }
