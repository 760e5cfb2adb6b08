package values

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/yamlfile"
)

var (
	// plainText matches scalars that are a string to every YAML reader, which spares asking Helm's about each.
	plainText = regexp.MustCompile(`^[a-zA-Z].{5}`)
	octal     = regexp.MustCompile(`^[-+]?0[0-9_]+$`)
)

// converter writes a checked tree as JSON.
type converter struct {
	source *yamlfile.File
	out    bytes.Buffer
	// plain remembers unquoted scalars: thousands of tenants repeat a few.
	plain    map[string]json.RawMessage
	problems diag.List
}

func (c *converter) convert(node *yaml.Node) {
	switch node = yamlfile.Resolve(node); node.Kind {
	case yaml.MappingNode:
		c.checkMerges(node)
		c.out.WriteByte('{')
		for i, field := range yamlfile.Fields(node) {
			c.separate(i)
			key := quote(field.Key.Value)
			if read := c.scalar(field.Key); !bytes.Equal(read, key) && string(read) != field.Key.Value {
				c.problems.Add(c.source.Pos(field.Key), fmt.Sprintf("Helm reads the key %s as %s", field.Key.Value, read), "put it in quotes")
			}
			c.out.Write(key)
			c.out.WriteByte(':')
			c.convert(field.Value)
		}
		c.out.WriteByte('}')
	case yaml.SequenceNode:
		c.out.WriteByte('[')
		for i, item := range node.Content {
			c.separate(i)
			c.convert(item)
		}
		c.out.WriteByte(']')
	default:
		value := c.scalar(node)
		if decimal, err := strconv.ParseFloat(node.Value, 64); node.Style == 0 && octal.MatchString(node.Value) && err == nil &&
			string(value) != strconv.FormatFloat(decimal, 'f', -1, 64) {
			c.problems.Add(c.source.Pos(node), fmt.Sprintf("Helm reads %s as octal, which is %s", node.Value, value), "drop the leading zero")
		}
		c.out.Write(value)
	}
}

// checkMerges refuses a key that a later << repeats. YAML says that the key wins, but Helm's reader lets the merge win.
func (c *converter) checkMerges(mapping *yaml.Node) {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].ShortTag() != "!!merge" {
			continue
		}
		merged := &yaml.Node{Kind: yaml.MappingNode, Content: mapping.Content[i : i+2]}
		for _, field := range yamlfile.Fields(&yaml.Node{Kind: yaml.MappingNode, Content: mapping.Content[:i]}) {
			if _, repeated := yamlfile.Find(merged, field.Key.Value); repeated {
				c.problems.Add(c.source.Pos(mapping.Content[i]), fmt.Sprintf("Helm lets this << replace the key %q above it", field.Key.Value),
					"move the << to the top of its mapping")
			}
		}
	}
}

func (c *converter) separate(index int) {
	if index > 0 {
		c.out.WriteByte(',')
	}
}

func (c *converter) scalar(node *yaml.Node) json.RawMessage {
	if node.Style&yaml.TaggedStyle == 0 && (node.Style != 0 || plainText.MatchString(node.Value)) {
		return quote(node.Value)
	}
	if known, found := c.plain[node.Value]; found && node.Style == 0 {
		return known
	}
	value, err := yamlfile.JSON(node)
	if err != nil {
		c.problems.Add(c.source.Pos(node), node.Value+" cannot be a value", "put it in quotes")
	} else if node.Style == 0 {
		c.plain[node.Value] = value
	}
	return value
}

func quote(text string) json.RawMessage {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}
