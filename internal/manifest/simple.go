package manifest

import (
	"strings"
	"unicode/utf8"
)

// The YAML library spends more time on a Pod than the policies do. Most manifests keep to a small part of YAML, which
// simpleParser reads several times as fast: block mappings and lists, scalars and flow collections on one line, literal
// blocks and comments. At anything else, valid or not, it gives up, and the library reads the chunk and words the error.
// FuzzSimpleAgreesWithLibrary holds the two together.
type simpleParser struct {
	text      string
	at        int
	lineStart int
	depth     int
	gaveUp    bool
}

const (
	simpleDepth = 100
	// YAML allows a key of 1,024 characters.
	simpleKeyBytes = 512
)

// parseSimple returns a document's value and where it starts.
func parseSimple(text string) (data any, line, column int, ok bool) {
	if text, ok = simpleText(text); !ok {
		return nil, 0, 0, false
	}
	p := simpleParser{text: text}
	indent := p.nextContent()
	if indent < 0 {
		return nil, 1, 1, !p.gaveUp
	}
	line = 1 + strings.Count(text[:p.at], "\n")
	data = p.block(indent)
	return data, line, indent + 1, !p.gaveUp && p.at == len(text)
}

// simpleText refuses tabs and the characters that YAML forbids or takes for a line's end, and ends every line in \n.
func simpleText(text string) (string, bool) {
	if text = strings.ReplaceAll(text, "\r\n", "\n"); !strings.HasSuffix(text, "\n") {
		// Whether the last line has its end matters to a literal block.
		if strings.Contains(text, "|") {
			return "", false
		}
		text += "\n"
	}
	for i := 0; i < len(text); i++ {
		if b := text[i]; b-' ' < 0x7f-' ' || b == '\n' {
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if r < 0xa0 || r == 0x2028 || r == 0x2029 || r == 0xfeff || utf8.RuneError <= r && r <= 0xffff {
			return "", false
		}
		i += size - 1
	}
	return text, true
}

// giveUp moves to the end, which ends every loop.
func (p *simpleParser) giveUp() {
	p.gaveUp, p.at = true, len(p.text)
}

// peek returns a newline past the end.
func (p *simpleParser) peek(ahead int) byte {
	if p.at+ahead < len(p.text) {
		return p.text[p.at+ahead]
	}
	return '\n'
}

func (p *simpleParser) skipSpaces() {
	for p.at < len(p.text) && p.text[p.at] == ' ' {
		p.at++
	}
}

// atLineEnd skips spaces, and reports whether no more than a comment follows on the line.
func (p *simpleParser) atLineEnd() bool {
	p.skipSpaces()
	return p.peek(0) == '\n' || p.peek(0) == '#' && (p.at == p.lineStart || p.text[p.at-1] == ' ')
}

// nextContent moves on to the next thing that is no comment, and returns its column from 0, or -1 at the end.
func (p *simpleParser) nextContent() int {
	for p.atLineEnd() {
		if p.at == len(p.text) {
			return -1
		}
		p.at += strings.IndexByte(p.text[p.at:], '\n') + 1
		p.lineStart = p.at
	}
	if rest := p.text[p.at:]; p.at == p.lineStart && (strings.HasPrefix(rest, "---") || strings.HasPrefix(rest, "...")) {
		p.giveUp()
		return -1
	}
	return p.at - p.lineStart
}

func (p *simpleParser) atDash() bool {
	return p.peek(0) == '-' && (p.peek(1) == ' ' || p.peek(1) == '\n')
}

// block reads the list or mapping that starts here.
func (p *simpleParser) block(indent int) any {
	if p.depth++; p.depth > simpleDepth {
		p.giveUp()
	}
	var data any
	if p.atDash() {
		data = p.list(indent)
	} else {
		data = p.mapping(indent)
	}
	p.depth--
	return data
}

func (p *simpleParser) list(indent int) []any {
	var items []any
	for p.nextContent() == indent && p.atDash() {
		p.at++
		if !p.atLineEnd() && (p.atDash() || p.atKey()) {
			items = append(items, p.block(p.at-p.lineStart))
		} else {
			items = append(items, p.value(indent, false))
		}
	}
	return items
}

func (p *simpleParser) mapping(indent int) map[string]any {
	fields := map[string]any{}
	for p.nextContent() == indent {
		key, ok := p.key(false)
		if !ok {
			p.giveUp()
			break
		}
		p.set(fields, key, p.value(indent, true))
	}
	if p.nextContent() > indent {
		p.giveUp()
	}
	return fields
}

func (p *simpleParser) set(fields map[string]any, key string, data any) {
	before := len(fields)
	if fields[key] = data; len(fields) == before {
		p.giveUp()
	}
}

func (p *simpleParser) atKey() bool {
	probe := *p
	_, ok := probe.key(false)
	return ok
}

// value reads what follows a key or a dash at the given column.
func (p *simpleParser) value(indent int, afterKey bool) any {
	if p.atLineEnd() {
		if next := p.nextContent(); next > indent || next == indent && afterKey && p.atDash() {
			return p.block(next)
		}
		return nil
	}
	if p.peek(0) == '|' {
		return p.literal(indent)
	}
	data := p.inline(false)
	// A deeper line would carry the scalar on.
	if !p.atLineEnd() || p.nextContent() > indent {
		p.giveUp()
	}
	return data
}

// literal reads a block scalar whose header is | or |-.
func (p *simpleParser) literal(parent int) string {
	header, rest, _ := strings.Cut(p.text[p.at:], "\n")
	body := strings.TrimLeft(rest, " ")
	indent := len(rest) - len(body)
	if header != "|" && header != "|-" || indent <= parent || body == "" || body[0] == '\n' {
		p.giveUp()
		return ""
	}
	var content strings.Builder
	for line := range strings.Lines(rest) {
		if spaces := len(line) - len(strings.TrimLeft(line, " ")); spaces < indent && line[spaces] != '\n' {
			break
		}
		content.WriteString(line[min(indent, len(line)-1):])
		rest = rest[len(line):]
	}
	p.at = len(p.text) - len(rest)
	p.lineStart = p.at
	text := strings.TrimRight(content.String(), "\n")
	if header == "|" {
		text += "\n"
	}
	return text
}
