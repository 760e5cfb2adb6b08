package render

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/workload"
)

// Exception excuses some objects from some rules. Every list or mapping that is not empty narrows it.
//
// Its methods say which exception is meant, for a report. What is admitted is for the engines to say.
type Exception struct {
	Name   string   `json:"name"`
	Reason string   `json:"reason"`
	Rules  []string `json:"rules"`
	// Namespaces has both names and patterns.
	Namespaces  []string          `json:"namespaces"`
	Tiers       []string          `json:"tiers"`
	Names       []string          `json:"names"`
	Labels      map[string]string `json:"labels"`
	Containers  []string          `json:"containers"`
	Validations []string          `json:"validations"`
	// Until is as written, and Ends the first moment at which the exception no longer holds. It is zero if there is none.
	Until string    `json:"until"`
	Ends  time.Time `json:"ends"`
	// AsIs says that an update is excused only if it leaves alone what the validations read.
	AsIs bool `json:"asIs"`
	// With neither Params nor Action it is a waiver. Params is only what the exception sets itself.
	Params json.RawMessage `json:"params"`
	Action string          `json:"action"`
}

// AppliesIn reports whether the exception is for a namespace.
func (e Exception) AppliesIn(namespace Namespace) bool {
	return (len(e.Namespaces) == 0 || matchesAny(e.Namespaces, namespace.Name)) && (len(e.Tiers) == 0 || slices.Contains(e.Tiers, namespace.Tier))
}

// Waives reports whether the exception has neither params nor an action.
func (e Exception) Waives() bool {
	return e.Action == "" && (len(e.Params) == 0 || string(e.Params) == "null")
}

// Ended reports whether the exception no longer holds at a moment.
func (e Exception) Ended(now time.Time) bool { return !e.Ends.IsZero() && !now.Before(e.Ends) }

// Selects reports whether the exception is for this rule, and the object has one of its names, all of its labels and
// one of its containers.
func (e Exception) Selects(rule Rule, object *unstructured.Unstructured) bool {
	names := rule.WorkloadNames(object)
	named := slices.ContainsFunc(e.Names, func(name string) bool {
		return slices.Contains(names, name) || len(name) > cutLength && slices.Contains(names, name[:cutLength])
	})
	return slices.Contains(e.Rules, rule.Name) && (len(e.Names) == 0 || named) &&
		(HasLabels(object.GetLabels(), e.Labels) || HasLabels(rule.templateLabels(object), e.Labels)) &&
		(len(e.Containers) == 0 || slices.ContainsFunc(rule.containerNames(object), func(name string) bool { return slices.Contains(e.Containers, name) }))
}

// WorkloadNames lists the names by which an exception can mean an object: its own, its controller's, and that of the
// workload which its controller was made from. The last is the one that people wrote. A Job goes by its Pods' names.
func (r Rule) WorkloadNames(object *unstructured.Unstructured) []string {
	names := []string{object.GetName()}
	owner := metav1.GetControllerOf(object)
	if r.JudgesWorkloads && object.GetKind() == "Job" && object.GroupVersionKind().Group == "batch" {
		return slices.Compact(append(names, r.stem("Job", object.GetName())))
	} else if owner == nil {
		return names
	}
	names = append(names, owner.Name)
	for _, label := range []string{"pod-template-hash", "rollouts-pod-template-hash"} {
		if stem, cut := strings.CutSuffix(owner.Name, "-"+object.GetLabels()[label]); cut && owner.Kind == "ReplicaSet" {
			return append(names, stem)
		}
	}
	names = append(names, r.stem(owner.Kind, owner.Name))
	if len(owner.Name) == 63 && (owner.Kind == "GameServer" || owner.Kind == "GameServerSet") {
		cut := owner.Name[:cutLength]
		names = append(names, cut, cutSuffix.ReplaceAllString(cut, ""))
	}
	return slices.Compact(names)
}

// Kubernetes cuts a name at cutLength before it adds five characters. cutSuffix is what may be left of an earlier five.
const cutLength = 58

var cutSuffix = regexp.MustCompile(`-[bcdfghj-np-tv-xz24-9]{0,5}$`)

// stem is an object's name without what a controller added to a workload's.
func (r Rule) stem(kind, name string) string {
	suffix, err := regexp.Compile(r.NameSuffixes[kind])
	if err != nil {
		return name
	}
	return strings.TrimSuffix(name, suffix.FindString(name))
}

// template gives an object's Pod template, the object itself if it is a Pod, or nil. Nothing may have validated it.
func (r Rule) template(object *unstructured.Unstructured) map[string]any {
	var kinds []workload.Kind
	if r.JudgesWorkloads {
		kinds = workload.Builtin()
	}
	for _, kind := range r.Kinds {
		kinds = append(kinds, kind.Kind)
	}
	for _, kind := range kinds {
		if kind.Group == object.GroupVersionKind().Group && kind.Kind == object.GetKind() && kind.PodTemplate != nil {
			found, _, _ := unstructured.NestedFieldNoCopy(object.Object, kind.PodTemplate...)
			template, _ := found.(map[string]any)
			return template
		}
	}
	if object.GetKind() == "Pod" {
		return object.Object
	}
	return nil
}

func (r Rule) templateLabels(object *unstructured.Unstructured) map[string]string {
	given, _, _ := unstructured.NestedFieldNoCopy(r.template(object), "metadata", "labels")
	labels, _ := given.(map[string]any)
	found := map[string]string{}
	for key, value := range labels {
		if text, isText := value.(string); isText {
			found[key] = text
		}
	}
	return found
}

func (r Rule) containerNames(object *unstructured.Unstructured) []string {
	var names []string
	for _, key := range []string{"containers", "initContainers", "ephemeralContainers"} {
		given, _, _ := unstructured.NestedFieldNoCopy(r.template(object), "spec", key)
		containers, _ := given.([]any)
		for _, container := range containers {
			fields, _ := container.(map[string]any)
			name, _ := fields["name"].(string)
			names = append(names, name)
		}
	}
	return names
}
