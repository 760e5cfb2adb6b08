package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/parser"

	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/diag"
)

// An audit, `gator test` and an ExpansionTemplate show a bare object, with no request around it. A test that reads what
// is then missing gets whichever result admits, so a finding is one that every request for the object would get.

// isBare holds for no request of an API server's, which always names its resource.
const isBare = resourceOf + " == ''"

// gap is something that a bare object lacks.
type gap struct {
	// what names it in a warning, and function in the Rego.
	what, function string
	// missing is CEL. An AdmissionReview that was written for gator may have the user and no resource.
	missing string
	// It is read through root, or through these fields of root.
	root   string
	fields []string
}

func gaps() []gap {
	return []gap{
		{"the user", "user_is_unknown", and(isBare, "!has(request.userInfo.username)", "!has(request.userInfo.groups)"), program.Request, []string{"userInfo"}},
		{"the resource", "resource_is_unknown", isBare, program.Request, []string{"resource", "requestResource"}},
		{"the options", "options_are_unknown", isBare, program.Request, []string{"options"}},
		{"", "namespace_is_unknown", and(isBare, "!has(namespaceObject.metadata)"), program.NamespaceObject, nil},
	}
}

func (g gap) isReadBy(r read) bool {
	return r.root == g.root && (g.fields == nil || r.field == "" || slices.Contains(g.fields, r.field))
}

type excuser struct {
	// inVariable has the gaps that each variable reads, by their functions.
	inVariable map[string][]string
	used       []string
}

// excuseGaps rewrites the policy's own match conditions and its validations. It gives nil if none reads a gap.
func excuseGaps(checked *program.Checked, warnings *diag.List) (*program.Program, error) {
	e := &excuser{inVariable: map[string][]string{}}
	for _, d := range checked.Definitions {
		if !d.IsFunction {
			e.inVariable[d.Name] = e.gapsIn(ast.NavigateAST(d.AST.NativeRep()))
		}
	}
	out := clone(checked.Program)
	var problems diag.List
	rewrite := func(into *program.Expr, tree program.Tree, admits bool) {
		root := ast.NavigateAST(tree.AST.NativeRep())
		found := e.gapsIn(root)
		if len(found) == 0 {
			return
		}
		for _, g := range gaps() {
			// The backend has its own warning about namespaceObject.
			if g.what != "" && slices.Contains(found, g.function) {
				warnings.Add(tree.Source.Pos(0), fmt.Sprintf("an audit and gator test do not know %s, so they report nothing that depends on it", g.what), "")
			}
		}
		text, err := e.excuse(root, tree.AST.NativeRep().SourceInfo(), admits)
		problems.Merge(err)
		*into, e.used = writtenAt(tree.Source.Pos(0), text), append(e.used, found...)
	}
	for i := ownConditions; i < len(out.MatchConditions); i++ {
		rewrite(&out.MatchConditions[i].Expr, checked.MatchConditions[i].Tree, false)
	}
	for i, v := range checked.Validations {
		rewrite(&out.Validations[i].Expr, v.Expr, true)
	}
	if len(e.used) == 0 {
		return nil, nil
	}
	for _, g := range gaps() {
		if slices.Contains(e.used, g.function) {
			out.Functions = append(out.Functions, program.Function{Name: g.function, Doc: "As in an audit, or in gator.", Expr: program.Expr{Text: g.missing}})
		}
	}
	return out, problems.Err()
}

func (e *excuser) gapsIn(expr ast.NavigableExpr) []string {
	var found []string
	for _, r := range reads(expr) {
		if r.root == program.Variables {
			found = append(found, e.inVariable[r.field]...)
		}
		for _, g := range gaps() {
			if g.isReadBy(r) {
				found = append(found, g.function)
			}
		}
	}
	return sorted(found)
}

// excuse gives expr as text in which each test that reads a gap leans to the result `admits` while that is missing.
func (e *excuser) excuse(expr ast.NavigableExpr, info *ast.SourceInfo, admits bool) (string, error) {
	found := e.gapsIn(expr)
	operator, operands := expr.AsCall().FunctionName(), expr.Children()
	// joints is the text before, between and after the operands of an operator that passes a leaning on to them.
	joints := map[string][]string{
		operators.LogicalAnd: {"(", " && ", ")"}, operators.LogicalOr: {"(", " || ", ")"}, operators.LogicalNot: {"(!", ")"},
	}[operator]
	if operator == operators.Conditional && len(e.gapsIn(operands[0])) == 0 {
		joints = []string{"(", " ? ", " : ", ")"}
	}
	if len(found) > 0 && joints != nil {
		whole := joints[0]
		for i, operand := range operands {
			text, err := e.excuse(operand, info, admits != (operator == operators.LogicalNot))
			if err != nil {
				return "", err
			}
			whole += text + joints[i+1]
		}
		return whole, nil
	}
	text, err := parser.Unparse(expr, info)
	switch missing := strings.Join(found, "() || ") + "()"; {
	case len(found) == 0:
		return "(" + text + ")", err
	case admits:
		return "(" + missing + " || (" + text + "))", err
	default:
		return "(!(" + missing + ") && (" + text + "))", err
	}
}
