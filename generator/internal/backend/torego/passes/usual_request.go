package passes

import (
	"github.com/google/cel-go/common/types"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/ir"
)

// assumptions is a set of things that a fast path takes for granted about the request, and so has to test first.
type assumptions int

const (
	usualKind assumptions = 1 << iota
	noDelete
	isCreate
	noSubresource
)

// guesser copies definitions for the usual request.
type guesser struct {
	kind schema.GroupKind
	// defs maps a definition, and also its copy, to the copy.
	defs    map[*ir.Def]*ir.Def
	assumed map[*ir.Def]assumptions
	// open is the copy that is being made.
	open *ir.Def
}

func text(s string) *ir.Node { return ir.Constant(types.String(s)) }

func (g *guesser) tests(set assumptions) []*ir.Node {
	review, operation := ir.ReadReview(), ir.Read(ir.Operation, ir.Of(ir.String))
	var tests []*ir.Node
	if set&usualKind != 0 {
		kind := ir.Make(ir.Index, review, text("kind"))
		tests = append(tests,
			ir.Make(ir.Equal, ir.Make(ir.Index, kind, text("kind")), text(g.kind.Kind)),
			ir.Make(ir.Equal, ir.Make(ir.Index, kind, text("group")), text(g.kind.Group)))
	}
	if set&isCreate != 0 {
		tests = append(tests, ir.Make(ir.Equal, operation, text("CREATE")))
	} else if set&noDelete != 0 {
		tests = append(tests, ir.Make(ir.Not, ir.Make(ir.Equal, operation, text("DELETE"))))
	}
	if set&noSubresource != 0 {
		subresource := ir.Make(ir.Lookup, review, text("subResource"))
		tests = append(tests, ir.Bind(ir.Match, &ir.Var{Name: "value", Shape: ir.Of(ir.String)}, subresource, ir.Boolean(false), ir.Boolean(true)))
	}
	return tests
}

// assume replaces a part of the request by its usual value.
func (g *guesser) assume(n *ir.Node) *ir.Node {
	isField := func(n *ir.Node, op ir.Op, name string) bool { return n.Op == op && ir.Same(n.Args[1], text(name)) }
	isInput := func(n *ir.Node, name string) bool { return n.Op == ir.Input && n.Name == name }
	ofKind := func(name string) bool {
		return isField(n, ir.Index, name) && isField(n.Args[0], ir.Index, "kind") && isInput(n.Args[0].Args[0], ir.Review)
	}
	var needs assumptions
	switch {
	case isInput(n, ir.Operation):
		n, needs = text("CREATE"), isCreate
	case isInput(n, ir.NewObject):
		n, needs = ir.Read(ir.LiveObject, ir.Of(ir.Map)), noDelete
	case ofKind("kind"):
		n, needs = text(g.kind.Kind), usualKind
	case ofKind("group"):
		n, needs = text(g.kind.Group), usualKind
	case isField(n, ir.Lookup, "subResource") && isInput(n.Args[0], ir.Review):
		n, needs = ir.Make(ir.None), noSubresource
	}
	g.assumed[g.open] |= needs
	return n
}

// fill makes def's body from the original one.
func (g *guesser) fill(def *ir.Def, original *ir.Node) {
	outer := g.open
	g.open = def
	def.Body = original.Rewrite(g.specialise).Rewrite(guessValue).Rewrite(guessLoop)
	g.open = outer
}

func simplify(n *ir.Node) *ir.Node { return fold(idiom(dropLet(n))) }

func (g *guesser) specialise(n *ir.Node) *ir.Node {
	switch {
	case n.Op != ir.Apply:
		return simplify(g.assume(n))
	case g.made(n.Def):
		return n
	case len(n.Args) > 0 && n.Def.Body.Size() <= largestInlined:
		return expand(n).Rewrite(g.specialise)
	}
	def := g.defs[n.Def]
	if def == nil {
		def = &ir.Def{Name: "usual_" + n.Def.Name, Doc: n.Def.Name + ", in the usual request.", Params: n.Def.Params}
		g.fill(def, n.Def.Body)
		g.defs[n.Def], g.defs[def] = def, def
	}
	g.assumed[g.open] |= g.assumed[def]
	if len(n.Args) == 0 && isPath(def.Body) {
		return def.Body
	}
	return ir.New(ir.Node{Op: ir.Apply, Def: def, Args: n.Args})
}

func (g *guesser) made(def *ir.Def) bool { return g.defs[def] == def }
