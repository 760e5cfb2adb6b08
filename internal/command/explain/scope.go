package explain

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// traits are what quota scopes ask about. Kubernetes matches no scope of a Pod's on a claim, nor the reverse.
type traits struct {
	flags   map[corev1.ResourceQuotaScope]bool
	classes map[corev1.ResourceQuotaScope]string // "" for none
}

func podTraits(pod *corev1.Pod, bestEffort bool) traits {
	terminating := pod.Spec.ActiveDeadlineSeconds != nil && *pod.Spec.ActiveDeadlineSeconds >= 0
	return traits{
		flags: map[corev1.ResourceQuotaScope]bool{
			corev1.ResourceQuotaScopeTerminating:               terminating,
			corev1.ResourceQuotaScopeNotTerminating:            !terminating,
			corev1.ResourceQuotaScopeBestEffort:                bestEffort,
			corev1.ResourceQuotaScopeNotBestEffort:             !bestEffort,
			corev1.ResourceQuotaScopeCrossNamespacePodAffinity: crossesNamespaces(pod.Spec.Affinity),
		},
		classes: map[corev1.ResourceQuotaScope]string{corev1.ResourceQuotaScopePriorityClass: pod.Spec.PriorityClassName},
	}
}

// applies reports whether all of a quota's scopes hold. If none fails but one is not understood, it says which.
func (q quota) applies(t traits) (holds bool, unknown string) {
	for _, scope := range q.scopes {
		switch scope.ScopeName {
		case corev1.ResourceQuotaScopeTerminating, corev1.ResourceQuotaScopeNotTerminating, corev1.ResourceQuotaScopeBestEffort,
			corev1.ResourceQuotaScopeNotBestEffort, corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
			if scope.Operator != corev1.ScopeSelectorOpExists {
				unknown = fmt.Sprintf("unknown scope: %s takes only the operator Exists, not %q", scope.ScopeName, scope.Operator)
			} else if !t.flags[scope.ScopeName] {
				return false, ""
			}
		case corev1.ResourceQuotaScopePriorityClass, corev1.ResourceQuotaScopeVolumeAttributesClass:
			class, relevant := t.classes[scope.ScopeName]
			selected, understood := selects(scope, class)
			if !relevant || understood && !selected {
				return false, ""
			}
			if !understood {
				unknown = fmt.Sprintf("unknown scope: %s has the operator %q", scope.ScopeName, scope.Operator)
			}
		default:
			unknown = fmt.Sprintf("unknown scope %q, so the quota may or may not apply", scope.ScopeName)
		}
	}
	return unknown == "", unknown
}

func selects(scope corev1.ScopedResourceSelectorRequirement, class string) (selected, understood bool) {
	listed := class != "" && slices.Contains(scope.Values, class)
	switch scope.Operator {
	case corev1.ScopeSelectorOpIn:
		return listed, true
	case corev1.ScopeSelectorOpNotIn:
		return !listed, true
	case corev1.ScopeSelectorOpExists:
		return class != "", true
	case corev1.ScopeSelectorOpDoesNotExist:
		return class == "", true
	default:
		return false, false
	}
}

func crossesNamespaces(affinity *corev1.Affinity) bool {
	if affinity == nil {
		return false
	}
	crosses := func(required []corev1.PodAffinityTerm, preferred []corev1.WeightedPodAffinityTerm) bool {
		leaves := func(term corev1.PodAffinityTerm) bool {
			return len(term.Namespaces) > 0 || term.NamespaceSelector != nil
		}
		return slices.ContainsFunc(required, leaves) ||
			slices.ContainsFunc(preferred, func(w corev1.WeightedPodAffinityTerm) bool { return leaves(w.PodAffinityTerm) })
	}
	with, apart := affinity.PodAffinity, affinity.PodAntiAffinity
	return with != nil && crosses(with.RequiredDuringSchedulingIgnoredDuringExecution, with.PreferredDuringSchedulingIgnoredDuringExecution) ||
		apart != nil && crosses(apart.RequiredDuringSchedulingIgnoredDuringExecution, apart.PreferredDuringSchedulingIgnoredDuringExecution)
}

// choice is one answer to an open question.
type choice[T any] struct {
	value      T
	assumption string
}

// anyOtherClass stands for the classes that no quota names. No real class can be called so.
const anyOtherClass = "*"

// defaultClasses lists what an omitted PriorityClass or StorageClass may turn into. Only the classes that quotas name
// need telling apart.
func (s *State) defaultClasses(kind, known string, named []string, omitted string) []choice[string] {
	if known != "" || s.knowsAll(kind) {
		return []choice[string]{{value: known}}
	}
	choices := []choice[string]{{"", fmt.Sprintf("%s; if the cluster has no default %s", omitted, kind)}}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(named))) {
		if !s.environment.HasClass(kind, name) {
			choices = append(choices, choice[string]{name, fmt.Sprintf("%s; if the cluster's default %s is %q", omitted, kind, name)})
		}
	}
	return append(choices, choice[string]{anyOtherClass, fmt.Sprintf("%s; if the cluster has a default %s that no quota names", omitted, kind)})
}
