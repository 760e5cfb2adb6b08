package check

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A policy names an offending field by steps from the object's root, or from one of these. A step into a list is not an
// index but something that the item holds.
const (
	podStep       = "$pod"
	containerStep = "$container"
)

func inPod(steps []string) bool {
	return len(steps) > 0 && (steps[0] == podStep || steps[0] == containerStep)
}

// origin is where a request's object comes from.
type origin struct {
	via string
	// root is the steps from the document's object to the template that the request's was made from.
	root []string
}

// rebase turns the steps of a request's object into those of the document's.
func (o origin) rebase(steps []string) []string {
	if inPod(steps) || len(steps) == 0 {
		return steps
	}
	return slices.Concat(o.root, steps)
}

// locate gives each violation of one request its place in the document.
func (t *trial) locate(violations []Violation) {
	if t.document.Pos.File == "" {
		return
	}
	object := t.document.Object
	template := t.workloads[object.GroupVersionKind().GroupKind()].Template
	reported := map[string]bool{}
	for i, v := range violations {
		if len(v.field) == 0 && v.container == "" {
			continue
		}
		var start []string
		steps := v.field
		switch {
		case len(steps) == 0:
			start, steps = containerPath(object, template, v.container), nil
		case steps[0] == podStep:
			start, steps = template, steps[1:]
		case steps[0] == containerStep:
			start, steps = containerPath(object, template, v.container), steps[1:]
			if injected := v.container != "" && len(start) == len(template)+1; injected {
				steps = nil
			}
		}
		key := func(path []string) string { return fmt.Sprintf("%s %s %q", v.Rule, v.Validation, path) }
		path := follow(object.Object, start, steps, func(item []string) bool { return reported[key(item)] })
		for end := range path {
			reported[key(path[:end+1])] = true
		}
		violations[i].Pos = t.document.Locate(path...)
	}
}

// containerPath leads to a container or, if there is none of that name, to the Pod's spec.
func containerPath(object *unstructured.Unstructured, template []string, name string) []string {
	spec := slices.Concat(template, []string{"spec"})
	for _, list := range []string{"containers", "initContainers", "ephemeralContainers"} {
		path := slices.Concat(spec, []string{list})
		items, _ := valueAt(object.Object, path).([]any)
		for i, item := range items {
			if name != "" && valueAt(item, []string{"name"}) == name {
				return append(path, strconv.Itoa(i))
			}
		}
	}
	return spec
}

func valueAt(value any, path []string) any {
	for _, step := range path {
		switch typed := value.(type) {
		case map[string]any:
			value = typed[step]
		case []any:
			i, err := strconv.Atoi(step)
			if err != nil || i < 0 || i >= len(typed) {
				return nil
			}
			value = typed[i]
		default:
			return nil
		}
	}
	return value
}

// follow turns steps into a path with indexes, which ends early where a step finds nothing. Of several items that a step
// could mean, it prefers one that has not been reported.
func follow(root map[string]any, start, steps []string, reported func(path []string) bool) []string {
	path := slices.Clone(start)
	for _, step := range steps {
		items, isList := valueAt(root, path).([]any)
		if !isList {
			// A key that decoding has dropped for being empty may still be written down.
			path = append(path, step)
			continue
		}
		var chosen []string
		for i, item := range items {
			if !holds(item, step) {
				continue
			}
			candidate := slices.Concat(path, []string{strconv.Itoa(i)})
			if chosen == nil || reported(chosen) && !reported(candidate) {
				chosen = candidate
			}
		}
		if chosen == nil {
			break
		}
		path = chosen
	}
	return path
}

// holds reports whether an item is what a step means. A toleration's step has several words.
func holds(item any, step string) bool {
	values := scalars(item)
	if fields, isMap := item.(map[string]any); isMap {
		values = scalars(valueAt(fields, []string{"metadata", "name"}))
		for _, value := range fields {
			values = append(values, scalars(value)...)
		}
		if step == "Exists" && fields["key"] != nil {
			return false // it means the toleration with no key
		}
	}
	words := strings.Fields(step)
	return slices.Contains(values, step) || len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(values, word) })
}

// scalars gives a scalar, or those in a list, as text.
func scalars(value any) (texts []string) {
	switch typed := value.(type) {
	case nil, map[string]any:
	case []any:
		for _, item := range typed {
			texts = append(texts, scalars(item)...)
		}
	default:
		texts = []string{fmt.Sprint(value)}
	}
	return texts
}
