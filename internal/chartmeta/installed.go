package chartmeta

import (
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The annotations in which a VAP or a Constraint describes its rule. Those after the first are left out where they would be empty.
const (
	DescriptionAnnotation  = "lockstep/description"
	HelpAnnotation         = "lockstep/help"
	LabelsAnnotation       = "lockstep/labels"
	ExemptUsersAnnotation  = "lockstep/exempt-users"
	ExemptGroupsAnnotation = "lockstep/exempt-groups"
	// TierAnnotation is the tier of the object's namespaces, except those for which its table of tenants has another.
	TierAnnotation = "lockstep/tier"
)

// An object whose FormatAnnotation is Format has those annotations, and keeps its exceptions as policies/lib/exception.yaml says.
const (
	FormatAnnotation = "lockstep/format"
	Format           = "v3"
)

// OfExceptionLabel names the exception for which an object judges, with other parameters or another action than its rule's.
const OfExceptionLabel = "lockstep/exception"

// InstalledResources lists where a cluster keeps the rules, on either engine.
func InstalledResources() []schema.GroupResource {
	return []schema.GroupResource{
		{Group: registrationv1.GroupName, Resource: "validatingadmissionpolicies"},
		{Group: registrationv1.GroupName, Resource: "validatingadmissionpolicybindings"},
		{Group: ConstraintGroup, Resource: "*"},
	}
}

// IsOfRelease reports whether a rule's object or a mutator is a release's. GitOps tools overwrite the instance label, so
// that counts only where the name may have been cut before its first dot.
func IsOfRelease(object metav1.Object, release string) bool {
	name := object.GetName()
	return strings.HasPrefix(name, release+".") || !strings.Contains(name, ".") && object.GetLabels()["app.kubernetes.io/instance"] == release
}
