package render

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/chartmeta"
)

// PodDefaults are what a new Pod gets where it states nothing.
type PodDefaults struct {
	NodeSelector             map[string]string          `json:"nodeSelector,omitempty"`
	Tolerations              []corev1.Toleration        `json:"tolerations,omitempty"`
	RuntimeClassName         string                     `json:"runtimeClassName,omitempty"`
	HostUsers                *bool                      `json:"hostUsers,omitempty"`
	SecurityContext          *corev1.PodSecurityContext `json:"securityContext,omitempty"`
	ContainerSecurityContext *corev1.SecurityContext    `json:"containerSecurityContext,omitempty"`
}

// Setter is create.podDefaults: who gives Pods their defaults.
type Setter string

// The rules count on the defaults unless nobody sets them.
const (
	SetByChart   Setter = "true"
	SetByNobody  Setter = "false"
	SetByWebhook Setter = "external"
)

// HasPodDefaults reports whether any tier or tenant has some.
func (r *Resolved) HasPodDefaults() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(r.Tiers)), func(t Tier) bool { return t.PodDefaults != nil }) ||
		slices.ContainsFunc(slices.Collect(maps.Values(r.Tenants)), func(t Tenant) bool { return t.PodDefaults != nil })
}

// Mutators lists the objects that give Pods their defaults. Where the team's own webhook does that, the bundle has none,
// and these stand in for it.
func (b *Bundle) Mutators() []*unstructured.Unstructured {
	if b.Create.PodDefaults == SetByNobody {
		return nil
	}
	return b.DeclaredMutators()
}

// DeclaredMutators lists them even while `create` holds them back.
func (b *Bundle) DeclaredMutators() []*unstructured.Unstructured {
	mutators := slices.Clone(b.StandIns)
	for _, object := range b.Objects {
		if chartmeta.IsMutator(object.GroupVersionKind()) {
			mutators = append(mutators, object.Unstructured)
		}
	}
	return mutators
}
