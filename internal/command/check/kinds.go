package check

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/manifest/listing"
	"github.com/lockstep/lockstep/internal/render"
)

// Kind is what a rule says of a kind in its match.kinds.
type Kind struct {
	schema.GroupKind
	Rule     string
	Workload apiserver.Workload // with no Template, the kind makes no Pods
	Guarded  []string           // the rule's params.path, if it has one
}

// KindsIn lists the kinds that the rules name.
func KindsIn(rules []render.Rule) []Kind {
	var kinds []Kind
	for _, rule := range rules {
		var params struct {
			Path []string `json:"path"`
		}
		if json.Unmarshal(rule.Params, &params) != nil {
			params.Path = nil // a path of another sort
		}
		for _, k := range rule.Kinds {
			kinds = append(kinds, Kind{
				GroupKind: schema.GroupKind{Group: k.Group, Kind: k.Kind.Kind}, Rule: rule.Name, Guarded: params.Path,
				Workload: apiserver.Workload{Resource: k.Resource, Template: k.PodTemplate, Replicas: k.Replicas, Custom: k.Definition},
			})
		}
	}
	return kinds
}

// misnamed says what is wrong if a rule has only one half of a kind and its plural right. A VAP matches by the plural and
// a Constraint by the kind, so one of them would judge nothing.
func (k Kind) misnamed(served schema.GroupKind, plural string) (problem, fix string) {
	if plural == "" || k.Group != served.Group || (k.Kind == served.Kind) == (k.Workload.Resource == plural) {
		return "", ""
	}
	return fmt.Sprintf("rule %s names the kind %s with the resource %s, but its CRD has %s with %s", k.Rule, k.Kind, k.Workload.Resource, served.Kind, plural),
		fmt.Sprintf("write kind: %s, resource: %s in the values", served.Kind, plural)
}

// resourceOf prefers the plural of a CRD to that of the values, and both to the one that grammar suggests.
func (c *Checker) resourceOf(kind schema.GroupVersionKind) schema.GroupVersionResource {
	if definition, found := c.definitions[kind.GroupKind()]; found {
		return kind.GroupVersion().WithResource(definition.Plural)
	}
	for _, custom := range c.kinds {
		if custom.GroupKind == kind.GroupKind() {
			return kind.GroupVersion().WithResource(custom.Workload.Resource)
		}
	}
	return engine.ResourceFor(kind)
}

// APIs lists, for a chart's capabilities, the custom kinds that the rules name. A rule is for every version, so this has the usual ones.
func (c *Checker) APIs() (apis []string) {
	for _, kind := range c.named {
		if scheme.Scheme.IsGroupRegistered(kind.Group) {
			continue
		}
		for _, version := range []string{"v1", "v1beta1", "v1beta2", "v1alpha1", "v1alpha2", "v1alpha3", "v2"} {
			apis = append(apis, kind.Group+"/"+version, kind.Group+"/"+version+"/"+kind.Kind)
		}
	}
	return apis
}

// watch notes the resources that a VAP matches, without subresources.
func (c *Checker) watch(policy *unstructured.Unstructured) {
	rules, _, _ := unstructured.NestedSlice(policy.Object, "spec", "matchConstraints", "resourceRules")
	for _, item := range rules {
		rule, _ := item.(map[string]any)
		groups, _, _ := unstructured.NestedStringSlice(rule, "apiGroups")
		names, _, _ := unstructured.NestedStringSlice(rule, "resources")
		for _, group := range groups {
			for _, name := range names {
				name, sub, _ := strings.Cut(name, "/")
				if resource := (schema.GroupResource{Group: group, Resource: name}); (sub == "" || sub == "*") && !slices.Contains(c.resources, resource) {
					c.resources = append(c.resources, resource)
				}
			}
		}
	}
}

func (c *Checker) sees(resource schema.GroupResource) bool { return covers(c.resources, resource) }

func covers(patterns []schema.GroupResource, resource schema.GroupResource) bool {
	return slices.ContainsFunc(patterns, func(pattern schema.GroupResource) bool { return listing.Matches(pattern, resource) })
}
