package link

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// field is a place in the object, with what a validation wants to know of it.
type field struct {
	// whole says that all of its value matters. Nothing else here then does.
	whole bool
	// questions has CEL with valueHole for the field's value.
	questions []string
	keys      []key
	children  map[key]*field
	// each is for its elements, if the validation goes through them.
	each *field
}

const (
	valueHole      = "\x00"
	isPresent      = "present"
	isNullQuestion = valueHole + " == null"
	sizeOf         = "size(orNone(" + valueHole + "))"
)

// key is CEL that reads nothing of the object.
type key struct {
	text string
	// loop is the list of which text reads each element, as keyLocal. It may be empty.
	loop string
	// isParameter is false for a string's literal.
	isParameter bool
}

const keyLocal = "each"

// around puts CEL that reads the key into the key's loop.
func (k key) around(text string) string {
	if k.loop == "" {
		return text
	}
	return k.loop + ".map(" + keyLocal + ", " + text + ")"
}

func (f *field) ask(question string) {
	if !slices.Contains(f.questions, question) {
		f.questions = append(f.questions, question)
	}
}

func (f *field) child(k key) *field {
	if f.children[k] == nil {
		if f.keys = append(f.keys, k); f.children == nil {
			f.children = map[key]*field{}
		}
		// What is below a loop over keys could have a loop too, which would hide the first one's variable.
		f.children[k] = &field{whole: k.loop != ""}
	}
	return f.children[k]
}

func (f *field) element() *field {
	if f.each == nil {
		f.each = &field{}
	}
	return f.each
}

// isTakenWhole reports whether all of the field's value is compared. Only elements that have fields are sure to be those of a
// list, which has an order, and not a map's keys.
func (f *field) isTakenWhole() bool {
	return f.whole || f.each != nil && (f.each.whole || len(f.each.keys) == 0)
}

// holding gives the field at a path, or the one above it that is taken whole. It is nil if nothing there is read.
func (f *field) holding(path ...string) *field {
	if f == nil || len(path) == 0 || f.isTakenWhole() {
		return f
	}
	return f.children[key{text: program.Quote(path[0])}].holding(path[1:]...)
}

func (f *field) reads(path ...string) bool { return f.holding(path...) != nil }

func (f *field) readsAllOf(path ...string) bool {
	return f.reads(path...) && f.holding(path...).isTakenWhole()
}

// detach moves the children with those names to a field of their own.
func (f *field) detach(names []string) *field {
	out := &field{children: f.children}
	f.keys = slices.DeleteFunc(f.keys, func(k key) bool {
		named := slices.ContainsFunc(names, func(name string) bool { return k.text == program.Quote(name) })
		if named {
			out.keys = append(out.keys, k)
		}
		return named
	})
	return out
}

// access is CEL for a field. It gives an optional where the field may be missing.
type access struct {
	text     string
	optional bool
}

func (a access) value() string {
	if a.optional {
		return a.text + ".orValue(dyn(null))"
	}
	return a.text
}

var plainKey = regexp.MustCompile(`^'[A-Za-z][A-Za-z0-9]*'$`)

func (a access) at(k key) access {
	if word := strings.Trim(k.text, "'"); plainKey.MatchString(k.text) && !slices.Contains([]string{"in", "true", "false", "null"}, word) {
		return access{a.text + ".?" + word, true}
	}
	return access{a.text + "[?" + k.text + "]", true}
}

// values gives CEL for all that is wanted of the field. None of it fails for something that is missing.
func (f *field) values(a access) []string {
	if f.isTakenWhole() {
		return []string{a.value()}
	}
	var all []string
	for _, question := range f.questions {
		switch {
		case question != isPresent:
			all = append(all, strings.ReplaceAll(question, valueHole, a.value()))
		case a.optional:
			all = append(all, a.text+".hasValue()")
		default:
			all = append(all, a.text+" == null")
		}
	}
	for _, k := range f.keys {
		for _, value := range f.children[k].values(a.at(k)) {
			all = append(all, k.around(value))
		}
	}
	if f.each != nil {
		all = append(all, "orNone("+a.value()+").map(item, "+listOf(append([]string{}, f.each.values(access{text: "item"})...))+")")
	}
	return all
}

// listOf gives the empty string for nil.
func listOf(values []string) string {
	switch {
	case values == nil:
		return ""
	case len(values) == 0:
		return "null"
	case len(values) == 1:
		return values[0]
	}
	return "[dyn(" + strings.Join(values, "), dyn(") + ")]"
}
