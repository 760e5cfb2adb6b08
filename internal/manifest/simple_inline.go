package manifest

import (
	"math"
	"strings"
)

// inline reads a scalar or a flow collection that ends on its line.
func (p *simpleParser) inline(inFlow bool) any {
	switch p.peek(0) {
	case '"', '\'':
		return p.quoted()
	case '[':
		items := []any{}
		p.flow(']', func() { items = append(items, p.inline(true)) })
		return items
	case '{':
		fields := map[string]any{}
		p.flow('}', func() {
			key, ok := p.key(true)
			if !ok {
				p.giveUp()
			}
			p.skipSpaces()
			p.set(fields, key, p.inline(true))
		})
		return fields
	}
	data := plain(p.plainText(inFlow))
	if f, isFloat := data.(float64); isFloat {
		if math.IsInf(f, 0) || math.IsNaN(f) {
			p.giveUp()
		}
		return wholeNumbers(data)
	}
	return data
}

func (p *simpleParser) flow(closer byte, entry func()) {
	p.at++
	if p.depth++; p.depth > simpleDepth {
		p.giveUp()
	}
	for p.skipSpaces(); !p.gaveUp && p.peek(0) != closer; p.skipSpaces() {
		entry()
		if p.skipSpaces(); p.peek(0) == ',' {
			p.at++
		} else if p.peek(0) != closer {
			p.giveUp()
		}
	}
	if p.depth--; !p.gaveUp {
		p.at++
	}
}

// key reads a key that is a string, and its colon.
func (p *simpleParser) key(inFlow bool) (key string, ok bool) {
	start := p.at
	if b := p.peek(0); b == '"' || b == '\'' {
		key = p.quoted()
	} else if key = p.plainText(inFlow); key == "<<" || !isText(key) {
		return "", false
	}
	if p.gaveUp || p.peek(0) != ':' || p.peek(1) != ' ' && p.peek(1) != '\n' || p.at-start > simpleKeyBytes {
		return "", false
	}
	p.at++
	return key, true
}

// plainText reads an unquoted scalar, up to a comment, a key's colon or the end of the line.
func (p *simpleParser) plainText(inFlow bool) string {
	if strings.IndexByte("\n#&*!|>%@`?:,[]{}", p.peek(0)) >= 0 || p.atDash() {
		p.giveUp()
		return ""
	}
	start, end := p.at, p.at
scan:
	for i := start; ; i++ {
		switch p.text[i] {
		case '\n':
			break scan
		case ' ':
			if p.text[i+1] == '#' {
				break scan
			}
			continue
		case ':':
			if next := p.text[i+1]; next == ' ' || next == '\n' {
				break scan
			}
		case ',', '[', ']', '{', '}', '?':
			if inFlow {
				break scan
			}
		}
		end = i + 1
	}
	p.at = end
	return p.text[start:end]
}

func (p *simpleParser) quoted() string {
	quote, start := p.text[p.at], p.at+1
	var unescaped []byte
	for i := start; p.text[i] != '\n'; i++ {
		b, next := p.text[i], p.text[i+1]
		switch escape := b == '\\' && quote == '"'; {
		case escape && (next == '"' || next == '\\'), b == '\'' && quote == '\'' && next == '\'':
			unescaped = append(append(unescaped, p.text[start:i]...), next)
			i++
			start = i + 1
		case escape:
			p.giveUp()
			return ""
		case b == quote:
			if p.at = i + 1; unescaped != nil {
				return string(unescaped) + p.text[start:i]
			}
			return p.text[start:i]
		}
	}
	p.giveUp()
	return ""
}
