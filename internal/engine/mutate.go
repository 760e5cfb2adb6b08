package engine

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/chartmeta"
)

// Mutator is mutating admission. It is safe for concurrent use, and never changes a request's objects.
type Mutator interface {
	// Mutate gives the request's object as one round of the mutators leaves it.
	Mutate(context.Context, Request) (*unstructured.Unstructured, error)
}

// NewMutator builds the engine that the objects are for. If they hold the mutators of both, it is the API server's.
// With no mutators among them, it is nil.
func NewMutator(objects []*unstructured.Unstructured, opts ...Option) (Mutator, error) {
	switch {
	case slices.ContainsFunc(objects, func(o *unstructured.Unstructured) bool { return o.GetKind() == mutatingPolicyKind }):
		return NewCELMutator(objects, opts...)
	case slices.ContainsFunc(objects, func(o *unstructured.Unstructured) bool { return o.GroupVersionKind().Group == chartmeta.MutatorGroup }):
		return NewRegoMutator(objects, opts...)
	}
	return nil, nil
}
