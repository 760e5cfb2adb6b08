package check

import (
	"cmp"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/lockstep/lockstep/internal/apiserver"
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

// Controller is the user of one of Kubernetes' own controllers or, with "", of an operator, whose name is not known.
func Controller(account string) authenticationv1.UserInfo {
	if account == "" {
		return userOf(Options{})
	}
	return userOf(Options{User: serviceaccount.MakeUsername("kube-system", account)})
}

// CreatorOf gives the user who would create a stored Pod's replacement, if the Pod has a controller.
func CreatorOf(pod *unstructured.Unstructured, workloads apiserver.Workloads) (creator authenticationv1.UserInfo, controlled bool) {
	owner := metav1.GetControllerOf(pod)
	if owner == nil {
		return Controller(""), false
	}
	return Controller(workloads[schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()].Creator), true
}

func (c *Checker) creatorOf(pod *unstructured.Unstructured) authenticationv1.UserInfo {
	if creator, controlled := CreatorOf(pod, c.workloads); controlled {
		return creator
	}
	return c.user
}
