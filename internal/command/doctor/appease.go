package doctor

import (
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/command/doctor/canary"
	"github.com/lockstep/lockstep/internal/engine"
)

// maxModels bounds the stored Deployments that one canary is modelled on, in turn.
const maxModels = 20

// appease makes a canary keep every rule but its own, since admission policies report only their first denial, and
// another rule's would hide this one's. The canary gets the containers that other rules demand by name, an image, then what
// their good canaries have, and last what a Deployment of its namespace has. The server may reject what the last step makes, so the canary from before
// it is given too. With breaks, the canary is one that its own rule must refuse.
func (e *exam) appease(ctx context.Context, r rule, request engine.Request, breaks bool) ([]trial, error) {
	t, err := e.judge(ctx, r, request)
	if err != nil {
		return nil, err
	}
	if t, err = e.addContainers(ctx, r, t, breaks); err != nil {
		return nil, err
	}
	// Policies of which the values know nothing may care about the image, so it stays unless it does harm.
	plain := t.request.Object
	for _, image := range slices.Compact([]string{canary.DefaultImage, e.plan.image}) {
		if next, ok := e.vary(ctx, r, t, canary.WithImage(plain, image)); ok && !t.betterThan(next, breaks) {
			t = next
		}
	}
	modelled := func(models []*unstructured.Unstructured) (trial, bool) {
		for _, model := range models {
			if next, ok := e.vary(ctx, r, t, canary.Like(t.request.Object, model)); ok && next.serves(breaks) && next.betterThan(t, breaks) {
				return next, true
			}
		}
		return t, false
	}
	if !t.serves(breaks) {
		return nil, nil
	}
	for _, other := range e.plan.rules {
		models, err := e.modelsOf(other, t)
		if err != nil {
			return nil, err
		}
		t, _ = modelled(models)
	}
	if len(t.others) == 0 || request.OldObject != nil || request.Resource.Resource != "deployments" {
		return []trial{t}, nil
	}
	models, err := e.deployments(ctx, r, request.Object.GetNamespace())
	if next, ok := modelled(models); ok {
		return []trial{next, t}, err
	}
	return []trial{t}, err
}

// addContainers gives a canary the containers that other rules demand by name. It takes no account of how many rules then
// refuse the canary, because the steps that follow complete the new containers too.
func (e *exam) addContainers(ctx context.Context, r rule, t trial, breaks bool) (trial, error) {
	for _, other := range e.plan.rules {
		models, err := e.modelsOf(other, t)
		if err != nil {
			return t, err
		} else if len(models) == 0 {
			continue
		}
		if object, added := canary.WithContainersOf(t.request.Object, models[0], !breaks); added {
			if next, ok := e.vary(ctx, r, t, object); ok && next.serves(breaks) == t.serves(breaks) {
				t = next
			}
		}
	}
	return t, nil
}

// modelsOf gives the good canaries of another rule, if that rule refuses the trial.
func (e *exam) modelsOf(other rule, t trial) ([]*unstructured.Unstructured, error) {
	if !slices.Contains(t.others, other.Name) || other.canaries == nil || other.canaries.FromStored {
		return nil, nil
	}
	namespace := t.request.Object.GetNamespace()
	models, err := other.canaries.Admit(canary.Input{Params: other.params, Quota: e.quota(namespace), Namespace: namespace})
	if err != nil {
		return nil, fmt.Errorf("%w (in the canaries of rule %s)", err, other.Name)
	}
	return models, nil
}

// vary judges a trial with another object.
func (e *exam) vary(ctx context.Context, r rule, t trial, object *unstructured.Unstructured) (trial, bool) {
	request := t.request
	request.Object = object
	next, err := e.judge(ctx, r, request)
	return next, err == nil
}

// serves reports whether the trial gets the wanted verdict from its own rule.
func (t trial) serves(breaks bool) bool { return (len(t.messages) > 0) == breaks }

func (t trial) betterThan(other trial, breaks bool) bool {
	if t.serves(breaks) != other.serves(breaks) {
		return t.serves(breaks)
	}
	return len(t.others) < len(other.others)
}

// deployments are a few of those that a namespace holds, or none if the caller may not list them.
func (e *exam) deployments(ctx context.Context, r rule, namespace string) ([]*unstructured.Unstructured, error) {
	if models, read := e.models[namespace]; read {
		return models, nil
	}
	stored, _, err := e.stored(ctx, r, servedResource{resource: appsv1.SchemeGroupVersion.WithResource("deployments"), namespaced: true}, []string{namespace})
	var models []*unstructured.Unstructured
	for _, from := range stored[:min(len(stored), maxModels)] {
		models = append(models, from.object)
	}
	e.models[namespace] = models
	return models, err
}

// judge gives the rendered rules' verdict on a request. An evaluation error proves nothing, so it is not among the
// rule's messages. Nor is what an exception judges with another action.
func (e *exam) judge(ctx context.Context, r rule, request engine.Request) (trial, error) {
	t := trial{request: request}
	violations, err := e.offline.Review(ctx, request.Stamped(time.Now()))
	for _, v := range violations {
		if v.Rule == r.Name && v.Action == r.Action && !v.Errored {
			t.messages = append(t.messages, v.Message)
		} else if v.Rule != r.Name && v.Action == engine.Deny {
			t.others = append(t.others, v.Rule)
		}
	}
	return t, err
}
