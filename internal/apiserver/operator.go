package apiserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
)

// fieldAt gives nil for an empty path, as for one that leads nowhere.
func fieldAt(u *unstructured.Unstructured, path []string) any {
	if len(path) == 0 {
		return nil
	}
	return at(u.Object, path[:len(path)-1]...)[path[len(path)-1]]
}

func (w Workload) isStopped(u *unstructured.Unstructured) bool {
	if w.Custom.Stopped == nil {
		return false
	}
	now, err := json.Marshal(fieldAt(u, w.Custom.Stopped.Path))
	return err == nil && strings.Trim(string(now), `"`) == strings.Trim(string(w.Custom.Stopped.Value.Raw), `"`)
}

// rolls reports whether a custom kind's controller would make other Pods after a change.
func (w Workload) rolls(a, b *unstructured.Unstructured) bool {
	paths := w.Custom.RollsOn
	if paths == nil {
		paths = [][]string{w.Template}
	}
	return slices.ContainsFunc(slices.Concat(paths, [][]string{w.Custom.PodPatches}), func(path []string) bool {
		return !isRespelt(fieldAt(a, path), fieldAt(b, path), false)
	})
}

// isRespelt reports whether two values are equal, but for empty values and the spelling of quantities.
func isRespelt(a, b any, isAmount bool) bool {
	mapA, aIsMap := a.(object)
	mapB, bIsMap := b.(object)
	listA, aIsList := a.([]any)
	listB, bIsList := b.([]any)
	switch {
	case (aIsMap || a == nil) && (bIsMap || b == nil):
		return !slices.ContainsFunc(slices.AppendSeq(slices.Collect(maps.Keys(mapA)), maps.Keys(mapB)), func(key string) bool {
			return !isRespelt(mapA[key], mapB[key], isAmount || key == "resources" || key == "overhead" || key == "emptyDir")
		})
	case (aIsList || a == nil) && (bIsList || b == nil):
		return slices.EqualFunc(listA, listB, func(a, b any) bool { return isRespelt(a, b, isAmount) })
	case isAmount:
		x, errA := resource.ParseQuantity(fmt.Sprint(a))
		y, errB := resource.ParseQuantity(fmt.Sprint(b))
		if errA == nil && errB == nil {
			return x.Equal(y)
		}
	}
	return reflect.DeepEqual(a, b)
}

// complete gives a Pod what the controller of a custom kind adds to the template.
func (w Workload) complete(pod, owner *unstructured.Unstructured) {
	spec := at(pod.Object, "spec")
	for key, value := range w.Custom.PodLabels {
		fillFrom(at(pod.Object, "metadata"), "labels", object{key: value})
	}
	if fills := w.Custom.Fills; fills != nil {
		if name, _ := spec["serviceAccountName"].(string); name == "" && fills.ServiceAccountName != "" {
			spec["serviceAccountName"] = fills.ServiceAccountName
		}
		if spec["automountServiceAccountToken"] == nil && fills.AutomountServiceAccountToken != nil {
			spec["automountServiceAccountToken"] = *fills.AutomountServiceAccountToken
		}
	}
	if server, isMap := fieldAt(owner, w.Custom.AgonesSpec).(object); isMap {
		addAgonesPorts(spec, server)
	}
	w.inject(spec)
}

// addAgonesPorts mirrors GameServer.Pod in Agones 1.60. A host port that the controller picks is left out, since only its
// own settings show from which range.
func addAgonesPorts(spec, server object) {
	for port := range each(server, "ports") {
		if port["portPolicy"] == "None" || port["hostPort"] == nil {
			continue
		}
		ofPort, _ := port["container"].(string)
		ofServer, _ := server["container"].(string)
		for c := range containers(spec) {
			if name := cmp.Or(ofPort, ofServer); c["name"] == name || name == "" && isFirstApp(spec, c) {
				appendTo(c, "ports", object{"hostPort": port["hostPort"], "containerPort": cmp.Or(port["containerPort"], port["hostPort"])})
			}
		}
	}
}

func isFirstApp(spec, container object) bool {
	for first := range each(spec, "containers") {
		return reflect.DeepEqual(first["name"], container["name"])
	}
	return false
}

// inject adds the controller's containers, unless the template has one of that name. They go last, so that a problem's
// index is still the template's.
func (w Workload) inject(spec object) {
	for _, container := range w.Custom.Injected {
		list := "containers"
		if container.RestartPolicy != nil && *container.RestartPolicy == corev1.ContainerRestartPolicyAlways {
			list = "initContainers"
		}
		written := slices.ContainsFunc(slices.Collect(containers(spec)), func(c object) bool { return c["name"] == container.Name })
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&container) // a Container always converts
		// Anything but a list is left for the decoder to refuse.
		if present, isList := spec[list].([]any); err == nil && !written && (isList || spec[list] == nil) {
			spec[list] = append(present, fields)
		}
	}
}

// PatchedPods returns the Pods into which the controller merges a patch, not yet decoded. Equal patches give one Pod.
func (w Workload) PatchedPods(u *unstructured.Unstructured) (pods []*unstructured.Unstructured, problems []Problem) {
	patches, _ := fieldAt(u, w.Custom.PodPatches).([]any)
	seen := map[string]bool{}
	for i, item := range patches {
		pod := w.Pod(u)
		patch, isMap := runtime.DeepCopyJSONValue(item).(object)
		text := fmt.Sprint(patch)
		if pod == nil || !isMap || seen[text] {
			continue
		}
		seen[text] = true
		merged, err := strategicpatch.StrategicMergeMapPatch(pod.Object, patch, corev1.Pod{})
		if err != nil {
			path := slices.Concat(w.Custom.PodPatches, []string{fmt.Sprint(i)})
			problems = append(problems, Problem{Fault: BadValue, Path: path, Text: fmt.Sprintf("%s cannot be merged into the Pod: %v", FieldName(path), err)})
			continue
		}
		pods = append(pods, &unstructured.Unstructured{Object: merged})
	}
	return pods, problems
}

// TemplateRef gives the kind and the name of the workload from which an object takes its template, if it has none itself.
func (w Workload) TemplateRef(u *unstructured.Unstructured) (target *unstructured.Unstructured, found bool) {
	ref, isMap := fieldAt(u, w.Custom.TemplateRef).(object)
	if !isMap || at(at(u.Object, w.Template...), "spec")["containers"] != nil {
		return nil, false
	}
	return &unstructured.Unstructured{Object: object{
		"apiVersion": ref["apiVersion"], "kind": ref["kind"], "metadata": object{"name": ref["name"], "namespace": u.GetNamespace()},
	}}, true
}
