package chartmeta

import (
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A Pod whose DefaultsLabel is DefaultsOff gets no Pod defaults.
const (
	DefaultsLabel = "lockstep/pod-defaults"
	DefaultsOff   = "off"
)

// TierLabel names the tier whose podDefaults a mutator sets.
const TierLabel = "lockstep/tier"

// MutatorGroup is the API group of Gatekeeper's mutators.
const MutatorGroup = "mutations.gatekeeper.sh"

// IsMutator reports whether objects of a kind give Pods their defaults, on either engine.
func IsMutator(kind schema.GroupVersionKind) bool {
	return kind.Group == MutatorGroup || kind.Group == registrationv1.GroupName && strings.HasPrefix(kind.Kind, "MutatingAdmissionPolicy")
}

// MutatorResources lists where a cluster keeps those objects.
func MutatorResources() []schema.GroupResource {
	return []schema.GroupResource{
		{Group: registrationv1.GroupName, Resource: "mutatingadmissionpolicies"},
		{Group: registrationv1.GroupName, Resource: "mutatingadmissionpolicybindings"},
		{Group: MutatorGroup, Resource: "assign"},
		{Group: MutatorGroup, Resource: "modifyset"},
	}
}

// IsMutatorOf reports whether a mutator is a release's. It goes by the name, since GitOps tools overwrite the instance label.
func IsMutatorOf(mutator metav1.Object, release string) bool {
	tier := mutator.GetLabels()[TierLabel]
	start := release + "." + tier
	// The chart cuts a long name after 54 characters.
	return tier != "" && strings.HasPrefix(mutator.GetName(), strings.TrimRight(start[:min(len(start), 54)], ".-"))
}
