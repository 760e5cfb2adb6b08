// Package workload is the table of the kinds that are, or make, Pods: the built-in ones, and those of the presets.
package workload

// Kind says where a kind keeps its Pod. It is also the shape of a `match.kinds` entry in a values file.
type Kind struct {
	Group    string `json:"group"`
	Kind     string `json:"kind"`
	Resource string `json:"resource"`
	// PodTemplate is the path of the Pod template. A Pod has none.
	PodTemplate []string `json:"podTemplate,omitempty"`
	// Replicas is the path of the replica count, in a kind that can be scaled.
	Replicas []string `json:"replicas,omitempty"`
}

// Builtin lists the eight kinds, the Pod first.
func Builtin() []Kind {
	template, replicas := []string{"spec", "template"}, []string{"spec", "replicas"}
	return []Kind{
		{"", "Pod", "pods", nil, nil},
		{"", "ReplicationController", "replicationcontrollers", template, replicas},
		{"apps", "DaemonSet", "daemonsets", template, nil},
		{"apps", "Deployment", "deployments", template, replicas},
		{"apps", "ReplicaSet", "replicasets", template, replicas},
		{"apps", "StatefulSet", "statefulsets", template, replicas},
		{"batch", "CronJob", "cronjobs", []string{"spec", "jobTemplate", "spec", "template"}, nil},
		{"batch", "Job", "jobs", template, nil},
	}
}
