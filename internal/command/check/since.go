package check

import (
	"context"
	"slices"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/manifest"
)

// Since has the Checker leave out what another, with the values before a change, finds too. Call it before all else.
func (c *Checker) Since(before *Checker) { c.before = before }

// checkers are all that must learn of the objects' surroundings.
func (c *Checker) checkers() []*Checker {
	if c.before == nil {
		return []*Checker{c}
	}
	return []*Checker{c, c.before}
}

// judgeNew is judge, less what the values before the change find as well.
func (c *Checker) judgeNew(ctx context.Context, item manifest.Item) Result {
	if c.before == nil || item.Document == nil {
		return c.judge(ctx, item)
	}
	untouched := *item.Document
	untouched.Object = untouched.Object.DeepCopy()
	r := c.judge(ctx, item)
	if len(r.Violations)+len(r.Excused) == 0 {
		return r
	}
	old := c.before.judge(ctx, manifest.Item{Document: &untouched})
	// A warning that becomes a denial is news, and a bound that moves for a field that was past it already is not.
	strength := []string{engine.Audit, engine.Warn, engine.Deny}
	r.Violations = without(r.Violations, old.Violations, func(known, v Violation) bool {
		return known.sameField(v) && slices.Index(strength, known.Action) >= slices.Index(strength, v.Action)
	})
	r.Excused = slices.DeleteFunc(r.Excused, func(e Excused) bool {
		return slices.ContainsFunc(old.Excused, func(known Excused) bool { return known.sameField(e.Violation) })
	})
	r.Culprits = slices.DeleteFunc(r.Culprits, func(culprit Culprit) bool {
		return !slices.ContainsFunc(r.Violations, func(v Violation) bool { return v.Rule == culprit.Rule && v.Validation == culprit.Validation })
	})
	return r
}

// since drops the effects that the values before the change have too.
func (e *Effects) since(before *Effects) {
	over, defaulted := map[[2]string]bool{}, map[Defaulted]bool{}
	for _, o := range before.OverQuota {
		over[[2]string{o.Namespace, o.Resource}] = true
	}
	for _, d := range before.Defaulted {
		defaulted[d] = true
	}
	e.tenancySince(before)
	e.OverQuota = slices.DeleteFunc(e.OverQuota, func(o OverQuota) bool { return over[[2]string{o.Namespace, o.Resource}] })
	e.Defaulted = slices.DeleteFunc(e.Defaulted, func(d Defaulted) bool { return defaulted[d] })
}
