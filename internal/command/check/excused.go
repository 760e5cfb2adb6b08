package check

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/render"
)

// excusedBesides gives what a request would also fail if the values had no exceptions.
func (t *trial) excusedBesides(ctx context.Context, request engine.Request, found []Violation) []Violation {
	if t.unexcused == nil || !slices.ContainsFunc(t.bundle.Exceptions, func(e render.Exception) bool { return t.holdsFor(e, request.Object) }) {
		return nil
	}
	e, err := t.unexcused()
	var all []Violation
	if err == nil {
		all, _, err = findings(ctx, e, request)
	}
	if err != nil {
		t.fail(err)
	}
	excused := without(all, found, func(known, v Violation) bool { return known.sameField(v) && known.Action == v.Action })
	if err := t.tellApart(ctx, request, excused); err != nil {
		t.fail(err)
	}
	return excused
}

// tellApart asks the engine, where several exceptions with params apply, which of them would not admit the request alone.
func (t *trial) tellApart(ctx context.Context, request engine.Request, excused []Violation) error {
	rivals := slices.DeleteFunc(slices.Clone(t.bundle.Exceptions), func(e render.Exception) bool { return e.Waives() || !t.holdsFor(e, request.Object) })
	if len(rivals) < 2 || len(excused) == 0 {
		return nil
	}
	for _, e := range rivals {
		alone, err := t.alone[e.Name]()
		if err != nil {
			return err
		}
		result, err := alone.judge(ctx, request)
		if err != nil {
			return err
		}
		for i, v := range excused {
			if slices.ContainsFunc(result.Violations, func(left engine.Violation) bool { return left.Rule == v.Rule && left.Action == v.Action }) {
				excused[i].despite = append(excused[i].despite, e.Name)
			}
		}
	}
	return nil
}

func (c *Checker) holdsFor(e render.Exception, object *unstructured.Unstructured) bool {
	return !e.Ended(c.now) && e.AppliesIn(c.namespace(object.GetNamespace())) &&
		slices.ContainsFunc(e.Rules, func(rule string) bool { return e.Selects(c.rule(rule), object) })
}

// attribute finds the exception that has excused a violation. A waiver wins, and then one that admits the object by itself.
func (c *Checker) attribute(v Violation, object *unstructured.Unstructured) (excused Excused, found bool) {
	narrowsTo := func(list []string, item string) bool { return len(list) == 0 || slices.Contains(list, item) }
	for _, e := range c.bundle.Exceptions {
		if !c.holdsFor(e, object) || !e.Selects(c.rule(v.Rule), object) || !narrowsTo(e.Validations, v.Validation) ||
			v.container != "" && !narrowsTo(e.Containers, v.container) {
			continue
		}
		this := Excused{Violation: v, Exception: e.Name, Reason: e.Reason, Until: e.Until}
		if e.Waives() {
			return this, true
		}
		if !found || slices.Contains(v.despite, excused.Exception) && !slices.Contains(v.despite, e.Name) {
			excused, found = this, true
		}
	}
	return excused, found
}

// blame notes the names by which an exception could excuse a request's violations.
func (t *trial) blame(object *unstructured.Unstructured, violations []Violation) {
	for _, v := range violations {
		culprit := Culprit{Rule: v.Rule, Validation: v.Validation}
		if rule := t.rule(v.Rule); rule.Name != "" && object.GetNamespace() != "" {
			culprit.names = slices.DeleteFunc(rule.WorkloadNames(object), func(name string) bool { return len(validation.IsDNS1123Subdomain(name)) > 0 })
		}
		t.Culprits = append(t.Culprits, culprit)
	}
}

// nameCulprits prefers the name of the object's workload, which also covers the Pods that replace today's.
func (r *Result) nameCulprits() {
	for i, culprit := range r.Culprits {
		_, workload, isLive := strings.Cut(r.Subject.Owner, "/")
		if !isLive {
			workload = r.Subject.Name
		}
		if slices.Contains(culprit.names, workload) {
			r.Culprits[i].Name = workload
		} else if len(culprit.names) > 0 {
			r.Culprits[i].Name = culprit.names[len(culprit.names)-1]
		}
	}
}
