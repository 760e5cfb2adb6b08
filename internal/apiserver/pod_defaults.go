package apiserver

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const containerContext = "containerSecurityContext"

// Leaf is a place in a Pod that podDefaults fill whole or not at all.
type Leaf struct {
	// Container is empty for a field of the Pod itself.
	Container string
	// Path is as in podDefaults, and ends in empty steps. A toleration's second step is the toleration, as JSON.
	Path [3]string
}

// Leaves gives what a Pod has of all that can be defaulted, each value as JSON. The tolerations that Kubernetes adds are left out.
func Leaves(pod *unstructured.Unstructured) map[Leaf]string {
	spec, leaves := at(pod.Object, "spec"), map[Leaf]string{}
	var add func(leaf Leaf, depth int, key string, value any)
	add = func(leaf Leaf, depth int, key string, value any) {
		leaf.Path[depth] = key
		if fields, isMap := value.(object); isMap && depth+1 < len(leaf.Path) && !strings.HasSuffix(key, "Profile") {
			for inner, value := range fields {
				add(leaf, depth+1, inner, value)
			}
		} else if value != nil && leaf.Path[1] != "windowsOptions" {
			leaves[leaf] = asJSON(value)
		}
	}
	for _, key := range []string{"nodeSelector", "runtimeClassName", "hostUsers", "securityContext"} {
		add(Leaf{}, 0, key, spec[key])
	}
	for container := range containers(spec) {
		add(Leaf{Container: fmt.Sprint(container["name"])}, 0, containerContext, container["securityContext"])
	}
	for toleration := range each(spec, "tolerations") {
		if key, _ := toleration["key"].(string); !strings.HasPrefix(key, "node.kubernetes.io/") {
			leaves[Leaf{Path: [3]string{"tolerations", asJSON(toleration)}}] = asJSON(toleration)
		}
	}
	return leaves
}

func asJSON(value any) string {
	text, _ := json.Marshal(value) // it was read from JSON
	return string(text)
}

// Lacks names, in order, the keys of podDefaults under which a Pod lacks a value that another has.
func Lacks(pod, other *unstructured.Unstructured) []string {
	has, keys := Leaves(pod), map[string]bool{}
	for leaf, value := range Leaves(other) {
		if has[leaf] != value {
			keys[leaf.Path[0]] = true
		}
	}
	return slices.Sorted(maps.Keys(keys))
}

// NewContradictions describes the fields that cannot go together in a decoded Pod, but could before it got its defaults.
func (e *Environment) NewContradictions(before, after *unstructured.Unstructured) []string {
	known := e.contradictions(before)
	return slices.DeleteFunc(e.contradictions(after), func(text string) bool { return slices.Contains(known, text) })
}

// contradictions mirrors the checks of ValidatePodSpec (1.34), the RuntimeClass plugin and the kubelet that a default can fail.
func (e *Environment) contradictions(pod *unstructured.Unstructured) (found []string) {
	spec := at(pod.Object, "spec")
	add := func(holds bool, format string, args ...any) {
		if holds {
			found = append(found, fmt.Sprintf(format, args...))
		}
	}
	ownUsers := spec["hostUsers"] == false
	for _, key := range []string{"hostNetwork", "hostPID", "hostIPC"} {
		add(ownUsers && spec[key] == true, "%s cannot go with hostUsers: false", key)
	}
	for container := range containers(spec) {
		name, context := container["name"], at(container, "securityContext")
		added, _ := at(context, "capabilities")["add"].([]any)
		confined := context["allowPrivilegeEscalation"] == false
		add(confined && context["privileged"] == true, "container %q cannot be privileged with allowPrivilegeEscalation: false", name)
		add(confined && slices.Contains(added, any("CAP_SYS_ADMIN")), "container %q cannot add CAP_SYS_ADMIN with allowPrivilegeEscalation: false", name)
		add(ownUsers && container["volumeDevices"] != nil, "container %q cannot have volumeDevices with hostUsers: false", name)
		add(!ownUsers && context["procMount"] == "Unmasked", "container %q cannot have procMount: Unmasked without hostUsers: false", name)
		inForce := object{}
		maps.Copy(inForce, at(spec, "securityContext"))
		maps.Copy(inForce, context)
		add(inForce["runAsNonRoot"] == true && inForce["runAsUser"] == int64(0), "container %q cannot start as user 0 with runAsNonRoot: true", name)
	}
	if at(spec, "os")["name"] == "windows" {
		for leaf := range Leaves(pod) {
			forLinux := leaf.Path[0] == "hostUsers" || strings.HasSuffix(leaf.Path[0], "Context") && leaf.Path[1] != "runAsNonRoot"
			add(forLinux, "a Windows Pod cannot have %s", strings.TrimSuffix(leaf.Path[0]+"."+leaf.Path[1], "."))
		}
	}
	class, _ := spec["runtimeClassName"].(string)
	for label, value := range at(e.runtimeClasses[class], "scheduling", "nodeSelector") {
		selected := at(spec, "nodeSelector")[label]
		add(selected != nil && selected != value, "the nodeSelector has %s: %v, but the RuntimeClass %s needs %v", label, selected, class, value)
	}
	slices.Sort(found)
	return slices.Compact(found)
}
