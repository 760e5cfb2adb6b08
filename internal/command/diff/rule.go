package diff

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/harness/cases"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/workload"
)

// compareRule finds all that may change one of a rule's verdicts. Each finding's ways hold whatever the rest of the rule is,
// so the rule can be thought of as changing one finding at a time, and their ways add up.
func (c *comparison) compareRule(p pair) *findings {
	found := &findings{}
	var throughout []finding
	var exceptions *exceptionPair
	if p.before != nil && p.after != nil {
		throughout = slices.Concat(c.comparePolicies(p), compareActions(p), compareLabels(p), compareExempt(p), compareKinds(p))
		exceptions = c.pairExceptions(p)
	}
	waivers := [2][]render.Exception{c.before.fullWaivers(p.before), c.after.fullWaivers(p.after)}
	for _, at := range c.places {
		was, is := p.before != nil && p.before.AppliesIn(at.before), p.after != nil && p.after.AppliesIn(at.after)
		switch {
		case (!was || isWaived(waivers[0], at.before)) && (!is || isWaived(waivers[1], at.after)):
		case was && is:
			found.add(at, throughout...)
			found.add(at, exceptions.compare(at)...)
			found.add(at, c.compareSupplies(p, at)...)
		case is && p.before == nil:
			found.add(at, finding{text: "The rule is new, with the action " + p.after.Action + ",", local: true, remark: p.after.Description, ways: tighter})
		case was && p.after == nil:
			found.add(at, finding{text: "The rule is removed. It had the action " + p.before.Action, local: true, remark: p.before.Description, ways: looser})
		case is:
			found.add(at, finding{text: "The rule now applies", local: true, ways: tighter})
		case was:
			found.add(at, finding{text: "The rule no longer applies", local: true, ways: looser})
		}
	}
	return found
}

func (c *comparison) comparePolicies(p pair) []finding {
	before, after := c.before.policies[p.before.Policy], c.after.policies[p.after.Policy]
	if before.Name != after.Name {
		return []finding{{text: goes("The policy", before.Name, after.Name), remark: p.after.Description, ways: either}}
	}
	found := after.compareParams(p.before.Params, p.after.Params)
	if before.Digest != after.Digest {
		found = append(found, finding{text: "The CEL of the policy " + after.Name + " changes", remark: "CEL is not compared.", ways: unknown})
	}
	return found
}

// severity puts verdicts and actions in order.
func severity(action string) int {
	return slices.Index([]string{cases.Allow, engine.Audit, engine.Warn, engine.Deny}, action)
}

func compareActions(p pair) []finding {
	if may := tighter.times(severity(p.after.Action) - severity(p.before.Action)); may != 0 {
		return []finding{{text: goes("The action", p.before.Action, p.after.Action), ways: may}}
	}
	return nil
}

func compareLabels(p pair) []finding {
	before, after := p.before.Labels, p.after.Labels
	f := finding{text: goes("match.labels", labels.Set(before).String(), labels.Set(after).String())}
	if !render.HasLabels(before, after) {
		f.ways, f.guises = looser, []guise{{labels: before, ownLabels: true}}
	}
	if !render.HasLabels(after, before) {
		f.ways, f.guises = f.ways|tighter, append(f.guises, guise{labels: after, ownLabels: true})
	}
	if f.ways == 0 {
		return nil
	}
	return []finding{f}
}

func compareExempt(p pair) []finding {
	users := func(user string) []string {
		if prefix, wild := strings.CutSuffix(user, "*"); wild {
			return []string{prefix}
		}
		return []string{user + "\n"}
	}
	asUser := func(user string) guise {
		if prefix, wild := strings.CutSuffix(user, "*"); wild {
			user = prefix + "example"
		}
		return guise{user: user}
	}
	before, after := p.before.Exempt, p.after.Exempt
	return append(
		compareExemptions("exempt.users", before.Users, after.Users, users, asUser),
		compareExemptions("exempt.groups", before.Groups, after.Groups, exactly, func(group string) guise { return guise{group: group} })...)
}

func compareExemptions(name string, before, after []string, stems func(string) []string, as func(string) guise) (found []finding) {
	if gained := uncovered(after, before, stems); gained != nil {
		found = append(found, finding{text: name + " gains " + some(each(gained, shown)), ways: looser, guises: each(gained, as)})
	}
	if lost := uncovered(before, after, stems); lost != nil {
		found = append(found, finding{text: name + " loses " + some(each(lost, shown)), ways: tighter, guises: each(lost, as)})
	}
	return found
}

func compareKinds(p pair) (found []finding) {
	for _, change := range []struct {
		words    string
		may      ways
		has, not *render.Rule
	}{{"The rule now judges ", tighter, p.after, p.before}, {"The rule no longer judges ", looser, p.before, p.after}} {
		f := finding{ways: change.may}
		var names []string
		for _, r := range change.has.Resources {
			if !slices.ContainsFunc(change.not.Resources, func(other render.Resource) bool { return reflect.DeepEqual(r, other) }) {
				names = append(names, strings.TrimSuffix(r.Resource+"."+r.Group, "."))
				f.guises = append(f.guises, guise{kind: kindIn(change.has, r.KindGroup, r.Kind)})
			}
		}
		if f.text = change.words + some(names); names != nil {
			found = append(found, f)
		}
	}
	if p.before.Policy == p.after.Policy && p.before.JudgesWorkloads != p.after.JudgesWorkloads {
		found = append(found, finding{text: "The rule goes between judging Pod templates and judging the listed kinds themselves", ways: either})
	}
	// These three say what a controller does after admission, so no rule reads them.
	read := func(kind render.Kind) workload.Definition {
		kind.Injected, kind.TemplateRef, kind.OwnerLabel = nil, nil, ""
		return kind.Definition
	}
	return append(found, compareDefinitions(p.before.Kinds, p.after.Kinds, read, either)...)
}

// compareDefinitions compares a part of each kind that both sides have.
func compareDefinitions(before, after []render.Kind, part func(render.Kind) workload.Definition, may ways) (found []finding) {
	for _, old := range before {
		for _, kind := range after {
			if old.Group != kind.Group || old.Kind.Kind != kind.Kind.Kind {
				continue
			}
			for _, f := range compareLeaves("For "+kind.Kind.Kind+", ", flatten(part(old), inOrder), flatten(part(kind), inOrder), may) {
				f.guises = []guise{{kind: old.Kind}, {kind: kind.Kind}}
				found = append(found, f)
			}
		}
	}
	return found
}

// compareSupplies compares what a rule reads of a namespace: its quota, and the defaults that are certain.
func (c *comparison) compareSupplies(p pair, at *place) (found []finding) {
	policy := c.after.policies[p.after.Policy]
	// With no declaration, two witnesses can still prove that the change goes both ways.
	orBoth := func(d chartmeta.Direction) chartmeta.Direction {
		return chartmeta.Direction{More: cmp.Or(d.More, chartmeta.Both), Key: cmp.Or(d.Key, chartmeta.Both)}
	}
	if p.after.NeedsTier {
		quota := compareAmounts("The quota's ", at.before.Quota, at.after.Quota, orBoth(policy.Directions.Quota))
		found = locally(quota, c.before.Create.Quotas && c.after.Create.Quotas)
	}
	if policy.reads("rule_defaultsIn") {
		before, after, d := at.before.CertainDefaults, at.after.CertainDefaults, orBoth(policy.Directions.ContainerDefaults)
		defaults := append(compareDefaults("requests", before.Requests, after.Requests, d), compareDefaults("limits", before.Limits, after.Limits, d)...)
		found = append(found, locally(defaults, true)...)
	}
	if policy.reads("rule_podDefaults") {
		for _, f := range locally(comparePodDefaults(c.before.made(at.before).PodDefaults, c.after.made(at.after).PodDefaults), true) {
			f.ways = either
			found = append(found, f)
		}
	}
	return found
}
