package check

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/foreign"
)

// loadWith takes in the policies of Options.With, and the CRDs among them.
func (c *Checker) loadWith(ctx context.Context) (err error) {
	if c.options.With == nil {
		return nil
	}
	for _, doc := range c.options.With {
		c.definitions.Add(doc.Object)
	}
	c.with, err = foreign.Load(ctx, c.options.With, c.namespaces, c.options.Engine == "rego")
	return err
}

// remarking adds to the results what there is to say about those policies, and says each thing once.
func (c *Checker) remarking(emit func(Result) error) func(Result) error {
	if c.with == nil {
		return emit
	}
	notes, notJudged, said := c.with.Notes, c.with.NotJudged, map[string]bool{}
	return func(r Result) error {
		r.Notes, r.NotJudged = slices.Concat(notes, r.Notes), slices.Concat(notJudged, r.NotJudged)
		notes, notJudged = nil, nil
		for _, gap := range r.gaps {
			if !said[gap.Problem] {
				said[gap.Problem], r.NotJudged = true, append(r.NotJudged, gap)
			}
		}
		return emit(r)
	}
}

// reviewWith gives a request's violations of those policies.
func (t *trial) reviewWith(ctx context.Context, request engine.Request) (found []Violation) {
	if t.with == nil {
		return nil
	}
	// Gatekeeper gets the version that was sent, and has policies against old ones.
	if request.Object == t.document.Object && request.Object.GetAPIVersion() != t.sentAs {
		request.Object = request.Object.DeepCopy()
		request.Object.SetAPIVersion(t.sentAs)
		request.Resource.Version = request.Object.GroupVersionKind().Version
	}
	// The server has made a name by the time it validates. lockstep's own messages do without one.
	if object := request.Object; object.GetName() == "" {
		request.Object = object.DeepCopy()
		request.Object.SetName(object.GetGenerateName() + "xxxxx")
	}
	result, err := t.with.Judge(ctx, request)
	if err != nil {
		t.fail(err)
	}
	t.InScope = t.InScope || len(result.Applied)+len(result.Violations) > 0
	for _, gap := range t.with.Gaps(request) {
		t.gaps = append(t.gaps, t.document.Error(nil, gap.Problem, gap.Fix))
	}
	for _, v := range result.Violations {
		found = append(found, Violation{Rule: v.Rule, Validation: v.Validation, Action: v.Action, Message: v.Message})
	}
	return found
}

// isDebugSample recognises a Pod with only ephemeral containers, which is how Gatekeeper's test suites write `kubectl debug`.
func (t *trial) isDebugSample(object *unstructured.Unstructured) bool {
	return t.with != nil && apiserver.IsPod(object) && valueAt(object.Object, []string{"spec", "containers"}) == nil &&
		valueAt(object.Object, []string{"spec", "ephemeralContainers", "0"}) != nil
}

// judgeReview judges the request in an AdmissionReview. That has been through the server already, so nothing is added to it.
func (t *trial) judgeReview(ctx context.Context) Result {
	request, err := foreign.RequestIn(t.document.Object)
	if err != nil {
		t.Problems = diag.List{t.document.Error([]string{"request"}, err.Error(), "")}
		return t.Result
	}
	object := request.Object
	t.definitions.Place(object, fallbackIn(t.unit))
	t.Subject = &Subject{File: t.document.Pos.File, Line: t.document.Pos.Line, Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: apiserver.Name(object)}
	t.Update = request.OldObject != nil
	t.review(ctx, request, origin{root: []string{"request", "object"}})
	return t.Result
}
