package workload

import (
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// Definition says what a custom kind's controller does. It is the shape of an entry of `workloads` in a values file, and
// of a preset's. Each []string but ControllerUsers and EndsWith is a path from the object's root.
type Definition struct {
	Kind
	// NoScale says that the kind has Replicas, but no /scale.
	NoScale bool `json:"noScale,omitempty"`
	// RollsOn has the paths under which a change replaces the Pods. It defaults to PodTemplate.
	RollsOn [][]string `json:"rollsOn,omitempty"`
	Stopped *Stopped   `json:"stopped,omitempty"`
	// ControllerUsers are those whose updates leave the Pods alone, however they respell the object.
	ControllerUsers []string `json:"controllerUsers,omitempty"`
	// Expires leads to the time at which the object is deleted.
	Expires []string `json:"expires,omitempty"`
	// EndsWith lists, as GROUP/KIND, the controllers under which an object needs no such time.
	EndsWith []string `json:"endsWith,omitempty"`
	// Injected are the containers that the controller adds to each Pod. One whose restartPolicy is Always goes among the
	// init containers.
	Injected []corev1.Container `json:"injected,omitempty"`
	// CopiedLabels leads to labels that the controller gives the objects between this one and its Pods.
	CopiedLabels []string `json:"copiedLabels,omitempty"`
	// PodLabels are added to each Pod.
	PodLabels map[string]string `json:"podLabels,omitempty"`
	Fills     *Fills            `json:"fills,omitempty"`
	// PodPatches leads to a list of strategic merge patches, one for each of the first Pods.
	PodPatches []string `json:"podPatches,omitempty"`
	// AgonesSpec leads to a GameServer's spec, whose ports become those of the Pod's containers.
	AgonesSpec []string `json:"agonesSpec,omitempty"`
	// TemplateRef leads to the apiVersion, kind and name of a workload whose template stands in for a missing one.
	TemplateRef []string `json:"templateRef,omitempty"`
	// OwnerLabel is the key of a label that marks its Pods, where another custom kind stands between.
	OwnerLabel string `json:"ownerLabel,omitempty"`
	// NameSuffix is a pattern for what a controller adds to a workload's name when it makes an object of this kind.
	NameSuffix string `json:"nameSuffix,omitempty"`
}

// Stopped says that an object wants no Pod while it has this value at this path.
type Stopped struct {
	Path  []string             `json:"path"`
	Value apiextensionsv1.JSON `json:"value"`
}

// Fills has what a controller writes into a Pod's spec where the template leaves it out.
type Fills struct {
	ServiceAccountName           string `json:"serviceAccountName,omitempty"`
	AutomountServiceAccountToken *bool  `json:"automountServiceAccountToken,omitempty"`
}
