package apiserver

import (
	"fmt"
	"strconv"
	"strings"
)

// walker checks a JSON value against its shape and rewrites it as the Go type would write it.
type walker struct {
	path     []step
	problems []Problem
}

// step keeps an index as a number, so that a walk without problems formats nothing.
type step struct {
	key   string
	index int // -1 for a key
}

func (w *walker) push(key string) {
	if w.path == nil {
		w.path = make([]step, 0, 12)
	}
	w.path = append(w.path, step{key: key, index: -1})
}

func (w *walker) pop() { w.path = w.path[:len(w.path)-1] }

func (w *walker) report(fault Fault, text, fix string) {
	path := make([]string, len(w.path))
	for i, s := range w.path {
		if path[i] = s.key; s.index >= 0 {
			path[i] = strconv.Itoa(s.index)
		}
	}
	w.problems = append(w.problems, Problem{Fault: fault, Path: path, Text: FieldName(path) + " " + text, Fix: fix})
}

func (w *walker) miscased(name string) {
	w.report(MiscasedField, "is not a field: names are case-sensitive", fmt.Sprintf("write %q", name))
}

func (w *walker) object(o object, s *shape) {
	for key, value := range o {
		w.push(key)
		if f, known := s.fields[key]; known {
			if value != nil {
				value = w.value(value, f.shape)
			}
			if value == nil || f.omitEmpty && !f.pointer && isEmpty(value) {
				delete(o, key)
			} else if f.shape.form >= quantity {
				o[key] = value
			}
		} else if w.unknown(key, s) {
			delete(o, key)
		}
		w.pop()
	}
	for _, f := range s.always {
		if _, set := o[f.name]; !set {
			if o[f.name] = nil; !f.pointer {
				o[f.name] = w.zero(f.shape)
			}
		}
	}
	if s.defaults != nil {
		s.defaults(o)
	}
}

// unknown reports a key that the shape lacks, and says whether to drop it.
func (w *walker) unknown(key string, s *shape) bool {
	for name := range s.fields {
		if strings.EqualFold(name, key) {
			w.miscased(name)
			return true
		}
	}
	if !s.open {
		w.report(UnknownField, "is not a known field, and is ignored", "")
		w.problems[len(w.problems)-1].known = s.fields
	}
	return !s.open
}

// value returns v as it is written back, or nil if it does not have the shape. Only quantities are replaced: the rest
// is changed in place.
func (w *walker) value(v any, s *shape) any {
	switch s.form {
	case opaque:
		return v
	case quantity, milliQuantity:
		return w.quantity(v, s.form == milliQuantity)
	}
	switch typed := v.(type) {
	case string:
		if s.form == text || s.form == base64Text || s.form == intOrString {
			return v
		}
	case bool:
		if s.form == boolean {
			return v
		}
	case int64:
		if s.form == integer && s.bits == 64 || (s.form == integer || s.form == intOrString) && typed == int64(int32(typed)) {
			return v
		}
	case []any:
		if s.form == list {
			for i, item := range typed {
				w.path = append(w.path, step{index: i})
				typed[i] = w.element(item, s.element)
				w.pop()
			}
			return v
		}
	case object:
		switch s.form {
		case structure:
			w.object(typed, s)
			return v
		case dictionary:
			for key, item := range typed {
				w.push(key)
				typed[key] = w.element(item, s.element)
				w.pop()
			}
			return v
		}
	}
	w.mismatch(v, s)
	return nil
}

// element is value for a member of a list or map, where null decodes to the zero value.
func (w *walker) element(v any, s *shape) any {
	if v != nil {
		v = w.value(v, s)
	}
	if v == nil {
		return w.zero(s)
	}
	return v
}

func (w *walker) zero(s *shape) any {
	switch s.form {
	case structure:
		o := object{}
		w.object(o, s)
		return o
	case text:
		return ""
	case boolean:
		return false
	case integer, intOrString:
		return int64(0)
	case quantity, milliQuantity:
		return "0"
	default:
		return nil
	}
}

func (w *walker) mismatch(v any, s *shape) {
	var want, fix string
	switch s.form {
	case structure, dictionary:
		want = "a mapping"
	case list:
		want = "a list"
	case boolean:
		want = "true or false"
	case integer:
		want = fmt.Sprintf("an integer of at most %d bits", s.bits)
	case intOrString:
		want = "an integer of at most 32 bits or a string"
	default:
		want = "a string"
		if _, isBool := v.(bool); isBool {
			fix = "quote it: YAML reads yes, no, on, off, y and n as booleans too"
		} else if !isCollection(v) {
			fix = "quote it"
		}
	}
	w.report(BadValue, fmt.Sprintf("must be %s, not %s", want, describe(v)), fix)
}

func describe(v any) string {
	switch v.(type) {
	case object:
		return "a mapping"
	case []any:
		return "a list"
	case string:
		return fmt.Sprintf("%.60q", v)
	default:
		return fmt.Sprint(v)
	}
}

func isCollection(v any) bool {
	switch v.(type) {
	case object, []any:
		return true
	default:
		return false
	}
}

func isEmpty(v any) bool {
	switch typed := v.(type) {
	case string:
		return typed == ""
	case bool:
		return !typed
	case int64:
		return typed == 0
	case object:
		return len(typed) == 0
	case []any:
		return len(typed) == 0
	default:
		return v == nil
	}
}
