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
	// With neither Params nor Action it is a waiver. Params is only what the exception sets itself.
	Params json.RawMessage `json:"params"`
	Action string          `json:"action"`
}

// AppliesIn reports whether the exception is for a namespace.
func (e Exception) AppliesIn(namespace Namespace) bool {
	return (len(e.Namespaces) == 0 || matchesAny(e.Namespaces, namespace.Name)) && (len(e.Tiers) == 0 || slices.Contains(e.Tiers, namespace.Tier))
}

// Ended reports whether the exception no longer holds at a moment.
func (e Exception) Ended(now time.Time) bool { return !e.Ends.IsZero() && !now.Before(e.Ends) }

// Selects reports whether the exception is for this rule, and the object has one of its names and all of its labels.
func (e Exception) Selects(rule Rule, object *unstructured.Unstructured) bool {
	named := slices.ContainsFunc(rule.WorkloadNames(object), func(name string) bool { return slices.Contains(e.Names, name) })
	return slices.Contains(e.Rules, rule.Name) && (len(e.Names) == 0 || named) &&
		(hasLabels(object.GetLabels(), e.Labels) || hasLabels(rule.templateLabels(object), e.Labels))
}

// WorkloadNames lists the names by which an exception can mean an object: its own, its controller's, and that of the
// workload which its controller was made from. The last is the one that people wrote.
func (r Rule) WorkloadNames(object *unstructured.Unstructured) []string {
	names := []string{object.GetName()}
	owner := metav1.GetControllerOf(object)
	if owner == nil {
		return names
	}
	suffix := ""
	if owner.Kind == "ReplicaSet" {
		hash, found := object.GetLabels()["pod-template-hash"]
		if !found {
			hash = object.GetLabels()["rollouts-pod-template-hash"]
		}
		suffix = "-" + hash
	} else if pattern, err := regexp.Compile(r.NameSuffixes[owner.Kind]); err == nil {
		suffix = pattern.FindString(owner.Name)
	}
	return slices.Compact(append(names, owner.Name, strings.TrimSuffix(owner.Name, suffix)))
}

func (r Rule) templateLabels(object *unstructured.Unstructured) map[string]string {
	var kinds []workload.Kind
	if r.JudgesWorkloads {
		kinds = workload.Builtin()
	}
	for _, kind := range r.Kinds {
		kinds = append(kinds, kind.Kind)
	}
	found := map[string]string{}
	for _, kind := range kinds {
		if kind.Group == object.GroupVersionKind().Group && kind.Kind == object.GetKind() && kind.PodTemplate != nil {
			// Nothing may have validated a custom kind's template.
			given, _, _ := unstructured.NestedFieldNoCopy(object.Object, slices.Concat(kind.PodTemplate, []string{"metadata", "labels"})...)
			labels, _ := given.(map[string]any)
			for key, value := range labels {
				if text, isText := value.(string); isText {
					found[key] = text
				}
			}
		}
	}
	return found
}
