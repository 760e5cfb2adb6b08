package check

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/manifest/build"
)

// referred has the Pod templates that a custom kind may refer to in the place of its own, by namespace and KIND/NAME.
type referred map[member][]referable

type referable struct {
	unit     *build.Unit
	template map[string]any
}

// referableTemplates has the path of the template in each kind that Argo Rollouts' workloadRef can name.
func referableTemplates() map[schema.GroupVersionKind][]string {
	return map[schema.GroupVersionKind][]string{
		{Group: "apps", Version: "v1", Kind: "Deployment"}: {"spec", "template"},
		{Group: "apps", Version: "v1", Kind: "ReplicaSet"}: {"spec", "template"},
		{Version: "v1", Kind: "PodTemplate"}:               {"template"},
	}
}

// referableKinds is empty unless a kind can refer to a template, since those objects are then read twice.
func (c *Checker) referableKinds() (kinds []string) {
	if slices.ContainsFunc(c.kinds, func(k Kind) bool { return k.Workload.Custom.TemplateRef != nil }) {
		for kind := range referableTemplates() {
			kinds = append(kinds, kind.Kind)
		}
	}
	return kinds
}

// learnReferable reports whether the object is of such a kind.
func (c *Checker) learnReferable(u *build.Unit, object *unstructured.Unstructured) bool {
	path, isReferable := referableTemplates()[object.GroupVersionKind()]
	if template, isMap := valueAt(object.Object, path).(map[string]any); isReferable && isMap {
		if c.referred == nil {
			c.referred = referred{}
		}
		key := member{object.GetNamespace(), object.GetKind() + "/" + object.GetName()}
		if key.namespace == "" {
			key.namespace = fallbackIn(u)
		}
		c.referred[key] = append(c.referred[key], referable{u, template})
	}
	return isReferable
}

// learnReferables lists the kinds that the cluster's objects refer to. A list that fails shows as a reference that is not judged.
func (c *Checker) learnReferables(ctx context.Context, live Live) error {
	var referring, wanted []schema.GroupResource
	for _, kind := range c.kinds {
		if kind.Workload.Custom.TemplateRef != nil {
			referring = including(referring, schema.GroupResource{Group: kind.Group, Resource: kind.Workload.Resource})
		}
	}
	read := func(resources []schema.GroupResource, visit func(*unstructured.Unstructured)) error {
		if len(resources) == 0 {
			return nil
		}
		return manifest.Each(ctx, live.Lister.Source(ctx, live.Namespace, resources...), func(item manifest.Item) error {
			if item.Document != nil {
				visit(item.Document.Object)
			}
			return nil
		})
	}
	err := read(referring, func(object *unstructured.Unstructured) {
		target, refers := c.workloads[object.GroupVersionKind().GroupKind()].TemplateRef(object)
		if refers && referableTemplates()[target.GroupVersionKind()] != nil {
			wanted = including(wanted, engine.ResourceFor(target.GroupVersionKind()).GroupResource())
		}
	})
	if err != nil {
		return err
	}
	return read(wanted, func(object *unstructured.Unstructured) {
		for _, each := range c.checkers() {
			each.learnReferable(each.unit, object)
		}
	})
}

// followReference gives an object the template that it refers to, as its controller does. Its old version gets the same
// one if it has the same reference: a change to that template is judged in the object that holds it.
func (t *trial) followReference(object, old *unstructured.Unstructured) {
	workload := t.workloads[object.GroupVersionKind().GroupKind()]
	target, refers := workload.TemplateRef(object)
	if !refers {
		return
	}
	name := target.GetKind() + "/" + target.GetName()
	templates := t.nearestTemplates(member{target.GetNamespace(), name})
	if len(templates) != 1 {
		why := "which is not in the input"
		if len(templates) > 1 {
			why = "of which the input has several versions"
		}
		t.NotJudged = append(t.NotJudged, t.document.Error(workload.Custom.TemplateRef,
			fmt.Sprintf("%s takes its Pod template from %s, %s", t.about(), name, why), "check the two together"))
		return
	}
	for _, version := range []*unstructured.Unstructured{old, object} {
		if version == nil {
			continue
		}
		if its, _ := workload.TemplateRef(version); reflect.DeepEqual(its, target) {
			// This fails only where the path leads through something that is no mapping, which the rules refuse.
			_ = unstructured.SetNestedMap(version.Object, templates[0], workload.Template...)
		}
	}
}

// nearestTemplates gives the different templates of that name in the units nearest to the current one.
func (c *Checker) nearestTemplates(key member) (templates []map[string]any) {
	least := build.Unrelated
	for _, r := range c.referred[key] {
		least = min(least, c.unit.Distance(r.unit))
	}
	for _, r := range c.referred[key] {
		if c.unit.Distance(r.unit) == least && !slices.ContainsFunc(templates, func(known map[string]any) bool { return reflect.DeepEqual(known, r.template) }) {
			templates = append(templates, r.template)
		}
	}
	return templates
}

// reviewPatchedPods judges the Pods that differ from the template. No rule can merge a patch as fully as this does.
func (t *trial) reviewPatchedPods(ctx context.Context, object *unstructured.Unstructured, workload apiserver.Workload) {
	pods, problems := workload.PatchedPods(object)
	t.report(problems)
	for _, pod := range pods {
		problems = t.decoder.Decode(pod)
		for j, p := range problems {
			problems[j].Path, problems[j].Text = workload.Custom.PodPatches, "with a patch, the Pod's "+p.Text
		}
		if t.report(problems); !slices.ContainsFunc(problems, apiserver.Problem.Refuses) {
			before := slices.Clone(t.Violations)
			t.admit(pod)
			t.defaultPod(ctx, pod, "patched Pod")
			t.review(ctx, engine.Request{Object: pod, User: apiserver.Controller(workload.Creator)}, origin{"patched Pod", []string{podStep}})
			t.Violations = slices.Concat(before, slices.DeleteFunc(t.Violations[len(before):], func(v Violation) bool { return slices.ContainsFunc(before, v.sameFault) }))
		}
	}
}

// senderOf takes an object that another project's kind controls to come from that project's controller, unless a user is named.
func (c *Checker) senderOf(object *unstructured.Unstructured) authenticationv1.UserInfo {
	owner := metav1.GetControllerOf(object)
	if owner == nil || c.options.User != "" {
		return c.user
	}
	group := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).Group
	for _, kind := range c.kinds {
		if users := kind.Workload.Custom.ControllerUsers; kind.Group == group && len(users) > 0 {
			return apiserver.User(users[0])
		}
	}
	return c.user
}
