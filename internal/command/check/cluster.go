package check

import (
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
// bundle.
func (c *Checker) RunCluster(ctx context.Context, lister *listing.Lister, namespace, release string, emit func(Result) error) error {
	notes, err := c.learnCluster(ctx, lister, namespace, release)
	if err == nil && notes != nil {
		err = emit(Result{Notes: notes})
	}
	if err != nil {
		return err
	}
	return manifest.Map(ctx, lister.Source(ctx, namespace, c.listed()...), func(item manifest.Item) Result {
		if d := item.Document; d != nil && (over(d.Object) || namespace != "" && d.Object.GetNamespace() == "") {
			return Result{}
		}
		return c.judge(ctx, item)
	}, emit)
}

// learnCluster takes the cluster's LimitRanges and classes, but for the release's own, which the bundle replaces.
func (c *Checker) learnCluster(ctx context.Context, lister *listing.Lister, namespace, release string) (notes diag.List, err error) {
	var resources []schema.GroupResource
	for _, kind := range apiserver.EnvironmentKinds() {
		resources = append(resources, engine.ResourceFor(kind).GroupResource())
	}
	err = manifest.Each(ctx, lister.Source(ctx, namespace, resources...), func(item manifest.Item) error {
		for _, problem := range item.Problems {
			notes.Add(problem.Pos, problem.Problem, "what they would add to a Pod or claim is left out")
		}
		if d := item.Document; d != nil {
			if labels := d.Object.GetLabels(); labels["app.kubernetes.io/name"] != "lockstep" || labels["app.kubernetes.io/instance"] != release {
				c.learn(d.Object)
			}
		}
		return nil
	})
	c.installLimitRanges()
	return notes, err
}

// listed returns the resources that a rule sees, and those that make Pods if it sees Pods.
func (c *Checker) listed() []schema.GroupResource {
	resources := slices.Clone(c.resources)
	if c.sees(schema.GroupResource{Resource: "pods"}) {
		for kind := range c.workloads {
			if resource := c.resourceOf(kind.WithVersion("")).GroupResource(); !c.sees(resource) {
				resources = append(resources, resource)
			}
		}
	}
	return resources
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
