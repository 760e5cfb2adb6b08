package crd

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/lockstep/lockstep/internal/yamlfile"
)

const (
	rulesKey = "x-kubernetes-validations"
	// mark ends each rule that lockstep adds. As a CEL comment it survives a trip through the API server.
	mark = " // lockstep"
)

// replaceRules puts rules in place of the marked ones in a schema, and reports whether there were any of either.
func replaceRules(schema *yaml.Node, rules []apiextensionsv1.ValidationRule) bool {
	var before []*yaml.Node
	if list, found := yamlfile.Find(schema, rulesKey); found {
		before = list.Value.Content
	}
	kept := slices.DeleteFunc(slices.Clone(before), func(entry *yaml.Node) bool {
		rule, _ := yamlfile.Find(entry, "rule")
		return strings.HasSuffix(rule.Value.Value, mark)
	})
	if len(kept) == len(before) && len(rules) == 0 {
		return false
	}
	for _, rule := range rules {
		kept = append(kept, &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{
			scalar("rule"), scalar(rule.Rule + mark), scalar("message"), scalar(rule.Message),
		}})
	}

	at := 0
	for at < len(schema.Content) && schema.Content[at].Value != rulesKey {
		at += 2
	}
	if at == len(schema.Content) {
		schema.Content = append(schema.Content, scalar(rulesKey), &yaml.Node{})
	}
	if len(kept) == 0 {
		schema.Content = slices.Delete(schema.Content, at, at+2)
	} else {
		schema.Content[at+1] = &yaml.Node{Kind: yaml.SequenceNode, Content: kept, Anchor: schema.Content[at+1].Anchor}
	}
	return true
}

func scalar(text string) *yaml.Node {
	node := &yaml.Node{}
	node.SetString(text)
	return node
}

// restyle avoids the forms that the YAML library does not write back as it read them. JSON becomes block YAML, since
// kubectl takes a file that starts with a brace for strict JSON.
func restyle(node *yaml.Node, fromJSON bool) {
	if node.Style&yaml.FoldedStyle != 0 {
		node.Style = node.Style&^yaml.FoldedStyle | yaml.LiteralStyle
	}
	if node.Tag == "!!merge" {
		node.Tag = ""
	}
	if fromJSON {
		node.Style &^= yaml.FlowStyle
	}
	for _, child := range node.Content {
		restyle(child, fromJSON)
	}
}
