// Package apiserver does offline what kube-apiserver and the built-in controllers do to an object before a policy or a
// quota sees it: decoding, defaulting, the mutating admission plugins, and making a Pod from a template.
//
// It edits unstructured objects in place, because that is the form that the engines read.
package apiserver

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	kjson "sigs.k8s.io/json"
)

// object is a JSON object inside a Kubernetes object.
type object = map[string]any

// Fault says what is wrong with a field.
type Fault int

// The faults. Only an UnknownField may be harmless: it is one that the release, or this program, does not have yet.
const (
	UnknownField Fault = iota
	MiscasedField
	BadValue
	BadQuantity
)

// Problem is a field that the server would drop or refuse. Decode removes it, or zeroes it if it is a quantity.
type Problem struct {
	Fault Fault
	Path  []string // list indices in decimal
	Text  string
	Fix   string
}

// Refuses reports whether the object cannot be taken as it is meant.
func (p Problem) Refuses() bool { return p.Fault != UnknownField }

// mostShown bounds the work on one object: finding a problem's place and its fix costs more than finding the problem.
const mostShown = 50

// Foremost returns the problems worth showing: all, or of very many the first, with those that refuse before the rest.
func Foremost(problems []Problem) []Problem {
	if len(problems) <= mostShown {
		return problems
	}
	refusing := slices.DeleteFunc(slices.Clone(problems), func(p Problem) bool { return !p.Refuses() })
	return append(refusing, slices.DeleteFunc(slices.Clone(problems), Problem.Refuses)...)[:mostShown]
}

// Decoder reads objects as a server of one release does. It is safe for concurrent use.
type Decoder struct{ Release Release }

// NewDecoder returns a Decoder for the newest release.
func NewDecoder() *Decoder { return &Decoder{} }

// Decode gives an object the form that it has once the server has read and defaulted it: quantities in canonical form,
// empty, unknown and disabled fields gone, defaults set. Of a custom kind, only the metadata has a known schema.
func (d *Decoder) Decode(u *unstructured.Unstructured) []Problem {
	if goType, builtIn := scheme.Scheme.AllKnownTypes()[u.GroupVersionKind()]; builtIn {
		problems := append(d.Release.findDropped(u), d.decode(u.Object, goType)...)
		d.Release.drop(u)
		return problems
	}
	known := object{"metadata": u.Object["metadata"]}
	problems := append(Miscased(u, []string{"metadata"}), d.decode(known, reflect.TypeFor[customResource]())...)
	maps.Copy(u.Object, known)
	return problems
}

// customResource is what every custom kind has in common.
type customResource struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
}

// decode passes fields through a Go type.
func (d *Decoder) decode(fields object, goType reflect.Type) []Problem {
	var found diagnosis
	typed := reflect.New(goType)
	data, err := json.Marshal(fields)
	if err != nil || !decodesCleanly(data, typed.Interface()) {
		found.mend(fields, goType, nil)
		typed = reflect.New(goType)
		err = decodeInto(fields, typed.Interface())
	}
	var decoded object
	if err == nil {
		d.setDefaults(typed)
		decoded, err = runtime.DefaultUnstructuredConverter.ToUnstructured(typed.Interface())
	}
	if err != nil {
		return append(found, Problem{Fault: BadValue, Text: err.Error()})
	}
	clear(fields)
	maps.Copy(fields, decoded)
	return found
}

// decodesCleanly is the server's strict decoding. It does not try where a string, if it is a quantity, would stall that.
func decodesCleanly(data []byte, into any) bool {
	for text := range bytes.SplitSeq(data, []byte(`"`)) {
		if isHugeNumber(text) {
			return false
		}
	}
	unknown, err := kjson.UnmarshalStrict(data, into, kjson.DisallowUnknownFields)
	return err == nil && len(unknown) == 0
}

func decodeInto(value, into any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return kjson.UnmarshalCaseSensitivePreserveInts(data, into)
}

// Miscased finds the step of a path that an object spells in another case, where no schema is at hand to say so.
func Miscased(u *unstructured.Unstructured, path []string) []Problem {
	var found diagnosis
	current := u.Object
	for i, step := range path {
		for key := range current {
			if key != step && strings.EqualFold(key, step) {
				found.miscased(slices.Concat(path[:i], []string{key}), step)
			}
		}
		current, _ = current[step].(object)
	}
	return found
}

// FieldName writes a path as Kubernetes does: spec.containers[0].name.
func FieldName(path []string) string {
	var name strings.Builder
	for i, step := range path {
		switch {
		case step != "" && strings.Trim(step, "0123456789") == "":
			fmt.Fprintf(&name, "[%s]", step)
		case step == "" || strings.ContainsFunc(step, func(r rune) bool { return r <= ' ' || r > '~' || r == '.' }):
			fmt.Fprintf(&name, "[%q]", step)
		case i > 0:
			name.WriteString("." + step)
		default:
			name.WriteString(step)
		}
	}
	return name.String()
}
