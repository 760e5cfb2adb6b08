package link

import (
	"github.com/lockstep/lockstep/generator/internal/source/celtext"
	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// splitShortcut gives the first operand of e's `||`, or else all of e, and e as it is to be evaluated. In a VAP's match
// condition nothing absorbs an error of that operand. So that the engines agree, the rest of the `||` must not either.
func (l *linker) splitShortcut(name string, e program.Expr) (shortcut, whole program.Expr) {
	tokens := celtext.Lex(e.Text)
	or := tokens.Outermost("|")
	if or < 1 || or+2 >= len(tokens) || tokens.Outermost("?") >= 0 {
		return e, e
	}
	shortcut = celtext.Apply(e, []celtext.Edit{{Start: tokens[or-1].End, End: len(e.Text)}})
	l.add(Definition{Function: program.Function{Name: name, Doc: "The validation's shortcut.", Expr: shortcut}})
	holds := program.Variables + "." + name
	return shortcut, celtext.Apply(e, []celtext.Edit{
		{Start: 0, End: tokens[or+2].Start, Text: holds + " || !" + holds + " && ("},
		{Start: len(e.Text), End: len(e.Text), Text: ")"},
	})
}
