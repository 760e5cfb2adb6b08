// Package foreign judges by the policies that a team has already: ValidatingAdmissionPolicies with their bindings and
// parameters, and Gatekeeper's templates with their Constraints. The verdicts are those of internal/engine. This package
// sorts the input, and finds what those engines would pass only because they are not in a cluster.
package foreign

import (
	"context"
	"fmt"
	"slices"
	"strings"

	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/manifest"
)

// Policies judge requests. They are safe for concurrent use. A nil one sees nothing.
type Policies struct {
	// Notes name the objects that are of no use. NotJudged names the policies that decide nothing for want of an object.
	Notes, NotJudged diag.List

	vaps        []*vap
	gatekeeper  *engine.Rego // nil without Constraints
	constraints []constraint
	namespaces  engine.Namespaces
}

// input is the documents, sorted by their part.
type input struct {
	policies, bindings, templates, constraints []*manifest.Document
	// others may be parameters, Namespaces or inventory. used holds those that are.
	others []*manifest.Document
	used   map[*manifest.Document]bool
	errs   diag.List
}

// Load reports every problem, as a diag.List. Of a template in both languages it takes the CEL, as Gatekeeper does,
// unless preferRego is set. It adds the Namespaces among the documents to the caller's, who may add more later.
func Load(ctx context.Context, docs []*manifest.Document, namespaces engine.Namespaces, preferRego bool) (*Policies, error) {
	in, p := sortOut(docs), &Policies{namespaces: namespaces}
	if err := in.errs.Err(); err != nil {
		return nil, err
	}
	p.loadVAPs(in)
	p.loadGatekeeper(ctx, in, preferRego)
	if len(in.errs)+len(p.vaps)+len(p.constraints) == 0 {
		in.errs.Add(diag.Pos{}, "--with holds nothing that a cluster would enforce",
			"give a ValidatingAdmissionPolicy with its binding, or a ConstraintTemplate with its Constraint")
	}
	for _, doc := range in.others {
		if isNamespace(doc) {
			if err := namespaces.Add(doc.Object); err != nil {
				in.errs.Add(doc.Pos, err.Error(), "")
			}
		} else if !in.used[doc] && doc.Object.GetKind() != "CustomResourceDefinition" {
			p.Notes.Add(doc.Pos, describe(doc)+" is neither a policy that lockstep can run nor an object that one reads, so it is left out", "")
		}
	}
	return p, in.errs.Err()
}

func sortOut(docs []*manifest.Document) *input {
	in, first := &input{used: map[*manifest.Document]bool{}}, map[string]diag.Pos{}
	for _, doc := range docs {
		kind := doc.Object.GroupVersionKind().GroupKind()
		list := &in.others
		switch {
		case kind.Kind == "ValidatingAdmissionPolicy":
			list = &in.policies
		case kind.Kind == "ValidatingAdmissionPolicyBinding":
			list = &in.bindings
		case kind.Kind == "ConstraintTemplate":
			list = &in.templates
		case kind.Group == chartmeta.ConstraintGroup:
			list = &in.constraints
		}
		identity := kind.String() + "/" + doc.Object.GetNamespace() + "/" + doc.Object.GetName()
		if where, twice := first[identity]; twice && list != &in.others {
			in.errs.Add(doc.Pos, fmt.Sprintf("%s is given twice, first at %s", describe(doc), where), "")
		}
		if strings.HasPrefix(kind.Kind, "ValidatingAdmissionPolicy") && kind.Group != registration.GroupName {
			in.errs.Add(doc.Locate("apiVersion"), fmt.Sprintf("%s is not served in %q", kind.Kind, doc.Object.GetAPIVersion()),
				"write apiVersion: "+registration.SchemeGroupVersion.String())
		}
		first[identity], *list = doc.Pos, append(*list, doc)
	}
	return in
}

func describe(doc *manifest.Document) string {
	return fmt.Sprintf("%s %q", doc.Object.GetKind(), doc.Object.GetName())
}

func objectsOf(docs []*manifest.Document) []*unstructured.Unstructured {
	objects := make([]*unstructured.Unstructured, len(docs))
	for i, doc := range docs {
		objects[i] = doc.Object
	}
	return objects
}

func isNamespace(doc *manifest.Document) bool {
	return doc.Object.GetAPIVersion() == "v1" && doc.Object.GetKind() == "Namespace"
}

// Judge gives the verdicts of all the policies. Each message starts with the name of its binding or Constraint.
func (p *Policies) Judge(ctx context.Context, request engine.Request) (engine.Result, error) {
	var all engine.Result
	for _, v := range p.vaps {
		result, err := v.engine.Judge(ctx, request)
		if err != nil {
			return all, err
		}
		all.Violations, all.Applied = append(all.Violations, result.Violations...), append(all.Applied, result.Applied...)
	}
	if p.gatekeeper != nil {
		violations, err := p.gatekeeper.Review(ctx, request)
		if err != nil {
			return all, err
		}
		applied, err := p.gatekeeper.Applied(request)
		if err != nil {
			return all, err
		}
		all.Violations, all.Applied = append(all.Violations, violations...), append(all.Applied, applied...)
	}
	for i, v := range all.Violations {
		if !strings.HasPrefix(v.Message, v.Rule+": ") {
			all.Violations[i].Message = v.Rule + ": " + v.Message
		}
	}
	return all, nil
}

// Resources lists what the policies may match, without subresources. Either half may be "*". plural gives a kind's
// resource, or "" if it is not known.
func (p *Policies) Resources(plural func(schema.GroupKind) string) []schema.GroupResource {
	if p == nil {
		return nil
	}
	var all []schema.GroupResource
	for _, v := range p.vaps {
		all = append(all, v.resources()...)
	}
	for _, c := range p.constraints {
		for _, kind := range c.kinds() {
			resource := plural(kind)
			if kind.Kind == "*" {
				resource = "*"
			} else if resource == "" {
				resource = engine.ResourceFor(kind.WithVersion("")).Resource
			}
			all = append(all, schema.GroupResource{Group: kind.Group, Resource: resource})
		}
	}
	slices.SortFunc(all, func(a, b schema.GroupResource) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(all)
}
