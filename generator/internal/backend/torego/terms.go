package torego

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/api/resource"
	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// dotted is a reference such as cel.quantity.
func dotted(name string) *ast.Term {
	parts := strings.Split(name, ".")
	path := ast.Ref{ast.VarTerm(parts[0])}
	for _, part := range parts[1:] {
		path = append(path, ast.StringTerm(part))
	}
	return ast.NewTerm(path)
}

func call(function string, args ...*ast.Term) *ast.Term {
	return ast.CallTerm(append([]*ast.Term{dotted(function)}, args...)...)
}

func isOperator(c ast.Call) bool {
	builtin := ast.BuiltinMap[c[0].String()]
	return builtin != nil && builtin.Infix != ""
}

func index(base *ast.Term, keys ...*ast.Term) *ast.Term {
	if path, ok := base.Value.(ast.Ref); ok {
		return ast.RefTerm(slices.Concat(path, keys)...)
	}
	return ast.RefTerm(append([]*ast.Term{base}, keys...)...)
}

func wildcard() *ast.Term { return ast.VarTerm("_") }

func stringSet(texts []string) *ast.Term {
	terms := make([]*ast.Term, len(texts))
	for i, s := range texts {
		terms[i] = text(s)
	}
	return ast.SetTerm(terms...)
}

// text is a string. OPA prints strings with Go's escapes but reads only JSON's, so where those differ it is encoded.
func text(s string) *ast.Term {
	if !json.Valid([]byte(strconv.Quote(s))) {
		return call("base64.decode", ast.StringTerm(base64.StdEncoding.EncodeToString([]byte(s))))
	}
	return ast.StringTerm(s)
}

func number(digits string) *ast.Term { return ast.NumberTerm(json.Number(digits)) }

func constant(v ref.Val) *ast.Term {
	switch v := v.(type) {
	case types.Bool:
		return ast.BooleanTerm(bool(v))
	case types.Int:
		return number(strconv.FormatInt(int64(v), 10))
	case types.Uint:
		return number(strconv.FormatUint(uint64(v), 10))
	case types.Double:
		// Never with a trailing zero after the point: OPA 1.17 takes 10.0 for 1.
		return number(strconv.FormatFloat(float64(v), 'f', -1, 64))
	case types.String:
		return text(string(v))
	case types.Bytes:
		return ast.StringTerm(hex.EncodeToString(v))
	case types.Duration:
		return number(strconv.FormatInt(v.Nanoseconds(), 10))
	case *types.Type:
		return ast.StringTerm(v.TypeName())
	case apiservercel.Quantity:
		return thousandths(v.DeepCopy())
	default:
		return ast.NullTerm()
	}
}

// thousandths spells a quantity as the runtime does.
func thousandths(q resource.Quantity) *ast.Term {
	value, _ := new(big.Rat).SetString(q.AsDec().String())
	value.Mul(value, big.NewRat(1000, 1))
	if value.IsInt() && value.Num().CmpAbs(big.NewInt(program.MaxMilliUnits*1000)) <= 0 {
		return number(value.Num().String())
	}
	return number(value.Mul(value, big.NewRat(1_000_000, 1)).Num().String() + "e-6")
}
