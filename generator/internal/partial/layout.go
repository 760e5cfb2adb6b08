package partial

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Part is a piece of an expression: Text, or a hole that names a parameter.
type Part struct {
	Text string `json:"text,omitempty"`
	// Literal is for the value as CEL, and Word for the value between quotes that are there already.
	Literal string `json:"literal,omitempty"`
	Word    string `json:"word,omitempty"`
	// Variable is for reading the variable of that name.
	Variable string `json:"variable,omitempty"`
	// Each is for Parts once for every entry of the parameter, with Text between. Among those parts, a hole whose Entry is
	// that of this part is for the Word of that name in the entry or, with none, for the whole entry.
	Each  string `json:"each,omitempty"`
	Entry string `json:"entry,omitempty"`
	Parts []Part `json:"parts,omitempty"`
	// Path is for valueAt from Root, which is object or oldObject. With By, a variable that is a string, the parameter maps
	// such strings to paths. Further lines start at Indent.
	Path   string `json:"path,omitempty"`
	Root   string `json:"root,omitempty"`
	By     string `json:"by,omitempty"`
	Indent int    `json:"indent,omitempty"`
}

const (
	// lineWidth leaves room within 140 columns for YAML's indentation, closing brackets, and holes that are longer than guessed.
	lineWidth = 128
	wordWidth = 16
)

// doc is text with places where a line may end.
type doc struct {
	text string
	// hole is nil but for a hole. One for Each has the items that are repeated.
	hole  *Part
	items []doc
	// gap stands between items that share a line. A line may end only at a gap, if breaks is set.
	gap    string
	breaks bool
	// flush starts further lines where the enclosing document's first line starts, and no deeper.
	flush bool
	// clings lets it follow an item of several lines on the last of them. It is too slight to be taken for a part of that.
	clings bool
	width  int
}

func word(text string) doc { return doc{text: text, width: utf8.RuneCountInString(text)} }

func hole(part Part, width int) doc { return doc{hole: &part, width: width} }

// repeated has a document once for each entry of a parameter. Each but the first starts a line, between end and start.
func repeated(part Part, end, start string, each doc) doc {
	part.Text = end + "\n" + start
	return doc{hole: &part, items: []doc{each}, width: each.width}
}

func row(items ...doc) doc { return joined(doc{items: items}) }

// packed fills each line with as many items as fit.
func packed(gap string, items ...doc) doc { return joined(doc{items: items, gap: gap, breaks: true}) }

func joined(d doc) doc {
	for i, item := range d.items {
		d.width += item.width + min(i, 1)*len(d.gap)
	}
	return d
}

// page is parts being written.
type page struct {
	parts []Part
	text  strings.Builder
	limit int
	// column is where the next character goes, and indent where the line started.
	column, indent int
}

// write puts a document on the page. after is the width of what must follow it on its last line.
func (p *page) write(d doc, after int) {
	switch {
	case d.hole == nil:
		p.text.WriteString(d.text)
		p.column += utf8.RuneCountInString(d.text)
	case d.hole.Each != "":
		p.repeat(d, after)
		return
	default:
		part := *d.hole
		if p.flush(); part.Path != "" {
			part.Indent = p.indent + 2
		}
		p.parts, p.column = append(p.parts, part), p.column+d.width
	}
	fits, indent, start := p.column+d.width+after <= p.limit, p.indent+2, p.indent
	if d.flush {
		indent = start
	}
	// wrapped says that the item before has several lines. What followed it on its last one would seem to belong to it.
	wrapped := false
	for i, item := range d.items {
		following := after
		if i+1 < len(d.items) {
			following = 0
			if next := d.items[i+1]; !d.breaks && next.items == nil {
				following = next.width
			}
		}
		switch {
		case i == 0:
		case d.breaks && !fits && (wrapped && !item.clings || p.column+len(d.gap)+item.width+following > p.limit):
			p.text.WriteString("\n" + strings.Repeat(" ", indent))
			p.column, p.indent = indent, indent
		default:
			p.text.WriteString(d.gap)
			p.column += len(d.gap)
		}
		if item.flush {
			p.indent = start
		}
		wrapped = wrapped && item.clings || p.column+item.width > p.limit
		if line := p.indent; i == 0 && d.breaks && !d.flush && d.gap != "" && wrapped && len(d.items) > 1 {
			// Its further lines go deeper than those of the items after it.
			p.indent = line + 2
		}
		p.write(item, following)
	}
}

func (p *page) repeat(d doc, after int) {
	p.flush()
	part := *d.hole
	part.Text = strings.Replace(part.Text, "\n", "\n"+strings.Repeat(" ", p.indent+1), 1)
	inner := &page{limit: p.limit, column: max(p.column, p.indent+4), indent: p.indent}
	inner.write(d.items[0], after)
	inner.flush()
	part.Parts = inner.parts
	p.parts, p.column = append(p.parts, part), inner.column
}

func (p *page) flush() {
	if p.text.Len() > 0 {
		p.parts = append(p.parts, Part{Text: p.text.String()})
		p.text.Reset()
	}
}

func printed(n *node, limit int) []Part {
	p := &page{limit: limit}
	p.write(printer{map[*local]string{}, map[*local]bool{}}.print(n), 0)
	p.flush()
	return p.parts
}

func layOut(n *node) []Part { return printed(n, lineWidth) }

// flat is n on one line, with a name for each hole. It has none for a local that n does not bind, so same compares nodes.
func flat(n *node) string {
	var out strings.Builder
	for _, part := range printed(n, 1<<30) {
		if out.WriteString(part.Text); part.Text == "" || part.Each != "" {
			fmt.Fprintf(&out, "<%v>", part)
		}
	}
	return out.String()
}
