package engine

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/admission"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/generic"
	"k8s.io/apiserver/pkg/admission/plugin/policy/matching"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating/patch"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/cel/environment"
)

const mutatingPolicyKind = "MutatingAdmissionPolicy"

type celMutator struct {
	dispatcher generic.Dispatcher[mutating.PolicyHook]
	interfaces admission.ObjectInterfaces
	hooks      []mutating.PolicyHook
}

// newCELMutator builds the API server's engine from the MutatingAdmissionPolicies and bindings among the objects. It takes
// what the chart renders: JSON patches with no parameters, which 1.34, the first release to serve them as beta, can compile.
func newCELMutator(objects []*unstructured.Unstructured, known Namespaces) (*celMutator, error) {
	policies, err := decodeAll[mutating.Policy](objects, mutatingPolicyKind)
	if err != nil {
		return nil, err
	}
	bindings, err := decodeAll[mutating.PolicyBinding](objects, mutatingPolicyKind+"Binding")
	if err != nil {
		return nil, err
	}
	m := &celMutator{
		dispatcher: mutating.NewDispatcher(nil, matching.NewMatcher(known, nil), noSchemas{}),
		interfaces: admission.NewObjectInterfacesFromScheme(runtime.NewScheme()),
	}
	// A server takes new expressions as the release before it would.
	envs := environment.MustBaseEnvSet(version.MajorMinor(1, 33))
	for _, policy := range policies {
		hook := mutating.PolicyHook{Policy: policy}
		if hook.Evaluator, err = compileMutating(policy, envs); err != nil {
			return nil, fmt.Errorf("%s %q: %w", mutatingPolicyKind, policy.Name, err)
		}
		for _, binding := range bindings {
			if binding.Spec.PolicyName == policy.Name {
				hook.Bindings = append(hook.Bindings, binding)
			}
		}
		m.hooks = append(m.hooks, hook)
	}
	return m, nil
}

// compileMutating mirrors mutating.compilePolicy (1.36), which is not exported.
func compileMutating(policy *mutating.Policy, envs *environment.EnvSet) (evaluator mutating.PolicyEvaluator, err error) {
	compiler, err := plugincel.NewCompositedCompiler(envs)
	if err != nil {
		return evaluator, err
	}
	evaluator.CompositedCompiler = compiler
	var declared plugincel.OptionalVariableDeclarations
	var errs []error
	if listed := policy.Spec.MatchConditions; len(listed) > 0 {
		var conditions []plugincel.ExpressionAccessor
		for i := range listed {
			conditions = append(conditions, (*matchconditions.MatchCondition)(&listed[i]))
		}
		compiled := compiler.CompileCondition(conditions, declared, environment.NewExpressions)
		evaluator.Matcher, errs = matchconditions.NewMatcher(compiled, policy.Spec.FailurePolicy, "policy", "validate", policy.Name), compiled.CompilationErrors()
	}
	for _, v := range policy.Spec.Variables {
		if result := compiler.CompileAndStoreVariable(&mutating.Variable{Name: v.Name, Expression: v.Expression}, declared, environment.NewExpressions); result.Error != nil {
			errs = append(errs, fmt.Errorf("variable %s: %w", v.Name, result.Error))
		}
	}
	declared.HasPatchTypes = true
	for _, mutation := range policy.Spec.Mutations {
		if mutation.JSONPatch == nil {
			return evaluator, errors.New("only a JSON patch can be applied offline")
		}
		compiled := compiler.CompileMutatingEvaluator(&patch.JSONPatchCondition{Expression: mutation.JSONPatch.Expression}, declared, environment.NewExpressions)
		evaluator.Mutators, errs = append(evaluator.Mutators, patch.NewJSONPatcher(compiled)), append(errs, compiled.CompilationErrors()...)
	}
	return evaluator, errors.Join(errs...)
}

func (m *celMutator) Mutate(ctx context.Context, request Request) (*unstructured.Unstructured, error) {
	request, err := request.complete(false)
	if err != nil {
		return nil, err
	}
	// The dispatcher writes its result into the request's object.
	request.Object = request.Object.DeepCopy()
	if err := m.dispatcher.Dispatch(ctx, request.attributes(false), m.interfaces, m.hooks); err != nil {
		return nil, err
	}
	return request.Object, nil
}

// noSchemas stands in for the server's OpenAPI schemas. The dispatcher insists on one, which a JSON patch never reads.
type noSchemas struct{}

func (noSchemas) GetTypeConverter(schema.GroupVersionKind) managedfields.TypeConverter {
	return managedfields.NewDeducedTypeConverter()
}

func (noSchemas) Run(context.Context) {}
