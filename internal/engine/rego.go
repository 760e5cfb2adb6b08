package engine

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	templatesv1 "github.com/open-policy-agent/frameworks/constraint/pkg/apis/templates/v1"
	templatesv1beta1 "github.com/open-policy-agent/frameworks/constraint/pkg/apis/templates/v1beta1"
	"github.com/open-policy-agent/frameworks/constraint/pkg/client"
	"github.com/open-policy-agent/frameworks/constraint/pkg/client/reviews"
	"github.com/open-policy-agent/frameworks/constraint/pkg/core/templates"
	"github.com/open-policy-agent/frameworks/constraint/pkg/types"
	mutationtypes "github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/types"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/target"
	gatekeeper "github.com/open-policy-agent/gatekeeper/v3/pkg/util"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/chartmeta"
)

// Rego is Gatekeeper's engine.
type Rego struct {
	client      *client.Client
	options     options
	asAudit     bool
	namespaces  Namespaces
	constraints []*unstructured.Unstructured
	// templates has, by kind, the one that is compiled. The client rewrites its own copy, and so takes each for new.
	templates map[string]*unstructured.Unstructured
}

// NewRego builds Gatekeeper's engine from the Constraints among the objects, and the ConstraintTemplates that they
// use. Namespaces among the objects serve as the cluster's. Only Rego can decide, but for WithCELDriver.
func NewRego(ctx context.Context, objects []*unstructured.Unstructured, opts ...Option) (*Rego, error) {
	e := &Rego{options: newOptions(opts), templates: map[string]*unstructured.Unstructured{}}
	drivers, err := e.options.drivers()
	if err != nil {
		return nil, err
	}
	e.client, err = client.NewClient(append(drivers, client.Targets(&target.K8sValidationTarget{}),
		client.EnforcementPoints(gatekeeper.WebhookEnforcementPoint, gatekeeper.AuditEnforcementPoint))...)
	if err != nil {
		return nil, err
	}
	if err := e.Load(ctx, objects); err != nil {
		return nil, err
	}
	return e, nil
}

// Auditor gives an engine that sees only a request's object, as Gatekeeper's audit does: with no operation, resource or
// user. It shares the compiled templates, and lasts until the next Load.
func (e *Rego) Auditor() *Rego {
	auditor := *e
	auditor.asAudit = true
	return &auditor
}

// Load replaces the engine's objects. A template that has not changed is not compiled again, which is most of the cost
// of NewRego. Load must not run beside Review, and after an error the engine is of no use until a Load succeeds.
func (e *Rego) Load(ctx context.Context, objects []*unstructured.Unstructured) error {
	for _, constraint := range e.constraints {
		if _, err := e.client.RemoveConstraint(ctx, constraint); err != nil {
			return err
		}
	}
	e.constraints = nil
	var err error
	if e.namespaces, err = e.options.namespacesAmong(objects); err != nil {
		return err
	}

	loaded := map[string]bool{}
	for _, constraint := range objects {
		if constraint.GroupVersionKind().Group != chartmeta.ConstraintGroup {
			continue
		}
		kind, name := constraint.GetKind(), constraint.GetName()
		if !loaded[kind] {
			if err := e.addTemplate(ctx, kind, objects); err != nil {
				return err
			}
			loaded[kind] = true
		}
		if slices.ContainsFunc(e.constraints, func(c *unstructured.Unstructured) bool { return c.GetKind() == kind && c.GetName() == name }) {
			return fmt.Errorf("%s %q is given twice", kind, name)
		}
		// The client writes the parameters' defaults into the object.
		if _, err := e.client.AddConstraint(ctx, constraint.DeepCopy()); err != nil {
			return ObjectError{constraint, err}
		}
		e.constraints = append(e.constraints, constraint)
	}
	return nil
}

func (e *Rego) addTemplate(ctx context.Context, kind string, objects []*unstructured.Unstructured) error {
	i := slices.IndexFunc(objects, func(object *unstructured.Unstructured) bool {
		defines, _, _ := unstructured.NestedString(object.Object, "spec", "crd", "spec", "names", "kind")
		return object.GetKind() == "ConstraintTemplate" && defines == kind
	})
	if i < 0 {
		return fmt.Errorf("no ConstraintTemplate defines the kind %s", kind)
	}
	if reflect.DeepEqual(e.templates[kind], objects[i]) {
		return nil
	}
	delete(e.templates, kind)
	template, err := DecodeTemplate(objects[i])
	if err == nil {
		_, err = e.client.AddTemplate(ctx, template)
	}
	if err != nil {
		return ObjectError{objects[i], err}
	}
	e.templates[kind] = objects[i].DeepCopy()
	return nil
}

// DecodeTemplate minds the version, since those before v1 default to a laxer schema.
func DecodeTemplate(object *unstructured.Unstructured) (*templates.ConstraintTemplate, error) {
	if object.GroupVersionKind().Version == "v1" {
		var template templatesv1.ConstraintTemplate
		if err := decode(object, &template); err != nil {
			return nil, err
		}
		return template.ToVersionless()
	}
	var template templatesv1beta1.ConstraintTemplate
	if err := decode(object, &template); err != nil {
		return nil, err
	}
	return template.ToVersionless()
}

// Review mirrors validationHandler.reviewRequest, or the audit manager's loop (Gatekeeper 3.23).
func (e *Rego) Review(ctx context.Context, request Request) ([]Violation, error) {
	request, err := request.complete(e.asAudit)
	if err != nil {
		return nil, err
	}
	if !e.isSent(request) {
		return nil, nil
	}
	if isNamespace(request.subject().GroupVersionKind()) {
		request.Namespace = ""
	}
	responses, err := e.query(ctx, request, e.namespaceOf(request))
	if err != nil {
		return nil, err
	}
	// An interrupted query looks like one that failed.
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	var violations []Violation
	for _, result := range responses.Results() {
		if violation, enforced := toViolation(result); enforced {
			violations = append(violations, violation)
		}
	}
	sortViolations(violations)
	return violations, nil
}

func (e *Rego) isSent(request Request) bool {
	return e.asAudit || e.options.allRequests || e.namespaces.stockWebhookSends(request)
}

func (e *Rego) namespaceOf(request Request) *corev1.Namespace {
	if request.Namespace == "" || isNamespace(request.subject().GroupVersionKind()) {
		return nil
	}
	return e.namespaces.named(request.Namespace)
}

func (e *Rego) query(ctx context.Context, request Request, namespace *corev1.Namespace) (*types.Responses, error) {
	namespaceObject, err := gatekeeper.NamespaceToMap(namespace)
	if err != nil {
		return nil, err
	}
	if e.asAudit {
		return e.client.Review(ctx,
			&target.AugmentedUnstructured{Object: *request.Object, Namespace: namespace, Source: mutationtypes.SourceTypeOriginal},
			reviews.EnforcementPoint(gatekeeper.AuditEnforcementPoint), reviews.Namespace(namespaceObject))
	}
	admissionRequest, err := request.AdmissionRequest()
	if err != nil {
		return nil, err
	}
	return e.client.Review(ctx,
		&target.AugmentedReview{AdmissionRequest: admissionRequest, Namespace: namespace, Source: mutationtypes.SourceTypeOriginal, IsAdmission: true},
		reviews.EnforcementPoint(gatekeeper.WebhookEnforcementPoint), reviews.Namespace(namespaceObject))
}

// toViolation reads a result. Gatekeeper does nothing about one whose action it does not know.
func toViolation(result *types.Result) (violation Violation, enforced bool) {
	violation = Violation{Rule: ruleName(result.Constraint), Message: result.Msg}
	has := func(action gatekeeper.EnforcementAction) bool {
		return result.EnforcementAction == string(action) || slices.Contains(result.ScopedEnforcementActions, string(action))
	}
	switch {
	case has(gatekeeper.Deny):
		violation.Action = Deny
	case has(gatekeeper.Warn):
		violation.Action = Warn
	case has(gatekeeper.Dryrun):
		violation.Action = Audit
	default:
		return violation, false
	}
	// What a template reports always has details. A failed match, or a failure of OPA itself, has none.
	violation.Errored = result.Metadata["details"] == nil
	if !violation.Errored {
		violation.Validation, _, _ = unstructured.NestedString(result.Metadata, "details", "validation")
		violation.Errored, _, _ = unstructured.NestedBool(result.Metadata, "details", "error")
	}
	return violation, true
}
