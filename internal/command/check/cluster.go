package check

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/manifest/listing"
	"github.com/lockstep/lockstep/internal/render"
)

// Live is the part of a cluster to judge.
type Live struct {
	Lister  *listing.Lister
	Context string
	// Namespace is the only one to list, or empty for all.
	Namespace string
}

// RunCluster judges the live objects as if each had to be created again under the bundle. Those with findings come after
// the others, by namespace and owner. The last result has the Effects.
func (c *Checker) RunCluster(ctx context.Context, live Live, emit func(Result) error) error {
	emit, c.resources = c.remarking(emit), including(c.resources, c.with.Resources(live.Lister.Plural)...)
	var tallies []*tally
	for _, each := range c.checkers() {
		tallies = append(tallies, newTally(each))
	}
	remarks, err := c.learnCluster(ctx, live, tallies)
	if err = cmp.Or(err, emit(remarks)); err != nil {
		return err
	}
	if err := c.learnReferables(ctx, live); err != nil {
		return err
	}
	judged, controllers := c.listed(live.Namespace), owners{}
	type outcome struct {
		Result
		link   link
		shares []share
	}
	var waiting []held
	err = manifest.Map(ctx, live.Lister.Source(ctx, live.Namespace, tallies[0].with(judged, live.Namespace)...), func(item manifest.Item) (o outcome) {
		d := item.Document
		if d == nil {
			return outcome{Result: c.judge(ctx, item)}
		}
		o.link = linkOf(d.Object)
		for _, t := range tallies {
			share, err := t.shareOf(ctx, d)
			if err != nil {
				return outcome{Result: Result{Problems: diag.List{d.Error(nil, err.Error(), "")}}}
			}
			o.shares = append(o.shares, share)
		}
		if covers(judged, d.Resource) && !over(d.Object) && (live.Namespace == "" || d.Object.GetNamespace() != "") {
			o.Result = c.judgeNew(ctx, item)
		}
		return o
	}, func(o outcome) error {
		controllers.add(o.link)
		for i, share := range o.shares {
			tallies[i].add(o.link, share)
		}
		if o.Subject != nil {
			o.Subject.Cluster = live.Context
		}
		if len(o.Violations)+len(o.Excused) > 0 {
			tallies[0].noteOmissions(o.Result)
			waiting = append(waiting, held{Result: o.Result, link: o.link})
			return nil
		}
		return emit(o.Result)
	})
	if err != nil {
		return err
	}
	controllers.fold(waiting)
	for _, h := range waiting {
		if err := emit(h.Result); err != nil {
			return err
		}
	}
	effects := tallies[0].effects(controllers)
	remarks = c.addTenancy(ctx, live, effects)
	for _, before := range tallies[1:] {
		earlier := before.effects(controllers)
		remarks.Problems = append(remarks.Problems, before.addTenancy(ctx, live, earlier).Problems...)
		effects.since(earlier)
	}
	return emit(Result{Effects: effects, Problems: remarks.Problems, Notes: append(tallies[0].suggestions(), remarks.Notes...)})
}

// learnCluster takes the cluster's Namespaces, LimitRanges and classes, but for the release's own, which the bundle replaces.
func (c *Checker) learnCluster(ctx context.Context, live Live, tallies []*tally) (remarks Result, err error) {
	for _, kind := range c.kinds {
		if problem, fix := kind.misnamed(kind.GroupKind, live.Lister.Plural(kind.GroupKind)); problem != "" {
			remarks.Problems.Add(diag.Pos{}, problem, fix)
		}
	}
	err = manifest.Each(ctx, live.Lister.Source(ctx, live.Namespace, schema.GroupResource{Resource: "namespaces"}), func(item manifest.Item) error {
		for _, problem := range item.Problems {
			if slices.ContainsFunc(c.checkers(), func(each *Checker) bool { return each.bundle.HasLabelledTiers() }) {
				remarks.Problems.Add(problem.Pos, problem.Problem, "without their labels, the tiers that select namespaces by label were not applied")
			} else {
				remarks.Notes.Add(problem.Pos, problem.Problem, "they are assumed to have no labels")
			}
		}
		for _, each := range c.checkers() {
			if item.Document != nil {
				each.learnNamespace(item.Document.Object)
			}
		}
		return nil
	})
	if err != nil {
		return remarks, err
	}
	var resources []schema.GroupResource
	for _, kind := range apiserver.EnvironmentKinds() {
		resources = append(resources, engine.ResourceFor(kind).GroupResource())
	}
	release := cmp.Or(c.options.Release, render.DefaultRelease)
	err = manifest.Each(ctx, live.Lister.Source(ctx, live.Namespace, resources...), func(item manifest.Item) error {
		for _, problem := range item.Problems {
			remarks.Notes.Add(problem.Pos, problem.Problem, "what they would add to a Pod or claim is left out")
		}
		d := item.Document
		if d == nil {
			return nil
		}
		// A GitOps tool may have overwritten the instance label, so the name counts too.
		labels := d.Object.GetLabels()
		isOwn := labels["app.kubernetes.io/name"] == "lockstep" && (labels["app.kubernetes.io/instance"] == release || d.Object.GetName() == release)
		for _, t := range tallies {
			// What `lockstep quotas` has printed stays, unless Helm or `lockstep sync` takes its namespace over.
			stays := !t.bundle.Synced && labels["app.kubernetes.io/managed-by"] != "Helm" && t.namespace(d.Object.GetNamespace()).By != render.Listed
			if t.learn(&t.today, d.Object); !isOwn || stays {
				t.learn(&t.environment, d.Object)
			}
		}
		return nil
	})
	for _, each := range c.checkers() {
		each.installLimitRanges()
	}
	if err != nil {
		return remarks, err
	}
	notes, err := c.learnPodDefaults(ctx, live, tallies)
	remarks.Notes = append(remarks.Notes, notes...)
	return remarks, err
}

// listed returns the resources that a rule sees, with Pods and what makes them if a rule or a quota judges Pods.
func (c *Checker) listed(only string) []schema.GroupResource {
	pods := schema.GroupResource{Resource: "pods"}
	judgesPods := c.sees(pods)
	for _, allowance := range c.allowances(only) {
		for entry := range allowance.Quota {
			judgesPods = judgesPods || apiserver.ChargedTo(entry) == pods
		}
	}
	if judgesPods {
		return including(c.resources, append(c.makers(), pods)...)
	}
	return c.resources
}

func (c *Checker) makers() []schema.GroupResource {
	var resources []schema.GroupResource
	for kind, workload := range c.workloads {
		resources = append(resources, schema.GroupResource{Group: kind.Group, Resource: workload.Resource})
	}
	return resources
}

func including(patterns []schema.GroupResource, more ...schema.GroupResource) []schema.GroupResource {
	for _, resource := range more {
		if !covers(patterns, resource) {
			patterns = append(slices.Clip(patterns), resource)
		}
	}
	return patterns
}

// over reports whether an object is on its way out or has done its work, so that nothing more will come of it.
func over(u *unstructured.Unstructured) bool {
	if u.GetDeletionTimestamp() != nil {
		return true
	}
	switch u.GetAPIVersion() + " " + u.GetKind() {
	case "v1 Pod":
		phase, _, _ := unstructured.NestedString(u.Object, "status", "phase")
		return phase == "Succeeded" || phase == "Failed"
	case "apps/v1 ReplicaSet":
		replicas, _, _ := unstructured.NestedInt64(u.Object, "spec", "replicas")
		return replicas == 0 && len(u.GetOwnerReferences()) > 0
	case "batch/v1 Job":
		conditions, _, _ := unstructured.NestedSlice(u.Object, "status", "conditions")
		return slices.ContainsFunc(conditions, func(item any) bool {
			condition, _ := item.(map[string]any)
			return condition["status"] == "True" && (condition["type"] == "Complete" || condition["type"] == "Failed")
		})
	default:
		return false
	}
}
