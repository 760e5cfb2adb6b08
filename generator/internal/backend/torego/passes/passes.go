// Package passes makes a program cheaper to evaluate. Each pass keeps every result, errors included, and any subset
// of them may run: the tests hold each one alone, and all together, against Kubernetes' evaluator.
package passes

import "github.com/lockstep/lockstep/generator/internal/backend/torego/ir"

// Pass rewrites a program in place.
type Pass struct {
	Name string
	Run  func(*ir.Program)
}

// All lists the passes in the order in which they run. Fold follows each pass that makes work for it.
func All() []Pass {
	fold := Pass{"fold", everywhere(fold)}
	return []Pass{
		fold,
		{"inline", inline},
		{"lets", everywhere(dropLet)},
		{"idioms", everywhere(idiom)},
		{"choices", everywhere(mergeChoices)},
		{"presence", everywhere(presence)},
		{"branches", everywhere(pushIntoBranches)},
		fold,
		{"flatten", flatten},
		{"order", everywhere(requestFirst)},
		{"truth", truth},
		{"once", everywhere(once)},
		{"hoist", hoist},
		{"split", split},
	}
}

// everywhere applies change to every node, from the leaves up.
func everywhere(change func(*ir.Node) *ir.Node) func(*ir.Program) {
	return func(p *ir.Program) {
		for _, def := range p.Defs() {
			def.Body = def.Body.Rewrite(change)
		}
	}
}
