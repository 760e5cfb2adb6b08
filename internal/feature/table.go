package feature

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"
	apiversion "k8s.io/apimachinery/pkg/version"
)

type feature struct {
	name string
	// since is the first minor release that has the feature on by default. It is 0 for an add-on.
	since int
	probe probe
}

func table() []feature {
	return []feature{
		{AdmissionPolicy, 30, admissionPolicy},
		{Gatekeeper, 0, gatekeeper},
		{CRDValidationRules, 25, crdValidationRules},
		{"sidecarContainers", 29, podField(addSidecar, func(s *corev1.PodSpec) bool {
			return slices.ContainsFunc(s.InitContainers, func(c corev1.Container) bool { return c.Name == sidecar && c.RestartPolicy != nil })
		})},
		{"podLevelResources", 34, podField(addPodResources, func(s *corev1.PodSpec) bool { return s.Resources != nil })},
		{"inPlaceResize", 33, inPlaceResize},
		{"schedulingGates", 27, podField(addSchedulingGate, func(s *corev1.PodSpec) bool { return len(s.SchedulingGates) > 0 })},
		{"topologySpread", 18, podField(addTopologySpread, func(s *corev1.PodSpec) bool { return len(s.TopologySpreadConstraints) > 0 })},
		{"priorityClasses", 11, group("scheduling.k8s.io")},
		{"ephemeralContainers", 23, podSubresource("ephemeralcontainers")},
		{"unhealthyPodEviction", 27, unhealthyPodEviction},
		{"dynamicResourceAllocation", 34, dynamicResourceAllocation},
		{"readWriteOncePod", 27, readWriteOncePod},
		{"volumePopulators", 24, volumePopulators},
		{"verticalPodAutoscaler", 0, group("autoscaling.k8s.io")},
		{"gatewayAPI", 0, group("gateway.networking.k8s.io")},
		{"keda", 0, group("keda.sh")},
		{"cilium", 0, group("cilium.io")},
		{"kueue", 0, group("kueue.x-k8s.io")},
	}
}

// Names lists the features, in the order of a report.
func Names() []string {
	var names []string
	for _, f := range table() {
		names = append(names, f.name)
	}
	return names
}

// Defaults says, for each feature of Kubernetes itself, whether a stock server of that minor release has it.
func Defaults(minor int) map[string]bool {
	defaults := map[string]bool{}
	for _, f := range table() {
		if f.since > 0 {
			defaults[f.name] = minor >= f.since
		}
	}
	return defaults
}

// minor reads vendors' versions too, which add to both fields: "v1.30.4-eks-a737599", "30+".
func minor(info apiversion.Info) int {
	if v, err := version.ParseGeneric(info.GitVersion); err == nil && v.Major() == 1 {
		return int(v.Minor())
	}
	if n, err := strconv.Atoi(strings.TrimSuffix(info.Minor, "+")); err == nil && info.Major == "1" {
		return n
	}
	return 0
}
