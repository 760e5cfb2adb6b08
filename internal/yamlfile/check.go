package yamlfile

import (
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/lockstep/lockstep/internal/diag"
)

const (
	// MaxDepth is the deepest nesting that Check takes. The largest CRDs reach about 40.
	MaxDepth = 200
	// MaxAliased is how many nodes aliases may add to one document.
	MaxAliased = 1_000_000
)

// Check refuses repeated keys, keys that are not scalars, and a tree that is too deep or that aliases blow up. After it,
// walking the tree through its aliases is bounded.
func Check(name string, root *yaml.Node) error {
	c := checker{name: name}
	c.walk(root, 0, nil)
	return c.problems.Err()
}

type checker struct {
	name     string
	aliased  int
	stopped  bool
	problems diag.List
}

// walk visits node; via is the outermost alias that led to it, if any.
func (c *checker) walk(node *yaml.Node, depth int, via *yaml.Node) {
	if via != nil {
		c.aliased++
	}
	switch {
	case c.stopped:
	case depth > MaxDepth:
		c.stop(node, fmt.Sprintf("nested more than %d levels deep", MaxDepth))
	case c.aliased > MaxAliased:
		c.stop(via, fmt.Sprintf("aliases expand to more than %d values", MaxAliased))
	case node.Kind == yaml.AliasNode:
		if via == nil {
			via = node
		}
		c.walk(node.Alias, depth+1, via)
	default:
		if node.Kind == yaml.MappingNode && via == nil {
			c.checkKeys(node)
		}
		for _, child := range node.Content {
			c.walk(child, depth+1, via)
		}
	}
}

func (c *checker) stop(node *yaml.Node, problem string) {
	c.stopped = true
	c.problems.Add(position(c.name, node), problem, "")
}

func (c *checker) checkKeys(mapping *yaml.Node) {
	lines := make(map[string]int, len(mapping.Content)/2)
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key, pos := Resolve(mapping.Content[i]), position(c.name, mapping.Content[i])
		first, repeated := lines[key.Value]
		switch {
		case key.Kind != yaml.ScalarNode:
			c.problems.Add(pos, "a key must be plain text", "quote it, or render the file first if it is a template")
		case isMerge(key):
			for _, source := range mergeSources(mapping.Content[i+1]) {
				if source.Kind != yaml.MappingNode {
					c.problems.Add(pos, "<< takes a mapping or a list of mappings", "")
				}
			}
		case repeated:
			c.problems.Add(pos, fmt.Sprintf("duplicate key %q, first at line %d", key.Value, first), "keep one of them")
		default:
			lines[key.Value] = pos.Line
		}
	}
}
