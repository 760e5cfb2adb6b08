package link

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"

	"github.com/lockstep/lockstep/generator/internal/source/policy"
	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/diag"
)

// parsed has each text's tree. Parsing is slow, and every policy links much the same library.
var parsed sync.Map

func parseOnce(e program.Expr) (*ast.AST, error) {
	known, found := parsed.Load(e.Text)
	if !found {
		env, err := program.Env()
		if err != nil {
			return nil, err
		}
		if known, err = program.Parse(env, e); err != nil {
			return nil, err
		}
		parsed.Store(e.Text, known)
	}
	return known.(*cel.Ast).NativeRep(), nil
}

// parse gives an author's text as a tree. One that is no CEL is reported, and null stands for it.
func (l *linker) parse(e program.Expr) program.Expr {
	source, err := parseOnce(e)
	if l.problems.Merge(err); err != nil {
		return l.generated(e.Pos(0), "null")
	}
	info := source.SourceInfo()
	out := program.Expr{Text: e.Text, Tree: source.Expr(), At: func(id int) diag.Pos {
		span, _ := info.GetOffsetRange(int64(id))
		return e.Pos(int(span.Start))
	}}
	for _, id := range slices.Sorted(maps.Keys(info.MacroCalls())) {
		if args := info.MacroCalls()[id].AsCall().Args(); len(args) > 1 && args[0].AsIdent() != "_" {
			l.checkLocal(out.Pos(int(args[0].ID())), args[0].AsIdent(), "a macro's variable here")
		}
	}
	return out
}

// checkLocal keeps a local name from hiding a global, or one that the linker makes. So an edit need not know the scope.
func (l *linker) checkLocal(pos diag.Pos, local, what string) {
	if !policy.IsWord(local) || slices.Contains([]string{program.Object, program.OldObject, program.Request, program.Params, program.Variables}, local) {
		l.problems.Add(pos, fmt.Sprintf("%q cannot name %s", local, what), "choose a name of letters and digits that is not in use")
	}
}

// generated parses the linker's own CEL, in which every name is a linked one. All of it has one place.
func (l *linker) generated(pos diag.Pos, text string) program.Expr {
	e := program.Expr{Text: text, At: func(int) diag.Pos { return pos }}
	source, err := parseOnce(e)
	if l.problems.Merge(err); err != nil {
		return l.generated(pos, "null")
	}
	e.Tree = source.Expr()
	return edit(e, func(*tree, ast.Expr) bool { return true })
}

var hole = regexp.MustCompile(`\b_[0-9]\b`)

// fill puts expressions in the places of _0, _1 and so on. The pattern's own nodes have the place of the first.
func (l *linker) fill(pattern string, parts ...program.Expr) program.Expr {
	part := func(hole string) program.Expr {
		i, _ := strconv.Atoi(hole[1:])
		return parts[i]
	}
	out := edit(l.generated(parts[0].Pos(0), pattern), func(t *tree, node ast.Expr) (done bool) {
		if done = hole.MatchString(node.AsIdent()); done {
			t.replace(node, part(node.AsIdent()))
		}
		return done
	})
	out.Text = hole.ReplaceAllStringFunc(pattern, func(name string) string { return "(" + part(name).Text + ")" })
	return out
}

// join puts an operator between at least one expression.
func (l *linker) join(operator string, parts ...program.Expr) program.Expr {
	all := parts[0]
	for _, part := range parts[1:] {
		all = l.fill("_0 "+operator+" _1", all, part)
	}
	return all
}

// shared resolves the linker's own CEL as the shipped library sees it, whatever names the policy hides.
func (l *linker) shared(text string) program.Expr { return l.sharedAt(l.policy.Pos, text) }

func (l *linker) sharedAt(pos diag.Pos, text string) program.Expr {
	return l.resolve(program.Expr{Text: text, At: func(int) diag.Pos { return pos }}, shipped)
}

// define adds a variable, and gives the expression that reads it.
func (l *linker) define(name, doc string, e program.Expr, origin program.Origin) program.Expr {
	l.add(Definition{Function: program.Function{Name: name, Doc: doc, Expr: e, Origin: origin}})
	return l.generated(e.Pos(0), program.Variables+"."+name)
}
