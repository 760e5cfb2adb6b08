package engine

import (
	"context"
	"fmt"

	mutations "github.com/open-policy-agent/gatekeeper/v3/apis/mutations/unversioned"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/mutators/assign"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/mutators/modifyset"
	mutationtypes "github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/types"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/chartmeta"
)

type regoMutator struct {
	system     *mutation.System
	namespaces Namespaces
}

// newRegoMutator builds Gatekeeper's engine from the Assigns and ModifySets among the objects.
func newRegoMutator(objects []*unstructured.Unstructured, known Namespaces) (*regoMutator, error) {
	m := &regoMutator{system: mutation.NewSystem(mutation.SystemOpts{}), namespaces: known}
	for _, object := range objects {
		if object.GroupVersionKind().Group != chartmeta.MutatorGroup {
			continue
		}
		mutator, err := decodeMutator(object)
		if err == nil {
			err = m.system.Upsert(mutator)
		}
		if err != nil {
			return nil, ObjectError{object, err}
		}
	}
	return m, nil
}

func decodeMutator(object *unstructured.Unstructured) (mutationtypes.Mutator, error) {
	switch object.GetKind() {
	case "Assign":
		var typed mutations.Assign
		if err := decode(object, &typed); err != nil {
			return nil, err
		}
		return assign.MutatorForAssign(&typed)
	case "ModifySet":
		var typed mutations.ModifySet
		if err := decode(object, &typed); err != nil {
			return nil, err
		}
		return modifyset.MutatorForModifySet(&typed)
	}
	return nil, fmt.Errorf("a %s cannot be applied offline", object.GetKind())
}

// Mutate mirrors mutationHandler.mutateRequest (Gatekeeper 3.23).
func (m *regoMutator) Mutate(ctx context.Context, request Request) (*unstructured.Unstructured, error) {
	request, err := request.complete(false)
	if err != nil {
		return nil, err
	}
	object := request.Object.DeepCopy()
	if request.SubResource != "" || !m.namespaces.stockWebhookSends(request) {
		return object, nil
	}
	mutated, err := m.system.Mutate(ctx, &mutationtypes.Mutable{
		Object: object, Namespace: m.namespaces.named(request.Namespace), Username: request.User.Username,
		Source: mutationtypes.SourceTypeOriginal, Operation: request.Operation,
	})
	if err != nil || !mutated {
		return object, err
	}
	// An Assign's numbers are floats until they have been JSON again.
	text, err := object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return object, object.UnmarshalJSON(text)
}
