package apiserver

import (
	"encoding/json"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
)

type form int

const (
	opaque form = iota // decodes itself, such as a time or embedded JSON: passed through
	structure
	dictionary
	list
	text
	base64Text
	boolean
	integer
	intOrString
	quantity
	milliQuantity // in a ResourceList, which SetDefaults_ResourceList rounds up to thousandths
)

// shape is the schema of a Go API type, in the form that a walk over JSON needs.
type shape struct {
	form     form
	bits     int              // integer
	element  *shape           // dictionary, list
	fields   map[string]field // structure
	always   []field          // the fields that are written even when they are empty
	open     bool             // fields beyond the known ones are kept
	defaults func(object)
}

type field struct {
	name      string
	shape     *shape
	pointer   bool
	omitEmpty bool
}

// shapes builds each type's shape once, which also ends the recursion of types that contain themselves.
type shapes struct {
	built    map[reflect.Type]*shape
	defaults map[reflect.Type]func(object)
}

func newShapes() *shapes {
	return &shapes{defaults: defaulters(), built: map[reflect.Type]*shape{
		reflect.TypeFor[resource.Quantity]():   {form: quantity},
		reflect.TypeFor[intstr.IntOrString]():  {form: intOrString},
		reflect.TypeFor[[]byte]():              {form: base64Text},
		reflect.TypeFor[corev1.ResourceList](): {form: dictionary, element: &shape{form: milliQuantity}},
	}}
}

func (b *shapes) of(t reflect.Type) *shape {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if s, ok := b.built[t]; ok {
		return s
	}
	s := &shape{}
	b.built[t] = s
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return s
	}
	switch t.Kind() {
	case reflect.Struct:
		s.form, s.fields = structure, map[string]field{}
		s.open = t == reflect.TypeFor[customResource]()
		s.defaults = b.defaults[t]
		b.addFields(s, t)
	case reflect.Map:
		s.form, s.element = dictionary, b.of(t.Elem())
	case reflect.Slice:
		s.form, s.element = list, b.of(t.Elem())
	case reflect.String:
		s.form = text
	case reflect.Bool:
		s.form = boolean
	case reflect.Int, reflect.Int32, reflect.Int64:
		s.form, s.bits = integer, t.Bits()
	}
	return s
}

func (b *shapes) addFields(s *shape, t reflect.Type) {
	for member := range t.Fields() {
		name, options, _ := strings.Cut(member.Tag.Get("json"), ",")
		if name == "" && member.Anonymous {
			b.addFields(s, member.Type)
		}
		if name == "" || name == "-" {
			continue
		}
		f := field{name: name, shape: b.of(member.Type), pointer: member.Type.Kind() == reflect.Pointer}
		// To encoding/json a struct is never empty, so only omitzero leaves one out.
		f.omitEmpty = strings.Contains(options, "omitzero") ||
			strings.Contains(options, "omitempty") && member.Type.Kind() != reflect.Struct
		s.fields[name] = f
		if !f.omitEmpty {
			s.always = append(s.always, f)
		}
	}
}
