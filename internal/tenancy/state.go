// Package tenancy works out which objects each namespace should have: its ResourceQuota, with its share of any budget, its
// LimitRange and its NetworkPolicy. It compares them with a cluster's, and never writes. Package syncer does that.
package tenancy

import (
	"context"
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/manifest/listing"
)

// State is a cluster's namespaces, and the objects in them that have the release's name.
type State struct {
	Namespaces map[string]Namespace
	Objects    map[Key]Object
	// Shares are the quotas that namespaces were last known to hold. They stand in for one that was deleted or edited.
	Shares map[types.UID]corev1.ResourceList
	// Stuck has the namespaces whose quota cannot be changed for now, so that it counts as it is.
	Stuck map[string]bool
}

// Namespace is what decides a namespace's objects, and its place in a queue.
type Namespace struct {
	Name    string
	UID     types.UID
	Version string
	Labels  map[string]string
	Created time.Time
	Ending  bool
}

// NamespaceOf reads a Namespace's metadata.
func NamespaceOf(o metav1.Object) Namespace {
	return Namespace{o.GetName(), o.GetUID(), o.GetResourceVersion(), o.GetLabels(), o.GetCreationTimestamp().Time, o.GetDeletionTimestamp() != nil}
}

// NewState gives an empty cluster.
func NewState() *State {
	return &State{Namespaces: map[string]Namespace{}, Objects: map[Key]Object{}, Stuck: map[string]bool{}}
}

// Clone gives a State whose maps are its own.
func (s *State) Clone() *State {
	return &State{maps.Clone(s.Namespaces), maps.Clone(s.Objects), maps.Clone(s.Shares), maps.Clone(s.Stuck)}
}

// Installing takes Helm's objects for sync's own. It is for asking what values would do once Helm has installed them too.
func (s *State) Installing() {
	for key, object := range s.Objects {
		if object.Owner == Helm {
			object.Owner = Unclaimed
			s.Objects[key] = object
		}
	}
}

// Read lists one namespace or, with "", all, and the release's objects of some kinds in them. It fails unless every list is whole.
func Read(ctx context.Context, lister *listing.Lister, release, namespace string, kinds ...Kind) (*State, error) {
	state := NewState()
	for _, kind := range kinds {
		err := each(ctx, lister.Named(release), namespace, kind.Resource().GroupResource(), func(u *unstructured.Unstructured) error {
			object, err := Decode(u)
			if err == nil && u.GetName() == release {
				state.Objects[object.Key] = object
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	// The namespaces come last, so that no quota is missed for being in one that is newer than their list.
	err := each(ctx, lister, namespace, schema.GroupResource{Resource: "namespaces"}, func(u *unstructured.Unstructured) error {
		state.Namespaces[u.GetName()] = NamespaceOf(u)
		return nil
	})
	return state, err
}

func each(ctx context.Context, lister *listing.Lister, namespace string, resource schema.GroupResource, visit func(*unstructured.Unstructured) error) error {
	return manifest.Each(ctx, lister.Source(ctx, namespace, resource), func(item manifest.Item) error {
		if item.Document == nil {
			return item.Problems.Err()
		}
		object := item.Document.Object
		if err := visit(object); err != nil {
			return fmt.Errorf("reading the %s %s/%s: %w", object.GetKind(), object.GetNamespace(), object.GetName(), err)
		}
		return nil
	})
}
