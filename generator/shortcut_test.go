package generator_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/lockstep/lockstep/internal/engine"
)

func boundsRule(match, params string) string {
	return "rules: {bounds: {policy: worker-bounds, match: {" + match + "}, params: {" + params + "}}}"
}

func emittedVAP(t testing.TB, values string) compiled {
	var emitted admissionregistrationv1.ValidatingAdmissionPolicy
	require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(renderCEL(t, values)[0].Object, &emitted))
	return compileVAP(t, emitted.Spec)
}

func TestTheShortcutSparesTheValidations(t *testing.T) {
	const roomy = "limits: {max: {cpu: 4}}"
	var many []string
	for i := range 400 {
		many = append(many, fmt.Sprintf("container-%050d", i))
	}
	for _, tc := range []struct {
		name, match, params string
		decisions           int
	}{
		{"a Pod that passes", "", roomy + ", requests: {min: {cpu: 101m}}", 0},
		{"in a listed namespace", "namespaces: [team-a]", roomy, 0},
		{"a named container", "", roomy + ", containers: [c1]", 0},
		{"one validation fails", "", roomy + ", requests: {min: {cpu: 102m}}", 2},
		{"one validation has no shortcut", "", roomy + ", podRequests: {max: {cpu: 4}}", 2},
		{"the labels do not match", "labels: {app: game}", roomy, 1},
		{"the shortcut would be too long", "labels: {app: game}", roomy + ", containers: [" + strings.Join(many, ",") + "]", 2},
	} {
		request := podCreation(2)
		result := emittedVAP(t, boundsRule(tc.match, tc.params)).
			Validate(t.Context(), request.GetResource(), request, nil, nil, celconfig.RuntimeCELCostBudget, nil)
		assert.Len(t, result.Decisions, tc.decisions, tc.name)
	}
}

func TestTheShortcutCostsOtherNamespacesNothing(t *testing.T) {
	conditions := emittedVAP(t, boundsRule("namespaces: [team-b]", "limits: {max: {cpu: 4}}")).conditions
	assert.Equal(t, cost(t, conditions, 1), cost(t, conditions, 32))
}

func TestARuleAppliesToAPodThatTakesTheShortcut(t *testing.T) {
	objects := renderCEL(t, boundsRule("namespaces: [team-a]", "limits: {max: {cpu: 4}}"))
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(podCreation(1).VersionedObject)
	require.NoError(t, err)
	pod := &unstructured.Unstructured{Object: content}
	pod.SetAPIVersion("v1")
	pod.SetKind("Pod")
	for _, options := range [][]engine.Option{nil, {engine.Unmetered("worker-bounds")}} {
		judge, err := engine.NewCEL(objects, options...)
		require.NoError(t, err)
		for namespace, want := range map[string][]string{"team-a": {"bounds"}, "team-b": nil} {
			pod.SetNamespace(namespace)
			result, err := judge.Judge(t.Context(), engine.Request{Object: pod})
			require.NoError(t, err)
			assert.Equal(t, engine.Result{Applied: want}, result, namespace)
		}
	}
}
