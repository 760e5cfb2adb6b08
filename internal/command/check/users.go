package check

import (
	"cmp"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
)

// nobodyInParticular is a user whom no rule exempts by name.
const nobodyInParticular = "lockstep:check"

// userOf adds the groups that the server adds to an impersonated user.
func userOf(options Options) authenticationv1.UserInfo {
	name, groups := cmp.Or(options.User, nobodyInParticular), slices.Clone(options.Groups)
	if namespace, _, err := serviceaccount.SplitUsername(name); err == nil && len(groups) == 0 {
		groups = serviceaccount.MakeGroupNames(namespace)
	}
	implied := user.AllAuthenticated
	if name == user.Anonymous {
		implied = user.AllUnauthenticated
	}
	if !slices.Contains(groups, implied) {
		groups = append(groups, implied)
	}
	return authenticationv1.UserInfo{Username: name, Groups: groups}
}

// controller is the user of one of Kubernetes' own controllers or, with "", of an operator, whose name is not known.
func controller(account string) authenticationv1.UserInfo {
	if account == "" {
		return userOf(Options{})
	}
	return userOf(Options{User: serviceaccount.MakeUsername("kube-system", account)})
}

// creatorOf returns who would create a stored Pod's replacement.
func (c *Checker) creatorOf(pod *unstructured.Unstructured) authenticationv1.UserInfo {
	for _, owner := range pod.GetOwnerReferences() {
		if owner.Controller != nil && *owner.Controller {
			group := owner.APIVersion[:max(strings.IndexByte(owner.APIVersion, '/'), 0)]
			return controller(c.workloads[schema.GroupKind{Group: group, Kind: owner.Kind}].Creator)
		}
	}
	return c.user
}
