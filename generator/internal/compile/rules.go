package compile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	registration "k8s.io/api/admissionregistration/v1"

	"github.com/lockstep/lockstep/internal/diag"
)

// Parts of a request that may be missing: an audit, and `gator test`, know the kind but not the resource.
const (
	resourceOf    = "request.?resource.resource.orValue('')"
	subresourceOf = "request.?subResource.orValue('')"
	namespaceOf   = "request.?namespace.orValue('')"
	isNamespace   = "request.kind.kind == 'Namespace' && request.kind.group == ''"
)

// rule is one of the resourceRules or excludeResourceRules.
type rule struct {
	registration.NamedRuleWithOperations
	pos diag.Pos
	// equivalent is matchPolicy: Equivalent, which is the default.
	equivalent bool
}

// test is CEL for the requests that the rule matches. It mirrors Matcher in
// k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules, v0.36.
func (c *compiler) test(r rule) string {
	var operations, targets []string
	for _, operation := range r.Operations {
		operations = append(operations, string(operation))
	}
	for _, group := range r.APIGroups {
		// Resources that differ only in kind share one test.
		var order []string
		kinds := map[string][]string{}
		for _, name := range r.Resources {
			kind, rest := c.target(r, group, name)
			if kind == "" {
				targets = append(targets, rest)
				continue
			}
			if kinds[rest] == nil {
				order = append(order, rest)
			}
			kinds[rest] = append(kinds[rest], kind)
		}
		for _, rest := range order {
			targets = append(targets, and(among("request.kind.kind", kinds[rest]), rest))
		}
	}
	names := "true"
	if len(r.ResourceNames) > 0 {
		names = oneOfTexts("request.?name.orValue('')", r.ResourceNames)
	}
	return and(among("request.operation", operations), or(targets...), names)
}

// target tests for one resource of one group. Where the kind alone tells the resource, it is returned apart.
func (c *compiler) target(r rule, group, name string) (kind, test string) {
	name, subresource, _ := strings.Cut(name, "/")
	known := c.catalog.find(group, name)
	rest := and(among(subresourceOf, []string{subresource}), scope(r, known))
	versions := c.versions(r, name, known)
	byKind := and(among("request.kind.group", []string{group}), among("request.kind.version", versions))
	if len(known) == 1 && group != "*" && subresource == "" {
		return known[0].kind, and(byKind, rest)
	}
	byResource := and(among("request.?resource.group.orValue('')", []string{group}),
		among("request.?resource.version.orValue('')", versions), among(resourceOf, []string{name}))
	switch {
	case subresource != "" && subresource != "*":
		return "", and(byResource, rest)
	case len(known) > 0 && group != "*":
		byKind = and(byKind, among("request.kind.kind", []string{known[0].kind}))
	case name != "*":
		byKind = and(byKind, oneOfTexts("request.kind.kind.lowerAscii()", singulars(name)))
		if len(known) == 0 {
			c.out.Warnings.Add(r.pos, fmt.Sprintf("the kind of %q is not known, so audit and gator test go by its spelling", name), "add its CustomResourceDefinition to the inputs")
		}
	}
	if byKind == "true" {
		return "", rest
	}
	return "", and(fmt.Sprintf("(%s == '' ? %s : %s)", resourceOf, byKind, byResource), rest)
}

// versions widens the rule's versions to those that the API server would convert from.
func (c *compiler) versions(r rule, name string, known []resource) []string {
	if !r.equivalent || slices.Contains(r.APIVersions, "*") || name == "*" {
		return r.APIVersions
	}
	widened := sorted(r.APIVersions)
	for _, each := range known {
		if slices.ContainsFunc(each.versions, func(version string) bool { return slices.Contains(r.APIVersions, version) }) {
			widened = sorted(slices.Concat(widened, each.versions))
		}
	}
	if len(known) > 0 && slices.Equal(widened, sorted(r.APIVersions)) {
		return widened
	}
	c.out.Warnings.Add(r.pos, fmt.Sprintf("Gatekeeper judges %s in the version that was sent, without converting it to %s", name, strings.Join(r.APIVersions, " or ")),
		"check that the expressions suit every version, or write matchPolicy: Exact")
	if len(known) == 0 {
		return []string{"*"}
	}
	return widened
}

// scope is settled here for a known resource, because a manifest in `gator test` often has no namespace.
func scope(r rule, known []resource) string {
	if r.Scope == nil || *r.Scope == registration.AllScopes {
		return "true"
	}
	wantCluster := *r.Scope == registration.ClusterScope
	if len(known) == 1 {
		return strconv.FormatBool(known[0].clusterScoped == wantCluster)
	}
	cluster := or(namespaceOf+" == ''", isNamespace)
	if wantCluster {
		return cluster
	}
	return "!" + cluster
}

// kinds lists what a Constraint must match so that the rule's requests reach the Rego.
func (c *compiler) kinds(r rule) []Kinds {
	var all []Kinds
	for _, group := range r.APIGroups {
		for _, full := range r.Resources {
			name, subresource, _ := strings.Cut(full, "/")
			known := c.catalog.find(group, name)
			switch own, hasOwn := subresourceKinds()[subresource]; {
			case hasOwn:
				all = append(all, own)
			case !slices.Contains([]string{"", "status", "resize", "ephemeralcontainers", "finalize", "approval"}, subresource):
				all = append(all, Kinds{APIGroups: []string{"*"}, Kinds: []string{"*"}})
			case len(known) == 1 && group != "*":
				all = append(all, Kinds{APIGroups: []string{group}, Kinds: []string{known[0].kind}})
			default:
				all = append(all, Kinds{APIGroups: []string{group}, Kinds: []string{"*"}})
			}
		}
	}
	return all
}

// subresourceKinds lists the subresources that have a kind of their own.
func subresourceKinds() map[string]Kinds {
	of := func(group, kind string) Kinds { return Kinds{APIGroups: []string{group}, Kinds: []string{kind}} }
	return map[string]Kinds{
		"scale": of("autoscaling", "Scale"), "eviction": of("policy", "Eviction"), "binding": of("", "Binding"),
		"exec": of("", "PodExecOptions"), "attach": of("", "PodAttachOptions"), "portforward": of("", "PodPortForwardOptions"),
	}
}

// warnAboutWebhook compares the rule with validation.gatekeeper.sh in Gatekeeper's deploy/gatekeeper.yaml, 3.23.
func (c *compiler) warnAboutWebhook(r rule) {
	var unseen []string
	for _, operation := range []registration.OperationType{registration.Delete, registration.Connect} {
		if slices.Contains(r.Operations, operation) || slices.Contains(r.Operations, registration.OperationAll) {
			unseen = append(unseen, string(operation))
		}
	}
	sent := strings.Fields(`pods/ephemeralcontainers pods/exec pods/log pods/eviction pods/portforward pods/proxy pods/attach pods/binding
		pods/resize deployments/scale replicasets/scale statefulsets/scale replicationcontrollers/scale services/proxy nodes/proxy services/status`)
	for _, name := range r.Resources {
		if strings.Contains(name, "/") && !slices.Contains(sent, name) {
			unseen = append(unseen, name)
		}
		if name == "pods/resize" {
			c.out.Warnings.Add(r.pos, "pods/resize needs Gatekeeper 3.20 or later", "")
		}
	}
	if len(unseen) > 0 {
		c.out.Warnings.Add(r.pos, "Gatekeeper's webhook is not sent "+strings.Join(unseen, ", ")+" by default", "widen its ValidatingWebhookConfiguration")
	}
}
