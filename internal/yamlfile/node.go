package yamlfile

import (
	"strconv"

	"go.yaml.in/yaml/v3"
)

// Field is one entry of a mapping.
type Field struct {
	Key   *yaml.Node
	Value *yaml.Node
}

// Resolve follows an alias.
func Resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// IsNull reports whether node is null, `~` or nothing at all.
func IsNull(node *yaml.Node) bool {
	return Resolve(node).ShortTag() == "!!null"
}

// Fields lists a checked mapping's entries, its own first and then those that `<<` brings, with aliases followed.
// Any other node has none.
func Fields(node *yaml.Node) []Field {
	node = Resolve(node)
	if node.Kind != yaml.MappingNode {
		return nil
	}
	var fields, merged []Field
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := Resolve(node.Content[i]), Resolve(node.Content[i+1])
		if !isMerge(key) {
			fields = append(fields, Field{key, value})
			continue
		}
		for _, source := range mergeSources(value) {
			merged = append(merged, Fields(source)...)
		}
	}
	if len(merged) == 0 {
		return fields
	}
	seen := map[string]bool{}
	var unique []Field
	for _, field := range append(fields, merged...) {
		if !seen[field.Key.Value] {
			seen[field.Key.Value] = true
			unique = append(unique, field)
		}
	}
	return unique
}

// Find follows keys and list indexes from node as far as they lead. It returns the last entry reached, and whether
// that is the end of the path. A list's item is its own key.
func Find(node *yaml.Node, path ...string) (Field, bool) {
	at := Field{node, Resolve(node)}
	for _, step := range path {
		next, found := child(at.Value, step)
		if !found {
			return at, false
		}
		at = next
	}
	return at, true
}

func child(node *yaml.Node, step string) (Field, bool) {
	if i, err := strconv.Atoi(step); err == nil && node.Kind == yaml.SequenceNode && i >= 0 && i < len(node.Content) {
		return Field{node.Content[i], Resolve(node.Content[i])}, true
	}
	for _, field := range Fields(node) {
		if field.Key.Value == step {
			return field, true
		}
	}
	return Field{}, false
}

func isMerge(key *yaml.Node) bool {
	return key.Value == "<<" && key.ShortTag() == "!!merge"
}

func mergeSources(value *yaml.Node) []*yaml.Node {
	value = Resolve(value)
	if value.Kind != yaml.SequenceNode {
		return []*yaml.Node{value}
	}
	sources := make([]*yaml.Node, len(value.Content))
	for i, item := range value.Content {
		sources[i] = Resolve(item)
	}
	return sources
}
