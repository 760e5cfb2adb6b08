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
)

// RunCluster judges the live objects of one namespace or, with "", of all, as if each had to be created again under the
// bundle. Its last result has the Effects.
func (c *Checker) RunCluster(ctx context.Context, lister *listing.Lister, namespace, release string, emit func(Result) error) error {
	tally := newTally(c, namespace)
	remarks, err := c.learnCluster(ctx, lister, namespace, release, tally)
	if err = cmp.Or(err, emit(remarks)); err != nil {
		return err
	}
	judged := c.listed()
	type outcome struct {
		Result
		share share
	}
	err = manifest.Map(ctx, lister.Source(ctx, namespace, tally.with(judged)...), func(item manifest.Item) outcome {
		d := item.Document
		if d == nil {
			return outcome{Result: c.judge(ctx, item)}
		}
		share, err := tally.shareOf(d)
		switch {
		case err != nil:
			return outcome{Result: Result{Problems: diag.List{d.Error(nil, err.Error(), "")}}}
		case !covers(judged, d.Resource) || over(d.Object) || namespace != "" && d.Object.GetNamespace() == "":
			return outcome{share: share}
		default:
			return outcome{c.judge(ctx, item), share}
		}
	}, func(o outcome) error {
		tally.add(o.share, o.Result)
		return emit(o.Result)
	})
	if err != nil {
		return err
	}
	return emit(tally.result())
}

// learnCluster takes the cluster's LimitRanges and classes, but for the release's own, which the bundle replaces.
func (c *Checker) learnCluster(ctx context.Context, lister *listing.Lister, namespace, release string, tally *tally) (remarks Result, err error) {
	for _, kind := range c.kinds {
		if problem, fix := kind.misnamed(kind.GroupKind, lister.Plural(kind.GroupKind)); problem != "" {
			remarks.Problems.Add(diag.Pos{}, problem, fix)
		}
	}
	var resources []schema.GroupResource
	for _, kind := range apiserver.EnvironmentKinds() {
		resources = append(resources, engine.ResourceFor(kind).GroupResource())
	}
	err = manifest.Each(ctx, lister.Source(ctx, namespace, resources...), func(item manifest.Item) error {
		for _, problem := range item.Problems {
			remarks.Notes.Add(problem.Pos, problem.Problem, "what they would add to a Pod or claim is left out")
		}
		if d := item.Document; d != nil {
			c.learn(&tally.today, d.Object)
			// A GitOps tool may have overwritten the instance label, so the name counts too.
			if labels := d.Object.GetLabels(); labels["app.kubernetes.io/name"] != "lockstep" || labels["app.kubernetes.io/instance"] != release && d.Object.GetName() != release {
				c.learn(&c.environment, d.Object)
			}
		}
		return nil
	})
	c.installLimitRanges()
	return remarks, err
}

// listed returns the resources that a rule sees, and those that make Pods if it sees Pods.
func (c *Checker) listed() []schema.GroupResource {
	if c.sees(schema.GroupResource{Resource: "pods"}) {
		return including(c.resources, c.makers()...)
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
