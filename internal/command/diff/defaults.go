package diff

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/render"
)

func compareDefaults(side string, before, after corev1.ResourceList, d chartmeta.Direction) []finding {
	return compareAmounts("The default "+side+".", before, after, d)
}

// compareContainerDefaults is about a container that states nothing. A limit caps what it may use, and a request takes up
// its namespace's quota and its node. A default also spares it the refusal of a quota that requires the value.
func compareContainerDefaults(before, after render.Allowance) (found []finding) {
	for _, side := range []struct {
		name, more    string
		before, after corev1.ResourceList
	}{
		{"requests", chartmeta.Tightens, before.ContainerDefaults.Requests, after.ContainerDefaults.Requests},
		{"limits", chartmeta.Loosens, before.ContainerDefaults.Limits, after.ContainerDefaults.Limits},
	} {
		for _, name := range keysOf(side.before, side.after) {
			old, had := side.before[name]
			amount, has := side.after[name]
			if had && has && old.Equal(amount) {
				continue
			}
			d := chartmeta.Direction{More: side.more, Key: chartmeta.Tightens}
			if requires(before.Quota, side.name, name) && requires(after.Quota, side.name, name) {
				d.Key = chartmeta.Both
			}
			found = append(found, compareDefaults(side.name, only(side.before, name), only(side.after, name), d)...)
		}
	}
	return found
}

func requires(quota corev1.ResourceList, side string, name corev1.ResourceName) bool {
	_, has := withLongKeys(quota)[corev1.ResourceName(side)+"."+name]
	return has && (name == corev1.ResourceCPU || name == corev1.ResourceMemory)
}

func only(amounts corev1.ResourceList, name corev1.ResourceName) corev1.ResourceList {
	if amount, has := amounts[name]; has {
		return corev1.ResourceList{name: amount}
	}
	return nil
}

// comparePodDefaults is about the nodes on which a Pod can run: a selector allows fewer, and a toleration more. The other
// defaults have no direction.
func comparePodDefaults(before, after *render.PodDefaults) (found []finding) {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	old, current := podDefaultsOf(before), podDefaultsOf(after)
	found = parameter{Direction: chartmeta.Direction{More: chartmeta.Both, Key: chartmeta.Tightens}}.
		compareMappings("The Pod default nodeSelector.", old.NodeSelector, current.NodeSelector)
	found = append(found, parameter{Direction: chartmeta.Direction{More: chartmeta.Loosens}}.
		compareLists("The list of default tolerations", each(old.Tolerations, tolerationText), each(current.Tolerations, tolerationText))...)
	old.NodeSelector, old.Tolerations, current.NodeSelector, current.Tolerations = nil, nil, nil, nil
	return append(found, compareLeaves("The Pod default ", flatten(old, anyOrder), flatten(current, anyOrder), unknown)...)
}

func podDefaultsOf(defaults *render.PodDefaults) render.PodDefaults {
	if defaults == nil {
		return render.PodDefaults{}
	}
	return *defaults
}

// tolerationText has the fields that are set, as in effect=NoSchedule;key=spot. Equal is the operator where none is.
func tolerationText(t corev1.Toleration) string {
	if t.Operator == corev1.TolerationOpEqual {
		t.Operator = ""
	}
	fields := flatten(t, inOrder)
	return strings.Join(each(slices.Sorted(maps.Keys(fields)), func(key string) string { return key + "=" + fields[key] }), ";")
}
