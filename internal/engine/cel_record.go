package engine

import (
	"context"
	"slices"

	celtypes "github.com/google/cel-go/common/types"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/authorization/authorizer"
)

// celRecord collects one review's decisions. The dispatcher would report only the first denial, and without its
// validation, so the record travels to the validators in the context.
type celRecord struct {
	rule, action string
	violations   []Violation
	applied      []string
	// evaluated says that the latest Validate got a result for each validation; allHeld, that each was true.
	evaluated, allHeld bool
	// offenders are by violation. lists evaluates those of the latest Validate.
	offenders map[Violation][]Offender
	lists     func(plugincel.ConditionEvaluator) []plugincel.EvaluationResult
}

type celRecordKey struct{}

func recordOf(ctx context.Context) *celRecord {
	return ctx.Value(celRecordKey{}).(*celRecord)
}

// celValidator is the API server's validator, with its decisions recorded instead of returned.
type celValidator struct {
	validating.Validator
	ids []string
	// offenders has, by ID, the expression that lists a validation's.
	offenders map[string]func() plugincel.ConditionEvaluator
	// readsNamespace is false where the namespace need not be converted for CEL, which is done for each list of expressions.
	readsNamespace bool
}

func (v *celValidator) Validate(ctx context.Context, resource schema.GroupVersionResource, attributes *admission.VersionedAttributes,
	params runtime.Object, namespace *corev1.Namespace, budget int64, authz authorizer.Authorizer) validating.ValidateResult {
	if !v.readsNamespace {
		namespace = nil
	}
	record := recordOf(ctx)
	record.evaluated, record.allHeld = false, false
	result := v.Validator.Validate(ctx, resource, attributes, params, namespace, budget, authz)
	if record.evaluated || len(result.Decisions) > 0 {
		record.applied = append(record.applied, record.rule)
	}
	for i, decision := range result.Decisions {
		if decision.Action != validating.ActionDeny {
			continue
		}
		violation := Violation{Rule: record.rule, Action: record.action, Message: decision.Message, Errored: decision.Evaluation == validating.EvalError}
		if record.evaluated && len(result.Decisions) == len(v.ids) {
			violation.Validation = v.ids[i]
		}
		if list := v.offenders[violation.Validation]; list != nil && !violation.Errored {
			record.noteOffenders(violation, list())
		}
		record.violations = append(record.violations, violation)
	}
	for _, annotation := range result.AuditAnnotations {
		if annotation.Action == validating.AuditAnnotationActionError {
			record.violations = append(record.violations, Violation{Rule: record.rule, Action: Deny, Message: annotation.Error, Errored: true})
		}
	}
	return validating.ValidateResult{}
}

// observedValidations notes in the record how the validations went.
type observedValidations struct{ plugincel.ConditionEvaluator }

func (o observedValidations) ForInput(ctx context.Context, attributes *admission.VersionedAttributes, request *admissionv1.AdmissionRequest,
	vars plugincel.OptionalVariableBindings, namespace *corev1.Namespace, budget int64) ([]plugincel.EvaluationResult, int64, error) {
	results, remaining, err := o.ConditionEvaluator.ForInput(ctx, attributes, request, vars, namespace, budget)
	record := recordOf(ctx)
	record.evaluated = err == nil
	record.lists = func(list plugincel.ConditionEvaluator) []plugincel.EvaluationResult {
		// A list that fails leaves its violation whole.
		found, _, _ := list.ForInput(ctx, attributes, request, vars, namespace, budget)
		return found
	}
	record.allHeld = !slices.ContainsFunc(results, func(r plugincel.EvaluationResult) bool { return r.EvalResult != celtypes.True })
	return results, remaining, err
}

// lazyMessages is the option LazyMessages.
type lazyMessages struct{ plugincel.ConditionEvaluator }

func (l lazyMessages) ForInput(ctx context.Context, attributes *admission.VersionedAttributes, request *admissionv1.AdmissionRequest,
	vars plugincel.OptionalVariableBindings, namespace *corev1.Namespace, budget int64) ([]plugincel.EvaluationResult, int64, error) {
	if recordOf(ctx).allHeld && budget > celconfig.RuntimeCELCostBudget/100*99 {
		return nil, budget, nil
	}
	return l.ConditionEvaluator.ForInput(ctx, attributes, request, vars, namespace, budget)
}

// noExpressions is an empty list of expressions, for which the API server's evaluator would still convert the request.
type noExpressions struct{}

func (noExpressions) ForInput(_ context.Context, _ *admission.VersionedAttributes, _ *admissionv1.AdmissionRequest,
	_ plugincel.OptionalVariableBindings, _ *corev1.Namespace, budget int64) ([]plugincel.EvaluationResult, int64, error) {
	return nil, budget, nil
}

func (noExpressions) CompilationErrors() []error { return nil }
