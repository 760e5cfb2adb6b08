// Package describe is `lockstep describe`: what the values mean for one namespace, in words for its tenant.
package describe

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/render"
)

// Lines describes a namespace. It names no other tenant, nor an exception that is only for others.
func Lines(values *render.Resolved, namespace render.Namespace, standing Standing, now time.Time) []string {
	p := &page{}
	p.tier(values, namespace)
	p.tenancy(values, namespace, standing)

	var applied []string
	for _, rule := range values.Rules {
		if rule.AppliesIn(namespace) {
			p.rule(rule)
			applied = append(applied, rule.Name)
		}
	}
	switch {
	case len(applied) == 0:
		p.add("")
		p.add("No rule applies here.")
	case values.ActionOverride != "":
		p.add("")
		p.add("For now no rule does more than %s, because actionOverride is set.", values.ActionOverride)
	}
	for _, exception := range values.Exceptions {
		exception.Rules = slices.DeleteFunc(slices.Clone(exception.Rules), func(rule string) bool { return !slices.Contains(applied, rule) })
		if exception.AppliesIn(namespace) && len(exception.Rules) > 0 {
			p.exception(exception, values.ActionOverride, now)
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

func effect(action string) string {
	switch action {
	case engine.Deny:
		return "deny: what breaks it is refused"
	case engine.Warn:
		return "warn: what breaks it is admitted, with a warning"
	default:
		return "audit: what breaks it is admitted, and recorded"
	}
}

func (p *page) rule(rule render.Rule) {
	p.add("")
	p.add("Rule %s (%s)", rule.Name, effect(rule.Action))
	p.detail("", rule.Description)
	p.detail("Judges: ", kinds(rule)...)
	p.detail("Only with the labels: ", labels.Set(rule.Labels).String())
	p.detail("Exempt users: ", rule.Exempt.Users...)
	p.detail("Exempt groups: ", rule.Exempt.Groups...)
	p.detail("Help: ", rule.Help)
}

func kinds(rule render.Rule) []string {
	var names []string
	for _, kind := range rule.Kinds {
		names = append(names, kind.Kind.Kind)
	}
	if rule.JudgesWorkloads {
		return append([]string{"Pods and the workloads that make them"}, names...)
	}
	for _, resource := range rule.Resources {
		names = append(names, cmp.Or(resource.Kind, resource.Resource))
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (p *page) exception(e render.Exception, override string, now time.Time) {
	term := ""
	switch {
	case e.Ended(now):
		term = fmt.Sprintf(" (ended %s, so it no longer holds)", e.Until)
	case e.Until != "":
		term = fmt.Sprintf(" (until %s)", e.Until)
	}
	p.add("")
	p.add("Exception %s%s", e.Name, term)
	params := bytes.TrimSpace(e.Params)
	if string(params) == "null" || string(params) == "{}" {
		params = nil
	}
	if len(params) == 0 && e.Action == "" {
		p.detail("Waives: ", e.Rules...)
	} else {
		p.detail("Changes: ", e.Rules...)
	}
	p.detail("Parameters, over the rule's: ", settings(params)...)
	if e.Action == engine.Deny || override == engine.Audit && e.Action != "" {
		e.Action = cmp.Or(override, e.Action)
	}
	p.detail("Action: ", e.Action)
	p.detail("Only the workloads: ", e.Names...)
	p.detail("Only with the labels: ", labels.Set(e.Labels).String())
	p.detail("Only the containers: ", e.Containers...)
	p.detail("Only the validations: ", e.Validations...)
	if e.AsIs {
		p.detail("Only as it is: ", "an update that changes what these rules judge is not excused")
	}
	p.detail("Reason: ", e.Reason)
}
