package apiserver

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/lockstep/lockstep/internal/diag"
)

// diagnosis is what is wrong with an object. The decoder names only its first bad value, and not where that is, so an
// object that it refuses is put before it again, value by value.
type diagnosis []Problem

func (d *diagnosis) add(fault Fault, path []string, text, fix string) {
	*d = append(*d, Problem{Fault: fault, Path: slices.Clone(path), Text: FieldName(path) + " " + text, Fix: fix})
}

func (d *diagnosis) miscased(path []string, name string) {
	d.add(MiscasedField, path, "is not a field: names are case-sensitive", fmt.Sprintf("write %q", name))
}

// mend returns a value with null in place of each part that does not decode into its Go type.
func (d *diagnosis) mend(value any, t reflect.Type, path []string) any {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	fields, isMapping := value.(object)
	items, isList := value.([]any)
	switch {
	case isList && t.Kind() == reflect.Slice:
		for i, item := range items {
			items[i] = d.mend(item, t.Elem(), append(path, strconv.Itoa(i)))
		}
	case isMapping && t.Kind() == reflect.Map:
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			fields[key] = d.mend(fields[key], t.Elem(), append(path, key))
		}
	case isMapping && t.Kind() == reflect.Struct && !reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()):
		known := fieldsOf(t)
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			if known[key] != nil {
				fields[key] = d.mend(fields[key], known[key], append(path, key))
			} else {
				d.unknown(append(path, key), slices.Collect(maps.Keys(known)))
			}
		}
	case t == reflect.TypeFor[resource.Quantity]():
		if text, _ := value.(string); isHugeNumber([]byte(text)) || decodeInto(value, new(resource.Quantity)) != nil {
			d.add(BadQuantity, path, "is "+describe(value)+", which is not a quantity", "write it like 250m, 2, 512Mi or 8G")
			return "0"
		}
	case decodeInto(value, reflect.New(t).Interface()) != nil:
		// In a repository, a Secret's data is often encrypted, and so not yet base64.
		if _, isText := value.(string); !isText || t != reflect.TypeFor[[]byte]() {
			d.mismatch(value, t, path)
		}
		return nil
	}
	return value
}

// fieldsOf gives a struct's fields by their names in JSON.
func fieldsOf(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name == "" && field.Anonymous {
			maps.Copy(fields, fieldsOf(field.Type))
		} else if name != "" && name != "-" {
			fields[name] = field.Type
		}
	}
	return fields
}

func (d *diagnosis) unknown(path, known []string) {
	key, fix := path[len(path)-1], ""
	if i := slices.IndexFunc(known, func(name string) bool { return strings.EqualFold(name, key) }); i >= 0 {
		d.miscased(path, known[i])
		return
	}
	if len(*d) < mostShown {
		fix = diag.Suggest(key, known)
	}
	d.add(UnknownField, path, "is not a known field, and is ignored", fix)
}

func (d *diagnosis) mismatch(value any, t reflect.Type, path []string) {
	want, fix := "a mapping", ""
	switch {
	case t == reflect.TypeFor[intstr.IntOrString]():
		want = "an integer of at most 32 bits or a string"
	case strings.HasSuffix(t.Name(), "Time"):
		want = "a time such as 2030-01-31T12:00:00Z"
	case t.Kind() == reflect.Bool:
		want = "true or false"
	case reflect.Zero(t).CanInt():
		want = fmt.Sprintf("an integer of at most %d bits", t.Bits())
	case t.Kind() == reflect.String || t == reflect.TypeFor[[]byte]():
		want = "a string"
		switch value.(type) {
		case bool:
			fix = "quote it: YAML reads yes, no, on, off, y and n as booleans too"
		case int64, float64:
			fix = "quote it"
		}
	case t.Kind() == reflect.Slice:
		want = "a list"
	}
	d.add(BadValue, path, fmt.Sprintf("must be %s, not %s", want, describe(value)), fix)
}

func describe(value any) string {
	switch value.(type) {
	case object:
		return "a mapping"
	case []any:
		return "a list"
	case string:
		return fmt.Sprintf("%.60q", value)
	default:
		return fmt.Sprint(value)
	}
}
