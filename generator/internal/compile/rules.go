package compile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest"
)

// Parts of a request that may be missing: an audit, and `gator test`, know the kind but not the resource.
const (
	resourceOf    = "request.?resource.resource.orValue('')"
	subresourceOf = "request.?subResource.orValue('')"
	namespaceOf   = "request.?namespace.orValue('')"
	isNamespace   = "request.kind.kind == 'Namespace' && request.kind.group == ''"
	// To the API server, a Namespace is in itself.
	hasNamespace = "(" + namespaceOf + " != '' || " + isNamespace + ")"
)

// rule is one of the resourceRules or excludeResourceRules.
type rule struct {
	registration.NamedRuleWithOperations
	pos     diag.Pos
	targets []target
}

// target is one resource of one group, in some versions. Each may be "*".
type target struct {
	group, resource, subresource string
	versions                     []string
}

func (t target) names(group, resource string) bool {
	return (t.group == "*" || t.group == group) && (t.resource == "*" || t.resource == resource)
}

// rules reads one of the lists of a policy's matchConstraints, or of a binding's matchResources.
func (c *compiler) rules(doc *manifest.Document, field, list string, match *registration.MatchResources, written []registration.NamedRuleWithOperations) []rule {
	all := make([]rule, len(written))
	for i, each := range written {
		r := rule{NamedRuleWithOperations: each, pos: doc.Locate("spec", field, list, strconv.Itoa(i))}
		for _, group := range r.APIGroups {
			for _, name := range r.Resources {
				t := target{group: group, versions: r.APIVersions}
				t.resource, t.subresource, _ = strings.Cut(name, "/")
				if match.MatchPolicy != nil && *match.MatchPolicy == registration.Exact {
					r.targets = append(r.targets, t)
					continue
				}
				// Only the policy's own rules decide the version in which its expressions see the object.
				r.targets = append(r.targets, c.equivalents(t, r.pos, field == "matchConstraints" && list == "resourceRules")...)
			}
		}
		all[i] = r
	}
	return all
}

// test is CEL for the requests that the rule matches. It mirrors Matcher in
// k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules, v0.36.
func (c *compiler) test(r rule) string {
	var operations, tests []string
	for _, operation := range r.Operations {
		operations = append(operations, string(operation))
	}
	// Resources that differ only in kind share one test.
	var order []string
	kinds := map[string][]string{}
	for _, t := range r.targets {
		kind, rest := c.targetTest(r, t)
		if kind == "" {
			tests = append(tests, rest)
			continue
		}
		if kinds[rest] == nil {
			order = append(order, rest)
		}
		kinds[rest] = append(kinds[rest], kind)
	}
	for _, rest := range order {
		tests = append(tests, and(among("request.kind.kind", sorted(kinds[rest])), rest))
	}
	names := "true"
	if len(r.ResourceNames) > 0 {
		names = oneOfTexts("request.?name.orValue('')", r.ResourceNames)
	}
	return and(among("request.operation", operations), or(tests...), names)
}

// only gives the one resource that the target can be, if the catalog has it.
func (c *compiler) only(t target) (resource, bool) {
	known, ok := c.catalog[schema.GroupResource{Group: t.group, Resource: t.resource}]
	return known, ok
}

// targetTest tests for one target. Where the kind alone tells the resource, it is returned apart.
func (c *compiler) targetTest(r rule, t target) (kind, test string) {
	known, isKnown := c.only(t)
	rest := and(among(subresourceOf, []string{t.subresource}), c.scope(r, t))
	byKind := and(among("request.kind.group", []string{t.group}), among("request.kind.version", t.versions))
	if isKnown && t.subresource == "" {
		return known.kind, and(byKind, rest)
	}
	byResource := and(among("request.?resource.group.orValue('')", []string{t.group}),
		among("request.?resource.version.orValue('')", t.versions), among(resourceOf, []string{t.resource}))
	switch {
	case t.subresource != "" && t.subresource != "*":
		return "", and(byResource, rest)
	case isKnown:
		byKind = and(byKind, among("request.kind.kind", []string{known.kind}))
	case t.resource != "*":
		byKind = and(byKind, oneOfTexts("request.kind.kind.lowerAscii()", singulars(t.resource)))
		if len(c.catalog.find(t.group, t.resource)) == 0 {
			c.out.Warnings.Add(r.pos, fmt.Sprintf("the kind of %q is not known, so audit and gator test go by its spelling", t.resource), "add its CustomResourceDefinition to the inputs")
		}
	}
	if byKind == "true" {
		return "", rest
	}
	return "", and(fmt.Sprintf("(%s ? %s : %s)", isBare, byKind, byResource), rest)
}

// scope is settled here for a known resource, because a manifest in `gator test` often has no namespace.
func (c *compiler) scope(r rule, t target) string {
	if r.Scope == nil || *r.Scope == registration.AllScopes {
		return "true"
	}
	wantCluster := *r.Scope == registration.ClusterScope
	if known, ok := c.only(t); ok {
		return strconv.FormatBool(known.clusterScoped == wantCluster)
	}
	test := or(namespaceOf+" == ''", isNamespace)
	if !wantCluster {
		test = "!" + test
	}
	// Another group may have a resource of the same name, with the other scope.
	if known := c.catalog.find(t.group, t.resource); t.resource != "*" && len(known) == 1 {
		return fmt.Sprintf("(request.kind.group == %q ? %t : %s)", known[0].Group, known[0].clusterScoped == wantCluster, test)
	}
	return test
}

// mayBeClusterScoped says whether the rule can match an object that is in no namespace, and is not one either.
func (c *compiler) mayBeClusterScoped(r rule) bool {
	return (r.Scope == nil || *r.Scope != registration.NamespacedScope) && slices.ContainsFunc(r.targets, func(t target) bool {
		known, ok := c.only(t)
		return !ok || known.clusterScoped && known.kind != "Namespace"
	})
}

// kinds is what a Constraint must match so that the target's requests reach the Rego.
func (c *compiler) kinds(t target) Kinds {
	known, isKnown := c.only(t)
	switch own, hasOwn := subresourceKinds()[t.subresource]; {
	case hasOwn:
		return own
	case !slices.Contains([]string{"", "status", "resize", "ephemeralcontainers", "finalize", "approval"}, t.subresource):
		return Kinds{APIGroups: []string{"*"}, Kinds: []string{"*"}}
	case isKnown:
		return Kinds{APIGroups: []string{t.group}, Kinds: []string{known.kind}}
	default:
		return Kinds{APIGroups: []string{t.group}, Kinds: []string{"*"}}
	}
}

// subresourceKinds lists the subresources that have a kind of their own.
func subresourceKinds() map[string]Kinds {
	of := func(group, kind string) Kinds { return Kinds{APIGroups: []string{group}, Kinds: []string{kind}} }
	return map[string]Kinds{
		"scale": of("autoscaling", "Scale"), "eviction": of("policy", "Eviction"), "binding": of("", "Binding"),
		"exec": of("", "PodExecOptions"), "attach": of("", "PodAttachOptions"), "portforward": of("", "PodPortForwardOptions"),
	}
}
