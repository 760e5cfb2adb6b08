package celtext

import (
	"strings"
	"unicode/utf8"

	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/diag"
)

// Edit replaces the bytes from Start to End.
type Edit struct {
	Start, End int
	Text       string
}

// Apply makes edits, which are in order and do not overlap. New text has the position of the text that it replaces.
func Apply(e program.Expr, edits []Edit) program.Expr {
	if len(edits) == 0 {
		return e
	}
	var out strings.Builder
	at := 0
	for _, edit := range edits {
		out.WriteString(e.Text[at:edit.Start])
		out.WriteString(edit.Text)
		at = edit.End
	}
	out.WriteString(e.Text[at:])
	return program.Expr{Text: out.String(), At: func(offset int) diag.Pos {
		for _, edit := range edits {
			start, added := utf8.RuneCountInString(e.Text[:edit.Start]), utf8.RuneCountInString(edit.Text)
			if offset < start+added {
				return e.Pos(min(offset, start))
			}
			offset += utf8.RuneCountInString(e.Text[edit.Start:edit.End]) - added
		}
		return e.Pos(offset)
	}}
}

// Wrap puts text before and after an expression.
func Wrap(before string, e program.Expr, after string) program.Expr {
	return Apply(e, []Edit{{0, 0, before}, {len(e.Text), len(e.Text), after}})
}

// Pos is the place of one of e's tokens.
func Pos(e program.Expr, token Token) diag.Pos {
	return e.Pos(utf8.RuneCountInString(e.Text[:token.Start]))
}

// Trim drops comments and the white space at both ends, so that the expression can stand inside another.
func Trim(e program.Expr) program.Expr {
	var edits []Edit
	for token := range scan(e.Text) {
		if token.Kind == Comment {
			start := len(strings.TrimRight(e.Text[:token.Start], " \t"))
			edits = append(edits, Edit{start, token.End, ""})
		}
	}
	e = Apply(e, edits)
	end := len(strings.TrimRight(e.Text, " \t\r\n"))
	start := end - len(strings.TrimLeft(e.Text[:end], " \t\r\n"))
	return Apply(e, []Edit{{0, start, ""}, {end, len(e.Text), ""}})
}

// Quote gives s as a CEL string.
func Quote(s string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`, "\r", `\r`).Replace(s) + "'"
}

// Format puts expressions in the places of the %s in a pattern. The pattern's own text has the position of what follows it.
func Format(pattern string, parts ...program.Expr) program.Expr {
	texts := strings.Split(pattern, "%s")
	var pieces []program.Expr
	var whole strings.Builder
	for i, part := range parts {
		after := ""
		if i == len(parts)-1 {
			after = texts[i+1]
		}
		pieces = append(pieces, Wrap(texts[i], Trim(part), after))
		whole.WriteString(pieces[i].Text)
	}
	return program.Expr{Text: whole.String(), At: func(offset int) diag.Pos {
		for _, piece := range pieces[:len(pieces)-1] {
			length := utf8.RuneCountInString(piece.Text)
			if offset < length {
				return piece.Pos(offset)
			}
			offset -= length
		}
		return pieces[len(pieces)-1].Pos(offset)
	}}
}
