package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/google/cel-go/cel"
	celtypes "github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/cel/library"
)

// Unmetered has the CEL engine run the VAPs of these names without the API server's cost accounting, which takes most
// of its time, and compile each expression when it is first needed. Matching, the validator and the CEL libraries stay the
// server's.
//
// It suits policies that are known to compile and requests that are far from the cost budget. The text of an Errored
// violation is not the server's, and a policy that reads params, namespaceObject or authorizer always errs.
func Unmetered(policies ...string) Option { return func(o *options) { o.unmetered = policies } }

func (o options) isUnmetered(policy *validating.Policy) bool {
	return slices.Contains(o.unmetered, policy.Name) && len(policy.Spec.AuditAnnotations) == 0 && !mentions(policy, "request.options")
}

// unmeteredEnv has the libraries of Kubernetes 1.29. The server's own environment cannot be had without its cost limit.
func unmeteredEnv(variables []string) (*cel.Env, error) {
	options := []cel.EnvOption{
		cel.DefaultUTCTimeZone(true), cel.CrossTypeNumericComparisons(true), cel.OptionalTypes(), ext.Strings(ext.StringsVersion(2)),
		library.Quantity(), library.Lists(), library.Regex(), library.URLs(),
	}
	for _, name := range append(variables, plugincel.ObjectVarName, plugincel.OldObjectVarName, plugincel.RequestVarName) {
		options = append(options, cel.Variable(name, cel.DynType))
	}
	return cel.NewEnv(options...)
}

// lazyProgram compiles on its first call.
type lazyProgram func() (cel.Program, error)

// unmeteredPolicy is one policy's variables.
type unmeteredPolicy struct {
	env       func() (*cel.Env, error)
	slots     map[string]int // by "variables.NAME", which the checker makes one identifier
	variables []lazyProgram
}

func compileUnmetered(policy *validating.Policy, ids []string) *celValidator {
	spec := policy.Spec
	p := &unmeteredPolicy{slots: map[string]int{}}
	var names []string
	for i, v := range spec.Variables {
		names = append(names, plugincel.VariableVarName+"."+v.Name)
		p.slots[names[i]] = i
		p.variables = append(p.variables, p.program(v.Expression))
	}
	p.env = sync.OnceValues(func() (*cel.Env, error) { return unmeteredEnv(names) })

	conditions, validations, messages := &unmeteredList{policy: p}, &unmeteredList{policy: p}, &unmeteredList{policy: p}
	for i := range spec.MatchConditions {
		conditions.add((*matchconditions.MatchCondition)(&spec.MatchConditions[i]))
	}
	for _, v := range spec.Validations {
		validations.add(&validating.ValidationCondition{Expression: v.Expression, Message: v.Message, Reason: v.Reason})
		messages.add(&validating.MessageExpressionCondition{MessageExpression: v.MessageExpression})
	}
	messages.messages = true
	var matcher matchconditions.Matcher
	if len(spec.MatchConditions) > 0 {
		matcher = newMatcher(conditions, policy)
	}
	validator := validating.NewValidator(observedValidations{validations}, matcher, noExpressions{}, observedMessages{messages}, spec.FailurePolicy, nil)
	return &celValidator{Validator: validator, ids: ids}
}

func (p *unmeteredPolicy) program(text string) lazyProgram {
	return sync.OnceValues(func() (cel.Program, error) {
		env, err := p.env()
		if err != nil {
			return nil, err
		}
		checked, issues := env.Compile(text)
		if issues.Err() != nil {
			return nil, issues.Err()
		}
		return env.Program(checked, cel.EvalOptions(cel.OptOptimize))
	})
}

// unmeteredList is a policy's match conditions, validations or messages.
type unmeteredList struct {
	policy      *unmeteredPolicy
	expressions []plugincel.ExpressionAccessor
	programs    []lazyProgram
	messages    bool
}

func (l *unmeteredList) add(e plugincel.ExpressionAccessor) {
	l.expressions, l.programs = append(l.expressions, e), append(l.programs, l.policy.program(e.GetExpression()))
}

func (*unmeteredList) CompilationErrors() []error { return nil }

func (l *unmeteredList) ForInput(ctx context.Context, attributes *admission.VersionedAttributes, request *admissionv1.AdmissionRequest,
	_ plugincel.OptionalVariableBindings, _ *corev1.Namespace, budget int64) ([]plugincel.EvaluationResult, int64, error) {
	record := recordOf(ctx)
	if l.messages && record.allHeld {
		return nil, budget, nil
	}
	// One review has one request, and a policy's lists are evaluated one after the other.
	if record.unmetered == nil {
		record.unmetered = &unmeteredActivation{
			object: contentOf(attributes.VersionedObject), oldObject: contentOf(attributes.VersionedOldObject), request: requestFields(request),
		}
	}
	a := record.unmetered
	if a.policy != l.policy {
		a.policy, a.values = l.policy, make([]ref.Val, len(l.policy.variables))
	}
	results := make([]plugincel.EvaluationResult, len(l.programs))
	for i, program := range l.programs {
		if l.messages && (a.results[i].EvalResult == celtypes.True || l.expressions[i].GetExpression() == "") {
			continue
		}
		results[i].ExpressionAccessor = l.expressions[i]
		if value := a.evaluate(program); celtypes.IsError(value) {
			results[i].Error = fmt.Errorf("%v", value)
		} else {
			results[i].EvalResult = value
		}
	}
	a.results = results
	return results, budget, nil
}

type unmeteredActivation struct {
	object, oldObject, request any
	policy                     *unmeteredPolicy
	values                     []ref.Val                    // of the policy's variables, once read
	results                    []plugincel.EvaluationResult // of the latest list
}

func (a *unmeteredActivation) evaluate(compile lazyProgram) ref.Val {
	program, err := compile()
	if err != nil {
		return celtypes.WrapErr(err)
	}
	value, _, err := program.Eval(a)
	if err != nil {
		return celtypes.WrapErr(err)
	}
	return value
}

func (a *unmeteredActivation) ResolveName(name string) (any, bool) {
	switch name {
	case plugincel.ObjectVarName:
		return a.object, true
	case plugincel.OldObjectVarName:
		return a.oldObject, true
	case plugincel.RequestVarName:
		return a.request, true
	}
	slot, found := a.policy.slots[name]
	if !found {
		return nil, false
	}
	if a.values[slot] == nil {
		a.values[slot] = a.evaluate(a.policy.variables[slot])
	}
	return a.values[slot], true
}

func (*unmeteredActivation) Parent() cel.Activation { return nil }

func contentOf(object runtime.Object) any {
	if u, ok := object.(*unstructured.Unstructured); ok {
		return u.Object
	}
	return nil
}

// requestFields is the request as the server's reflection converts it, at a tenth of the cost.
func requestFields(r *admissionv1.AdmissionRequest) map[string]any {
	kind := map[string]any{"group": r.Kind.Group, "version": r.Kind.Version, "kind": r.Kind.Kind}
	resource := map[string]any{"group": r.Resource.Group, "version": r.Resource.Version, "resource": r.Resource.Resource}
	user := map[string]any{}
	fields := map[string]any{
		"uid": "", "kind": kind, "requestKind": kind, "resource": resource, "requestResource": resource,
		"operation": string(r.Operation), "userInfo": user, "dryRun": *r.DryRun, "object": nil, "oldObject": nil, "options": nil,
	}
	set := func(in map[string]any, key, value string) {
		if value != "" {
			in[key] = value
		}
	}
	set(fields, "name", r.Name)
	set(fields, "namespace", r.Namespace)
	set(fields, "subResource", r.SubResource)
	set(fields, "requestSubResource", r.RequestSubResource)
	set(user, "username", r.UserInfo.Username)
	set(user, "uid", r.UserInfo.UID)
	if len(r.UserInfo.Groups) > 0 {
		user["groups"] = r.UserInfo.Groups
	}
	if len(r.UserInfo.Extra) > 0 {
		user["extra"] = r.UserInfo.Extra
	}
	return fields
}
