package link

import (
	"github.com/lockstep/lockstep/generator/internal/source/celtext"
	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// Bare is Program with the author's validations alone: it has no scope, and lets no update pass for being unchanged.
func (p *Policy) Bare() *program.Program {
	out := p.Program()
	out.MatchConditions = nil
	for i, v := range p.Validations {
		out.Validations[i].Expr = celtext.Wrap(unless(v, out.Params), v.Passes, "")
	}
	return out
}
