package apiserver

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// lateField is a field that servers before a release do not keep with their default feature gates. They do not know it,
// or a DropDisabledFields function clears it before validating admission.
type lateField struct {
	since Release
	// in is a kind, or PodSpec or Container wherever those are. In the path, a list's name stands for its items.
	in, path string
	names    string // of the fields there
}

var lateFields = []lateField{
	{22, "Job", "spec", "completionMode suspend"},
	{22, "Service", "spec", "internalTrafficPolicy allocateLoadBalancerNodePorts loadBalancerClass"},
	{23, "StatefulSet", "spec", "minReadySeconds"},
	{24, "PodSpec", "", "os"},
	{24, "PersistentVolumeClaim", "spec", "dataSourceRef"},
	{25, "CronJob", "spec", "timeZone"},
	{26, "PodSpec", "topologySpreadConstraints", "nodeAffinityPolicy nodeTaintsPolicy"},
	{26, "Job", "spec", "podFailurePolicy"},
	{27, "PodSpec", "", "schedulingGates"},
	{27, "PodSpec", "topologySpreadConstraints", "matchLabelKeys minDomains"},
	{27, "StatefulSet", "spec", "ordinals persistentVolumeClaimRetentionPolicy"},
	{27, "PodDisruptionBudget", "spec", "unhealthyPodEvictionPolicy"},
	{29, "PodSpec", "initContainers", "restartPolicy"},
	{29, "Job", "spec", "podReplacementPolicy backoffLimitPerIndex maxFailedIndexes"},
	{30, "PodSpec", "securityContext", "appArmorProfile"},
	{30, "Container", "securityContext", "appArmorProfile"},
	{31, "Container", "volumeMounts", "recursiveReadOnly"},
	{31, "Job", "spec", "successPolicy"},
	{31, "Service", "spec", "trafficDistribution"},
	{32, "Job", "spec", "managedBy"},
	{33, "PodSpec", "", "hostUsers"},
	{33, "PodSpec", "securityContext", "supplementalGroupsPolicy seLinuxChangePolicy"},
	{33, "Container", "", "resizePolicy"},
	{33, "Container", "securityContext", "procMount"},
	{34, "PodSpec", "", "resources resourceClaims"},
	{34, "Container", "resources", "claims"},
	{34, "PersistentVolumeClaim", "spec", "volumeAttributesClassName"},
	{35, "PodSpec", "", "hostnameOverride"},
	{35, "PodSpec", "volumes", "image"},
	{35, "PodSpec", "containers", "restartPolicy"},
	{35, "Container", "", "restartPolicyRules"},
	{35, "Container", "env.valueFrom", "fileKeyRef"},
	{37, "PodSpec", "volumes.projected.sources", "clusterTrustBundle podCertificate"},
	{37, "StatefulSet", "spec.updateStrategy.rollingUpdate", "maxUnavailable"},
	{Newest + 1, "PodSpec", "", "schedulingGroup"},
	{Newest + 1, "Container", "lifecycle", "stopSignal"},
}

// eachLateField visits the fields of a built-in object that the release does not keep.
func (r Release) eachLateField(u *unstructured.Unstructured, visit func(parent object, path []string)) {
	if u.GetUID() != "" {
		return // a server has stored it, and so has the gates for its fields
	}
	kind := u.GetKind()
	starts := map[string][][]string{kind: {nil}}
	if template := podMakers[u.GroupVersionKind().GroupKind()].Template; template != nil || kind == "Pod" {
		spec := slices.Concat(template, []string{"spec"})
		starts["PodSpec"] = [][]string{spec}
		starts["Container"] = [][]string{slices.Concat(spec, []string{"containers"}), slices.Concat(spec, []string{"initContainers"})}
	}
	if kind == "CronJob" {
		starts["Job"] = [][]string{{"spec", "jobTemplate"}}
	}
	for _, field := range lateFields {
		if !r.before(field.since) {
			continue
		}
		for _, start := range starts[field.in] {
			steps := slices.Concat(start, strings.FieldsFunc(field.path, func(c rune) bool { return c == '.' }))
			follow(u.Object, steps, nil, func(parent object, path []string) {
				for name := range strings.FieldsSeq(field.names) {
					if parent[name] != nil {
						visit(parent, append(path, name))
					}
				}
			})
		}
	}
}

var podMakers = BuiltInWorkloads()

// follow visits the mappings that steps lead to, through every item of each list on the way.
func follow(value any, steps, path []string, visit func(found object, path []string)) {
	switch typed := value.(type) {
	case []any:
		for i, item := range typed {
			follow(item, steps, append(path, strconv.Itoa(i)), visit)
		}
	case object:
		if len(steps) == 0 {
			visit(typed, path)
		} else {
			follow(typed[steps[0]], steps[1:], append(path, steps[0]), visit)
		}
	}
}

// findDropped tells of the fields that are written in vain. It runs before the defaults, which may be such fields too.
func (r Release) findDropped(u *unstructured.Unstructured) (found diagnosis) {
	r.eachLateField(u, func(_ object, path []string) {
		found.add(UnknownField, path, fmt.Sprintf("is dropped by Kubernetes %s with its default feature gates, and is ignored", r), "")
	})
	return found
}

func (r Release) drop(u *unstructured.Unstructured) {
	r.eachLateField(u, func(parent object, path []string) {
		switch name := path[len(path)-1]; name {
		case "procMount":
			parent[name] = "Default"
		case "image":
			clear(parent) // the whole volume goes
			spec := at(u.Object, path[:len(path)-3]...)
			volumes, _ := spec["volumes"].([]any)
			spec["volumes"] = slices.DeleteFunc(slices.Clone(volumes), func(v any) bool { return len(v.(object)) == 0 })
		default:
			delete(parent, name)
		}
	})
}
