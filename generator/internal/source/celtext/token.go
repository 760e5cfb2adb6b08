// Package celtext edits CEL as text, token by token, to link it. Unlike printing a changed tree, that keeps each
// character's place in the author's file for the type check's errors.
package celtext

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// Kind sorts tokens as far as editing needs.
type Kind int

// A Word is an identifier or a keyword. A Symbol is one character of punctuation.
const (
	Word Kind = iota
	Literal
	Symbol
	Comment
)

// Token is a piece of an expression. White space lies between tokens.
type Token struct {
	Kind Kind
	Text string
	// Start and End are byte offsets.
	Start, End int
}

// Tokens is an expression without its comments.
type Tokens []Token

// Lex splits text. It never fails: whatever is not CEL is left for the parser to report.
func Lex(text string) Tokens {
	tokens := make(Tokens, 0, len(text)/3+4)
	for token := range scan(text) {
		if token.Kind != Comment {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

func scan(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for at := 0; at < len(text); {
			if c := text[at]; c == ' ' || c >= '\t' && c <= '\r' {
				at++
				continue
			}
			kind, size := next(text[at:])
			if !yield(Token{kind, text[at : at+size], at, at + size}) {
				return
			}
			at += size
		}
	}
}

func next(text string) (Kind, int) {
	word := 0
	for word < len(text) && isWordByte(text[word]) {
		word++
	}
	quoted := word < len(text) && (text[word] == '\'' || text[word] == '"' || text[word] == '`')
	switch {
	case quoted && word <= 2 && strings.Trim(text[:word], "rRbB") == "":
		return Literal, word + quotedLength(text[word:], strings.ContainsAny(text[:word], "rR"))
	case strings.HasPrefix(text, "//"):
		line, _, _ := strings.Cut(text, "\n")
		return Comment, len(line)
	case word == 0:
		_, size := utf8.DecodeRuneInString(text)
		return Symbol, size
	case text[0] <= '9', text[:word] == "true", text[:word] == "false", text[:word] == "null":
		return Literal, word
	default:
		return Word, word
	}
}

func isWordByte(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '_'
}

func quotedLength(text string, raw bool) int {
	quote := text[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text, triple) {
		quote = triple
	}
	for at := len(quote); at < len(text); at++ {
		if strings.HasPrefix(text[at:], quote) {
			return at + len(quote)
		}
		if text[at] == '\\' && !raw {
			at++
		}
	}
	return len(text)
}

// Is reports whether the token at i exists and has this text.
func (t Tokens) Is(i int, text string) bool {
	return i >= 0 && i < len(t) && t[i].Text == text
}

// IsName reports whether the token at i is an identifier that stands on its own: no field, and no method.
func (t Tokens) IsName(i int) bool {
	selected := t.Is(i-1, ".") || t.Is(i-1, "?") && t.Is(i-2, ".")
	return t[i].Kind == Word && !selected
}

// IsCall reports whether the token at i names a global function that is being called.
func (t Tokens) IsCall(i int) bool {
	return t.IsName(i) && t.Is(i+1, "(")
}

// Field gives NAME where the tokens from i are `root.NAME`.
func (t Tokens) Field(i int, root string) (string, bool) {
	if t[i].Text != root || !t.IsName(i) || !t.Is(i+1, ".") || i+2 >= len(t) || t[i+2].Kind != Word {
		return "", false
	}
	return t[i+2].Text, true
}

// Binds reports whether the token at i is the variable that a macro such as `all` introduces.
func (t Tokens) Binds(i int) bool {
	if t[i].Kind != Word || !t.Is(i-1, "(") || !t.Is(i+1, ",") || !t.Is(i-3, ".") {
		return false
	}
	switch t[i-2].Text {
	case "all", "exists", "exists_one", "map", "filter", "optMap", "optFlatMap":
		return true
	default:
		return false
	}
}

// Outermost finds the first of a symbol outside all brackets, or gives -1. The `?` of `.?` does not count.
func (t Tokens) Outermost(symbol string) int {
	depth := 0
	for i, token := range t {
		switch token.Text {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		case symbol:
			if depth == 0 && !t.Is(i-1, ".") {
				return i
			}
		}
	}
	return -1
}
