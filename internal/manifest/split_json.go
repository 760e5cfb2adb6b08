package manifest

import (
	"bytes"
	"fmt"

	"github.com/lockstep/lockstep/internal/yamlfile"
)

const jsonSpace = " \t\r\n"

// atJSON reports whether a JSON object, or an array of them, comes next. YAML's flow style starts alike, but people do
// not quote its keys.
func (s *splitter) atJSON() bool {
	s.skipByteOrderMark()
	head, _ := s.in.Peek(512)
	head, array := bytes.CutPrefix(bytes.TrimLeft(head, jsonSpace), []byte("["))
	head = bytes.TrimLeft(head, jsonSpace)
	if array && bytes.HasPrefix(head, []byte("]")) {
		return true
	}
	head, object := bytes.CutPrefix(head, []byte("{"))
	return object && bytes.HasPrefix(bytes.TrimLeft(head, jsonSpace), []byte(`"`))
}

// next skips white space and returns the byte after it without taking it, or 0 at the end of the file.
func (s *splitter) next() byte {
	for {
		head, _ := s.in.Peek(1)
		if len(head) == 0 {
			return 0
		}
		if !isSpace(head[0]) {
			return head[0]
		}
		s.take(head)
	}
}

// take moves past bytes that have been peeked at.
func (s *splitter) take(peeked []byte) {
	if last := bytes.LastIndexByte(peeked, '\n'); last >= 0 {
		s.line += bytes.Count(peeked, []byte("\n"))
		s.column = -last - 1
	}
	s.column += len(peeked)
	_, _ = s.in.Discard(len(peeked)) // cannot fail: the bytes are buffered
}

// json reads one JSON value. A list's items are always cut apart: that gives each its line.
func (s *splitter) json() {
	if s.next() == '[' {
		s.take([]byte("["))
		s.jsonItems(&list{splitter: s, streaming: true})
		return
	}
	c := s.start(wholeDocument)
	c.json = true
	if !s.scanJSON(c, 0, true) {
		if !s.done {
			s.emit(c)
		}
		return
	}
	l := s.openList(&chunk{origin: s.origin, json: true, text: append(bytes.Clone(c.text), "]}"...)})
	itemsLine := s.line
	if s.jsonItems(l); s.done {
		return
	}
	c.gapAfter, c.gap = itemsLine-c.line+1, s.line-itemsLine
	c.text = append(c.text, ']')
	if s.scanJSON(c, 1, false); !s.done {
		l.close(c)
	}
}

// jsonItems reads from after an array's opening bracket to after its closing one.
func (s *splitter) jsonItems(l *list) {
	for !s.done && s.next() == '{' {
		item := s.start(jsonItem)
		item.json = true
		if s.scanJSON(item, 0, false); !s.done {
			l.item(item)
		}
		if s.next() != ',' {
			break
		}
		s.take([]byte(","))
	}
	switch b := s.next(); {
	case s.done:
	case b == ']':
		s.take([]byte("]"))
	case b == 0:
		s.giveUp(s.line, "invalid JSON: the list is cut short", "")
	default:
		s.giveUp(s.line, fmt.Sprintf("invalid JSON: %q in a list of objects", b), "")
	}
}

// scanJSON adds to the chunk until depth brackets more have closed than opened. With atItems it stops early, and says
// so, after the bracket that opens a top-level "items". Whether the text is valid is left to the parser.
func (s *splitter) scanJSON(c *chunk, depth int, atItems bool) (stoppedAtItems bool) {
	inString, escaped := false, false
	for {
		if _, err := s.in.Peek(1); err != nil {
			return false
		}
		window, _ := s.in.Peek(s.in.Buffered())
		end, ended, copied := len(window), false, 0
		for i := 0; i < len(window) && !ended; i++ {
			switch b := window[i]; {
			case inString:
				// A string cannot span lines, so in a stream of lines the next one is still read.
				ended = b == '\n'
				inString, escaped = escaped || b != '"', !escaped && b == '\\'
			case b == '"':
				inString = true
			case b == '}' || b == ']':
				depth--
				ended = depth == 0
			case b == '{' || b == '[':
				if depth++; depth > yamlfile.MaxDepth {
					s.giveUp(c.line, fmt.Sprintf("nested more than %d levels deep", yamlfile.MaxDepth), "")
					return false
				}
				if atItems && depth == 2 && b == '[' {
					c.text, copied = append(c.text, window[copied:i]...), i
					stoppedAtItems = endsWithItemsKey(c.text)
					ended = stoppedAtItems
				}
			}
			end = i + 1
		}
		c.text = append(c.text, window[copied:end]...)
		s.take(window[:end])
		if len(c.text) > MaxBytes {
			s.tooLarge(c)
			return false
		}
		if ended {
			return stoppedAtItems
		}
	}
}

func endsWithItemsKey(text []byte) bool {
	text, colon := bytes.CutSuffix(bytes.TrimRight(text, jsonSpace), []byte(":"))
	text, key := bytes.CutSuffix(bytes.TrimRight(text, jsonSpace), []byte(`"items"`))
	return colon && key && !bytes.HasSuffix(text, []byte(`\`))
}
