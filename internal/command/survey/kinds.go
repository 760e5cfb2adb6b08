package survey

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/builtin"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/workload"
)

// UnknownKind is a custom kind that owns running Pods, and that the values do not know. Rules judge those Pods, but not
// the object that somebody applied.
type UnknownKind struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
	Pods  int    `json:"pods"`
	// Preset is the entry of `workloads` that has the kind, if there is one.
	Preset string `json:"preset,omitempty"`
}

// Advice says how to bring the kind under the rules.
func (k UnknownKind) Advice() string {
	if k.Preset != "" {
		return "add the preset " + k.Preset + " to workloads"
	}
	return "define it under workloads"
}

// ownerTally counts running Pods by the kind that owns them, itself or through a ReplicaSet.
type ownerTally struct {
	presets map[schema.GroupKind]string
	// marks has, by the key of a label, the kind whose Pods carry it.
	marks map[string]schema.GroupKind
	pods  map[schema.GroupKind]int
	// setPods and setOwners are by a ReplicaSet's namespace and name.
	setPods   map[[2]string]int
	setOwners map[[2]string]schema.GroupKind
}

func newOwnerTally(values *render.Resolved) *ownerTally {
	o := &ownerTally{
		presets: map[schema.GroupKind]string{}, marks: map[string]schema.GroupKind{}, pods: map[schema.GroupKind]int{},
		setPods: map[[2]string]int{}, setOwners: map[[2]string]schema.GroupKind{},
	}
	for preset, kinds := range workload.Presets() {
		for _, d := range kinds {
			o.presets[groupKind(d)], o.marks[d.OwnerLabel] = preset, groupKind(d)
		}
	}
	for _, k := range values.Workloads {
		o.marks[k.OwnerLabel] = groupKind(k.Definition)
	}
	return o
}

func groupKind(d workload.Definition) schema.GroupKind {
	return schema.GroupKind{Group: d.Group, Kind: d.Kind.Kind}
}

// add takes a running Pod or a ReplicaSet.
func (o *ownerTally) add(object *unstructured.Unstructured) {
	controller := metav1.GetControllerOf(object)
	if controller == nil {
		return
	}
	kind := schema.FromAPIVersionAndKind(controller.APIVersion, controller.Kind).GroupKind()
	if object.GetKind() == "ReplicaSet" {
		o.setOwners[[2]string{object.GetNamespace(), object.GetName()}] = kind
		return
	}
	for key := range object.GetLabels() {
		kind = cmp.Or(o.marks[key], kind)
	}
	if kind == (schema.GroupKind{Group: "apps", Kind: "ReplicaSet"}) {
		o.setPods[[2]string{object.GetNamespace(), controller.Name}]++
	} else {
		o.pods[kind]++
	}
}

func (o *ownerTally) unknown(values *render.Resolved) []UnknownKind {
	pods := maps.Clone(o.pods)
	for set, count := range o.setPods {
		pods[o.setOwners[set]] += count
	}
	known := slices.Clone(values.Workloads)
	for _, rule := range values.Rules {
		known = append(known, rule.Kinds...)
	}
	all := []UnknownKind{}
	for kind, count := range pods {
		_, isBuiltIn := builtin.ByKind(kind)
		isKnown := slices.ContainsFunc(known, func(k render.Kind) bool { return k.PodTemplate != nil && groupKind(k.Definition) == kind })
		if kind.Group != "" && !isBuiltIn && !isKnown {
			all = append(all, UnknownKind{kind.Group, kind.Kind, count, o.presets[kind]})
		}
	}
	slices.SortFunc(all, func(a, b UnknownKind) int { return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind)) })
	return all
}
