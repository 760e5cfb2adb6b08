package yamlfile

import (
	"encoding/json"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"
)

// JSON gives a checked node as kubectl and Helm read it. The library that keeps positions reads YAML 1.2, and theirs
// reads 1.1, in which `yes` is true, `010` is 8 and a date is text. So the node is written out again for theirs.
func JSON(node *yaml.Node) (json.RawMessage, error) {
	text, err := yaml.Marshal(Standalone(node))
	if err != nil {
		return nil, err
	}
	return kubeyaml.YAMLToJSON(text)
}

// Standalone copies a checked node without its aliases, merges and comments, so that it can be written by itself.
func Standalone(node *yaml.Node) *yaml.Node {
	node = Resolve(node)
	copied := &yaml.Node{Kind: node.Kind, Tag: node.Tag, Value: node.Value, Style: node.Style &^ yaml.FlowStyle, Line: node.Line, Column: node.Column}
	if node.Kind == yaml.ScalarNode && node.Style == 0 {
		// The tag is only what YAML 1.2 made of the text.
		copied.Tag = ""
	} else if node.Kind == yaml.ScalarNode && node.Style&yaml.TaggedStyle == 0 {
		// The library does not always write a block scalar back as it read it.
		copied.Style = yaml.DoubleQuotedStyle
	}
	for _, field := range Fields(node) {
		copied.Content = append(copied.Content, Standalone(field.Key), Standalone(field.Value))
	}
	if node.Kind == yaml.SequenceNode {
		for _, item := range node.Content {
			copied.Content = append(copied.Content, Standalone(item))
		}
	}
	return copied
}
