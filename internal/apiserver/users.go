package apiserver

import (
	"cmp"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
)

const nobodyInParticular = "lockstep:check"

// User adds the groups that the server adds to an impersonated user. With no name, it is one whom no rule exempts by name.
func User(name string, groups ...string) authenticationv1.UserInfo {
	name, groups = cmp.Or(name, nobodyInParticular), slices.Clone(groups)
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
		return User("")
	}
	return User(serviceaccount.MakeUsername("kube-system", account))
}

// CreatorOf gives the user who would create a stored Pod's replacement. Without a controller, that is its author.
func (w Workloads) CreatorOf(pod *unstructured.Unstructured, author authenticationv1.UserInfo) authenticationv1.UserInfo {
	owner := metav1.GetControllerOf(pod)
	if owner == nil {
		return author
	}
	return Controller(w[schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()].Creator)
}
