package explain

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/builtin"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/manifest/listing"
)

// Input gathers workloads and what constrains them. Of two objects with one name, that from the files wins over that
// from the values, and both over the cluster's.
type Input struct {
	// Problems is input that could not be read; Notes, what was passed over.
	Problems, Notes diag.List

	state               *State
	definitions         apiserver.Definitions
	namespace           string
	files, bundle, live []entry
	// rules are the rendered rules among the files.
	rules []*unstructured.Unstructured
}

type entry struct {
	object   *unstructured.Unstructured
	pos      diag.Pos
	problems []apiserver.Problem
	explain  bool
}

// NewInput takes the kinds that make Pods, the namespace of objects that name none, and the server's release.
func NewInput(workloads apiserver.Workloads, namespace string, release apiserver.Release) *Input {
	return &Input{state: NewState(&apiserver.Decoder{Release: release}, workloads), definitions: apiserver.Definitions{}, namespace: namespace}
}

// Read takes in files.
func (in *Input) Read(ctx context.Context, source manifest.Source) error {
	var custom []schema.GroupKind
	for kind, workload := range in.state.workloads {
		if workload.Creator == "" {
			custom = append(custom, kind)
		}
	}
	return manifest.Each(ctx, source, func(item manifest.Item) error {
		in.Notes = append(in.Notes, item.Notes...)
		in.unreadable(item.Problems...)
		if item.Cut != "" {
			in.state.Gap(strings.TrimSuffix(item.Cut, "List"), item.Notes[0].Pos.String(), "the list is one page of a longer one")
		}
		d := item.Document
		if d == nil {
			return nil
		}
		if isRuleObject(d.Object) {
			in.rules = append(in.rules, d.Object)
			return nil
		}
		misplaced := apiserver.Recognize(d.Object)
		in.definitions.Add(d.Object)
		_ = in.state.namespaces.Add(d.Object) // one that is malformed counts as missing
		if misplaced == nil {
			misplaced = in.definitions.RecognizeAs(d.Object, custom)
		}
		explain := in.state.Explains(d.Object)
		relevant := explain || constrains(d.Object)
		if relevant {
			misplaced = append(misplaced, apiserver.CheckNamespace(d.Object)...)
		}
		for _, p := range misplaced {
			in.unreadable(d.Error(p.Path, p.Text, p.Fix))
		}
		if !relevant || misplaced != nil {
			return nil
		}
		e := in.decode(d.Object)
		e.pos, e.explain = d.Pos, explain
		if !slices.ContainsFunc(e.problems, apiserver.Problem.Refuses) {
			e.problems = append(e.problems, in.state.workloads.CheckContainers(d.Object)...)
		}
		for _, p := range apiserver.Foremost(e.problems) {
			// A quantity that cannot be parsed leaves the rest to be judged, and is in the answer.
			if problem := d.Error(p.Path, p.Text, p.Fix); p.Refuses() && p.Fault != apiserver.BadQuantity {
				in.Problems = append(in.Problems, problem)
			} else {
				in.Notes = append(in.Notes, problem)
			}
		}
		in.files = append(in.files, e)
		return nil
	})
}

func (in *Input) unreadable(problems ...diag.Error) {
	for _, problem := range problems {
		in.Problems = append(in.Problems, problem)
		in.state.Gap("", problem.Pos.File, "it could not be read whole")
	}
}

func (in *Input) decode(object *unstructured.Unstructured) entry {
	problems := in.state.decoder.Decode(object)
	apiserver.Place(object, in.namespace)
	return entry{object: object, problems: problems}
}

// AddBundle takes in the quotas and LimitRanges of rendered values.
func (in *Input) AddBundle(objects []*unstructured.Unstructured) {
	for _, object := range objects {
		if constrains(object) {
			in.bundle = append(in.bundle, in.decode(object))
		}
	}
}

// ListWorkloads takes in the workloads that the cluster has in the namespace, but for those that another one controls.
func (in *Input) ListWorkloads(ctx context.Context, lister *listing.Lister, custom []schema.GroupResource) error {
	resources := append([]schema.GroupResource{{Resource: "pods"}}, custom...)
	for kind := range apiserver.BuiltInWorkloads() {
		resources = append(resources, engine.ResourceFor(kind.WithVersion("")).GroupResource())
	}
	return manifest.Each(ctx, lister.Source(ctx, in.namespace, resources...), func(item manifest.Item) error {
		in.Problems, in.Notes = append(in.Problems, item.Problems...), append(in.Notes, item.Notes...)
		if d := item.Document; d != nil && in.state.Explains(d.Object) && !in.controlled(d.Object) {
			e := in.decode(d.Object)
			e.explain = true
			in.files = append(in.files, e)
		}
		return nil
	})
}

func (in *Input) controlled(object *unstructured.Unstructured) bool {
	owner := metav1.GetControllerOf(object)
	if owner == nil {
		return false
	}
	_, explained := in.state.workloads[schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()]
	return explained
}

// ListConstraints takes in what the cluster has for the workloads that have been read. A list that fails makes the
// answers that depend on it not established.
func (in *Input) ListConstraints(ctx context.Context, lister *listing.Lister) error {
	namespaces := map[string]bool{} // true where a StatefulSet makes it worth listing the claims
	for _, e := range in.files {
		if namespace := e.object.GetNamespace(); e.explain {
			namespaces[namespace] = namespaces[namespace] || e.object.GetKind() == "StatefulSet"
		}
	}
	for _, kind := range constrainingKinds() {
		scopes := sortedKeys(namespaces)
		if builtin.ClusterScoped(kind.GroupKind()) {
			scopes = []string{""}
		}
		in.state.Complete(kind.Kind)
		for _, namespace := range scopes {
			if kind.Kind == claimKind && !namespaces[namespace] {
				continue
			}
			if err := in.list(ctx, lister, kind.Kind, namespace, engine.ResourceFor(kind).GroupResource()); err != nil {
				return err
			}
		}
	}
	return in.listCounted(ctx, lister)
}

// listCounted takes in the stored workloads of each kind that a quota counts: one that exists takes no more room.
func (in *Input) listCounted(ctx context.Context, lister *listing.Lister) error {
	all, listed := slices.Concat(in.live, in.bundle, in.files), map[workloadName]bool{}
	for _, e := range in.files {
		key := nameOf(e.object)
		workload, makesPods := in.state.workloads[key.kind]
		if key.name = ""; !makesPods || listed[key] || e.object.GetUID() != "" {
			continue
		}
		listed[key] = true
		resource := schema.GroupResource{Group: key.kind.Group, Resource: workload.Resource}
		if slices.ContainsFunc(all, func(q entry) bool {
			return q.object.GetKind() == quotaKind && q.object.GetNamespace() == key.namespace && countsWorkloads(q.object, resource)
		}) {
			if err := in.list(ctx, lister, quotaKind, key.namespace, resource); err != nil {
				return err
			}
		}
	}
	return nil
}

// list takes in a resource's objects. If that fails, it leaves a gap in what is known of the given kind.
func (in *Input) list(ctx context.Context, lister *listing.Lister, kind, namespace string, resource schema.GroupResource) error {
	return manifest.Each(ctx, lister.Source(ctx, namespace, resource), func(item manifest.Item) error {
		for _, problem := range item.Problems {
			in.Notes = append(in.Notes, problem)
			in.state.gaps = append(in.state.gaps, gap{kind, namespace, resource.String(), "the list could not be read whole"})
		}
		if item.Document != nil {
			in.live = append(in.live, in.decode(item.Document.Object))
		}
		return nil
	})
}

// Explain answers for each workload, in the order of the input.
func (in *Input) Explain() []Explanation {
	for _, e := range slices.Concat(in.live, in.bundle, in.files) {
		in.state.Add(e.object, e.problems)
	}
	var all []Explanation
	for _, e := range in.files {
		if e.explain {
			explanation := in.state.Explain(e.object, e.problems)
			explanation.File, explanation.Line = e.pos.File, e.pos.Line
			all = append(all, explanation)
		}
	}
	return all
}
