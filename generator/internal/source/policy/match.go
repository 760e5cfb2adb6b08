package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/builtin"
	"github.com/lockstep/lockstep/internal/diag"
)

// Resource is a resource, or a subresource, that a policy judges. A VAP matches on the resource and a Constraint on
// the kind, so it has both.
type Resource struct {
	Group string `json:"group"`
	// Resource is `pods`, or `pods/resize`.
	Resource   string   `json:"resource"`
	KindGroup  string   `json:"kindGroup"`
	Kind       string   `json:"kind"`
	Operations []string `json:"operations"`
}

type resourceRuleSource struct {
	Pos         diag.Pos
	APIGroups   []string `yaml:"apiGroups"`
	APIVersions []string `yaml:"apiVersions"`
	Operations  []string `yaml:"operations"`
	Resources   []string `yaml:"resources"`
	Kinds       []string `yaml:"kinds"`
}

func (r *reader) match(p *Policy, source policySource) {
	p.Kinds = source.Kinds
	rules := source.MatchConstraints.ResourceRules
	switch {
	case p.Kinds != "":
		r.oneOf(r.at("kinds"), "kinds", string(p.Kinds), []string{string(Workloads), string(ScalableWorkloads), string(FromRule), string(WorkloadsOrFromRule)})
		p.Operations = r.operations(r.at("operations"), source.Operations)
	case len(rules) == 0:
		r.problems.Add(source.Pos, "the policy matches nothing", "set kinds, or matchConstraints.resourceRules")
	case source.Operations != nil:
		r.problems.Add(r.at("operations"), "operations goes with kinds", "set it in each resource rule")
	}
	if source.PodOperations != nil {
		if p.PodOperations = r.operations(r.at("podOperations"), source.PodOperations); !p.JudgesWorkloads() {
			r.problems.Add(r.at("podOperations"), "podOperations goes with `kinds: workloads`", "remove the key")
		}
	}
	for _, rule := range rules {
		p.Resources = append(p.Resources, r.resources(rule)...)
	}
}

func (r *reader) operations(pos diag.Pos, listed []string) []string {
	all := []string{"CREATE", "UPDATE", "DELETE", "CONNECT"}
	switch {
	case len(listed) == 0:
		return all[:2]
	case slices.Contains(listed, "*"):
		return all
	}
	for _, operation := range listed {
		r.oneOf(pos, "operation", operation, all)
	}
	return listed
}

func (r *reader) resources(rule resourceRuleSource) []Resource {
	const wildcardFix = "list them, or use `kinds: fromRule` to leave the list to each rule"
	switch {
	case len(rule.APIGroups) == 0 || len(rule.Resources) == 0:
		r.problems.Add(rule.Pos, "a resource rule needs apiGroups and resources", `the core group is ""`)
		return nil
	case strings.Contains(strings.Join(slices.Concat(rule.APIGroups, rule.Resources), ""), "*"):
		r.problems.Add(rule.Pos, "a wildcard matches other requests in Gatekeeper than in a ValidatingAdmissionPolicy", wildcardFix)
		return nil
	case len(rule.Kinds) != 0 && len(rule.Kinds) != len(rule.Resources):
		r.problems.Add(rule.Pos, "kinds must have one entry for each of resources", "")
		return nil
	}
	operations := r.operations(rule.Pos, rule.Operations)
	var resources []Resource
	for i, name := range rule.Resources {
		parent, subresource, _ := strings.Cut(name, "/")
		before := len(resources)
		var known []string
		for _, group := range rule.APIGroups {
			known = append(known, builtin.Resources(group)...)
			kind, found := builtin.ByResource(group, parent)
			if len(rule.Kinds) != 0 && !found {
				kind.GroupKind, found = schema.GroupKind{Group: group, Kind: rule.Kinds[i]}, true
			}
			if found {
				r.checkVersions(rule, kind)
				carried := r.carriedKind(rule.Pos, kind.GroupKind, subresource)
				resources = append(resources, Resource{group, name, carried.Group, carried.Kind, operations})
			}
		}
		if len(resources) == before {
			fix := diag.Suggest(parent, known)
			if fix == "" {
				fix = "for a custom resource, name its kind in `kinds` beside `resources`"
			}
			r.problems.Add(rule.Pos, fmt.Sprintf("unknown resource %q in %q", parent, rule.APIGroups), fix)
		}
	}
	return resources
}

func (r *reader) carriedKind(pos diag.Pos, parent schema.GroupKind, subresource string) schema.GroupKind {
	if subresource == "" {
		return parent
	}
	kinds := builtin.SubresourceKinds(parent)
	r.oneOf(pos, "subresource", subresource, slices.Collect(maps.Keys(kinds)))
	return kinds[subresource]
}

// checkVersions allows a list of versions only where it is all of them. The API server would convert a request to a
// listed version and Gatekeeper would not, so both are given every version as it comes.
func (r *reader) checkVersions(rule resourceRuleSource, kind builtin.Kind) {
	if len(rule.APIVersions) == 0 || slices.Contains(rule.APIVersions, "*") {
		return
	}
	unlisted := func(version string) bool { return !slices.Contains(rule.APIVersions, version) }
	if len(kind.Stable) == 0 || slices.ContainsFunc(kind.Stable, unlisted) {
		r.problems.Add(rule.Pos, fmt.Sprintf("%s may arrive in another version, and Gatekeeper does not convert it", kind.Kind),
			`write apiVersions: ["*"], and test request.kind.version where the versions differ`)
	}
}
