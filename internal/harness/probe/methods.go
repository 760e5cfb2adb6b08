package probe

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"
	apiversion "k8s.io/apimachinery/pkg/version"

	"github.com/lockstep/lockstep/internal/feature"
)

// methods has an entry for each feature.
func methods() map[string]method {
	return map[string]method{
		feature.AdmissionPolicy:    admissionPolicy,
		feature.Gatekeeper:         gatekeeper,
		feature.CRDValidationRules: crdValidationRules,
		"sidecarContainers": podField(addSidecar, func(s *corev1.PodSpec) bool {
			return slices.ContainsFunc(s.InitContainers, func(c corev1.Container) bool { return c.Name == sidecar && c.RestartPolicy != nil })
		}),
		"podLevelResources":         podField(addPodResources, func(s *corev1.PodSpec) bool { return s.Resources != nil }),
		"inPlaceResize":             inPlaceResize,
		"schedulingGates":           podField(addSchedulingGate, func(s *corev1.PodSpec) bool { return len(s.SchedulingGates) > 0 }),
		"topologySpread":            podField(addTopologySpread, func(s *corev1.PodSpec) bool { return len(s.TopologySpreadConstraints) > 0 }),
		"priorityClasses":           group("scheduling.k8s.io"),
		"ephemeralContainers":       podSubresource("ephemeralcontainers"),
		"unhealthyPodEviction":      unhealthyPodEviction,
		"dynamicResourceAllocation": dynamicResourceAllocation,
		"readWriteOncePod":          readWriteOncePod,
		"volumePopulators":          volumePopulators,
		"verticalPodAutoscaler":     group("autoscaling.k8s.io"),
		"gatewayAPI":                group("gateway.networking.k8s.io"),
		"keda":                      group("keda.sh"),
		"cilium":                    group("cilium.io"),
		"kueue":                     group("kueue.x-k8s.io"),
	}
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
