package link

import (
	"slices"

	"github.com/google/cel-go/common/ast"

	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// reading is what a validation looks at, as tests that an update leaves that as it was.
type reading struct {
	// fields has a test for all but the number of Pods, and count one for that. moving has one for the values that a stop
	// changes along with that number. Any may be nil.
	fields, count, moving *program.Expr
	// passesUnchanged says that an update which leaves all that unchanged, and starts no Pod, passes the validation.
	passesUnchanged bool
}

func (l *linker) readBy(v parts) reading {
	name := "judged_by_" + v.word
	if v.judges != nil {
		return reading{fields: new(l.unchanged(name, *v.judges)), passesUnchanged: true}
	}
	// A match condition counts too: an update must not bring an object into the policy's scope unjudged.
	deciding := slices.Concat(l.conditions, v.deciding())
	out := reading{passesUnchanged: l.policy.Judges == nil && l.policy.JudgesCreation() && !slices.ContainsFunc(deciding, l.isAboutTheChange)}

	// A slip in a field's name is reported where the author made it, and not again here.
	library := l.policy.Scopes[shipped].Variables[0].Expr.Pos(0)
	test := func(name, text string) program.Expr { return l.unchanged(name, l.sharedAt(library, text)) }
	var tests []program.Expr
	found := l.infer(v)
	if found.spec != "" {
		tests = append(tests, test(name, found.spec))
	}
	if found.rest != "" && found.stopChangesRest {
		out.moving = new(test(name+"_outside", found.rest))
	} else if found.rest != "" {
		tests = append(tests, test(name+"_outside", found.rest))
	}
	if tests != nil {
		out.fields = new(l.join("&&", tests...))
	}
	if found.count != "" {
		out.count = new(test(name+"_count", found.count))
	}
	return out
}

// isAboutTheChange reports whether e reads the old object, or who is asking. Two shared variables do, but only to be lenient.
func (l *linker) isAboutTheChange(e program.Expr) bool {
	return l.reaches(e, func(node ast.Expr) bool {
		if node.AsIdent() == program.OldObject {
			return true
		}
		// The request as a whole has the user in it.
		field, isSelection := selected(node)
		return slices.ContainsFunc(program.Children(node), func(operand ast.Expr) bool {
			return operand.AsIdent() == program.Request && (!isSelection || field == "userInfo")
		})
	}, l.sharedVariables("isFinal", "isStored")...)
}

// aboutTheRequest lists the shared variables that say how to judge a request, and so read nothing that is judged.
func (l *linker) aboutTheRequest() []name {
	return l.sharedVariables("isFinal", "isStored", "keepsPods", "wasInScope", "wantsMore", "podDefaults")
}

func (r reading) same(l *linker) program.Expr {
	tests := []program.Expr{l.shared("true")}
	for _, test := range []*program.Expr{r.fields, r.count, r.moving} {
		if test != nil {
			tests = append(tests, *test)
		}
	}
	return l.join("&&", tests...)
}

// sameOrStopping also lets an object that failed the validation already ask for fewer Pods, or finish its deletion.
func (r reading) sameOrStopping(l *linker, passes program.Expr) program.Expr {
	or := func(same *program.Expr, stops string) *program.Expr {
		if same == nil {
			return nil
		}
		return new(l.fill("_0 || _1 && !_2", *same, l.shared(stops), l.old(passes)))
	}
	r.count, r.moving = or(r.count, "shrinks()"), or(r.moving, "variables.podTemplate != null && shrinks() || finishesDeletion()")
	return r.same(l)
}

// harmless tests for an update that passes if it changes nothing judged.
func (l *linker) harmless() program.Expr {
	if l.policy.RefuseRestarts {
		return l.shared("variables.keepsPods")
	}
	return l.shared("variables.wasInScope")
}

// unchanged tests that an update leaves a value as it was. It defines a variable of that name.
func (l *linker) unchanged(name string, value program.Expr) program.Expr {
	ofSpec, isOfSpec := l.overSpec(value)
	if isOfSpec && ofSpec.Tree.Kind() != ast.IdentKind {
		specs := l.shared("[variables.podSpec, variables.old_podSpec]")
		both := l.define(name, "What is judged, after and before an update.", l.fill("_1.map("+specLocal+", _0)", ofSpec, specs), program.Origin{})
		// The first test is quicker, and cannot fail on a template that is not well formed.
		return l.fill("_0 || _1[0] == _1[1]", l.shared("variables.podSpec == variables.old_podSpec || variables.keepsSpec"), both)
	}
	now := l.define(name, "", value, program.Origin{Inline: true})
	if isOfSpec {
		return l.fill("_0 == _1 || _2", now, l.old(now), l.shared("variables.keepsSpec"))
	}
	return l.fill("_0 == _1", now, l.old(now))
}

const specLocal = "pod_spec"

// overSpec gives e as a function of the Pod's spec, with the shared variables written out, unless e reads more of the object.
func (l *linker) overSpec(e program.Expr) (out program.Expr, ok bool) {
	ok = true
	out = edit(e, func(t *tree, node ast.Expr) bool {
		n, isName := nameIn(node)
		switch d, _ := l.find(n); {
		case !isName || !l.readsObject(n):
			ok = ok && !isObject(node)
			return false
		case n == l.sharedVariable("podSpec"):
			t.replace(node, l.generated(t.pos(node), specLocal))
		case d.Shared && !d.IsFunction:
			written, isOfSpec := l.overSpec(d.Expr)
			t.replace(node, written)
			ok = ok && isOfSpec
		default:
			ok = false
		}
		return true
	})
	return out, ok
}
