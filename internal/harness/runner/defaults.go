package runner

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/harness/cases"
	"github.com/lockstep/lockstep/internal/render"
)

// Defaulted gives the group's cases as validating admission sees them: a Pod has its podDefaults from the step that creates
// it. If the bundle has the mutators of both engines, they must give the same Pod.
func (s *Suite) Defaulted(ctx context.Context, group Group, bundle *render.Bundle) ([]cases.Case, error) {
	mutators, err := engine.NewMutators(slices.Concat(s.Setup, bundle.Mutators()))
	if err != nil || len(mutators) == 0 {
		return group.Cases, err
	}
	list := slices.Clone(group.Cases)
	for i, c := range list {
		list[i].Steps = slices.Clone(c.Steps)
		var created *unstructured.Unstructured
		for j := range c.Steps {
			step := &list[i].Steps[j]
			if step.Request.Operation == engine.Create && step.Request.SubResource == "" && !step.Audit {
				created = step.Request.Object
			}
			for _, object := range []**unstructured.Unstructured{&step.Request.Object, &step.Request.OldObject} {
				if created == nil || *object == nil || (*object).GetKind() != "Pod" {
					continue
				}
				if *object, err = asCreated(ctx, mutators, *object, created.GetLabels()); err != nil {
					return nil, fmt.Errorf("%s: %s: %w", step.Pos, c.Title(j), err)
				}
			}
		}
	}
	return list, nil
}

// asCreated gives a Pod the defaults that it got with the labels of its creation.
func asCreated(ctx context.Context, mutators []engine.Mutator, pod *unstructured.Unstructured, labels map[string]string) (*unstructured.Unstructured, error) {
	sent := pod.DeepCopy()
	sent.SetLabels(labels)
	var out *unstructured.Unstructured
	for _, mutator := range mutators {
		mutated, err := mutator.Mutate(ctx, engine.Request{Object: sent})
		if err != nil {
			return nil, err
		}
		if out != nil && !reflect.DeepEqual(out, mutated) {
			return nil, fmt.Errorf("the engines give the Pod different defaults:\ncel:  %v\nrego: %v", out.Object["spec"], mutated.Object["spec"])
		}
		out = mutated
	}
	out.SetLabels(pod.GetLabels())
	return out, nil
}
