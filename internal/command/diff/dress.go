package diff

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/lockstep/lockstep/internal/builtin"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/workload"
)

// dress makes a request of a candidate, unless it cannot be of a kind that the rule judges.
func (s *search) dress(in setting, c candidate) (t trial, judged bool) {
	from := kindOf(s.either(), c.object)
	t = trial{setting: in, kind: from}
	switch usual := s.usualKind(); {
	case in.kind.Kind != "":
		t.kind = in.kind
	case usual.Kind != "" && c.subresource == "" && hasPod(from) && (isPod(from) || s.resourceOf(in.place, from, "") == ""):
		t.kind = usual
	}
	resource := s.resourceOf(in.place, t.kind, c.subresource)
	converts := t.kind.Kind == from.Kind || hasPod(from) && hasPod(t.kind)
	if resource == "" || !converts || len(validation.IsDNS1123Label(exampleName(in.place.name))) > 0 {
		return t, false
	}
	t.request = engine.Request{Object: s.dressed(t, c.object), OldObject: s.dressed(t, c.old), SubResource: c.subresource}
	t.request.Resource = t.request.Object.GroupVersionKind().GroupVersion().WithResource(resource)
	t.request.User.Username = cmp.Or(in.user, "lockstep-witness")
	t.request.User.Groups = []string{user.AllAuthenticated, cmp.Or(in.group, user.AllAuthenticated)}
	return t, true
}

// resourceOf is empty if neither side judges a kind in this subresource.
func (s *search) resourceOf(at *place, kind workload.Kind, subresource string) string {
	for _, h := range s.present(at) {
		for _, r := range h.rule.Resources {
			if resource, sub, _ := strings.Cut(r.Resource, "/"); r.KindGroup == kind.Group && r.Kind == kind.Kind && sub == subresource {
				return resource
			}
		}
	}
	return ""
}

// dressed gives a copy of an object with the trial's kind, names and labels.
func (s *search) dressed(t trial, object *unstructured.Unstructured) *unstructured.Unstructured {
	if object == nil {
		return nil
	}
	object = convert(object, kindOf(s.either(), object), t.kind).DeepCopy()
	wanted := labels.Set(t.guise.labels)
	if !t.ownLabels {
		for _, h := range s.present(t.place) {
			wanted = labels.Merge(h.rule.Labels, wanted)
		}
	}
	name, namespace := cmp.Or(t.guise.name, "example"), exampleName(t.place.name)
	if t.kind.Group == "" && t.kind.Kind == "Namespace" {
		name, wanted = namespace, labels.Merge(wanted, t.place.labels)
	}
	if builtin.ClusterScoped(object.GroupVersionKind().GroupKind()) {
		namespace = ""
	}
	object.SetName(name)
	object.SetNamespace(namespace)
	if len(wanted) > 0 {
		object.SetLabels(labels.Merge(object.GetLabels(), wanted))
	}
	// A canary starts no Pod, but a witness whose Pods could never start would show nothing.
	if replicas, stated, _ := unstructured.NestedInt64(object.Object, t.kind.Replicas...); stated && replicas == 0 {
		_ = unstructured.SetNestedField(object.Object, int64(1), t.kind.Replicas...) // the field is there
	}
	if t.kind.Group == "batch" {
		unstructured.RemoveNestedField(object.Object, "spec", "suspend")
	}
	if t.container != "" {
		nameContainer(object, t.kind, t.container)
	}
	return object
}
