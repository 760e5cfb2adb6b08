package partial

import (
	"maps"
	"slices"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// parameter gives a boolean's value, an empty collection, or a hole.
func (e *evaluator) parameter(name string) *node {
	if e.given != nil {
		return e.givenParameter(name)
	}
	return e.hole(name, e.checked.Program.Params[name])
}

func (e *evaluator) hole(name string, typ *types.Type) *node {
	hole := &node{op: opParameter, name: name, typ: typ, total: true, word: e.options.Words[name]}
	if s, isSubset := e.subsets[name]; isSubset && s.Fields != nil {
		// The subset of strings has been asked about, and is not empty.
		hole.shape = &shape{each: record(slices.Collect(maps.Keys(s.Fields))...)}
		finish(hole).size = lineWidth
		return hole
	}
	if typ.Kind() == types.ListKind && typ.Parameters()[0].IsExactType(types.NewMapType(types.StringType, types.StringType)) {
		hole.shape = &shape{each: record("key", "value")}
	}
	if finish(hole); typ.Kind() == types.MapKind && typ.Parameters()[1].Kind() == types.MapKind {
		// A table fills a line.
		hole.size = lineWidth
	}
	if !slices.Contains([]types.Kind{types.BoolKind, types.ListKind, types.MapKind}, typ.Kind()) {
		return hole
	}
	switch on, decided := e.setting.ask(Switch{Parameter: name}); {
	case typ.Kind() == types.BoolKind && decided:
		return boolean(on)
	case typ.Kind() == types.BoolKind:
		return hole
	case decided && !on && typ.Kind() == types.ListKind:
		return list(nil, nil)
	case decided && !on:
		return mapping(nil, nil, nil)
	case decided && (typ.Kind() == types.ListKind || len(typ.Parameters()[1].Parameters()) == 0):
		return hole
	}
	// The checker cannot tell the declared type from a literal that is empty, or has only empty values.
	return dynamic(hole)
}

// isShort reports whether a loop goes over a parameter's entries, and the chart can write it out for each.
func (e *evaluator) isShort(over *node) bool {
	if _, hasEntries := over.shape.element().field("key"); over.op != opParameter || !hasEntries || e.checked.Program.Params[over.name] == nil {
		return false
	}
	return e.answer(Switch{Parameter: over.name, Short: true})
}

// answer is no for a switch that is not decided.
func (e *evaluator) answer(question Switch) bool {
	on, _ := e.setting.ask(question)
	return on
}

// holeIn gives the parameter that n is, or nil.
func holeIn(n *node) *node {
	if n.isCall("dyn") {
		n = n.args[0]
	}
	if n.op != opParameter {
		return nil
	}
	return n
}

// aboutParameter answers a call that only asks about a parameter's shape. It gives nil for any other.
func (e *evaluator) aboutParameter(n node) *node {
	if len(n.args) != 2 || n.op != opCall {
		return nil
	}
	question, negate := questionOf(n.name, n.args[0], n.args[1])
	if question.Parameter == "" {
		return nil
	}
	on, decided := e.setting.ask(question)
	if !decided {
		return nil
	}
	return boolean(on != negate)
}

func questionOf(operator string, a, b *node) (question Switch, negate bool) {
	isText := func(hole *node) bool { return hole != nil && hole.typ.Kind() == types.StringKind }
	word, hasWord := b.text()
	switch operator {
	case operators.In:
		if texts, are := b.texts(); are && len(texts) > 0 && isText(holeIn(a)) {
			return Switch{Parameter: holeIn(a).name, OneOf: texts}, false
		}
		if item, is := a.text(); is && holeIn(b) != nil && holeIn(b).typ.IsExactType(types.NewListType(types.StringType)) {
			return Switch{Parameter: holeIn(b).name, Has: &item}, false
		}
	case operators.Equals, operators.NotEquals, operators.Greater:
		if hasWord && isText(holeIn(a)) && operator != operators.Greater {
			return Switch{Parameter: holeIn(a).name, OneOf: []string{word}}, operator == operators.NotEquals
		}
		if !a.isCall("size") || holeIn(a.args[0]) == nil || b.value != types.IntZero {
			break
		}
		switch hole := holeIn(a.args[0]); hole.typ.Kind() {
		case types.StringKind:
			return Switch{Parameter: hole.name, OneOf: []string{""}}, operator != operators.Equals
		case types.ListKind, types.MapKind:
			return Switch{Parameter: hole.name}, operator == operators.Equals
		}
	}
	return Switch{}, false
}
