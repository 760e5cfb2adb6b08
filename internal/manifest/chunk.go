package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/yamlfile"
)

type origin struct {
	file      string
	inFolder  bool // found, not named, so it may be some other tool's file
	amongData bool // found in a Tree, where it may not even parse
	piped     bool // beside a Tree, where it may come from `helm template`
	previewed bool // a pipe, of which only the first documents are wanted

	placer        Placer
	kustomization string
}

// chunk is the text of a document, or else a failure to get one.
type chunk struct {
	origin
	json    bool
	text    []byte
	remarks *Item

	line, column int // how many lie before the text

	once   sync.Once
	parsed tree
}

func failure(err diag.Error) *chunk { return &chunk{remarks: &Item{Problems: diag.List{err}}} }

// pos turns a place in the text into one in the file.
func (c *chunk) pos(line, column int) diag.Pos {
	if line == 1 && column > 0 {
		column += c.column
	}
	return diag.Pos{File: c.file, Line: c.line + line, Col: column}
}

// start is the offset at which the comments above the document end.
func (c *chunk) start() int {
	rest := c.text
	for {
		rest = bytes.TrimLeft(rest, " \t\r\n\ufeff")
		if !bytes.HasPrefix(rest, []byte("#")) && !bytes.HasPrefix(rest, []byte("%YAML")) {
			return len(c.text) - len(rest)
		}
		end := bytes.IndexAny(rest, "\r\n\u0085\u2028\u2029")
		if end < 0 {
			return len(c.text)
		}
		rest = rest[end:]
	}
}

func (c *chunk) posAt(offset int) diag.Pos {
	line, column := advance(c.line, c.column, c.text[:offset])
	return diag.Pos{File: c.file, Line: line + 1, Col: column + 1}
}

// tree is a chunk as the YAML library that keeps positions reads it. It is built only when a position is asked for.
type tree struct {
	roots           []*yaml.Node
	problems, notes diag.List
}

func (c *chunk) tree() *tree {
	c.once.Do(func() { c.parsed = c.buildTree() })
	return &c.parsed
}

func (c *chunk) buildTree() tree {
	var t tree
	for decoder := yaml.NewDecoder(bytes.NewReader(c.text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return t
		} else if err != nil {
			return tree{problems: diag.List{c.syntaxError(err)}}
		}
		root := document.Content[0]
		c.place(root, &t.notes)
		if t.problems.Merge(yamlfile.Check(c.file, root)); t.problems != nil {
			return tree{problems: t.problems}
		}
		t.roots = append(t.roots, root)
	}
}

// jsonStart tells JSON from YAML's flow style, in which people do not quote keys.
var jsonStart = regexp.MustCompile(`^[\s[]*\{\s*["/]`)

// syntaxError also names the usual causes that the library's message does not, and that are hard to see.
func (c *chunk) syntaxError(err error) diag.Error {
	if broken := new(json.SyntaxError); jsonStart.Match(c.text) && errors.As(json.Unmarshal(c.text, new(any)), &broken) {
		return diag.Error{Pos: c.posAt(int(broken.Offset) - 1), Problem: "invalid JSON: " + broken.Error()}
	}
	e := yamlfile.SyntaxError(c.file, c.line, err)
	for _, cause := range [][2]string{
		{"```", "remove the Markdown fence"},
		{"{{", "if this is a template, render it first"},
		{"\n\ufeff", "remove the byte order mark that joining two files has left"},
		{"\n\t", "indent with spaces, not tabs"},
		{"\u00a0", "replace the no-break spaces with plain ones"},
	} {
		if bytes.Contains(c.text, []byte(cause[0])) {
			e.Fix = cause[1]
			break
		}
	}
	return e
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
				notes.Add(diag.Pos{File: c.file, Line: key.Line, Col: key.Column}, fmt.Sprintf("duplicate key %q, with the same value", key.Value), "keep one of them")
				node.Content = slices.Delete(node.Content, i, i+2)
				i -= 2
				break
			}
		}
	}
}

func sameScalar(a, b *yaml.Node) bool {
	return a.Value == b.Value && a.Kind == yaml.ScalarNode && b.Kind == yaml.ScalarNode && a.ShortTag() == b.ShortTag()
}
