package diff

import (
	"cmp"
	"context"
	"slices"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/harness/cases"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/workload"
)

// trial is a request with both sides' verdicts.
type trial struct {
	setting
	request engine.Request
	// kind is that of the request's object.
	kind workload.Kind
	Verdict
	// way is what the request shows. It is zero if the request is no witness.
	way ways
	// milder is the side that objects less to a witness.
	milder half
}

// try keeps a candidate if it is a better witness than the search has. It reports whether both sides object to it alike.
func (s *search) try(ctx context.Context, in setting, c candidate) (refused bool, err error) {
	t, judged := s.dress(in, c)
	if !judged || s.isDone(in.wanted) {
		return false, nil
	}
	s.trials++
	if t, err = s.judge(ctx, t); err != nil || t.way == 0 || s.found[t.way] != nil && s.found[t.way].AlsoRefusedBy == nil {
		return t.Before == t.After && t.Before != cases.Allow, err
	}
	if t, err = s.appease(ctx, t); err != nil {
		return false, err
	}
	if known := s.found[t.way]; known == nil || len(t.AlsoRefusedBy) < len(known.AlsoRefusedBy) {
		t.OldObject, t.Subresource, t.User, t.Group = t.request.OldObject, t.request.SubResource, t.user, t.group
		t.NamespaceLabels, t.Time = t.place.labels, t.at
		s.found[t.way] = &witness{t.request.Object, t.Verdict}
	}
	s.spoilt[t.way]++
	return false, nil
}

// judge has both sides of the rule judge a trial's request.
func (s *search) judge(ctx context.Context, t trial) (trial, error) {
	t.way, t.Verdict = 0, Verdict{}
	before, after := s.halves(t.place)
	old, oldErr := s.review(ctx, before.Side, before.rule, t, t.request)
	now, err := s.review(ctx, after.Side, after.rule, t, t.request)
	if err = cmp.Or(oldErr, err); err != nil {
		return t, err
	}
	t.Before, t.After = cases.Verdict(old), cases.Verdict(now)
	way := tighter.times(severity(t.After) - severity(t.Before))
	milder, objections := before, now
	if way == looser {
		milder, objections = after, old
	}
	if way == 0 || slices.ContainsFunc(slices.Concat(old, now), func(v engine.Violation) bool { return v.Errored }) ||
		!canRun(t.request.Object, t.kind, milder.made(milder.namespace).ContainerDefaults.Limits) {
		return t, nil
	}
	// What an existing violator may still do is no part of a direction.
	if t.request.OldObject != nil && t.request.SubResource == "" {
		create := t.request
		create.Object, create.OldObject = create.OldObject, nil
		for _, h := range []half{before, after} {
			if violations, err := s.review(ctx, h.Side, h.rule, t, create); err != nil || len(violations) > 0 {
				return t, err
			}
		}
	}
	strongest := cases.Verdict(objections)
	t.way, t.milder = way, milder
	t.Message = objections[slices.IndexFunc(objections, func(v engine.Violation) bool { return v.Action == strongest })].Message
	return t, nil
}

// review gives one rule's violations of a request, as the API server would present it. A request that the server cannot
// read has none on either side, and so is no witness.
func (s *search) review(ctx context.Context, side *Side, rule *render.Rule, t trial, request engine.Request) ([]engine.Violation, error) {
	if rule == nil {
		return nil, nil
	}
	for _, object := range []**unstructured.Unstructured{&request.Object, &request.OldObject} {
		if *object != nil {
			if *object = (*object).DeepCopy(); len(apiserver.NewDecoder().Decode(*object)) > 0 {
				return nil, nil
			}
		}
	}
	e, err := s.engineFor(side, rule.Name)
	if err != nil {
		return nil, err
	}
	namespace := typed(workload.Kind{Kind: "Namespace"})
	namespace.SetName(exampleName(t.place.name))
	namespace.SetLabels(t.place.labels)
	if err := s.namespaces.Add(namespace); err != nil {
		return nil, err
	}
	return e.Review(ctx, request.Stamped(cmp.Or(t.at, s.now)))
}

func (c *comparison) engineFor(side *Side, rule string) (e *engine.CEL, err error) {
	if side.engines[rule] == nil {
		objects := slices.DeleteFunc(side.Unstructured(), func(o *unstructured.Unstructured) bool {
			return o.GroupVersionKind().Group != registrationv1.GroupName || o.GetLabels()[chartmeta.RuleLabel] != rule
		})
		side.engines[rule], err = engine.NewCEL(objects, engine.WithNamespaces(c.namespaces), engine.WithCache(c.cache), engine.LazyMessages())
	}
	return side.engines[rule], err
}
