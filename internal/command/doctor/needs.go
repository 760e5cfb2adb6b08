package doctor

import (
	"context"
	"slices"
	"strings"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"
)

// servedResource is a resource or a subresource, in one version.
type servedResource struct {
	resource    schema.GroupVersionResource
	subresource string
	kind        string
	namespaced  bool
}

func (s servedResource) String() string {
	return strings.TrimSuffix(s.resource.GroupResource().String()+"/"+s.subresource, "/")
}

// need is a kind of request that the cluster serves and a rule must see.
type need struct {
	servedResource
	operation admission.Operation
}

func (n need) matches(rule admissionregistrationv1.RuleWithOperations) bool {
	namespace := ""
	if n.namespaced {
		namespace = metav1.NamespaceDefault
	}
	request := admission.NewAttributesRecord(nil, nil, schema.GroupVersionKind{}, namespace, "", n.resource, n.subresource, n.operation, nil, false, nil)
	return (&rules.Matcher{Rule: rule, Attr: request}).Matches()
}

// needs matches the rendered policy's resource rules against discovery, and reports the rule's own kinds that are missing.
func (e *exam) needs(ctx context.Context, r rule, f *findings) ([]need, error) {
	var needs []need
	for _, o := range e.ofRule(e.rendered, r.Name, "cel") {
		var policy admissionregistrationv1.ValidatingAdmissionPolicy
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &policy); err != nil {
			return nil, err
		}
		if policy.Spec.MatchConstraints == nil { // a binding
			continue
		}
		for _, wanted := range policy.Spec.MatchConstraints.ResourceRules {
			served, err := e.servedIn(ctx, wanted.APIGroups...)
			if err != nil {
				return nil, err
			}
			for _, s := range served {
				for _, operation := range []admission.Operation{admission.Create, admission.Update, admission.Delete, admission.Connect} {
					if n := (need{s, operation}); s.takes(operation) && n.matches(wanted.RuleWithOperations) && !slices.Contains(needs, n) {
						needs = append(needs, n)
					}
				}
			}
		}
	}

	for _, kind := range r.Kinds {
		served, err := e.servedIn(ctx, kind.Group)
		if err != nil {
			return nil, err
		}
		served = slices.DeleteFunc(served, func(s servedResource) bool {
			return s.subresource != "" || s.kind != kind.Kind.Kind && s.resource.Resource != kind.Resource
		})
		switch {
		case len(served) == 0 && kind.Preset != "":
		case len(served) == 0:
			f.gap("missing CRD: the cluster does not serve %s", schema.GroupResource{Group: kind.Group, Resource: kind.Resource})
		case served[0].kind != kind.Kind.Kind || served[0].resource.Resource != kind.Resource:
			// One engine matches by kind and the other by resource, so one of them would see nothing.
			f.broken = true
			f.gap("wrong kind: the values pair %s with %s, but the cluster serves %s as %s", kind.Kind.Kind, kind.Resource, served[0].kind, served[0].resource.Resource)
		}
	}
	if len(needs) == 0 && !f.idle {
		f.broken = true
		if len(r.Kinds) == 0 {
			f.gap("missing API: the cluster serves none of the resources that the policy judges")
		}
	}
	return needs, nil
}

// takes reports whether a request with that operation can be made at all.
func (s servedResource) takes(operation admission.Operation) bool {
	if s.subresource == "" {
		return operation != admission.Connect
	}
	switch {
	case strings.HasSuffix(s.kind, "Options"): // exec, attach, proxy, portforward
		return operation == admission.Connect
	case s.kind == "Binding", s.kind == "Eviction", s.kind == "TokenRequest":
		return operation == admission.Create
	default:
		return operation == admission.Update
	}
}

// servedIn lists the resources of some groups, each group's preferred version first. "*" is every group.
func (e *exam) servedIn(ctx context.Context, names ...string) ([]servedResource, error) {
	if e.groups == nil {
		var list metav1.APIGroupList
		if err := e.client.Typed.Discovery().RESTClient().Get().AbsPath("/apis").Do(ctx).Into(&list); err != nil {
			return nil, e.client.Explain(err)
		}
		e.groups = append([]metav1.APIGroup{{Versions: []metav1.GroupVersionForDiscovery{{Version: "v1"}}}}, list.Groups...)
	}
	var all []servedResource
	for _, group := range e.groups {
		if !slices.Contains(names, group.Name) && !slices.Contains(names, "*") {
			continue
		}
		if e.served[group.Name] == nil {
			for _, version := range group.Versions {
				gv := schema.GroupVersion{Group: group.Name, Version: version.Version}
				resources, err := e.client.Resources(ctx, gv)
				if err != nil {
					return nil, err
				}
				for _, r := range resources {
					name, subresource, _ := strings.Cut(r.Name, "/")
					e.served[group.Name] = append(e.served[group.Name], servedResource{gv.WithResource(name), subresource, r.Kind, r.Namespaced})
				}
			}
		}
		all = append(all, e.served[group.Name]...)
	}
	return all, nil
}
