package generator_test

import (
	"fmt"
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
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/cel/environment"
)

// compiled is a VAP as the API server holds it.
type compiled struct {
	validating.Validator
	validations, messages plugincel.ConditionEvaluator
}

func compileVAP(b *testing.B, spec admissionregistrationv1.ValidatingAdmissionPolicySpec) compiled {
	require.Empty(b, spec.MatchConditions, "they would go unmeasured")
	compiler, err := plugincel.NewCompositedCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	require.NoError(b, err)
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
	c := compiled{
		validations: compiler.CompileCondition(validations, none, environment.StoredExpressions),
		messages:    compiler.CompileCondition(messages, none, environment.StoredExpressions),
	}
	c.Validator = validating.NewValidator(c.validations, nil, compiler.CompileCondition(nil, none, environment.StoredExpressions), c.messages, nil, nil)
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

// BenchmarkEmittedCEL puts admitted Pods before the API server's validator, in turns with a policy of `true`. The
// second peer is the least CEL that names the offender: it knows no missing, zero or Pod-level limit, and no other kind.
func BenchmarkEmittedCEL(b *testing.B) {
	var emitted admissionregistrationv1.ValidatingAdmissionPolicy
	rendered := renderCEL(b, "rules: {bounds: {policy: worker-bounds, params: {limits: {max: {cpu: 4, memory: 8Gi}}}}}")
	require.NoError(b, runtime.DefaultUnstructuredConverter.FromUnstructured(rendered[0].Object, &emitted))
	policy := compileVAP(b, emitted.Spec)
	single := func(v admissionregistrationv1.Validation) compiled {
		return compileVAP(b, admissionregistrationv1.ValidatingAdmissionPolicySpec{Validations: []admissionregistrationv1.Validation{v}})
	}
	const fits = "!quantity(c.resources.limits.cpu).isGreaterThan(quantity('4')) && !quantity(c.resources.limits.memory).isGreaterThan(quantity('8Gi'))"
	peers := []compiled{policy, single(admissionregistrationv1.Validation{Expression: "true"}), single(admissionregistrationv1.Validation{
		Expression:        "object.spec.containers.all(c, " + fits + ")",
		MessageExpression: "object.spec.containers.map(c, !(" + fits + "), string(c.name)).join(', ')",
	})}

	cost := func(of plugincel.ConditionEvaluator, containers int) float64 {
		request := podCreation(containers)
		review := plugincel.CreateAdmissionRequest(request.Attributes, metav1.GroupVersionResource(request.GetResource()), metav1.GroupVersionKind(request.VersionedKind))
		_, left, err := of.ForInput(b.Context(), request, review, plugincel.OptionalVariableBindings{}, nil, celconfig.RuntimeCELCostBudget)
		require.NoError(b, err)
		return float64(celconfig.RuntimeCELCostBudget - left)
	}
	for _, containers := range []int{1, 4, 32} {
		b.Run(fmt.Sprint("containers=", containers), func(b *testing.B) {
			request := podCreation(containers)
			spent := make([]time.Duration, len(peers))
			for b.Loop() {
				for i, peer := range peers {
					start := time.Now()
					result := peer.Validate(b.Context(), request.GetResource(), request, nil, nil, celconfig.RuntimeCELCostBudget, nil)
					spent[i] += time.Since(start)
					if len(result.Decisions) != 1 || result.Decisions[0].Evaluation != validating.EvalAdmit {
						b.Fatal(result.Decisions)
					}
				}
			}
			b.ReportMetric(float64(spent[0])/float64(b.N), "ns/op")
			b.ReportMetric(float64(spent[0])/float64(spent[1]), "x-true")
			b.ReportMetric(float64(spent[2])/float64(spent[1]), "least-x-true")
			b.ReportMetric(cost(policy.validations, containers+1)-cost(policy.validations, containers), "units/container")
			b.ReportMetric(cost(policy.messages, containers+1)-cost(policy.messages, containers), "message-units/container")
		})
	}
}
