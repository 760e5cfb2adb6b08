package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/policy/generic"
	"k8s.io/apiserver/pkg/admission/plugin/policy/matching"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/authorization/authorizer"
)

// CEL is the API server's engine.
type CEL struct {
	dispatcher generic.Dispatcher[validating.PolicyHook]
	interfaces admission.ObjectInterfaces
	bindings   []celBinding
	// readsOptions is false where no policy can read request.options, which is slow to convert.
	readsOptions bool
}

// celBinding is one binding with its policy. The dispatcher does not tell a validator which binding it runs for,
// so each is dispatched by itself.
type celBinding struct {
	rule, action string
	hook         []validating.PolicyHook
}

// NewCEL builds the API server's engine from the ValidatingAdmissionPolicies and bindings among the objects.
// The other objects serve as parameters and as the cluster's Namespaces. The `authorizer` of a policy allows nothing.
//
// A policy that does not compile is an error, as it is on a cluster. So is a binding without its policy, which a
// cluster ignores.
func NewCEL(objects []*unstructured.Unstructured, opts ...Option) (*CEL, error) {
	o := newOptions(opts)
	known, err := o.namespacesAmong(objects)
	if err != nil {
		return nil, err
	}
	policies, err := decodeAll[validating.Policy](objects, "ValidatingAdmissionPolicy")
	if err != nil {
		return nil, err
	}
	bindings, err := decodeAll[validating.PolicyBinding](objects, "ValidatingAdmissionPolicyBinding")
	if err != nil {
		return nil, err
	}
	validators, err := compileAll(policies, o)
	if err != nil {
		return nil, err
	}

	noOpinion := authorizer.AuthorizerFunc(func(context.Context, authorizer.Attributes) (authorizer.Decision, string, error) {
		return authorizer.DecisionNoOpinion, "", nil
	})
	e := &CEL{
		// The matcher needs its client only for a namespace that the lister lacks, and this one lacks none.
		dispatcher: validating.NewDispatcher(noOpinion, generic.NewPolicyMatcher(matching.NewMatcher(known, nil))),
		interfaces: admission.NewObjectInterfacesFromScheme(runtime.NewScheme()),
	}
	for _, binding := range bindings {
		i := slices.IndexFunc(policies, func(p *validating.Policy) bool { return p.Name == binding.Spec.PolicyName })
		if i < 0 {
			return nil, fmt.Errorf("binding %q names the missing policy %q", binding.Name, binding.Spec.PolicyName)
		}
		action, err := BindingAction(binding)
		if err != nil {
			return nil, err
		}
		defaultMatch(policies[i].Spec.MatchConstraints)
		defaultMatch(binding.Spec.MatchResources)
		hook := validating.PolicyHook{Policy: policies[i], Bindings: []*validating.PolicyBinding{binding}, Evaluator: validators[i]}
		if kind := policies[i].Spec.ParamKind; kind != nil {
			if hook.ParamInformer, hook.ParamScope, err = newParams(kind, binding.Spec.ParamRef, objects); err != nil {
				return nil, err
			}
		}
		e.bindings = append(e.bindings, celBinding{rule: ruleName(binding), action: action, hook: []validating.PolicyHook{hook}})
		e.readsOptions = e.readsOptions || mentions(policies[i], "options")
	}
	return e, nil
}

// Result is all that the CEL engine knows of a request.
type Result struct {
	Violations []Violation
	// Applied names the rules that the request was in scope of, sorted: it tells "passed" from "no rule applied".
	Applied []string
	// Offenders has all that is behind a violation, if its policy lists that.
	Offenders map[Violation][]Offender
}

// Review implements Engine.
func (e *CEL) Review(ctx context.Context, request Request) ([]Violation, error) {
	result, err := e.Judge(ctx, request)
	return result.Violations, err
}

// Judge is Review with the rules that applied.
func (e *CEL) Judge(ctx context.Context, request Request) (Result, error) {
	request, err := request.complete(false)
	if err != nil || exemptFromPolicies(request.Resource.GroupResource()) {
		return Result{}, err
	}
	request.Object, request.OldObject = decoded(request.Object), decoded(request.OldObject)
	attributes := request.attributes(e.readsOptions)
	record := &celRecord{}
	ctx = context.WithValue(ctx, celRecordKey{}, record)
	for _, binding := range e.bindings {
		record.rule, record.action = binding.rule, binding.action
		// The validators keep their decisions from the dispatcher, so what it refuses is a fault of configuration,
		// such as a missing parameter. That denies whatever the binding's action.
		if err := e.dispatcher.Dispatch(ctx, attributes, e.interfaces, binding.hook); err != nil {
			_, message, found := strings.Cut(err.Error(), " denied request: ")
			if !found {
				return Result{}, err
			}
			record.applied = append(record.applied, binding.rule)
			record.violations = append(record.violations, Violation{Rule: binding.rule, Action: Deny, Message: message, Errored: true})
		}
	}
	// An interrupted expression looks like one that failed.
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	sortViolations(record.violations)
	slices.Sort(record.applied)
	return Result{Violations: record.violations, Applied: slices.Compact(record.applied), Offenders: record.offenders}, nil
}

// decodeAll reads every version of a kind as v1: they have one shape.
func decodeAll[T any](objects []*unstructured.Unstructured, kind string) ([]*T, error) {
	var all []*T
	seen := map[string]bool{}
	for _, object := range objects {
		if object.GroupVersionKind().GroupKind() != (schema.GroupKind{Group: registrationv1.GroupName, Kind: kind}) {
			continue
		}
		if seen[object.GetName()] {
			return nil, fmt.Errorf("%s %q is given twice", kind, object.GetName())
		}
		seen[object.GetName()] = true
		one := new(T)
		if err := decode(object, one); err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, nil
}

func compileAll(policies []*validating.Policy, o options) ([]*celValidator, error) {
	validators := make([]*celValidator, len(policies))
	errs := make([]error, len(policies))
	var group sync.WaitGroup
	for i, policy := range policies {
		group.Go(func() {
			var err error
			if validators[i], err = compile(policy, o); err != nil {
				errs[i] = fmt.Errorf("ValidatingAdmissionPolicy %q: %w", policy.Name, err)
			}
		})
	}
	group.Wait()
	return validators, errors.Join(errs...)
}

// BindingAction gives the strongest of a binding's actions.
func BindingAction(binding *validating.PolicyBinding) (string, error) {
	switch actions := binding.Spec.ValidationActions; {
	case slices.Contains(actions, registrationv1.Deny):
		return Deny, nil
	case slices.Contains(actions, registrationv1.Warn):
		return Warn, nil
	case slices.Contains(actions, registrationv1.Audit):
		return Audit, nil
	default:
		return "", fmt.Errorf("binding %q has none of the validationActions Deny, Warn and Audit", binding.Name)
	}
}

// defaultMatch mirrors SetDefaults_MatchResources (1.34). matchPolicy is left out: nothing here converts versions.
func defaultMatch(match *registrationv1.MatchResources) {
	if match == nil {
		return
	}
	if match.NamespaceSelector == nil {
		match.NamespaceSelector = &metav1.LabelSelector{}
	}
	if match.ObjectSelector == nil {
		match.ObjectSelector = &metav1.LabelSelector{}
	}
}

// exemptFromPolicies mirrors the resources that the plugin never dispatches (1.34): policies, and access reviews.
func exemptFromPolicies(resource schema.GroupResource) bool {
	switch resource.Group {
	case registrationv1.GroupName:
		return strings.Contains(resource.Resource, "admissionpolic")
	case "authentication.k8s.io", "authorization.k8s.io":
		return strings.HasSuffix(resource.Resource, "reviews")
	default:
		return false
	}
}
