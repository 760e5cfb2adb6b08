package ir

import (
	"maps"

	"github.com/google/cel-go/common/types"
)

// given is the scope of a branch that is taken only where test has that result. It knows what kinds the test leaves to
// a local name, so that `v == null ? ” : string(v)` does not have to allow for null twice.
func (s scope) given(test *Node, result bool) scope {
	switch {
	case test.Op == Not:
		return s.given(test.Args[0], !result)
	case test.Op == And && result, test.Op == Or && !result:
		for _, arg := range test.Args {
			s = s.given(arg, result)
		}
	case test.Op == Equal:
		subject, kinds := testedKinds(test.Args[0], test.Args[1])
		if subject == nil || subject.Op != Local {
			break
		}
		if !result {
			kinds = Any &^ kinds
		}
		if left := s.use(subject.Vars[0]).Shape; left.Kinds.Meets(kinds) && left.Kinds.Within(JSON) && !left.built {
			shapes := map[*Var]*Shape{}
			maps.Copy(shapes, s.narrowed)
			shapes[subject.Vars[0]], s.narrowed = left.only(kinds), shapes
		}
	}
	return s
}

// testedKinds recognises `x == null` and `type(x) == T`.
func testedKinds(a, b *Node) (subject *Node, kinds Kind) {
	if t, isType := b.Value.(*types.Type); isType && a.Op == Call && a.Name == "type" {
		return a.Args[0], KindsNamed(t.TypeName())
	}
	if b.Op == Const && b.Shape.Kinds == Null {
		return a, Null
	}
	return nil, 0
}

func (s scope) use(v *Var) *Node {
	n := Use(v)
	if shape := s.narrowed[v]; shape != nil {
		n.Shape = shape
	}
	return n
}
