package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/lockstep/lockstep/internal/chartmeta"
)

// compile mirrors validating.compilePolicy (1.36), which is not exported. It also returns the errors with which a
// server would have refused to store the policy.
func compile(policy *validating.Policy, o options) (*celValidator, error) {
	spec := policy.Spec
	if spec.MatchConstraints == nil {
		return nil, errors.New("spec.matchConstraints is required")
	}
	ids, err := validationIDs(policy)
	if err != nil {
		return nil, err
	}
	mode := environment.StoredExpressions
	if o.oldestCEL {
		mode = environment.NewExpressions
	}
	envs, err := serverEnvs()
	if err != nil {
		return nil, err
	}
	compiler, err := plugincel.NewCompositedCompiler(envs)
	if err != nil {
		return nil, err
	}
	caching := &cachingCompiler{Compiler: compiler.Compiler, cache: o.cache, types: map[string]string{}}
	compiler.Compiler, compiler.ConditionCompiler = caching, caching
	declared := plugincel.OptionalVariableDeclarations{HasParams: spec.ParamKind != nil, HasAuthorizer: true}
	declaredInMessages := plugincel.OptionalVariableDeclarations{HasParams: spec.ParamKind != nil}

	var errs []error
	condition := func(field string, expressions []plugincel.ExpressionAccessor, vars plugincel.OptionalVariableDeclarations) plugincel.ConditionEvaluator {
		if !slices.ContainsFunc(expressions, func(e plugincel.ExpressionAccessor) bool { return e != nil }) {
			return noExpressions{}
		}
		compiled := compiler.CompileCondition(expressions, vars, mode)
		for _, err := range compiled.CompilationErrors() {
			errs = append(errs, fmt.Errorf("%s: %w", field, err))
		}
		return compiled
	}

	// Match conditions come before the variables, which a server does not let them use.
	var matcher matchconditions.Matcher
	if len(spec.MatchConditions) > 0 {
		conditions := make([]plugincel.ExpressionAccessor, len(spec.MatchConditions))
		for i := range spec.MatchConditions {
			conditions[i] = (*matchconditions.MatchCondition)(&spec.MatchConditions[i])
		}
		matcher = matchconditions.NewMatcher(condition("matchConditions", conditions, declared), spec.FailurePolicy, "policy", "validate", policy.Name)
	}
	offenders := map[string]func() plugincel.ConditionEvaluator{}
	var compiling sync.Mutex
	for _, v := range spec.Variables {
		// Nothing reads such a variable, and most are never needed, so each is compiled when its validation first fails.
		if word, lists := strings.CutPrefix(v.Name, chartmeta.OffendersVariable); lists && policy.Labels[chartmeta.RuleLabel] != "" {
			offenders[strings.ReplaceAll(word, "_", "-")] = sync.OnceValue(func() plugincel.ConditionEvaluator {
				compiling.Lock()
				defer compiling.Unlock()
				return compiler.CompileCondition([]plugincel.ExpressionAccessor{&validating.Variable{Name: v.Name, Expression: v.Expression}}, declared, mode)
			})
		} else if result := compiler.CompileAndStoreVariable(&validating.Variable{Name: v.Name, Expression: v.Expression}, declared, mode); result.Error != nil {
			errs = append(errs, fmt.Errorf("variable %s: %w", v.Name, result.Error))
		}
	}
	validations := make([]plugincel.ExpressionAccessor, len(spec.Validations))
	messages := make([]plugincel.ExpressionAccessor, len(spec.Validations))
	for i, v := range spec.Validations {
		validations[i] = &validating.ValidationCondition{Expression: v.Expression, Message: v.Message, Reason: v.Reason}
		if v.MessageExpression != "" {
			messages[i] = &validating.MessageExpressionCondition{MessageExpression: v.MessageExpression}
		}
	}
	annotations := make([]plugincel.ExpressionAccessor, len(spec.AuditAnnotations))
	for i, a := range spec.AuditAnnotations {
		annotations[i] = &validating.AuditAnnotationCondition{Key: a.Key, ValueExpression: a.ValueExpression}
	}

	messageFilter := condition("messageExpression", messages, declaredInMessages)
	if o.lazyMessages {
		messageFilter = lazyMessages{messageFilter}
	}
	validator := validating.NewValidator(observedValidations{condition("validations", validations, declared)}, matcher,
		condition("auditAnnotations", annotations, declared), messageFilter, spec.FailurePolicy, nil)
	return &celValidator{Validator: validator, ids: ids, offenders: offenders, readsNamespace: mentions(policy, plugincel.NamespaceVarName)}, errors.Join(errs...)
}

func validationIDs(policy *validating.Policy) ([]string, error) {
	count := len(policy.Spec.Validations)
	if listed, ok := policy.Annotations[chartmeta.ValidationsAnnotation]; ok {
		ids := strings.Split(listed, ",")
		if len(ids) != count {
			return nil, fmt.Errorf("the annotation lockstep/validations lists %d IDs for %d validations", len(ids), count)
		}
		return ids, nil
	}
	ids := make([]string, count)
	for i := range ids {
		ids[i] = fmt.Sprint(i)
	}
	return ids, nil
}

// mentions says whether the word is anywhere in the policy's expressions. If not, they cannot read what it names.
func mentions(policy *validating.Policy, word string) bool {
	var texts []string
	for _, c := range policy.Spec.MatchConditions {
		texts = append(texts, c.Expression)
	}
	for _, v := range policy.Spec.Variables {
		texts = append(texts, v.Expression)
	}
	for _, v := range policy.Spec.Validations {
		texts = append(texts, v.Expression, v.MessageExpression)
	}
	for _, a := range policy.Spec.AuditAnnotations {
		texts = append(texts, a.ValueExpression)
	}
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, word) })
}
