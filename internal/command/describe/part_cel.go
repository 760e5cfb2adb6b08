package describe

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/lockstep/lockstep/internal/engine"
)

// kindLookup gives the kind of a resource, or "" if the cluster does not serve it.
type kindLookup func(schema.GroupResource) string

var (
	// namespaceCondition matches the names of the match conditions that read only the request's namespace.
	namespaceCondition = regexp.MustCompile(`^lockstep/(namespaces|not-listed|namespace-patterns)(-\d+)?$`)
	variableUse        = regexp.MustCompile(`\bvariables\.(\w+)`)
)

// bindingPart is nil if the binding has no policy among the objects, or if the namespace's name keeps it out.
func bindingPart(object *unstructured.Unstructured, all []*unstructured.Unstructured, namespace string, kindOf kindLookup) (*part, error) {
	var binding registrationv1.ValidatingAdmissionPolicyBinding
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &binding); err != nil {
		return nil, err
	}
	i := slices.IndexFunc(all, func(o *unstructured.Unstructured) bool {
		return o.GetKind() == "ValidatingAdmissionPolicy" && o.GetName() == binding.Spec.PolicyName
	})
	if i < 0 {
		return nil, nil
	}
	var policy registrationv1.ValidatingAdmissionPolicy
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(all[i].Object, &policy); err != nil {
		return nil, err
	}
	in := evaluation{namespace, policy.Spec.Variables}
	for _, condition := range policy.Spec.MatchConditions {
		if namespaceCondition.MatchString(condition.Name) {
			if holds, err := in.evaluate(condition.Expression); err != nil || holds != types.True {
				return nil, err
			}
		}
	}

	action, err := engine.BindingAction(&binding)
	if err != nil {
		return nil, err
	}
	p := &part{object: all[i], action: action}
	// The chart writes an objectSelector only for the labels of a Namespace.
	for _, match := range []*registrationv1.MatchResources{policy.Spec.MatchConstraints, binding.Spec.MatchResources} {
		if match != nil {
			p.selectors = append(p.selectors, match.NamespaceSelector, match.ObjectSelector)
		}
	}
	for _, rule := range cmp.Or(policy.Spec.MatchConstraints, &registrationv1.MatchResources{}).ResourceRules {
		for _, resource := range rule.Resources {
			parent, _, _ := strings.Cut(resource, "/")
			for _, group := range rule.APIGroups {
				p.kinds = append(p.kinds, cmp.Or(kindOf(schema.GroupResource{Group: group, Resource: parent}), parent))
			}
		}
	}
	// These are variables of policies/lib. A VAP lacks each unless it has a table for it to look in.
	return p, cmp.Or(variable(in, "tenant", &p.tenant), variable(in, "nearbyExceptions", &p.exceptions))
}

// evaluation runs those expressions of a VAP that read nothing of a request but its namespace. The VAP's lists and tables
// are far too long to repeat in an annotation, so they are asked as the API server asks them.
type evaluation struct {
	namespace string
	variables []registrationv1.Variable
}

var serverEnv = sync.OnceValue(func() *cel.Env {
	return environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()).StoredExpressionsEnv()
})

func (e evaluation) expression(variable string) string {
	if i := slices.IndexFunc(e.variables, func(v registrationv1.Variable) bool { return v.Name == variable }); i >= 0 {
		return e.variables[i].Expression
	}
	return ""
}

func (e evaluation) evaluate(expression string) (ref.Val, error) {
	read := map[string]ref.Val{}
	for _, use := range variableUse.FindAllStringSubmatch(expression, -1) {
		// A variable reads only earlier ones. Anything else that looks like a use is a user's text.
		i := slices.IndexFunc(e.variables, func(v registrationv1.Variable) bool { return v.Name == use[1] })
		if i >= 0 && read[use[1]] == nil {
			value, err := evaluation{e.namespace, e.variables[:i]}.evaluate(e.variables[i].Expression)
			read[use[1]] = cmp.Or(value, types.WrapErr(err))
		}
	}
	parsed, issues := serverEnv().Parse(expression)
	if issues.Err() != nil {
		return nil, issues.Err()
	}
	program, err := serverEnv().Program(parsed)
	if err != nil {
		return nil, err
	}
	request := map[string]any{"namespace": e.namespace, "kind": map[string]string{"group": "", "kind": "Pod"}}
	value, _, err := program.Eval(map[string]any{"request": request, "variables": read})
	return value, err
}

// variable leaves into as it is if the VAP has no variable of that name.
func variable[T any](e evaluation, name string, into *T) error {
	expression := e.expression(name)
	if expression == "" {
		return nil
	}
	value, err := e.evaluate(expression)
	if err != nil {
		return err
	}
	native, err := value.ConvertToNative(reflect.TypeFor[T]())
	*into, _ = native.(T)
	return err
}
