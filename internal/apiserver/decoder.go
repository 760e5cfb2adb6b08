// Package apiserver does offline what kube-apiserver and the built-in controllers do to an object before a policy or a
// quota sees it: decoding, defaulting, the mutating admission plugins, and making a Pod from a template.
//
// It edits unstructured objects in place, because that is the form that the engines read and a round trip through the
// Go types would cost more than judging the object. The Go types of k8s.io/api still supply the schema.
package apiserver

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/lockstep/lockstep/internal/diag"
)

// object is a JSON object inside a Kubernetes object.
type object = map[string]any

// Fault says what is wrong with a field.
type Fault int

// The faults. Only an UnknownField may be harmless: it can come from a Kubernetes newer than this program.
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

	known map[string]field // beside an unknown field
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

// Decoder knows the schemas of the built-in kinds. It is safe for concurrent use.
type Decoder struct {
	kinds sync.Map // schema.GroupVersionKind to *shape

	building sync.Mutex
	shapes   *shapes
}

// NewDecoder returns a Decoder. Schemas are built on first use.
func NewDecoder() *Decoder {
	return &Decoder{shapes: newShapes()}
}

// Decode gives an object the form that it has once the server has read and defaulted it: quantities in canonical form,
// empty and unknown fields gone, defaults set. Of a custom kind, only the metadata has a known schema.
func (d *Decoder) Decode(u *unstructured.Unstructured) []Problem {
	var w walker
	w.object(u.Object, d.shapeOf(u.GroupVersionKind()))
	slices.SortFunc(w.problems, func(a, b Problem) int { return slices.Compare(a.Path, b.Path) })
	for i, p := range w.problems[:min(len(w.problems), mostShown)] {
		if p.known != nil {
			w.problems[i].Fix = diag.Suggest(p.Path[len(p.Path)-1], slices.Collect(maps.Keys(p.known)))
		}
	}
	return w.problems
}

// customResource is what every custom kind has in common.
type customResource struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
}

func (d *Decoder) shapeOf(kind schema.GroupVersionKind) *shape {
	if known, ok := d.kinds.Load(kind); ok {
		return known.(*shape)
	}
	d.building.Lock()
	defer d.building.Unlock()
	goType, builtIn := scheme.Scheme.AllKnownTypes()[kind]
	if !builtIn {
		goType = reflect.TypeFor[customResource]()
	}
	s := d.shapes.of(goType)
	d.kinds.Store(kind, s)
	return s
}

// Miscased finds the step of a path that an object spells in another case, where no schema is at hand to say so.
func Miscased(u *unstructured.Unstructured, path []string) []Problem {
	var w walker
	current := u.Object
	for _, step := range path {
		for key := range current {
			if key != step && strings.EqualFold(key, step) {
				w.push(key)
				w.miscased(step)
				w.pop()
			}
		}
		w.push(step)
		current, _ = current[step].(object)
	}
	return w.problems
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
