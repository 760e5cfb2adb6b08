package explain

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/manifest/listing"
	"github.com/lockstep/lockstep/internal/render"
)

const podDefaultsSource = "podDefaults"

// AddPodDefaults has each Pod get the podDefaults of rendered values. The lister, which may be nil, gives the labels that put a
// namespace in a tier. It must be called before Read, so that a Namespace in the files wins.
func (in *Input) AddPodDefaults(ctx context.Context, bundle *render.Bundle, lister *listing.Lister) error {
	mutators, err := engine.NewMutators(bundle.Mutators(), engine.WithNamespaces(in.state.namespaces))
	if err != nil || len(mutators) == 0 {
		return err
	}
	in.state.values = &bundle.Resolved
	in.state.mutate = func(pod *unstructured.Unstructured) (*unstructured.Unstructured, error) {
		return mutators[0].Mutate(ctx, engine.Request{Object: pod})
	}
	if lister == nil || !bundle.HasLabelledTiers() {
		return nil
	}
	return manifest.Each(ctx, lister.Source(ctx, "", schema.GroupResource{Resource: "namespaces"}), func(item manifest.Item) error {
		if in.Notes = append(in.Notes, item.Problems...); item.Document == nil {
			return nil
		}
		return in.state.namespaces.Add(item.Document.Object)
	})
}

// defaultPod gives a Pod its podDefaults. A default runtime class matters most here, since its overhead counts against a quota.
func (e *inquiry) defaultPod(pod *unstructured.Unstructured) {
	if e.mutate == nil {
		return
	}
	if e.namespaces[e.namespace] == nil && e.values.Namespace(e.namespace, nil).Tier == "" && e.values.HasLabelledTiers() {
		e.note("the input lacks the labels of namespace %s, so the Pod got no podDefaults from a tier that goes by label", e.namespace)
	}
	next, err := e.mutate(pod)
	if err != nil {
		e.doubt(podDefaultsSource, err.Error())
		return
	}
	for _, text := range e.environment.NewContradictions(pod, next) {
		e.add(Finding{Reason: Invalid, Source: podDefaultsSource, Message: text})
	}
	pod.Object = next.Object
	e.environment.ApplyRuntimeClass(pod)
}
