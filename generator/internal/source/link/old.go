package link

import (
	"slices"
	"strings"

	"github.com/lockstep/lockstep/generator/internal/source/celtext"
	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// oldPrefix turns the name of any variable into that of its twin, which reads oldObject wherever it reads object.
const oldPrefix = "old_"

func (l *linker) oldTwin(d Definition) Definition {
	tokens := celtext.Lex(d.Expr.Text)
	var edits []celtext.Edit
	for i, token := range tokens {
		if isObject(tokens, i) {
			edits = append(edits, celtext.Edit{Start: token.Start, End: token.End, Text: program.OldObject})
		}
	}
	for _, ref := range references(tokens) {
		if !strings.HasPrefix(ref.name.text, oldPrefix) && l.readsObject(ref.name) {
			edits = append(edits, celtext.Edit{Start: ref.token.Start, End: ref.token.End, Text: oldPrefix + ref.name.text})
		}
	}
	slices.SortFunc(edits, func(a, b celtext.Edit) int { return a.Start - b.Start })
	d.OldOf = d.Name
	d.Name, d.Doc, d.Expr = oldPrefix+d.Name, "", celtext.Apply(d.Expr, edits)
	return d
}

func (l *linker) readsObject(n name) bool {
	if reads, known := l.objectReaders[n]; known || strings.HasPrefix(n.text, oldPrefix) {
		return reads
	}
	// This also ends a cycle, which the type check reports.
	l.objectReaders[n] = false
	d, _ := l.find(n)
	tokens := celtext.Lex(d.Expr.Text)
	reads := slices.ContainsFunc(references(tokens), func(r reference) bool { return l.readsObject(r.name) })
	for i := range tokens {
		reads = reads || isObject(tokens, i)
	}
	l.objectReaders[n] = reads
	return reads
}

func isObject(tokens celtext.Tokens, i int) bool {
	return tokens.Is(i, program.Object) && tokens.IsName(i)
}
