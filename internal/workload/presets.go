package workload

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// PresetKind is another project's workload kind.
type PresetKind struct {
	Kind
	// Injected are the containers that its controller adds to each Pod, before the template's.
	Injected []corev1.Container `json:"injected,omitempty"`
}

// Presets has each project's kinds, with the paths of its CRDs.
func Presets() map[string][]PresetKind {
	template, replicas := []string{"spec", "template"}, []string{"spec", "replicas"}
	gameServers := []string{"spec", "template", "spec", "template"}
	// As Agones 1.56 adds it with its chart's default values.
	sidecar := []corev1.Container{{
		Name: "agones-gameserver-sidecar", Image: "us-docker.pkg.dev/agones-images/release/agones-sdk:1.56.0",
		RestartPolicy:   new(corev1.ContainerRestartPolicyAlways),
		Resources:       corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("30m")}},
		SecurityContext: &corev1.SecurityContext{AllowPrivilegeEscalation: new(false), RunAsNonRoot: new(true), RunAsUser: new(int64(1000))},
	}}
	return map[string][]PresetKind{
		"agones": {
			{Kind{Group: "agones.dev", Kind: "Fleet", Resource: "fleets", PodTemplate: gameServers, Replicas: replicas}, sidecar},
			{Kind{Group: "agones.dev", Kind: "GameServerSet", Resource: "gameserversets", PodTemplate: gameServers, Replicas: replicas}, sidecar},
			{Kind{Group: "agones.dev", Kind: "GameServer", Resource: "gameservers", PodTemplate: template}, sidecar},
		},
		"opensandbox": {
			{Kind: Kind{Group: "sandbox.opensandbox.io", Kind: "BatchSandbox", Resource: "batchsandboxes", PodTemplate: template, Replicas: replicas}},
			{Kind: Kind{Group: "sandbox.opensandbox.io", Kind: "Pool", Resource: "pools", PodTemplate: template}},
		},
		"argo-rollouts": {
			{Kind: Kind{Group: "argoproj.io", Kind: "Rollout", Resource: "rollouts", PodTemplate: template, Replicas: replicas}},
		},
	}
}

// NameSuffixes has, by kind, a pattern for what a controller adds to a workload's name when it makes an object of that
// kind. Kubernetes' generated names have no vowels, so no pattern takes a word for one.
func NameSuffixes() map[string]string {
	const generated = "[bcdfghj-np-tv-xz24-9]"
	return map[string]string{
		"ReplicaSet":    "-" + generated + "{6,10}$",
		"Job":           "-[0-9]{8,10}$",
		"GameServerSet": "-" + generated + "{5}$",
		"GameServer":    "(-" + generated + "{5}){1,2}$",
	}
}
