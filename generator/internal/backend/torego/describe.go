package torego

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/ir"
)

// longestName is where a name that is made from an expression's words stops growing.
const longestName = 56

// role names the test of a forEach's loop after its validation, and is empty for any other loop.
func role(owner string, f form) string {
	id, ok := strings.CutPrefix(owner, "problems_")
	if !ok {
		return ""
	}
	return map[form]string{isTrue: "breaks_", isFalse: "meets_"}[f] + id
}

// opposite names the rule that is defined where the named one's CEL is false.
func opposite(name string) string {
	name = identifier(name)
	if stem, ok := strings.CutSuffix(name, "_holds"); ok {
		return stem + "_fails"
	}
	for _, verb := range [][2]string{{"is_not_", "is_"}, {"is_no_", "is_a_"}, {"is_", "is_not_"}, {"was_", "was_not_"}, {"has_", "lacks_"}} {
		if rest, ok := strings.CutPrefix(name, verb[0]); ok {
			return verb[1] + rest
		}
	}
	return name + "_is_false"
}

// phrase says, in the words of the source, what holds where n has the form.
func phrase(n *ir.Node, f form) string {
	pick := func(yes, no string) string {
		if f == isFalse {
			return no
		}
		return yes
	}
	switch {
	case f == isNone:
		return "lacks_" + noun(n)
	case f.hasValue():
		return noun(n)
	}
	switch n.Op {
	case ir.Not:
		return phrase(n.Args[0], f.opposite())
	case ir.And, ir.Or:
		var parts []string
		for _, arg := range n.Args {
			parts = append(parts, phrase(arg, f))
		}
		return joined(parts, map[bool]string{true: "_and_", false: "_or_"}[(n.Op == ir.And) == (f == isTrue)])
	case ir.Apply:
		return pick(noun(n), opposite(noun(n)))
	case ir.Equal:
		if a, b := noun(n.Args[0]), noun(n.Args[1]); "old_"+a == b {
			return strings.TrimPrefix(a, "judged_by_") + pick("_unchanged", "_changed")
		} else if b == "null" || b == "empty" {
			return pick("no_", "has_") + a
		}
		return noun(n.Args[0]) + pick("_is_", "_is_not_") + noun(n.Args[1])
	case ir.Compare:
		if n.Name == ">" && n.Args[1].Value == types.IntZero {
			return pick("has_", "no_") + noun(n.Args[0])
		}
		words := map[string][2]string{"<": {"_under", "_not_under"}, "<=": {"_not_over", "_over"}, ">": {"_over", "_not_over"}, ">=": {"_not_under", "_under"}}[n.Name]
		return noun(n.Args[0]) + pick(words[0], words[1])
	case ir.Is:
		return noun(n.Args[0]) + pick("_is_", "_is_not_") + strings.Join(regoTypes(n.Want), "_")
	case ir.In:
		return noun(n.Args[0]) + pick("_listed", "_unlisted")
	case ir.All:
		return pick("all_", "not_all_") + noun(n.Args[0])
	case ir.Exists:
		return pick("any_", "none_of_") + noun(n.Args[0])
	case ir.Let:
		return phrase(n.Args[1], f)
	case ir.Cond:
		return joined([]string{phrase(n.Args[0], isTrue), phrase(n.Args[2], f)}, "_or_")
	case ir.Match:
		if n.Args[1].Op == ir.Const {
			return map[bool]string{true: "has_", false: "no_"}[n.Args[1].IsBool(f == isTrue)] + noun(n.Args[0])
		}
		return phrase(n.Args[1], f)
	case ir.Call:
		return noun(n.Args[0]) + pick("_", "_not_") + n.Name
	}
	return pick(noun(n), opposite(noun(n)))
}

// noun says what a value is, in the words of the source.
func noun(n *ir.Node) string {
	switch n.Op {
	case ir.Const:
		if text, ok := n.Text(); ok {
			words := strings.Split(identifier(strings.TrimLeft(text, "_0123456789")), "_")
			return map[bool]string{true: "empty", false: strings.Join(words[:min(len(words), 3)], "_")}[text == ""]
		}
		return constant(n.Value).String()
	case ir.Local:
		return n.Vars[0].Name
	case ir.Input:
		return n.Name
	case ir.Apply:
		if n.Def.Sided && noun(n.Args[0]) == ir.OldSide {
			return "old_" + n.Def.Name
		}
		return n.Def.Name
	case ir.Index, ir.Lookup:
		if name, ok := n.Args[len(n.Args)-1].Text(); ok {
			return name[strings.LastIndex(name, "/")+1:]
		}
		return noun(n.Args[0])
	case ir.Cond:
		if n.Shape.Kinds == ir.String {
			return strings.TrimSuffix(cmp.Or(wording(n), noun(n.Args[2])), "_text") + "_text"
		}
		if n.Args[1].Op == ir.Const && n.Args[1].Shape.Kinds == ir.Int {
			return noun(n.Args[2]) + "_or_constant"
		}
		return joined([]string{noun(n.Args[1]), noun(n.Args[2])}, "_or_")
	case ir.Let:
		return noun(n.Args[1])
	case ir.Call:
		if n.Name == operators.Add && n.Shape.Kinds == ir.String {
			return cmp.Or(wording(n), noun(n.Args[1]))
		}
	}
	if len(n.Args) == 0 {
		return "empty"
	}
	return noun(n.Args[0])
}

// wording names a text after the first of its constant parts that has a word in it.
func wording(n *ir.Node) (name string) {
	n.Walk(func(part *ir.Node) {
		if part.Op != ir.Cond && part.Name != operators.Add {
			return
		}
		for _, arg := range part.Args {
			if text, _ := arg.Text(); name == "" && strings.ContainsFunc(text, unicode.IsLetter) {
				name = noun(arg)
			}
		}
	})
	return name
}

// joined keeps the last parts if not all fit: those in front are mostly guards, which many tests have in common.
func joined(parts []string, by string) string {
	parts = slices.Compact(parts)
	name := strings.Join(parts, by)
	for len(name) > longestName && len(parts) > 1 {
		parts = parts[1:]
		name = strings.TrimSuffix(strings.Join(parts, by), by+"other") + by + "other"
	}
	return name
}

// nameFor suggests a name for a variable that holds n.
func nameFor(n *ir.Node) string {
	switch n.Op {
	case ir.Apply:
		if n.Def.IsVariable() {
			side := "the"
			if n.Def.Sided {
				text, _ := n.Args[0].Text()
				side = cmp.Or(text, side)
			}
			return side + "_" + n.Def.Name
		}
	case ir.Index, ir.Lookup:
		name, _ := n.Args[len(n.Args)-1].Text()
		return name[strings.LastIndex(name, "/")+1:]
	case ir.Match, ir.Narrow:
		return nameFor(n.Args[0])
	}
	return map[ir.Kind]string{ir.Quantity: "quantity", ir.String: "str", ir.Int: "n", ir.List: "list"}[n.Shape.Kinds]
}
