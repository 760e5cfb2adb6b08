package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/builtin"
	"github.com/lockstep/lockstep/internal/diag"
)

// equivalents gives what a target matches under matchPolicy: Equivalent, which is the default: every version and group
// that shares its storage. If the API server would convert such an object for the expressions, a warning says that
// Gatekeeper does not.
func (c *compiler) equivalents(t target, pos diag.Pos, converts bool) []target {
	unconverted := func(what string) {
		if converts {
			c.out.Warnings.Add(pos, fmt.Sprintf("Gatekeeper judges %s as sent, without converting to %s", what, strings.Join(t.apiVersions(), " or ")),
				"check that the expressions suit every version, or write matchPolicy: Exact")
		}
	}
	all := []target{t}
	if !slices.Contains(t.versions, "*") {
		all = c.otherVersions(t, pos, unconverted)
	}
	// Events are the only resource that two groups serve, on any release that has ValidatingAdmissionPolicy.
	other, hasEvents := map[string]string{"": "events.k8s.io", "events.k8s.io": ""}[t.group]
	if hasEvents && t.names(t.group, "events") && t.lists("v1") && (t.subresource == "" || t.subresource == "*") {
		all = append(all, target{group: other, resource: "events", versions: []string{"*"}})
		unconverted(map[string]string{"": `events of the core group ("")`, "events.k8s.io": "events of the group events.k8s.io"}[other])
	}
	return all
}

// otherVersions widens a target that lists its versions. A version that is sent is served, so "*" stands for the rest.
func (c *compiler) otherVersions(t target, pos diag.Pos, unconverted func(what string)) []target {
	widened := func(group, resource string) target {
		return target{group: group, resource: resource, subresource: t.subresource, versions: []string{"*"}}
	}
	everyVersionOf := func(group, resource string) string {
		return "every version of " + strings.TrimSuffix(resource+"."+group, ".")
	}
	known := c.catalog.find(t.group, t.resource)
	if len(known) == 0 {
		unconverted(everyVersionOf(t.group, t.resource))
		return []target{widened(t.group, t.resource)}
	}
	_, isNamed := c.only(t)
	all := []target{t}
	for _, r := range known {
		served := slices.ContainsFunc(r.versions, t.lists)
		several := served && slices.ContainsFunc(r.versions, func(version string) bool { return !t.lists(version) })
		if several {
			unconverted(everyVersionOf(r.Group, r.Resource))
		}
		switch _, builtIn := builtin.ByResource(r.Group, r.Resource); {
		case isNamed && served:
			all[0] = widened(r.Group, r.Resource)
		case several:
			all = append(all, widened(r.Group, r.Resource))
		case isNamed && builtIn:
			c.out.Warnings.Add(pos, fmt.Sprintf("where a cluster serves %s, the policy also matches the other versions of %s, and the Constraint does not",
				strings.Join(t.apiVersions(), " or "), r.GroupResource), `list them, or write apiVersions: ["*"]`)
		}
	}
	if t.group == "*" && t.resource == "*" {
		c.out.Warnings.Add(pos, "the policy also matches the other versions of a custom resource, and the Constraint only if it knows them",
			`add each CustomResourceDefinition to the inputs, or write apiVersions: ["*"]`)
	}
	return all
}

func (t target) lists(version string) bool {
	return slices.Contains(t.versions, "*") || slices.Contains(t.versions, version)
}

func (t target) apiVersions() []string {
	var all []string
	for _, version := range t.versions {
		all = append(all, strings.TrimPrefix(t.group+"/"+version, "/"))
	}
	return all
}
