package describe

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/lockstep/lockstep/internal/render"
)

// entry is an exception as an installed rule holds it. policies/lib/exception.yaml lists its keys. A rule with over a hundred
// exceptions leaves out their names, and no rule holds their reasons.
type entry map[string][]string

func (e entry) first(key string) string {
	if len(e[key]) == 0 {
		return ""
	}
	return e[key][0]
}

// isFor reports whether two entries are for the same objects, as those are that one exception has in two parts.
func (e entry) isFor(other entry) bool {
	return !slices.ContainsFunc([]string{"name", "names", "labels", "ends"}, func(key string) bool { return !slices.Equal(e[key], other[key]) })
}

func (e entry) exception(rule string) exception {
	x := exception{Exception: render.Exception{Name: e.first("name"), Rules: []string{rule}, Names: e["names"], Labels: map[string]string{}}}
	for _, label := range e["labels"] {
		key, value, _ := strings.Cut(label, "=")
		x.Labels[key] = value
	}
	for _, excuse := range e["excuses"] {
		excuse, x.AsIs = strings.CutPrefix(excuse, "asIs:")
		validation, container, _ := strings.Cut(excuse, "/")
		x.Validations, x.Containers = adding(x.Validations, validation), adding(x.Containers, container)
	}
	if ends, err := time.Parse(time.RFC3339, e.first("ends")); err == nil {
		x.Ends, x.Until = ends, e.first("ends")
		if ends.Equal(ends.Truncate(24 * time.Hour)) {
			x.Until = ends.AddDate(0, 0, -1).Format(time.DateOnly)
		}
	}
	return x
}

func adding(list []string, items ...string) []string {
	for _, item := range items {
		if item != "" && !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// exceptionsOf gives those that a rule's own part waives. It leaves some of them to other parts, which judge them otherwise.
func exceptionsOf(own part, all []part) []exception {
	rule, left := own.rule(), slices.Clone(own.exceptions)
	var found []exception
	for _, other := range all {
		if other.exception() == "" || other.rule().name != rule.name || other.object.GetKind() != own.object.GetKind() {
			continue
		}
		i := slices.IndexFunc(left, func(e entry) bool {
			return slices.ContainsFunc(other.exceptions, func(judged entry) bool { return judged["only"] != nil && judged.isFor(e) })
		})
		if i < 0 {
			continue
		}
		x := left[i].exception(rule.name)
		x.Name, x.changes = other.exception(), true
		if changed := other.rule(); changed.description != rule.description {
			x.instead = []string{changed.description}
		}
		if other.action != own.action {
			x.Action = other.action
		}
		found, left = append(found, x), slices.Delete(left, i, i+1)
	}
	for _, e := range left {
		found = append(found, e.exception(rule.name))
	}
	return found
}

// merged makes one of the exceptions that differ only in their rules, and puts them in order of name.
func merged(all []exception) (out []exception) {
	bare := func(x exception) exception {
		x.Rules, x.instead = nil, nil
		// Only a name shows that the validations of two rules are one exception's.
		if x.Name != "" {
			x.Validations = nil
		}
		return x
	}
	for _, x := range all {
		if i := slices.IndexFunc(out, func(other exception) bool { return reflect.DeepEqual(bare(x), bare(other)) }); i >= 0 {
			into := &out[i]
			into.Rules, into.instead, into.Validations = adding(into.Rules, x.Rules...), adding(into.instead, x.instead...), adding(into.Validations, x.Validations...)
		} else {
			out = append(out, x)
		}
	}
	slices.SortStableFunc(out, func(a, b exception) int { return strings.Compare(a.Name, b.Name) })
	return out
}
