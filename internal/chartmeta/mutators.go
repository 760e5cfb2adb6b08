package chartmeta

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A Pod whose DefaultsLabel is DefaultsOff gets no Pod defaults.
const (
	DefaultsLabel = "lockstep/pod-defaults"
	DefaultsOff   = "off"
)

// MutatorGroup is the API group of Gatekeeper's mutators.
const MutatorGroup = "mutations.gatekeeper.sh"

// IsMutator reports whether objects of a kind give Pods their defaults, on either engine.
func IsMutator(kind schema.GroupVersionKind) bool {
	return kind.Group == MutatorGroup || kind.Group == "admissionregistration.k8s.io" && strings.HasPrefix(kind.Kind, "MutatingAdmissionPolicy")
}
