package yamlfile

import (
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/lockstep/lockstep/internal/diag"
)

// PosIn is the place in the file of the rune at offset in a scalar's value.
//
// YAML's five scalar styles differ only in white space, quotes and escapes, so the value's other characters appear in
// the file in the same order. Walking both finds the place without knowing the style's folding rules.
func (f *File) PosIn(scalar *yaml.Node, offset int) diag.Pos {
	c := cursor{text: f.Text, pos: diag.Pos{File: f.Name, Line: 1, Col: 1}}
	for !c.done() && (c.pos.Line < scalar.Line || c.pos.Col < scalar.Column) {
		c.next()
	}
	for !c.done() && (scalar.Anchor != "" && c.peek() == '&' || scalar.Style&yaml.TaggedStyle != 0 && c.peek() == '!') {
		c.skipWhile(func(r rune) bool { return !unicode.IsSpace(r) })
		c.skipWhile(unicode.IsSpace)
	}
	switch {
	case scalar.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		c.skipWhile(func(r rune) bool { return r != '\n' })
	case scalar.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		c.next()
	}
	for i, r := range []rune(scalar.Value) {
		if unicode.IsSpace(r) {
			continue
		}
		for !c.done() && c.peek() != r {
			c.next()
		}
		if c.done() { // a numeric escape hid the character
			return f.Pos(scalar)
		}
		if i >= offset {
			break
		}
		c.next()
		if r == '\'' && scalar.Style&yaml.SingleQuotedStyle != 0 {
			c.next()
		}
	}
	return c.pos
}

type cursor struct {
	text []byte
	pos  diag.Pos
}

func (c *cursor) done() bool { return len(c.text) == 0 }

func (c *cursor) peek() rune {
	r, _ := utf8.DecodeRune(c.text)
	return r
}

func (c *cursor) next() {
	r, size := utf8.DecodeRune(c.text)
	c.text = c.text[size:]
	if c.pos.Col++; r == '\n' {
		c.pos.Line, c.pos.Col = c.pos.Line+1, 1
	}
}

func (c *cursor) skipWhile(skip func(rune) bool) {
	for !c.done() && skip(c.peek()) {
		c.next()
	}
}
