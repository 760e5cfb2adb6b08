package vap

import (
	"encoding/json"
	"slices"
	"strings"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/preflight/server"
)

// catalog stands in for a cluster's discovery: policies name resources, while Constraints and audits know kinds.
type catalog map[schema.GroupResource]resource

type resource struct {
	kind string
	// versions are those that a cluster serves, and converts between.
	versions      []string
	clusterScoped bool
}

func builtinCatalog() catalog {
	kinds := []schema.GroupVersionKind{
		apiextensions.SchemeGroupVersion.WithKind("CustomResourceDefinition"),
		{Group: "apiregistration.k8s.io", Version: "v1", Kind: "APIService"},
	}
	for kind := range scheme.Scheme.AllKnownTypes() {
		kinds = append(kinds, kind)
	}
	c := catalog{}
	for _, kind := range kinds {
		plural, _ := meta.UnsafeGuessKindToResource(kind)
		r := c[plural.GroupResource()]
		r.kind, r.clusterScoped = kind.Kind, server.ClusterScoped(kind.GroupKind())
		if !strings.ContainsAny(kind.Version, "ab_") { // not alpha, beta or internal
			r.versions = sorted(append(r.versions, kind.Version))
		}
		c[plural.GroupResource()] = r
	}
	return c
}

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
	c[schema.GroupResource{Group: crd.Spec.Group, Resource: crd.Spec.Names.Plural}] = r
	return nil
}

// find lists the resources of that name in a group, which may be "*".
func (c catalog) find(group, name string) []resource {
	var found []resource
	for key, r := range c {
		if key.Resource == name && (group == "*" || key.Group == group) {
			found = append(found, r)
		}
	}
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
