package tenancy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lockstep/lockstep/internal/render"
)

// Verb is what a Change does.
type Verb string

// Adopt changes only the annotations of an object that is right already.
const (
	Create Verb = "create"
	Update Verb = "update"
	Adopt  Verb = "adopt"
	Delete Verb = "delete"
)

// Change is one write.
type Change struct {
	Verb Verb
	// Old is zero for Create. New has only its Key for Delete.
	Old, New Object
	labels   map[string]string
}

// Plan is what stands between a cluster and the values.
type Plan struct {
	Sharing
	// Changes are in order of namespace, and then of Kinds.
	Changes []Change
	// Releases give back a part of a budget, and take none. They must be written before the Changes that count on that room.
	Releases []Change
	// Blocked are the objects that cannot be made, because another tool's has the name.
	Blocked []Key
	// Stale are Helm's objects that differ from the values.
	Stale []Key
}

// Planner makes plans for one set of values. It is not safe for concurrent use.
type Planner struct {
	Values  *render.Resolved
	Release string
	// rendered has the chart's objects by their YAML, so that a tier's are read once.
	rendered map[string]Change
}

// mayChange reports whether sync may write an object. While glass is broken it keeps what was edited by hand, as the chart does.
func mayChange(values *render.Resolved, state *State, o Object) bool {
	stuck := o.Kind == ResourceQuota && state.Stuck[o.Namespace]
	return o.Owner != Stranger && o.Owner != Helm && !stuck && (!o.Edited || values.ActionOverride == "")
}

// mayRemove is false while glass is broken, when `create` is set to keep an apply away from the quotas, and not to remove them.
func mayRemove(values *render.Resolved) bool { return values.ActionOverride == "" }

// Plan compares a cluster with the values. It refuses values that have no tier and would remove something.
func (p *Planner) Plan(state *State) (*Plan, error) {
	plan := &Plan{Sharing: Share(p.Values, state)}
	for _, namespace := range state.Namespaces {
		if namespace.Ending {
			continue
		}
		place := p.Values.Namespace(namespace.Name, namespace.Labels)
		for _, kind := range Kinds() {
			change, err := p.wanted(place, kind)
			if err != nil {
				return nil, err
			}
			change.Old = state.Objects[change.New.Key]
			switch {
			case change.Old.Owner == Stranger && change.New.Spec != "":
				plan.Blocked = append(plan.Blocked, change.New.Key)
			case change.Old.Owner == Helm && change.Old.Spec != change.New.Spec:
				plan.Stale = append(plan.Stale, change.New.Key)
			case mayChange(p.Values, state, change.Old):
				p.add(plan, change)
			}
		}
	}
	if len(p.Values.Tiers) == 0 && len(plan.Changes) > 0 && !p.Values.AllowEmpty {
		return nil, fmt.Errorf("these values hold no tier, so sync would remove all of its objects (%d). Pass your values files with -f. To remove them on purpose, set `allowEmpty: true`", len(plan.Changes))
	}
	slices.SortStableFunc(plan.Changes, func(a, b Change) int { return cmp.Compare(a.New.Namespace, b.New.Namespace) })
	slices.SortStableFunc(plan.Blocked, func(a, b Key) int { return cmp.Compare(a.Namespace, b.Namespace) })
	return plan, nil
}

// wanted has the chart's object as New, which has no Spec if the namespace should have none.
func (p *Planner) wanted(place render.Namespace, kind Kind) (Change, error) {
	text := p.Values.Rendered(place).Objects[string(kind)]
	change, known := p.rendered[text]
	if !known && text != "" {
		u, err := render.TenantObject(text, place.Name, p.Release)
		if err == nil {
			change.labels = u.GetLabels()
			change.New, err = Decode(u)
		}
		if err != nil {
			return Change{}, fmt.Errorf("reading the chart's %s: %w", kind, err)
		}
		if p.rendered == nil {
			p.rendered = map[string]Change{}
		}
		p.rendered[text] = change
	}
	change.New.Key = Key{place.Name, kind}
	return change, nil
}

func (p *Planner) add(plan *Plan, change Change) {
	old := change.Old
	if grant, shared := plan.Grants[change.New.Namespace]; shared && change.New.Kind == ResourceQuota && change.New.Spec != "" {
		if grant.Reason != "" {
			change = change.withQuota(grant.Hard)
		}
		if grant.Waiting {
			change.New.Waiting = grant.Reason
		}
		if p.releases(old, grant.Kept) {
			release := change.withQuota(grant.Kept)
			release.Verb = Update
			plan.Releases = append(plan.Releases, release)
		}
	}
	switch {
	case change.New.Spec == "" && (old.Owner == Nobody || !mayRemove(p.Values)):
		return
	case change.New.Spec == "":
		if change.Verb = Delete; p.releases(old, nil) {
			plan.Releases = append(plan.Releases, change)
		}
	case old.Owner == Nobody:
		change.Verb = Create
	case old.Spec != change.New.Spec || old.Waiting != change.New.Waiting:
		change.Verb = Update
	case old.Owner == Unclaimed || old.Edited:
		change.Verb = Adopt
	default:
		return
	}
	plan.Changes = append(plan.Changes, change)
}

// releases reports whether a new quota has less than the old object of something that a budget caps.
func (p *Planner) releases(old Object, hard corev1.ResourceList) bool {
	for _, budget := range p.Values.Budgets {
		for entry := range budget.Quota {
			_, before, _ := amountOf(old.Hard, entry)
			if _, after, _ := amountOf(hard, entry); after.Cmp(before) < 0 && budget.Has(old.Namespace) {
				return true
			}
		}
	}
	return false
}

func (c Change) withQuota(hard corev1.ResourceList) Change {
	c.New.Hard, c.New.Spec = hard, specText(corev1.ResourceQuotaSpec{Hard: hard})
	return c
}

// Manifest is the JSON to apply. The server refuses it if the object has changed since it was read.
func (c Change) Manifest(release string) ([]byte, error) {
	notes := map[string]string{syncedAnnotation: digest(c.New.Spec), keepAnnotation: "keep"}
	if c.New.Waiting != "" {
		notes[WaitingAnnotation] = c.New.Waiting
	}
	return json.Marshal(struct {
		metav1.TypeMeta
		Metadata metav1.ObjectMeta `json:"metadata"`
		Spec     json.RawMessage   `json:"spec"`
	}{
		metav1.TypeMeta{APIVersion: c.New.Kind.Resource().GroupVersion().String(), Kind: string(c.New.Kind)},
		metav1.ObjectMeta{Name: release, Namespace: c.New.Namespace, ResourceVersion: c.Old.Version, Labels: c.labels, Annotations: notes},
		json.RawMessage(c.New.Spec),
	})
}

// String is the change as one line for people.
func (c Change) String() string {
	line := fmt.Sprintf("%s %s", c.Verb, c.New.Key)
	switch {
	case c.New.Waiting != "":
		return line + ": all 0, because " + c.New.Waiting
	case len(c.New.Hard) > 0:
		return line + ": " + Amounts(c.New.Hard)
	default:
		return line
	}
}
