package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	kjson "sigs.k8s.io/json"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/yamlfile"
)

type origin struct {
	file      string
	inFolder  bool // found, not named, so it may be some other tool's file
	amongData bool // found in a Tree, where it may not even parse
	piped     bool // beside a Tree, where it may come from `helm template`

	placer        Placer
	kustomization string
}

type role int

const (
	wholeDocument role = iota
	yamlItem           // parses as a sequence of one
	jsonItem
)

// chunk is a piece of a file that parses by itself, or else a failure to get one.
type chunk struct {
	origin
	role     role
	json     bool
	text     []byte
	itemKind kind // what an item is if it does not say
	inList   bool // whether it is an item of what is known to be a list of objects
	remarks  *Item

	line, column int // how many lie before the text
	// A list whose items were cut out lacks gap lines after its first gapAfter.
	gapAfter, gap int

	once   sync.Once
	parsed tree
}

func failure(err diag.Error) *chunk { return &chunk{remarks: &Item{Problems: diag.List{err}}} }

// pos turns a place in the text into one in the file.
func (c *chunk) pos(line, column int) diag.Pos {
	if line == 1 && column > 0 {
		column += c.column
	}
	if line > c.gapAfter {
		line += c.gap
	}
	return diag.Pos{File: c.file, Line: c.line + line, Col: column}
}

func (c *chunk) posAt(offset int) diag.Pos {
	before := c.text[:min(max(offset, 0), len(c.text))]
	return c.pos(1+bytes.Count(before, []byte("\n")), 1+utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]))
}

// value is one parsed document of a chunk. There is more than one only where lines end in something other than \n.
type value struct {
	data any
	pos  diag.Pos
}

// parse returns the chunk's values, and what there is to say about them.
func (c *chunk) parse() ([]value, Item) {
	if !utf8.Valid(c.text) {
		offset := 0
		for r, size := utf8.DecodeRune(c.text); r != utf8.RuneError || size > 1; r, size = utf8.DecodeRune(c.text[offset:]) {
			offset += size
		}
		return nil, problem(c.posAt(offset), "the text is not UTF-8", "save the file as UTF-8")
	}
	if len(c.text) > MaxSeparators && separators(c.text) > MaxSeparators {
		return nil, problem(c.pos(1, 0), fmt.Sprintf("the document has more than %d lines, commas and brackets", MaxSeparators), "")
	}
	if c.json {
		return c.parseJSON()
	}
	return c.parseYAML()
}

func separators(text []byte) int {
	count := 0
	for _, separator := range []string{"\n", "\r", ",", "[", "{", "- - ", "? "} {
		count += bytes.Count(text, []byte(separator))
	}
	return count - bytes.Count(text, []byte("\r\n"))
}

func problem(pos diag.Pos, text, fix string) Item {
	return Item{Problems: diag.List{{Pos: pos, Problem: text, Fix: fix}}}
}

func (c *chunk) parseJSON() ([]value, Item) {
	var data any
	duplicates, err := kjson.UnmarshalStrict(c.text, &data, kjson.DisallowDuplicateFields)
	if err == nil && len(duplicates) == 0 {
		return []value{{wholeNumbers(data), c.pos(1, 1)}}, Item{}
	}
	// YAML is near enough a superset to give a duplicate's position, and kubectl too tries it on broken JSON.
	if !c.tree().invalid {
		return c.parseYAML()
	}
	if err == nil {
		return nil, problem(c.pos(1, 1), duplicates[0].Error(), "keep one of them")
	}
	_, offset := kjson.SyntaxErrorOffset(err)
	return nil, problem(c.posAt(int(offset)-1), "invalid JSON: "+err.Error(), "")
}

func (c *chunk) parseYAML() ([]value, Item) {
	t := c.tree()
	if t.problems != nil {
		return nil, Item{Problems: t.problems}
	}
	values := make([]value, len(t.roots))
	for i, root := range t.roots {
		convert := converter{file: c.file}
		values[i] = value{convert.value(root), convert.pos(root)}
		if convert.problems != nil {
			return nil, Item{Problems: convert.problems}
		}
	}
	return values, Item{Notes: t.notes}
}

// tree is a chunk as the YAML library reads it, with the file's positions. If it has problems, it has no roots.
type tree struct {
	roots           []*yaml.Node
	problems, notes diag.List
	invalid         bool // not YAML at all
}

func (c *chunk) tree() *tree {
	c.once.Do(func() { c.parsed = c.buildTree() })
	return &c.parsed
}

func (c *chunk) buildTree() tree {
	var t tree
	decoder := yaml.NewDecoder(bytes.NewReader(c.text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return t
		} else if err != nil {
			syntax := yamlfile.SyntaxError(c.file, 0, err)
			syntax.Pos = c.pos(syntax.Pos.Line, 0)
			syntax.Fix = likelyFix(c.text)
			return tree{problems: diag.List{syntax}, invalid: true}
		}
		root := document.Content[0]
		c.place(root, &t.notes)
		if t.problems.Merge(yamlfile.Check(c.file, root)); t.problems != nil {
			return tree{problems: t.problems}
		}
		t.roots = append(t.roots, root)
	}
}

// likelyFix names the usual causes that the library's message does not, and that are hard to see.
func likelyFix(text []byte) string {
	switch {
	case bytes.Contains(text, []byte("{{")):
		return "if this is a template, render it first"
	case bytes.Contains(text, []byte("\n\t")):
		return "indent with spaces, not tabs"
	case bytes.Contains(text, []byte("\u00a0")):
		return "replace the no-break spaces with plain ones"
	default:
		return ""
	}
}

// place gives nodes the file's positions. It also drops a key that is repeated with the same value, as charts often do
// with labels: that has only one reading.
func (c *chunk) place(node *yaml.Node, notes *diag.List) {
	pos := c.pos(node.Line, node.Column)
	node.Line, node.Column = pos.Line, pos.Col
	for _, child := range node.Content {
		c.place(child, notes)
	}
	const largestCompared = 2 * 64 // the search is quadratic
	if node.Kind != yaml.MappingNode || len(node.Content) > largestCompared {
		return
	}
	for i := 2; i < len(node.Content); i += 2 {
		for j, key := 0, node.Content[i]; j < i; j += 2 {
			if sameScalar(node.Content[j], key) && sameScalar(node.Content[j+1], node.Content[i+1]) {
				notes.Add(diag.Pos{File: c.file, Line: key.Line, Col: key.Column}, duplicateKey(key.Value)+", with the same value", "keep one of them")
				node.Content = slices.Delete(node.Content, i, i+2)
				i -= 2
				break
			}
		}
	}
}

func sameScalar(a, b *yaml.Node) bool {
	if a.Value != b.Value || a.Kind != yaml.ScalarNode || b.Kind != yaml.ScalarNode {
		return false
	}
	first, firstErr := scalar(a)
	second, secondErr := scalar(b)
	return firstErr == nil && secondErr == nil && first == second
}
