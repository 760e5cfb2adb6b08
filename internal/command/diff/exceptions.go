package diff

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/render"
)

// exceptionPair compares the exceptions to one rule. Exceptions only loosen, so one that is gained can loosen the rule,
// unless an old one covers it, and one that is lost can tighten it. Both sides' are taken as laid over the new rule,
// whose own changes are other findings.
type exceptionPair struct {
	rule          *render.Rule
	policy        *policy
	before, after []render.Exception
	// renamesPods says that the sides trace different Pods to an exception's names.
	renamesPods bool
	// known has the findings for each choice of exceptions that some place has had.
	known map[[2]string][]finding
}

func (c *comparison) pairExceptions(p pair) *exceptionPair {
	live := func(s *Side, rule string) []render.Exception {
		return slices.DeleteFunc(slices.Clone(s.Exceptions), func(e render.Exception) bool { return e.Ended(c.now) || !slices.Contains(e.Rules, rule) })
	}
	return &exceptionPair{
		rule: p.after, policy: c.after.policies[p.after.Policy], before: live(c.before, p.before.Name), after: live(c.after, p.after.Name),
		renamesPods: !maps.Equal(p.before.NameSuffixes, p.after.NameSuffixes), known: map[[2]string][]finding{},
	}
}

// fullWaivers lists the exceptions that take whole namespaces out of a rule for good.
func (s *Side) fullWaivers(rule *render.Rule) []render.Exception {
	return slices.DeleteFunc(slices.Clone(s.Exceptions), func(e render.Exception) bool {
		return rule == nil || !slices.Contains(e.Rules, rule.Name) || !e.Waives() || len(termsOf(e)) > 0
	})
}

func isWaived(waivers []render.Exception, namespace render.Namespace) bool {
	return slices.ContainsFunc(waivers, func(e render.Exception) bool { return e.AppliesIn(namespace) })
}

func exceptionsIn(all []render.Exception, namespace render.Namespace) (in []render.Exception, names string) {
	for _, e := range all {
		if e.AppliesIn(namespace) {
			in, names = append(in, e), names+e.Name+" "
		}
	}
	return in, names
}

func (x *exceptionPair) compare(at *place) []finding {
	before, old := exceptionsIn(x.before, at.before)
	after, names := exceptionsIn(x.after, at.after)
	found, known := x.known[[2]string{old, names}]
	if !known {
		found = locally(append(x.beyond(after, before, looser), x.beyond(before, after, tighter)...), false)
		if x.renamesPods && slices.ContainsFunc(after, func(e render.Exception) bool { return e.Names != nil }) {
			found = append(found, finding{text: "The workloads change which Pods the names of an exception cover", ways: either})
		}
		x.known[[2]string{old, names}] = found
	}
	return found
}

// beyond finds the exceptions that may excuse something which the others, and the rule itself, do not admit.
func (x *exceptionPair) beyond(exceptions, others []render.Exception, may ways) (found []finding) {
	admitting := append(slices.Clone(others), render.Exception{Action: x.rule.Action})
	for _, e := range exceptions {
		f := finding{ways: may}
		for _, part := range byName(e) {
			if !slices.ContainsFunc(admitting, func(other render.Exception) bool { return x.covers(other, part) }) {
				f.guises = append(f.guises, x.guisesOf(part, others)...)
			}
		}
		if f.guises == nil {
			continue
		}
		switch i := slices.IndexFunc(others, func(other render.Exception) bool { return other.Name == e.Name }); {
		case i >= 0:
			before, after := others[i], e
			if may == tighter {
				before, after = after, before
			}
			changes := each(compareLeaves("", termsOf(before), termsOf(after), may), func(f finding) string { return f.text })
			f.text = "For the exception " + e.Name + ", " + some(changes)
			for _, change := range x.policy.compareParams(x.params(before), x.params(after)) {
				if change.ways&opaque != 0 && !before.Waives() && !after.Waives() {
					f.ways, f.remark = unknown, change.remark
				}
			}
		case may == looser:
			f.text, f.remark = "The exception "+e.Name+" now applies", describeException(e)
		default:
			f.text, f.remark = "The exception "+e.Name+" no longer applies", describeException(e)
		}
		found = append(found, f)
	}
	return found
}

// byName splits an exception into one for each of its names, since several others may cover it between them.
func byName(e render.Exception) []render.Exception {
	if len(e.Names) == 0 {
		return []render.Exception{e}
	}
	return each(e.Names, func(name string) render.Exception {
		e.Names = []string{name}
		return e
	})
}

func (x *exceptionPair) params(e render.Exception) json.RawMessage {
	return overlay(x.rule.Params, e.Params)
}

// covers reports whether wide is sure to excuse all that narrow does.
func (x *exceptionPair) covers(wide, narrow render.Exception) bool {
	within := func(narrow, wide []string) bool {
		return len(wide) == 0 || len(narrow) > 0 && !slices.ContainsFunc(narrow, func(item string) bool { return !slices.Contains(wide, item) })
	}
	switch {
	case !within(narrow.Names, wide.Names) || !render.HasLabels(narrow.Labels, wide.Labels),
		!within(narrow.Containers, wide.Containers) || !within(narrow.Validations, wide.Validations),
		!wide.Ends.IsZero() && (narrow.Ends.IsZero() || narrow.Ends.After(wide.Ends)),
		wide.AsIs && !narrow.AsIs:
		return false
	case wide.Waives() || narrow.Waives():
		return wide.Waives()
	// The params of an exception hold together, so one for more validations or containers also asks for more.
	case fieldsOf(wide.Params) != nil && (!within(wide.Containers, narrow.Containers) || !within(wide.Validations, narrow.Validations)):
		return false
	}
	return x.severity(wide) <= x.severity(narrow) &&
		!slices.ContainsFunc(x.policy.compareParams(x.params(narrow), x.params(wide)), func(f finding) bool { return f.ways != looser })
}

// severity is that of what an exception with params or an action does not admit.
func (x *exceptionPair) severity(e render.Exception) int {
	if e.Action == "" {
		return severity(x.rule.Action)
	}
	return min(severity(e.Action), severity(x.rule.Action))
}

// guisesOf gives requests that an exception is for. Some are made for what its namesake among the others lacks.
func (x *exceptionPair) guisesOf(e render.Exception, others []render.Exception) []guise {
	g := guise{name: strings.Join(e.Names, ""), labels: e.Labels, params: []json.RawMessage{x.params(e)}}
	var namesake render.Exception
	if i := slices.IndexFunc(others, func(other render.Exception) bool { return other.Name == e.Name }); i >= 0 {
		namesake = others[i]
		g.params = append(g.params, x.params(namesake))
	}
	for _, container := range e.Containers {
		if g.container == "" || !slices.Contains(namesake.Containers, container) {
			g.container = container
		}
	}
	guises := []guise{g}
	if later := g; !namesake.Ends.IsZero() && !e.Ended(namesake.Ends) {
		later.at = namesake.Ends
		guises = append(guises, later)
	}
	if g.update = true; namesake.AsIs && !e.AsIs {
		guises = append(guises, g)
	}
	return guises
}

// termsOf has the keys that say what an exception excuses.
func termsOf(e render.Exception) map[string]string {
	terms := flatten(e, anyOrder)
	maps.DeleteFunc(terms, func(key, value string) bool {
		return slices.Contains([]string{"name", "reason", "rules", "namespaces", "tiers", "ends"}, key) || key == "asIs" && !e.AsIs ||
			value == `""` && !strings.Contains(key, ".")
	})
	return terms
}

func describeException(e render.Exception) string {
	terms := termsOf(e)
	if len(terms) == 0 {
		return "It waives the whole rule, for the reason " + short(shown(e.Reason)) + "."
	}
	words := each(slices.Sorted(maps.Keys(terms)), func(key string) string { return key + " " + short(terms[key]) })
	return "It has " + strings.Join(words, ", ") + ", and the reason " + short(shown(e.Reason)) + "."
}
