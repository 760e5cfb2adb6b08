package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/manifest"
	objects "github.com/lockstep/lockstep/internal/manifest/listing"
	"github.com/lockstep/lockstep/internal/render"
)

// notice is how long before its end an exception is reported.
const notice = 14 * 24 * time.Hour

// ExceptionReport is an exception that needs someone's attention.
type ExceptionReport struct {
	Exception string `json:"exception"`
	Reason    string `json:"reason"`
	Until     string `json:"until,omitempty"`
	// State is "ended", "ending" or "unused".
	State string `json:"state"`
	// NeededBy has the running workloads whose next Pods are refused because the exception has ended.
	NeededBy []Workload `json:"neededBy,omitempty"`
}

func (r ExceptionReport) gap() string {
	switch {
	case len(r.NeededBy) > 0:
		names := make([]string, len(r.NeededBy))
		for i, workload := range r.NeededBy {
			names[i] = workload.String()
		}
		return fmt.Sprintf("exception ended: %s held until %s, and is still needed by %s, whose next Pods will be refused; fix the violation, or set a later `until`",
			r.Exception, r.Until, some(names))
	case r.State == "ended":
		return fmt.Sprintf("exception ended: %s held until %s; remove it from the values", r.Exception, r.Until)
	case r.State == "ending":
		return fmt.Sprintf("exception ending: %s holds only until %s (%s)", r.Exception, r.Until, r.Reason)
	}
	return fmt.Sprintf("exception unused: %s matches nothing in this cluster; remove it from the values", r.Exception)
}

// examineExceptions reports those that have ended, end soon, or match nothing.
func (e *exam) examineExceptions(ctx context.Context, report *Report, now time.Time) error {
	u, err := e.usesOfExceptions(ctx, now)
	if u.problem != "" {
		report.Gaps = append(report.Gaps, "not checked: which exceptions are still needed, because "+u.problem)
	}
	for _, x := range e.plan.bundle.Exceptions {
		add := func(state string) {
			r := ExceptionReport{x.Name, x.Reason, x.Until, state, u.neededBy[x.Name]}
			slices.SortFunc(r.NeededBy, func(a, b Workload) int { return cmp.Compare(a.String(), b.String()) })
			if report.Exceptions = append(report.Exceptions, r); len(r.NeededBy) > 0 {
				report.fail(r.gap())
			} else {
				report.Gaps = append(report.Gaps, r.gap())
			}
		}
		if x.Ended(now) {
			add("ended")
			continue
		}
		if x.Ended(now.Add(notice)) {
			add("ending")
		}
		if !u.matched[x.Name] && u.problem == "" {
			add("unused")
		}
	}
	return err
}

// uses is what the live objects say of the exceptions, by name.
type uses struct {
	matched  map[string]bool
	neededBy map[string][]Workload
	// problem says why some objects could not be listed.
	problem string
}

func (e *exam) usesOfExceptions(ctx context.Context, now time.Time) (uses, error) {
	u, all := uses{matched: map[string]bool{}, neededBy: map[string][]Workload{}}, e.plan.bundle.Exceptions
	var resources []schema.GroupResource
	for _, r := range e.plan.rules {
		if slices.ContainsFunc(all, func(x render.Exception) bool { return slices.Contains(x.Rules, r.Name) }) {
			for _, judged := range r.Resources {
				parent, _, _ := strings.Cut(judged.Resource, "/")
				resources = append(resources, schema.GroupResource{Group: judged.Group, Resource: parent})
			}
		}
	}
	if len(resources) == 0 {
		return u, nil
	}
	lister, err := objects.New(e.client)
	if err != nil {
		return u, err
	}
	err = manifest.Each(ctx, lister.Source(ctx, "", resources...), func(item manifest.Item) error {
		for _, problem := range item.Problems {
			u.problem = cmp.Or(u.problem, problem.Problem)
		}
		if item.Document == nil {
			return nil
		}
		return e.noteUses(ctx, u, item.Document, now)
	})
	return u, err
}

func (e *exam) noteUses(ctx context.Context, u uses, d *manifest.Document, now time.Time) error {
	place := e.place(d.Object.GetNamespace())
	for _, x := range e.plan.bundle.Exceptions {
		if u.matched[x.Name] && !x.Ended(now) || !x.AppliesIn(place) || !slices.ContainsFunc(e.plan.rules, func(r rule) bool {
			return r.AppliesIn(place) && r.Judges(d.Resource) && x.Selects(r.Rule, d.Object)
		}) {
			continue
		}
		if u.matched[x.Name] = true; !x.Ended(now) || !e.workloads.isRunning(d.Object) {
			continue
		}
		needed, err := e.isNeeded(ctx, x, d, now)
		if err != nil {
			return err
		} else if !needed {
			continue
		}
		workload, err := e.workloads.top(ctx, d.Object)
		if err != nil {
			return err
		}
		if !slices.Contains(u.neededBy[x.Name], workload) {
			u.neededBy[x.Name] = append(u.neededBy[x.Name], workload)
		}
	}
	return nil
}

// isNeeded asks the engine whether the object is refused now for something that became a refusal when the exception ended.
// The request has no user, so the rules judge the object as one that is stored.
func (e *exam) isNeeded(ctx context.Context, x render.Exception, d *manifest.Document, now time.Time) (bool, error) {
	request := engine.Request{Object: d.Object, Resource: d.Resource.WithVersion(d.Object.GroupVersionKind().Version)}
	// By rule and validation, whether the object is refused in the exception's last second, in the one after it, and now.
	refused := map[[2]string][3]bool{}
	for i, moment := range []time.Time{x.Ends.Add(-time.Second), x.Ends, now} {
		violations, err := e.offline.Review(ctx, request.Stamped(moment))
		if err != nil {
			return false, fmt.Errorf("judging %s: %w", identity(d.Object), err)
		}
		for _, v := range violations {
			if v.Action == engine.Deny && slices.Contains(x.Rules, v.Rule) && (len(x.Validations) == 0 || slices.Contains(x.Validations, v.Validation)) {
				when := refused[[2]string{v.Rule, v.Validation}]
				when[i] = true
				refused[[2]string{v.Rule, v.Validation}] = when
			}
		}
	}
	return slices.Contains(slices.Collect(maps.Values(refused)), [3]bool{false, true, true}), nil
}
