package generator_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/cel/environment"
)

// compiled is a VAP as the API server holds it.
type compiled struct {
	validating.Validator
	conditions, validations, messages plugincel.ConditionEvaluator
}

func compileVAP(t testing.TB, spec admissionregistrationv1.ValidatingAdmissionPolicySpec) compiled {
	compiler, err := plugincel.NewCompositedCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	require.NoError(t, err)
	none := plugincel.OptionalVariableDeclarations{}
	for _, v := range spec.Variables {
		compiler.CompileAndStoreVariable(&validating.Variable{Name: v.Name, Expression: v.Expression}, none, environment.StoredExpressions)
	}
	validations, messages := make([]plugincel.ExpressionAccessor, len(spec.Validations)), make([]plugincel.ExpressionAccessor, len(spec.Validations))
	for i, v := range spec.Validations {
		validations[i] = &validating.ValidationCondition{Expression: v.Expression}
		if v.MessageExpression != "" {
			messages[i] = &validating.MessageExpressionCondition{MessageExpression: v.MessageExpression}
		}
	}
	conditions := make([]plugincel.ExpressionAccessor, len(spec.MatchConditions))
	for i := range spec.MatchConditions {
		conditions[i] = (*matchconditions.MatchCondition)(&spec.MatchConditions[i])
	}
	c := compiled{
		conditions:  compiler.CompileCondition(conditions, none, environment.StoredExpressions),
		validations: compiler.CompileCondition(validations, none, environment.StoredExpressions),
		messages:    compiler.CompileCondition(messages, none, environment.StoredExpressions),
	}
	var matcher matchconditions.Matcher
	if len(conditions) > 0 {
		matcher = matchconditions.NewMatcher(c.conditions, nil, "policy", "validate", "bench")
	}
	c.Validator = validating.NewValidator(c.validations, matcher, compiler.CompileCondition(nil, none, environment.StoredExpressions), c.messages, nil, nil)
	return c
}

func podCreation(containers int) *admission.VersionedAttributes {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "server", Namespace: "team-a"}}
	for i := range containers {
		limits := corev1.ResourceList{"cpu": resource.MustParse(fmt.Sprint(101+i, "m")), "memory": resource.MustParse(fmt.Sprint(129+i, "Mi"))}
		pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{
			Name: fmt.Sprint("c", i), Image: "example.com/game:1", Resources: corev1.ResourceRequirements{Limits: limits, Requests: limits},
		})
	}
	kind := corev1.SchemeGroupVersion.WithKind("Pod")
	return &admission.VersionedAttributes{VersionedObject: pod, VersionedKind: kind, Attributes: admission.NewAttributesRecord(
		pod, nil, kind, pod.Namespace, pod.Name, corev1.SchemeGroupVersion.WithResource("pods"), "",
		admission.Create, &metav1.CreateOptions{}, false, &user.DefaultInfo{Name: "developer"})}
}

func cost(t testing.TB, of plugincel.ConditionEvaluator, containers int) float64 {
	request := podCreation(containers)
	review := plugincel.CreateAdmissionRequest(request.Attributes, metav1.GroupVersionResource(request.GetResource()), metav1.GroupVersionKind(request.VersionedKind))
	_, left, err := of.ForInput(t.Context(), request, review, plugincel.OptionalVariableBindings{}, nil, celconfig.RuntimeCELCostBudget)
	require.NoError(t, err)
	return float64(celconfig.RuntimeCELCostBudget - left)
}

// BenchmarkEmittedCEL puts admitted Pods before the API server's validator, in turns with a policy of `true`. The
// second peer is the least CEL that names the offender: it knows no missing, zero or Pod-level limit, and no other kind.
func BenchmarkEmittedCEL(b *testing.B) {
	policy := emittedVAP(b, boundsRule("", "limits: {max: {cpu: 4, memory: 8Gi}}"))
	single := func(v admissionregistrationv1.Validation) compiled {
		return compileVAP(b, admissionregistrationv1.ValidatingAdmissionPolicySpec{Validations: []admissionregistrationv1.Validation{v}})
	}
	const fits = "!quantity(c.resources.limits.cpu).isGreaterThan(quantity('4')) && !quantity(c.resources.limits.memory).isGreaterThan(quantity('8Gi'))"
	peers := []compiled{policy, single(admissionregistrationv1.Validation{Expression: "true"}), single(admissionregistrationv1.Validation{
		Expression:        "object.spec.containers.all(c, " + fits + ")",
		MessageExpression: "object.spec.containers.map(c, !(" + fits + "), string(c.name)).join(', ')",
	})}

	for _, containers := range []int{1, 4, 32} {
		b.Run(fmt.Sprint("containers=", containers), func(b *testing.B) {
			request := podCreation(containers)
			spent := make([]time.Duration, len(peers))
			for b.Loop() {
				for i, peer := range peers {
					start := time.Now()
					result := peer.Validate(b.Context(), request.GetResource(), request, nil, nil, celconfig.RuntimeCELCostBudget, nil)
					spent[i] += time.Since(start)
					if slices.ContainsFunc(result.Decisions, func(d validating.PolicyDecision) bool { return d.Evaluation != validating.EvalAdmit }) {
						b.Fatal(result.Decisions)
					}
				}
			}
			b.ReportMetric(float64(spent[0])/float64(b.N), "ns/op")
			b.ReportMetric(float64(spent[0])/float64(spent[1]), "x-true")
			b.ReportMetric(float64(spent[2])/float64(spent[1]), "least-x-true")
			b.ReportMetric(cost(b, policy.conditions, containers+1)-cost(b, policy.conditions, containers), "units/container")
		})
	}
}

func boundsRule(match, params string) string {
	return "rules: {bounds: {policy: worker-bounds, match: {" + match + "}, params: {" + params + "}}}"
}

func emittedVAP(t testing.TB, values string) compiled {
	var emitted admissionregistrationv1.ValidatingAdmissionPolicy
	require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(renderCEL(t, values)[0].Object, &emitted))
	return compileVAP(t, emitted.Spec)
}
