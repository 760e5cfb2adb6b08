// Package listing reads a cluster's objects as a manifest.Source, a page at a time.
package listing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/kube"
	"github.com/lockstep/lockstep/internal/manifest"
)

const (
	pageSize     = 500
	batchSize    = 50
	pagesPerLine = 10
)

// Lister lists what one cluster serves.
type Lister struct {
	client *kube.Client
	served []served
	failed map[string]error // groups whose discovery failed
	name   string           // the only one to list, unless it is empty
}

type served struct {
	schema.GroupVersionResource
	kind       string
	namespaced bool
}

// New asks the cluster what it serves.
func New(client *kube.Client) (*Lister, error) {
	l := &Lister{client: client, failed: map[string]error{}}
	lists, err := client.Discovery.ServerPreferredResources()
	// A broken aggregated API matters only to those who ask for it.
	if partial := new(discovery.ErrGroupDiscoveryFailed); errors.As(err, &partial) {
		for version, cause := range partial.Groups {
			l.failed[version.Group] = cause
		}
	} else if err != nil {
		return nil, client.Explain(err)
	}
	for _, list := range lists {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			return nil, err
		}
		for _, r := range list.APIResources {
			if slices.Contains(r.Verbs, "list") {
				l.served = append(l.served, served{version.WithResource(r.Name), r.Kind, r.Namespaced})
			}
		}
	}
	slices.SortFunc(l.served, func(a, b served) int { return strings.Compare(a.GroupResource().String(), b.GroupResource().String()) })
	return l, nil
}

// Plural returns the resource under which the cluster serves a kind, or "".
func (l *Lister) Plural(kind schema.GroupKind) string {
	for _, r := range l.served {
		if r.Group == kind.Group && r.kind == kind.Kind {
			return r.Resource
		}
	}
	return ""
}

// Matches reports whether a pattern, in which a group or resource may be "*", covers a resource.
func Matches(pattern, resource schema.GroupResource) bool {
	return (pattern.Group == "*" || pattern.Group == resource.Group) && (pattern.Resource == "*" || pattern.Resource == resource.Resource)
}

// Named gives a Lister that asks only for the objects of one name, which a role for that name allows.
func (l *Lister) Named(name string) *Lister {
	named := *l
	named.name = name
	return &named
}

// Source lists the resources that match a pattern, in one namespace or, with "", in all. A list that fails is a problem,
// and the others are still read. A resource that the cluster lacks is a note.
func (l *Lister) Source(ctx context.Context, namespace string, patterns ...schema.GroupResource) manifest.Source {
	return func(yield func(manifest.Batch) bool) {
		send := func(items ...manifest.Item) bool { return yield(manifest.Batch(slices.Values(items))) }
		for _, pattern := range patterns {
			found := slices.ContainsFunc(l.served, func(r served) bool { return Matches(pattern, r.GroupResource()) })
			switch err := l.failed[pattern.Group]; {
			case found:
			case err != nil && !send(failure(pattern, err)),
				err == nil && !send(manifest.Item{Notes: diag.List{{Problem: fmt.Sprintf("the cluster does not serve %s", pattern)}}}):
				return
			}
		}
		for _, r := range l.served {
			wanted := slices.ContainsFunc(patterns, func(pattern schema.GroupResource) bool { return Matches(pattern, r.GroupResource()) })
			if wanted && !l.list(ctx, r, namespace, send) {
				return
			}
		}
	}
}

// list reports whether to go on to the next resource.
func (l *Lister) list(ctx context.Context, r served, namespace string, send func(...manifest.Item) bool) bool {
	options, count := metav1.ListOptions{Limit: pageSize}, 0
	if namespace != "" && r.GroupResource() == (schema.GroupResource{Resource: "namespaces"}) {
		options.FieldSelector = "metadata.name=" + namespace // which a role for that one name allows
	}
	if l.name != "" {
		options.FieldSelector = "metadata.name=" + l.name
	}
	if !r.namespaced {
		namespace = ""
	}
	for page := 1; ; page++ {
		list, err := l.client.Dynamic.Resource(r.GroupVersionResource).Namespace(namespace).List(ctx, options)
		// When a token expires the server offers one that goes on from the same object, in a newer snapshot.
		if status := new(apierrors.StatusError); errors.As(err, &status) && apierrors.IsResourceExpired(err) &&
			status.ErrStatus.Continue != "" && status.ErrStatus.Continue != options.Continue {
			options.Continue = status.ErrStatus.Continue
			continue
		}
		if err != nil {
			return send(failure(r.GroupResource(), l.client.Explain(err)))
		}
		for objects := range slices.Chunk(list.Items, batchSize) {
			if !send(itemsOf(objects, r.GroupResource())...) {
				return false
			}
		}
		count += len(list.Items)
		if options.Continue = list.GetContinue(); options.Continue == "" {
			return send(manifest.Item{Progress: fmt.Sprintf("%s: %d listed", r.GroupResource(), count)})
		}
		if page%pagesPerLine == 1 && !send(manifest.Item{Progress: fmt.Sprintf("%s: %d so far", r.GroupResource(), count)}) {
			return false
		}
	}
}

func itemsOf(objects []unstructured.Unstructured, resource schema.GroupResource) []manifest.Item {
	items := make([]manifest.Item, len(objects))
	for i := range objects {
		items[i].Document = &manifest.Document{Object: &objects[i], Resource: resource}
	}
	return items
}

func failure(resource schema.GroupResource, err error) manifest.Item {
	return manifest.Item{Problems: diag.List{{Problem: fmt.Sprintf("%s could not be listed: %v", resource, err)}}}
}
