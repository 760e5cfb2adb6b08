package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/render"
)

// mutators are the engines that give a new Pod its podDefaults. Where there are two, they must agree.
type mutators []engine.Mutator

func (c *Checker) newMutators(objects []*unstructured.Unstructured) (mutators, error) {
	all, err := engine.NewMutators(objects, engine.WithNamespaces(c.namespaces))
	if len(all) > 1 && c.options.Engine == "rego" {
		all = all[1:]
	}
	return all, err
}

// apply leaves the Pod as it is, and gives it back itself if there are no mutators.
func (m mutators) apply(ctx context.Context, pod *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	out := pod
	for i, mutator := range m {
		mutated, err := mutator.Mutate(ctx, engine.Request{Object: pod})
		if err != nil {
			return pod, err
		}
		if i > 0 && !reflect.DeepEqual(mutated, out) {
			return pod, errors.New("the engines give the Pod different defaults")
		}
		out = mutated
	}
	return out, nil
}

// defaultPod gives a new Pod its podDefaults. As on a server, the built-in plugins come before that, and again after it.
func (t *trial) defaultPod(ctx context.Context, pod *unstructured.Unstructured, via string) {
	if len(t.mutators) == 0 || t.namespace(pod.GetNamespace()).PodDefaults == nil {
		return
	}
	next, err := t.mutators.apply(ctx, pod)
	if err != nil {
		t.fail(err)
		return
	}
	for _, text := range t.worldsOf(pod.GetNamespace())[0].NewContradictions(pod, next) {
		t.refuse(pod, Violation{
			Rule: "PodDefaults", Validation: "valid-pod", Action: engine.Deny, Via: via,
			Message: fmt.Sprintf(`PodDefaults: %s; state the defaulted field, or label the Pod %s: "%s"`, text, chartmeta.DefaultsLabel, chartmeta.DefaultsOff),
		})
	}
	pod.Object = next.Object
	t.admit(pod)
}

// keepPodDefaults gives both sides of a Pod's update the defaults that the Pod got when it was created, which an apply leaves in
// place. A stored Pod that lacks them is from before they were installed.
func (t *trial) keepPodDefaults(ctx context.Context, pod, old *unstructured.Unstructured) {
	before, err := t.mutators.apply(ctx, old)
	if err == nil && (old.GetUID() == "" || apiserver.Lacks(old, before) == nil) {
		var after *unstructured.Unstructured
		after, err = t.mutators.apply(ctx, pod)
		old.Object, pod.Object = before.Object, after.Object
	}
	if err != nil {
		t.fail(err)
	}
}

// learnPodDefaults sets up the tallies' mutators: those of the values, and those that the release has in the cluster today.
func (c *Checker) learnPodDefaults(ctx context.Context, live Live, tallies []*tally) (notes diag.List, err error) {
	if !slices.ContainsFunc(tallies, func(t *tally) bool { return len(t.bundle.DeclaredMutators()) > 0 }) {
		return nil, nil
	}
	var installed []*unstructured.Unstructured
	err = manifest.Each(ctx, live.Lister.Source(ctx, "", chartmeta.MutatorResources()...), func(item manifest.Item) error {
		for _, problem := range item.Problems {
			notes.Add(problem.Pos, problem.Problem, "the check assumes that no Pod defaults are installed")
		}
		if d := item.Document; d != nil && chartmeta.IsMutatorOf(d.Object, cmp.Or(c.options.Release, render.DefaultRelease)) {
			installed = append(installed, d.Object)
		}
		return nil
	})
	for _, t := range tallies {
		var declared, today error
		t.nextMutators, declared = t.newMutators(t.bundle.DeclaredMutators())
		if t.todayMutators = t.nextMutators; t.bundle.Create.PodDefaults != render.SetByWebhook {
			t.todayMutators, today = t.newMutators(installed)
			t.todayMutators = t.todayMutators[:min(len(t.todayMutators), 1)]
		}
		err = cmp.Or(err, declared, today)
	}
	classes := map[string]bool{}
	for _, allowance := range c.allowances(live.Namespace) {
		if d := allowance.PodDefaults; d != nil && d.RuntimeClassName != "" && !c.environment.HasClass(apiserver.RuntimeClass, d.RuntimeClassName) {
			classes[d.RuntimeClassName] = true
		}
	}
	for _, class := range slices.Sorted(maps.Keys(classes)) {
		notes.Add(diag.Pos{}, fmt.Sprintf("podDefaults name the RuntimeClass %s, which was not found, and the server refuses every Pod that names a missing class", class),
			"create it before you install these values")
	}
	return notes, err
}

// newPodDefaults names the keys of podDefaults that a running Pod lacks, or in which a workload's next Pod would differ from
// the one that it would make today.
func (t *tally) newPodDefaults(ctx context.Context, object *unstructured.Unstructured) ([]string, error) {
	pod, today := object, mutators(nil)
	if workload, makesPods := t.workloads[object.GroupVersionKind().GroupKind()]; makesPods {
		pod, today = workload.Pod(object), t.todayMutators
		if pod == nil || slices.ContainsFunc(t.decoder.Decode(pod), apiserver.Problem.Refuses) {
			return nil, nil
		}
	} else if !apiserver.IsPod(object) {
		return nil, nil
	}
	now, err := today.apply(ctx, pod)
	if err != nil {
		return nil, err
	}
	next, err := t.nextMutators.apply(ctx, pod)
	return slices.Concat(apiserver.Lacks(now, next), apiserver.Lacks(next, now)), err
}

// podDefaulted has an entry for each workload, with the keys that any of its objects has found.
func (t *tally) podDefaulted(controllers owners) (all []Defaulted) {
	byOwner := map[member][]string{}
	for m, keys := range t.podKeys {
		owner, _ := controllers.top(link{member: m, controller: controllers[m]})
		byOwner[member{m.namespace, owner}] = append(byOwner[member{m.namespace, owner}], keys...)
	}
	for owner, keys := range byOwner {
		slices.Sort(keys)
		all = append(all, Defaulted{Namespace: owner.namespace, Owner: owner.name, PodDefaults: strings.Join(slices.Compact(keys), ", ")})
	}
	return all
}
