package lint

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/lockstep/lockstep/internal/diag"
)

// shape is what is known of a value: the Go types of the Kubernetes API that it may be an instance of.
type shape struct {
	types []reflect.Type
	// text is set for a string constant, which may be used as a key.
	text *string
}

// unknownType stands among a shape's types for a value that could be anything.
type unknownType struct{}

func unknown() shape { return shapeOf(reflect.TypeFor[unknownType]()) }

func shapeOf(t reflect.Type) shape {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	// Such a type, a quantity or a raw extension, looks nothing in JSON like it does in Go.
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()) {
		return unknown()
	}
	return shape{types: []reflect.Type{t}}
}

func (s shape) or(other shape) shape {
	union := slices.Clone(s.types)
	for _, t := range other.types {
		if !slices.Contains(union, t) {
			union = append(union, t)
		}
	}
	return shape{types: union}
}

func (s shape) list() shape {
	var lists shape
	for _, t := range s.types {
		lists.types = append(lists.types, reflect.SliceOf(t))
	}
	return lists
}

// element is the shape of a list's items, or with mapValues also of a map's values.
func (s shape) element(mapValues bool) shape {
	var elements shape
	for _, t := range s.types {
		if t.Kind() == reflect.Slice || mapValues && t.Kind() == reflect.Map {
			elements = elements.or(shapeOf(t.Elem()))
		} else {
			elements = elements.or(unknown())
		}
	}
	return elements
}

// field is the shape under a key. If no type of s can have the key, it also gives the fix, and false.
func (s shape) field(name string) (result shape, fix string, ok bool) {
	var choices []string
	for _, t := range s.types {
		switch {
		case t == reflect.TypeFor[unknownType]():
			result = result.or(unknown())
		case t == reflect.TypeFor[corev1.ResourceList]() && isMisspeltResource(name):
			choices = append(choices, usualResources()...)
		case t.Kind() == reflect.Map:
			result = result.or(shapeOf(t.Elem()))
		case t.Kind() == reflect.Struct:
			for key, fieldType := range jsonFields(t) {
				if choices = append(choices, key); key == name {
					result = result.or(shapeOf(fieldType))
				}
			}
		}
	}
	if len(result.types) > 0 || len(s.types) == 0 {
		return result, "", true
	}
	slices.Sort(choices)
	return unknown(), diag.Suggest(name, slices.Compact(choices)), false
}

func usualResources() []string { return []string{"cpu", "memory", "storage", "ephemeral-storage"} }

// isMisspeltResource tells a slip from a name that is merely rare: a resource list can have any key.
func isMisspeltResource(name string) bool {
	return !slices.Contains(usualResources(), name) && diag.Nearest(name, usualResources()) != ""
}

func jsonFields(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for field := range t.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case key == "" && field.Anonymous && field.Type.Kind() == reflect.Struct:
			for inner, innerType := range jsonFields(field.Type) {
				fields[inner] = innerType
			}
		case key != "" && key != "-":
			fields[key] = field.Type
		}
	}
	for _, key := range newerFields(t) {
		fields[key] = reflect.TypeFor[unknownType]()
	}
	return fields
}

// newerFields names those that Kubernetes has added since the release of our Go types, and that shipped policies read.
func newerFields(t reflect.Type) []string {
	switch t {
	case reflect.TypeFor[corev1.Container](), reflect.TypeFor[corev1.EphemeralContainerCommon]():
		return []string{"hostCgroupNamespace"} // 1.38
	case reflect.TypeFor[corev1.SecurityContext]():
		return []string{"cgroupOptions"} // 1.38
	default:
		return nil
	}
}
