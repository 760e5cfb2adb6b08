package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/lockstep/lockstep/internal/render"
)

// place stands for all namespaces that neither side can tell apart.
type place struct {
	// name is a namespace's, or has a * for each stretch that no pattern matches. So pr-* is both a name that only the
	// pattern pr-* matches, and the way to speak of such names.
	name          string
	labels        map[string]string
	before, after render.Namespace
}

// mostUnnamed bounds the places that patterns make. Each pattern with a * at both ends doubles their number.
const mostUnnamed = 50_000

// placesOf gives a place for every namespace that can exist, the tenants first.
func placesOf(before, after *Side) ([]*place, error) {
	names := keysOf(before.Tenants, after.Tenants)
	mentioned := slices.Concat(before.mentions(), after.mentions())
	slices.Sort(mentioned)
	var patterns []string
	for _, name := range slices.Compact(mentioned) {
		_, was := before.Tenants[name]
		_, is := after.Tenants[name]
		if strings.Contains(name, "*") {
			patterns = append(patterns, name)
		} else if !was && !is && name != "" {
			names = append(names, name)
		}
	}
	unnamed, err := unnamedFor(patterns)
	if err != nil {
		return nil, err
	}

	var places []*place
	sets := labelSets(before, after)
	for _, name := range append(names, unnamed...) {
		var tiers [][2]string
		for _, set := range sets {
			stored := labels.Merge(set, labels.Set{corev1.LabelMetadataName: name})
			p := &place{name, set, before.Namespace(name, stored), after.Namespace(name, stored)}
			if in := [2]string{p.before.Tier, p.after.Tier}; !slices.Contains(tiers, in) {
				tiers, places = append(tiers, in), append(places, p)
			}
		}
	}
	return places, nil
}

// mentions lists every name and pattern that the values treat in a way of their own, but for the tenants.
func (s *Side) mentions() []string {
	all := []string{"kube-system", "gatekeeper-system", s.SyncNamespace}
	for _, rule := range s.Rules {
		all = append(append(all, rule.Patterns...), rule.Excluded...)
		for _, name := range rule.Namespaces {
			if _, listed := s.Tenants[name]; !listed {
				all = append(all, name)
			}
		}
	}
	for _, tier := range s.Tiers {
		all = append(append(all, tier.Namespaces...), tier.NamespaceLabels[corev1.LabelMetadataName])
	}
	for _, exception := range s.Exceptions {
		all = append(all, exception.Namespaces...)
	}
	for _, budget := range s.Budgets {
		all = append(all, budget.Namespaces...)
	}
	return all
}

// unnamedFor gives a name for each set of patterns that can match together: a start, an end, and any of the middles.
func unnamedFor(patterns []string) ([]string, error) {
	starts, middles, ends := []string{""}, []string{"*"}, []string{""}
	for _, pattern := range patterns {
		switch word := strings.Trim(pattern, "*"); {
		case word == "":
		case pattern == word+"*":
			starts = append(starts, word)
		case pattern == "*"+word:
			ends = append(ends, word)
		default:
			middles = append(middles, each(middles, func(middle string) string { return middle + word + "*" })...)
		}
		if len(starts)*len(middles)*len(ends) > mostUnnamed {
			return nil, fmt.Errorf("the namespace patterns can match in more than %d combinations, which is too many to compare; use fewer patterns that start with a *", mostUnnamed)
		}
	}
	var names []string
	for _, middle := range middles {
		for _, end := range ends {
			names = append(names, each(starts, func(start string) string { return start + middle + end })...)
		}
	}
	return names, nil
}

// labelSets has the fewest labels that put a namespace in each labelled tier of one side, or in one of each side.
func labelSets(before, after *Side) []labels.Set {
	of := func(s *Side) []labels.Set {
		sets := []labels.Set{nil}
		for _, name := range slices.Sorted(maps.Keys(s.Tiers)) {
			if set := s.Tiers[name].NamespaceLabels; len(set) > 0 {
				sets = append(sets, set)
			}
		}
		return sets
	}
	var sets []labels.Set
	for _, old := range of(before) {
		for _, set := range of(after) {
			if !labels.Conflicts(old, set) {
				sets = append(sets, labels.Merge(old, set))
			}
		}
	}
	return sets
}

// placeNames leaves out a labelled place where a wider one says enough.
func placeNames(places []*place) string {
	has := map[[2]string]bool{}
	for _, p := range places {
		has[[2]string{p.name, labels.Set(p.labels).String()}] = true
	}
	var names []string
	for _, p := range places {
		switch set := labels.Set(p.labels).String(); {
		case set == "" && p.name == "*":
			names = slices.Insert(names, 0, "every namespace that the values do not name")
		case set == "":
			names = append(names, p.name)
		case has[[2]string{p.name, ""}]:
		case p.name == "*":
			names = append(names, "namespaces labelled "+set)
		case !has[[2]string{"*", set}]:
			names = append(names, p.name+" if it is labelled "+set)
		}
	}
	return some(names)
}
