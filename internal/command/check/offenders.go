package check

import (
	"context"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/render"
)

// findings gives a request's violations, one for each offender, and reports whether any rule applied.
func (c *Checker) findings(ctx context.Context, p panel, request engine.Request) (found []Violation, applied bool, err error) {
	result, err := p.judge(ctx, request)
	applied = len(result.Applied)+len(result.Violations) > 0
	var lists engine.Result
	if err == nil && len(result.Violations) > 0 && p.offenders != nil {
		var lister engines
		if lister, err = p.offenders(); err == nil {
			lists, err = lister.judge(ctx, request)
		}
	}
	for _, v := range result.Violations {
		for _, offender := range split(v, c.rule(v.Rule), lists.Violations) {
			if !slices.ContainsFunc(found, offender.equals) {
				found = append(found, offender)
			}
		}
	}
	return found, applied, err
}

// rule gives the zero Rule for one that is not from the values.
func (c *Checker) rule(name string) render.Rule {
	if i := slices.IndexFunc(c.bundle.Rules, func(rule render.Rule) bool { return rule.Name == name }); i >= 0 {
		return c.bundle.Rules[i]
	}
	return render.Rule{}
}

// split gives the offenders behind a violation, from the list that has it. With no such list the violation stays whole.
func split(v engine.Violation, rule render.Rule, lists []engine.Violation) []Violation {
	whole := Violation{Rule: v.Rule, Validation: v.Validation, Action: v.Action, Message: v.Message}
	for _, list := range lists {
		if v.Errored || list.Errored || list.Rule != v.Rule || list.Validation != v.Validation || list.Action != v.Action {
			continue
		}
		offenders := parseOffenders(list.Message, whole, rule)
		if slices.ContainsFunc(offenders, func(o Violation) bool { return o.Message == v.Message }) {
			return offenders
		}
	}
	return []Violation{whole}
}

// parseOffenders reads what package chartmeta describes. It gives nothing if an object's own text has broken the form.
func parseOffenders(list string, whole Violation, rule render.Rule) (offenders []Violation) {
	for record := range strings.SplitSeq(list, chartmeta.NextOffender) {
		if record == "" {
			continue
		}
		parts := strings.Split(record, chartmeta.NextPart)
		if len(parts) < 2 {
			return nil
		}
		o := whole
		if o.container, o.field = parts[0], parts[2:]; parts[1] != "" {
			if o.Message = whole.Rule + ": " + parts[1]; rule.Help != "" {
				o.Message += "; " + rule.Help
			}
			o.Message = strings.TrimSpace(o.Message)
		}
		offenders = append(offenders, o)
	}
	return offenders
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
