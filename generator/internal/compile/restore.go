package compile

import (
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"

	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/diag"
)

// ownNamespace stands for request in request.namespace. It is a map, so that has() and .? work on it as before.
const ownNamespace = "request_with_namespace"

// restoreInputs gives the expressions the inputs that the API server would, where Gatekeeper gives others: a Namespace's
// request.namespace is its name, which Gatekeeper clears, and a match condition has no namespaceObject. It gives nil if
// the policy reads neither.
func restoreInputs(checked *program.Checked, matchesNamespaces bool, warnings *diag.List) *program.Program {
	out, changed := clone(checked.Program), false
	restore := func(tree program.Tree, inCondition bool) program.Expr {
		replacements := map[int][2]string{}
		for _, r := range reads(ast.NavigateAST(tree.AST.NativeRep())) {
			span, _ := tree.AST.NativeRep().SourceInfo().GetOffsetRange(r.id)
			switch {
			case r.root == program.NamespaceObject && inCondition:
				warnings.Add(tree.Pos(r.id), "namespaceObject is always null in a match condition", "use a namespaceSelector")
				replacements[int(span.Start)] = [2]string{r.root, "dyn(null)"}
			case r.root != program.Request || !matchesNamespaces:
			case r.field == "namespace":
				replacements[int(span.Start)] = [2]string{r.root, ownNamespace + "()"}
			case r.field == "":
				warnings.Add(tree.Pos(r.id), "for a Namespace, Gatekeeper's request has no namespace", "write request.namespace as one expression, which lockstep can translate")
			}
		}
		if len(replacements) == 0 {
			return tree.Source
		}
		changed = true
		text := tree.Source.Text
		for _, start := range slices.Backward(slices.Sorted(maps.Keys(replacements))) {
			runes := []rune(text)
			// A name may be written with a leading dot.
			_, after, _ := strings.Cut(string(runes[start:]), replacements[start][0])
			text = strings.TrimSuffix(string(runes[:start]), ".") + replacements[start][1] + after
		}
		return writtenAt(tree.Source.Pos(0), text)
	}
	for i := ownConditions; i < len(out.MatchConditions); i++ {
		out.MatchConditions[i].Expr = restore(checked.MatchConditions[i].Tree, true)
	}
	for i, v := range out.Variables {
		out.Variables[i].Expr = restore(checked.Variable(v.Name).Tree, false)
	}
	for i, v := range checked.Validations {
		if out.Validations[i].Expr = restore(v.Expr, false); v.Message != nil {
			out.Validations[i].MessageExpr = new(restore(*v.Message, false))
		}
	}
	if !changed {
		return nil
	}
	out.Functions = append(out.Functions, program.Function{
		Name: ownNamespace, Doc: "A Namespace's request.namespace is its name, which Gatekeeper clears.",
		Expr: program.Expr{Text: isNamespace + " ? {?'namespace': request.?name} : {?'namespace': request.?namespace}"},
	})
	return out
}
