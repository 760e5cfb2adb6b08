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

// NewMutators builds each engine that has mutators among the objects, the API server's first. Namespaces among the objects
// serve as the cluster's.
func NewMutators(objects []*unstructured.Unstructured, opts ...Option) ([]Mutator, error) {
	known, err := newOptions(opts).namespacesAmong(objects)
	if err != nil {
		return nil, err
	}
	var mutators []Mutator
	if slices.ContainsFunc(objects, func(o *unstructured.Unstructured) bool { return o.GetKind() == mutatingPolicyKind }) {
		mutator, err := newCELMutator(objects, known)
		if err != nil {
			return nil, err
		}
		mutators = append(mutators, mutator)
	}
	if slices.ContainsFunc(objects, func(o *unstructured.Unstructured) bool { return o.GroupVersionKind().Group == chartmeta.MutatorGroup }) {
		mutator, err := newRegoMutator(objects, known)
		if err != nil {
			return nil, err
		}
		mutators = append(mutators, mutator)
	}
	return mutators, nil
}
