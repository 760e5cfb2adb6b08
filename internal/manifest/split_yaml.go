package manifest

import (
	"bufio"
	"bytes"
	"errors"
	"slices"
)

// wholeListBytes is the size up to which a YAML list is parsed in one piece. One with anchors stays whole up to
// MaxBytes, since an item may refer to an earlier one.
const wholeListBytes = 256 << 10

// readLine appends the next line to text. It returns text as it was at the end of the file, and stops short past MaxBytes.
func (s *splitter) readLine(text []byte) []byte {
	for {
		part, err := s.in.ReadSlice('\n')
		text = append(text, part...)
		if !errors.Is(err, bufio.ErrBufferFull) || len(text) > MaxBytes {
			s.line, s.column = s.line+1, 0
			return text
		}
	}
}

// atMarker reports whether the next line is --- or ..., which end a document even inside a quoted or block scalar.
func (s *splitter) atMarker() bool {
	head, _ := s.in.Peek(7)
	if len(head) < 3 || head[0] != '-' && head[0] != '.' && head[0] != 0xef {
		return false
	}
	head = bytes.TrimPrefix(head, byteOrderMark())
	return (bytes.HasPrefix(head, []byte("---")) || bytes.HasPrefix(head, []byte("..."))) && (len(head) == 3 || isSpace(head[3]))
}

func isSpace(b byte) bool { return b == ' ' || b == '\n' || b == '\r' || b == '\t' }

// isBlank reports whether a line, or the rest of one, holds no more than a comment.
func isBlank(line []byte) bool {
	line = bytes.TrimLeft(line, " \t\r\n")
	// To YAML these end a line too, and what follows them is no comment.
	return len(line) == 0 || line[0] == '#' && !bytes.ContainsAny(bytes.TrimRight(line, "\r\n"), "\r\u0085\u2028\u2029")
}

// yaml reads up to the next document marker.
func (s *splitter) yaml() {
	c, text := s.start(wholeDocument), s.scratch[:0]
	defer func() { s.scratch = text }()

	marked := s.atMarker()
	if marked && s.origin.piped {
		s.origin.placer, c.placer = nil, nil
	}
	if text = s.readLine(text); len(text) == 0 {
		s.done = true
		return
	}
	if len(text) <= MaxBytes && (marked && isBlank(text[3:]) || isBlank(text) || bytes.HasPrefix(text, []byte("%YAML")) && isBlank(bytes.TrimLeft(text[5:], " .0123456789"))) {
		s.noteSource(text)
		return // what follows may be JSON
	}

	items := -1 // where the lines after the top-level `items:` start, while they last
	anchored := false
	for lineStart := 0; lineStart < len(text); {
		line := text[lineStart:]
		if items >= 0 && endsItems(line) {
			items = -1
		}
		if bytes.HasPrefix(line, []byte("items:")) && isBlank(line[len("items:"):]) {
			items = len(text)
		}
		anchored = anchored || bytes.Contains(line, []byte(" &")) && (bytes.Contains(line, []byte(": &")) || bytes.Contains(line, []byte("- &")))
		if items >= 0 && items < len(text) && (len(text) > wholeListBytes && !anchored || len(text) > MaxBytes-readBytes) {
			s.yamlList(c, text, items)
			return
		}
		if len(text) > MaxBytes {
			s.tooLarge(c)
			return
		}
		if lineStart = len(text); !s.atMarker() {
			text = s.readLine(text)
		}
	}
	c.text = bytes.Clone(text)
	s.emit(c)
}

// endsItems reports whether a line starts the list's next field.
func endsItems(line []byte) bool {
	return line[0] != ' ' && !startsItem(line, 0) && !isBlank(line)
}

func startsItem(line []byte, indent int) bool {
	return len(line) > indent && line[indent] == '-' && (len(line) == indent+1 || isSpace(line[indent+1])) &&
		len(bytes.TrimLeft(line[:indent], " ")) == 0
}

// yamlList reads the rest of a large list item by item. text is what has been read, and its items start at offset.
func (s *splitter) yamlList(envelope *chunk, text []byte, offset int) {
	envelope.text = bytes.Clone(text[:offset])
	envelope.gapAfter = bytes.Count(envelope.text, []byte("\n"))
	l := s.openList(&chunk{origin: s.origin, text: envelope.text})

	var item *chunk
	indent, inItems := -1, true
	finish := func() {
		if item != nil {
			l.item(item)
		}
		item = nil
	}
	take := func(line []byte) {
		if inItems = inItems && !endsItems(line); !inItems {
			if envelope.text = append(envelope.text, line...); len(envelope.text) > MaxBytes {
				s.tooLarge(envelope)
			}
			return
		}
		if indent < 0 && !isBlank(line) {
			indent = len(line) - len(bytes.TrimLeft(line, " "))
		}
		if indent >= 0 && (item == nil || startsItem(line, indent)) {
			finish()
			item = &chunk{origin: s.origin, role: yamlItem, line: envelope.line + envelope.gapAfter + envelope.gap}
			item.text = slices.Grow(item.text, 1<<10)
		}
		if envelope.gap++; item != nil {
			if item.text = append(item.text, line...); len(item.text) > MaxBytes {
				s.tooLarge(item)
			}
		}
	}

	for line := range bytes.Lines(text[offset:]) {
		if !s.done {
			take(line)
		}
	}
	for !s.done && !s.atMarker() {
		if text = s.readLine(text[:0]); len(text) == 0 {
			break
		}
		take(text)
	}
	if !s.done {
		finish()
		l.close(envelope)
	}
}
