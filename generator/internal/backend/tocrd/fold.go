package tocrd

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/lockstep/lockstep/generator/internal/source/celtext"
	"github.com/lockstep/lockstep/generator/internal/source/program"
)

var errNotCarried = errors.New("a CRD can carry only ==, !=, in, !, && and || over parameters, valueAt and text")

// term is a constant, or else CEL that is left for the API server.
type term struct {
	constant ref.Val
	text     string
	compound bool
	// field is set if the term is a field that is present.
	field *field
}

func (t term) is(b bool) bool { return t.constant == types.Bool(b) }

func (t term) String() string {
	switch value := t.constant.(type) {
	case nil:
		return t.text
	case types.String:
		return celtext.Quote(string(value))
	case types.Null:
		return "null"
	case traits.Lister:
		var items []string
		for it := value.Iterator(); it.HasNext() == types.True; {
			items = append(items, term{constant: it.Next()}.String())
		}
		return "[" + strings.Join(items, ", ") + "]"
	default:
		return fmt.Sprint(value.Value())
	}
}

func (t term) operand() string {
	if t.compound {
		return "(" + t.String() + ")"
	}
	return t.String()
}

type folder struct {
	checked    *program.Checked
	parameters map[string]ref.Val
	schema     *apiextensionsv1.JSONSchemaProps
	// present has, by access, what the current case takes for granted. fields has every field met.
	present map[string]bool
	fields  []field
}

func (f *folder) fold(e ast.Expr) (term, error) {
	switch operand, name := e.AsSelect().Operand().AsIdent(), e.AsSelect().FieldName(); {
	case e.Kind() == ast.LiteralKind:
		return term{constant: e.AsLiteral()}, nil
	case operand == program.Params:
		return term{constant: f.parameters[name]}, nil
	case operand == program.Variables:
		return f.fold(f.checked.Variable(name).AST.NativeRep().Expr())
	case e.Kind() != ast.CallKind || e.AsCall().IsMemberFunction():
		return term{}, errNotCarried
	case e.AsCall().FunctionName() == "valueAt":
		return f.valueAt(e.AsCall().Args())
	}
	var args []term
	for _, arg := range e.AsCall().Args() {
		folded, err := f.fold(arg)
		if err != nil {
			return term{}, err
		}
		args = append(args, folded)
	}
	switch e.AsCall().FunctionName() {
	case "text":
		return text(args[0])
	case operators.LogicalOr:
		return or(args[0], args[1]), nil
	case operators.LogicalAnd:
		return and(args[0], args[1]), nil
	case operators.LogicalNot:
		return not(args[0]), nil
	case operators.Equals:
		return equals(args[0], args[1]), nil
	case operators.NotEquals:
		return not(equals(args[0], args[1])), nil
	case operators.In:
		return in(args[0], args[1])
	default:
		return term{}, errNotCarried
	}
}

func (f *folder) valueAt(args []ast.Expr) (term, error) {
	root := args[0].AsIdent()
	keys, err := f.fold(args[1])
	if err != nil || keys.constant == nil || root != program.Object && root != program.OldObject {
		return term{}, errNotCarried
	}
	native, err := keys.constant.ConvertToNative(reflect.TypeFor[[]string]())
	path, isPath := native.([]string)
	if err != nil || !isPath {
		return term{}, errNotCarried
	}
	found, err := findField(f.schema, root == program.OldObject, path)
	present, decided := f.present[found.access]
	switch {
	case err != nil:
		return term{}, err
	case !decided:
		f.fields = append(f.fields, found)
		return term{}, undecidedField{found}
	case present:
		return term{text: found.access, field: &found}, nil
	default:
		return term{constant: types.NullValue}, nil
	}
}

// text is the shared function of that name, with the schema answering its tests of the value's type.
func text(v term) (term, error) {
	switch {
	case v.constant == types.NullValue:
		return term{constant: types.String("")}, nil
	case v.field == nil:
		return term{}, errNotCarried
	case v.field.kind == "string":
		return v, nil
	case v.field.kind == "array":
		return term{constant: types.String("[...]")}, nil
	case v.field.kind == "object":
		return term{constant: types.String("{...}")}, nil
	default:
		return term{text: "string(" + v.text + ")"}, nil
	}
}

func equals(a, b term) term {
	switch {
	case a.constant != nil && b.constant != nil:
		return term{constant: types.Equal(a.constant, b.constant)}
	case a.constant == types.NullValue, b.constant == types.NullValue:
		return term{constant: types.False}
	default:
		return term{text: a.operand() + " == " + b.operand(), compound: true}
	}
}

func in(item, list term) (term, error) {
	items, isList := list.constant.(traits.Lister)
	switch {
	case !isList:
		return term{}, errNotCarried
	case item.constant != nil:
		return term{constant: items.Contains(item.constant)}, nil
	case items.Size() == types.IntZero:
		return term{constant: types.False}, nil
	default:
		return term{text: item.operand() + " in " + list.String(), compound: true}, nil
	}
}

func not(a term) term {
	if a.constant != nil {
		return term{constant: types.Bool(!a.is(true))}
	}
	return term{text: "!" + a.operand()}
}

func or(a, b term) term { return junction(a, b, "||", true) }

func and(a, b term) term { return junction(a, b, "&&", false) }

// junction joins a and b with an operator that one operand of the value `decisive` decides.
func junction(a, b term, operator string, decisive bool) term {
	switch {
	case a.is(decisive), b.is(!decisive):
		return a
	case b.is(decisive), a.is(!decisive):
		return b
	default:
		return term{text: a.operand() + " " + operator + " " + b.operand(), compound: true}
	}
}
