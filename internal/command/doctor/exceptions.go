package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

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
}

func (r ExceptionReport) gap() string {
	switch r.State {
	case "ended":
		return fmt.Sprintf("exception ended: %s held until %s; remove it", r.Exception, r.Until)
	case "ending":
		return fmt.Sprintf("exception ending: %s holds only until %s (%s)", r.Exception, r.Until, r.Reason)
	}
	return fmt.Sprintf("exception unused: %s matches nothing in this cluster; remove it", r.Exception)
}

// exceptions lists those that have ended, end soon, or match nothing. The gaps say what could not be seen.
func (e *exam) exceptions(ctx context.Context, now time.Time) (reports []ExceptionReport, gaps []string, err error) {
	unused, gaps, err := e.unused(ctx, slices.DeleteFunc(slices.Clone(e.plan.bundle.Exceptions), func(x render.Exception) bool { return x.Ended(now) }))
	for _, x := range e.plan.bundle.Exceptions {
		report := func(state string) { reports = append(reports, ExceptionReport{x.Name, x.Reason, x.Until, state}) }
		if x.Ended(now) {
			report("ended")
		} else if x.Ended(now.Add(notice)) {
			report("ending")
		}
		if slices.ContainsFunc(unused, func(other render.Exception) bool { return other.Name == x.Name }) {
			report("unused")
		}
	}
	return reports, gaps, err
}

// unused gives those of the exceptions that no live object matches.
func (e *exam) unused(ctx context.Context, left []render.Exception) (unused []render.Exception, gaps []string, err error) {
	var resources []schema.GroupResource
	for _, r := range e.plan.rules {
		if slices.ContainsFunc(left, func(x render.Exception) bool { return slices.Contains(x.Rules, r.Name) }) {
			for _, judged := range r.Resources {
				parent, _, _ := strings.Cut(judged.Resource, "/")
				resources = append(resources, schema.GroupResource{Group: judged.Group, Resource: parent})
			}
		}
	}
	if len(resources) == 0 {
		return nil, nil, nil
	}
	lister, err := objects.New(e.client)
	if err != nil {
		return nil, nil, err
	}
	err = manifest.Each(ctx, lister.Source(ctx, "", resources...), func(item manifest.Item) error {
		for _, problem := range item.Problems {
			gaps = append(gaps, "not checked: whether each exception matches something, because "+problem.Problem)
		}
		if d := item.Document; d != nil {
			place := e.place(d.Object.GetNamespace())
			left = slices.DeleteFunc(left, func(x render.Exception) bool {
				return x.AppliesIn(place) && slices.ContainsFunc(e.plan.rules, func(r rule) bool {
					return r.AppliesIn(place) && r.Judges(d.Resource) && x.Selects(r.Rule, d.Object)
				})
			})
		}
		return nil
	})
	if len(gaps) > 0 {
		return nil, gaps[:1], err
	}
	return left, nil, err
}
