package check

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/render"
)

// findings gives a request's violations, one for each offender, and reports whether any rule applied.
func findings(ctx context.Context, e engines, request engine.Request) (found []Violation, applied bool, err error) {
	result, err := e.judge(ctx, request)
	for _, v := range result.Violations {
		for _, offender := range split(v, result.Offenders[v]) {
			if !slices.ContainsFunc(found, offender.equals) {
				found = append(found, offender)
			}
		}
	}
	return found, len(result.Applied)+len(result.Violations) > 0, err
}

// rule gives the zero Rule for one that is not from the values.
func (c *Checker) rule(name string) render.Rule {
	if i := slices.IndexFunc(c.bundle.Rules, func(rule render.Rule) bool { return rule.Name == name }); i >= 0 {
		return c.bundle.Rules[i]
	}
	return render.Rule{}
}

// split gives a violation for each offender. It stays whole if the server would not show the first one's message.
func split(v engine.Violation, offenders []engine.Offender) []Violation {
	whole := Violation{Rule: v.Rule, Validation: v.Validation, Action: v.Action, Message: v.Message}
	var all []Violation
	for _, offender := range offenders {
		one := whole
		one.container, one.field, one.Message = offender.Container, offender.Field, cmp.Or(strings.TrimSpace(offender.Message), v.Message)
		all = append(all, one)
	}
	if len(all) == 0 || all[0].Message != v.Message {
		return []Violation{whole}
	}
	return all
}

func (v Violation) equals(other Violation) bool {
	return v.sameField(other) && v.Action == other.Action && v.Message == other.Message
}

// sameField reports whether two violations are of one validation, by one field. Their bounds may differ.
func (v Violation) sameField(other Violation) bool {
	return v.Rule == other.Rule && v.Validation == other.Validation && v.container == other.container && slices.Equal(v.field, other.field)
}

// sameFault is sameField for two objects of which one makes the other. Only the fields of a Pod can be compared there.
func (v Violation) sameFault(other Violation) bool {
	return v.Rule == other.Rule && v.Validation == other.Validation && (!inPod(v.field) || !inPod(other.field) || v.sameField(other))
}

// without takes from all one violation for each of known that covers it. Equal messages pair up first.
func without(all, known []Violation, covers func(known, v Violation) bool) []Violation {
	all, known = slices.Clone(all), slices.Clone(known)
	for _, exactly := range []bool{true, false} {
		all = slices.DeleteFunc(all, func(v Violation) bool {
			i := slices.IndexFunc(known, func(k Violation) bool { return covers(k, v) && (!exactly || k.Message == v.Message) })
			if i >= 0 {
				known = slices.Delete(known, i, i+1)
			}
			return i >= 0
		})
	}
	return all
}
