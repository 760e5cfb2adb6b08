package describe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/workload"
)

// rule is one in words, whether it comes from values or from a cluster.
type rule struct{ name, action, description, judges, labels, users, groups, help string }

func ruleOf(r render.Rule) rule {
	var kinds []string
	for _, resource := range r.Resources {
		kinds = append(kinds, cmp.Or(resource.Kind, resource.Resource))
	}
	return rule{
		name: r.Name, action: r.Action, description: r.Description, judges: judged(kinds), labels: labels.Set(r.Labels).String(),
		users: strings.Join(r.Exempt.Users, ", "), groups: strings.Join(r.Exempt.Groups, ", "), help: r.Help,
	}
}

// judged lists kinds, with one phrase for the built-in workloads if all are there. A Scale is only a request about another kind.
func judged(kinds []string) string {
	kinds = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(kinds))), func(kind string) bool { return kind == "Scale" })
	var builtin []string
	for _, kind := range workload.Builtin() {
		builtin = append(builtin, kind.Kind)
	}
	others := slices.DeleteFunc(slices.Clone(kinds), func(kind string) bool { return slices.Contains(builtin, kind) })
	if len(kinds)-len(others) == len(builtin) {
		kinds = append([]string{"Pods and the workloads that make them"}, others...)
	}
	return strings.Join(kinds, ", ")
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

func (p *page) rules(all []rule) {
	if len(all) == 0 {
		p.add("")
		p.add("No rule applies here.")
	}
	for _, r := range all {
		p.add("")
		p.add("Rule %s (%s)", r.name, effect(r.action))
		p.detail("", r.description)
		p.detail("Judges: ", r.judges)
		p.detail("Only with the labels: ", r.labels)
		p.detail("Exempt users: ", r.users)
		p.detail("Exempt groups: ", r.groups)
		p.detail("Help: ", r.help)
	}
}

// exception has the Action that is in force.
type exception struct {
	render.Exception
	// changes says that it does not waive its rules, but has them judge with other parameters or another action.
	changes bool
	// instead describes its rules with those parameters. An installed exception has this in place of Params.
	instead []string
}

func exceptionOf(e render.Exception, override string) exception {
	x := exception{Exception: e, changes: settings(e.Params) != nil || e.Action != ""}
	if e.Action == engine.Deny || override == engine.Audit && e.Action != "" {
		x.Action = cmp.Or(override, e.Action)
	}
	return x
}

func (p *page) exception(e exception, now time.Time) {
	term := ""
	switch {
	case e.Ended(now):
		term = fmt.Sprintf(" (ended %s, so it no longer holds)", e.Until)
	case e.Until != "":
		term = fmt.Sprintf(" (until %s)", e.Until)
	}
	p.add("")
	p.add("%s%s", strings.TrimSpace("Exception "+e.Name), term)
	if e.changes {
		p.detail("Changes: ", e.Rules...)
	} else {
		p.detail("Waives: ", e.Rules...)
	}
	p.detail("Parameters, over the rule's: ", settings(e.Params)...)
	for _, description := range e.instead {
		p.detail("The rule becomes: ", description)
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
