// Package describe is `lockstep describe`: what the values, or the installed rules, mean for one namespace, in words
// for its tenant.
package describe

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/lockstep/lockstep/internal/render"
)

// Lines describes a namespace. It names no other tenant, nor an exception that is only for others.
func Lines(values *render.Resolved, namespace render.Namespace, standing Standing, now time.Time) []string {
	p := &page{}
	p.tier(values, namespace)
	p.tenancy(values, namespace, standing)

	var rules []rule
	for _, r := range values.Rules {
		if r.AppliesIn(namespace) {
			rules = append(rules, ruleOf(r))
		}
	}
	if p.rules(rules); len(rules) > 0 && values.ActionOverride != "" {
		p.add("")
		p.add("For now no rule does more than %s, because actionOverride is set.", values.ActionOverride)
	}
	for _, e := range values.Exceptions {
		e.Rules = slices.DeleteFunc(slices.Clone(e.Rules), func(name string) bool {
			return !slices.ContainsFunc(rules, func(r rule) bool { return r.name == name })
		})
		if e.AppliesIn(namespace) && len(e.Rules) > 0 {
			p.exception(exceptionOf(e, values.ActionOverride), now)
		}
	}
	return p.lines
}

type page struct{ lines []string }

func (p *page) add(format string, args ...any) {
	p.lines = append(p.lines, fmt.Sprintf(format, args...))
}

// detail adds an indented line, unless there is nothing to list.
func (p *page) detail(lead string, items ...string) {
	if text := strings.TrimSpace(strings.Join(items, ", ")); text != "" {
		p.add("  %s%s", lead, text)
	}
}

func (p *page) tier(values *render.Resolved, namespace render.Namespace) {
	switch namespace.By {
	case render.Listed:
		p.add("Namespace %s is in the tier %s, as a listed tenant.", namespace.Name, namespace.Tier)
	case render.ByPattern:
		p.add("Namespace %s is in the tier %s, by its name.", namespace.Name, namespace.Tier)
	case render.ByLabels:
		p.add("Namespace %s is in the tier %s, by its labels %s.", namespace.Name, namespace.Tier, labels.Set(values.Tiers[namespace.Tier].NamespaceLabels))
	default:
		p.add("Namespace %s is in no tier, so these values give it no quota.", namespace.Name)
	}
	p.detail("Quota"+heldBack(values.Create.Quotas)+": ", amounts(namespace.Quota)...)
	p.detail("Default requests"+heldBack(values.Create.ContainerDefaults)+": ", amounts(namespace.ContainerDefaults.Requests)...)
	p.detail("Default limits"+heldBack(values.Create.ContainerDefaults)+": ", amounts(namespace.ContainerDefaults.Limits)...)
	p.podDefaults(namespace.PodDefaults, values.Create.PodDefaults)
}

func heldBack(created bool) string {
	if created {
		return ""
	}
	return " (held back by `create`)"
}

func amounts(list corev1.ResourceList) []string {
	var all []string
	for _, name := range slices.Sorted(maps.Keys(list)) {
		all = append(all, fmt.Sprintf("%s %s", name, list.Name(name, "")))
	}
	return all
}
