package compile

import (
	"encoding/json"
	"slices"
	"strings"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/builtin"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest"
)

// catalog stands in for a cluster's discovery: policies name resources, while Constraints and audits know kinds.
type catalog map[schema.GroupResource]resource

type resource struct {
	schema.GroupResource
	kind string
	// versions are those that every cluster serves, and converts between. For a built-in one, those are the stable ones.
	versions      []string
	clusterScoped bool
}

func builtinCatalog() catalog {
	c := catalog{}
	// These two are built in, but not among client-go's types.
	c.add(resource{schema.GroupResource{Group: apiextensions.GroupName, Resource: "customresourcedefinitions"}, "CustomResourceDefinition", []string{"v1"}, true})
	c.add(resource{schema.GroupResource{Group: "apiregistration.k8s.io", Resource: "apiservices"}, "APIService", []string{"v1"}, true})
	for name, kind := range builtin.All() {
		c.add(resource{name, kind.Kind, kind.Stable, builtin.ClusterScoped(kind.GroupKind)})
	}
	return c
}

func (c catalog) add(r resource) { c[r.GroupResource] = r }

func (c catalog) define(doc *manifest.Document) error {
	var crd apiextensions.CustomResourceDefinition
	data, err := json.Marshal(doc.Object.Object)
	if err == nil {
		err = json.Unmarshal(data, &crd)
	}
	if err != nil {
		return diag.Error{Pos: doc.Pos, Problem: "not a CustomResourceDefinition: " + err.Error()}
	}
	r := resource{kind: crd.Spec.Names.Kind, clusterScoped: crd.Spec.Scope == apiextensions.ClusterScoped}
	for _, version := range crd.Spec.Versions {
		if version.Served {
			r.versions = append(r.versions, version.Name)
		}
	}
	r.Group, r.Resource = crd.Spec.Group, crd.Spec.Names.Plural
	c.add(r)
	return nil
}

// find lists the resources of that name in a group, in order. Either may be "*".
func (c catalog) find(group, name string) []resource {
	var found []resource
	for key, r := range c {
		if (name == "*" || key.Resource == name) && (group == "*" || key.Group == group) {
			found = append(found, r)
		}
	}
	slices.SortFunc(found, func(a, b resource) int { return strings.Compare(a.String(), b.String()) })
	return found
}

// singulars lists the lower-case kinds that English could have made this plural from.
func singulars(plural string) []string {
	guesses := []string{plural, strings.TrimSuffix(plural, "s"), strings.TrimSuffix(plural, "es")}
	if stem, ok := strings.CutSuffix(plural, "ies"); ok {
		guesses = append(guesses, stem+"y")
	}
	return sorted(guesses)
}

func sorted(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }
