package link

import (
	"github.com/lockstep/lockstep/generator/internal/source/celtext"
	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// withShortcut gives e such that an error in the first operand of its `||` is not absorbed by the rest.
func (l *linker) withShortcut(name string, e program.Expr) program.Expr {
	tokens := celtext.Lex(e.Text)
	or := tokens.Outermost("|")
	if or < 1 || or+2 >= len(tokens) || tokens.Outermost("?") >= 0 {
		return e
	}
	shortcut := celtext.Apply(e, []celtext.Edit{{Start: tokens[or-1].End, End: len(e.Text)}})
	l.add(Definition{Function: program.Function{Name: name, Doc: "The validation's shortcut.", Expr: shortcut}})
	holds := program.Variables + "." + name
	return celtext.Apply(e, []celtext.Edit{
		{Start: 0, End: tokens[or+2].Start, Text: holds + " || !" + holds + " && ("},
		{Start: len(e.Text), End: len(e.Text), Text: ")"},
	})
}
