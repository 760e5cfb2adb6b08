package ir

import (
	"maps"
	"math/bits"
)

// Kind is a set of CEL's run-time types.
type Kind uint32

// The kinds. A number in a request is an Int if it is whole and a Fraction if not, because Gatekeeper does not keep
// them apart. A Double comes from the policy's own text, and may be whole.
const (
	Null Kind = 1 << iota
	Bool
	Int
	Fraction
	String
	List
	Map
	Uint
	Double
	Bytes
	Duration
	Quantity
	IP
	CIDR
	URL
	Semver
	Timestamp
	Type
	Optional

	// JSON is what a request can hold.
	JSON = Null | Bool | Int | Fraction | String | List | Map
	// Numeric kinds compare with each other by value.
	Numeric = Int | Fraction | Uint | Double
	// touchy kinds are an error, rather than unequal, beside anything but their like or null.
	touchy = Quantity | IP | CIDR | URL | Semver
	// Any is every kind.
	Any = Optional<<1 - 1

	// The kinds that share one Rego type.
	AsNumber = Numeric | Duration | Quantity
	AsString = String | Bytes | Type | IP | CIDR | URL | Semver | Timestamp
	AsArray  = List | Optional
)

// Within reports whether every kind of k is in other.
func (k Kind) Within(other Kind) bool { return k&^other == 0 }

// Meets reports whether k and other have a kind in common.
func (k Kind) Meets(other Kind) bool { return k&other != 0 }

// ambiguous reports whether Rego could not tell two of the kinds apart.
func (k Kind) ambiguous() bool {
	if k.Meets(Fraction) {
		k = k&^Fraction | Int
	}
	many := func(k Kind) bool { return bits.OnesCount32(uint32(k)) > 1 }
	return many(k&AsNumber) || many(k&AsString) || many(k&AsArray)
}

// Shape is what is certain about a value, unless it is an error. CEL's static types are not certain: a list(int) can
// hold a string from a request. A nil *Shape is any JSON. Shapes are never changed once made.
type Shape struct {
	Kinds Kind

	// elem describes a list's elements, or an optional's value.
	elem *Shape
	// items, if not nil, describes each position that the list can have. The first minItems are there.
	items    []*Shape
	minItems int

	// A map has the keys in fields, and others as key and value describe.
	fields     map[string]field
	key, value *Shape

	// built marks a list or map whose Rego type is known when the module is compiled.
	built bool
	// unordered marks a list in the order of a map's keys, which CEL leaves to chance.
	unordered bool
	// summed marks the result of a quantity's add or sub.
	summed bool
	// depth is how far literals have nested lists and maps in the value.
	depth int
}

type field struct {
	shape  *Shape
	always bool
}

// Of is the shape of those kinds, whose lists and maps hold any JSON.
func Of(kinds Kind) *Shape {
	if kinds.Meets(Map) {
		return &Shape{Kinds: kinds, key: &Shape{Kinds: String}}
	}
	return &Shape{Kinds: kinds}
}

func never() *Shape { return &Shape{} }

func listOf(elem *Shape) *Shape {
	return &Shape{Kinds: List, elem: elem, built: true, depth: elem.depth}
}

func optionalOf(value *Shape) *Shape {
	return &Shape{Kinds: Optional, elem: value, built: true, depth: value.depth}
}

func record(fields map[string]field) *Shape {
	return &Shape{Kinds: Map, fields: fields, key: Of(String), value: never()}
}

func orJSON(s *Shape) *Shape {
	if s == nil {
		return Of(JSON)
	}
	return s
}

// Built reports whether OPA's type checker knows the inside of the value.
func (s *Shape) Built() bool { return s.built }

// Elem describes the elements of a list, or the value of an optional.
func (s *Shape) Elem() *Shape {
	if !s.Kinds.Meets(AsArray) {
		return never()
	}
	return orJSON(s.elem)
}

func (s *Shape) keys() *Shape {
	if !s.Kinds.Meets(Map) {
		return never()
	}
	return s.key
}

// Values describes the values of a map.
func (s *Shape) Values() *Shape {
	if !s.Kinds.Meets(Map) {
		return never()
	}
	all := orJSON(s.value)
	for _, f := range s.fields {
		all = union(all, f.shape)
	}
	return all
}

func (s *Shape) field(name string) field {
	if !s.Kinds.Meets(Map) {
		return field{shape: never()}
	}
	if f, ok := s.fields[name]; ok {
		return field{shape: orJSON(f.shape), always: f.always && s.Kinds == Map}
	}
	if !s.key.Kinds.Meets(String) {
		return field{shape: never()}
	}
	return field{shape: orJSON(s.value)}
}

func (s *Shape) only(kinds Kind) *Shape {
	narrowed := *s
	narrowed.Kinds &= kinds
	return &narrowed
}

// union describes a value that has either shape.
func union(a, b *Shape) *Shape {
	if a == b {
		return a
	}
	a, b = orJSON(a), orJSON(b)
	out := &Shape{Kinds: a.Kinds | b.Kinds, built: a.built || b.built, unordered: a.unordered || b.unordered, summed: a.summed || b.summed}
	out.depth = max(a.depth, b.depth)
	switch {
	case !a.Kinds.Meets(AsArray):
		out.elem, out.items, out.minItems = b.elem, b.items, b.minItems
	case !b.Kinds.Meets(AsArray):
		out.elem, out.items, out.minItems = a.elem, a.items, a.minItems
	default:
		out.elem, out.items, out.minItems = union(a.elem, b.elem), unionItems(a.items, b.items), min(a.minItems, b.minItems)
	}
	switch {
	case !a.Kinds.Meets(Map):
		out.fields, out.key, out.value = b.fields, b.key, b.value
	case !b.Kinds.Meets(Map):
		out.fields, out.key, out.value = a.fields, a.key, a.value
	default:
		out.fields, out.key, out.value = unionFields(a.only(Map), b.only(Map)), union(a.key, b.key), union(a.value, b.value)
	}
	return out
}

func unionItems(a, b []*Shape) []*Shape {
	if a == nil || b == nil {
		return nil
	}
	if len(a) < len(b) {
		a, b = b, a
	}
	items := append([]*Shape{}, a...)
	for i := range b {
		items[i] = union(a[i], b[i])
	}
	return items
}

func unionFields(a, b *Shape) map[string]field {
	fields := map[string]field{}
	maps.Copy(fields, a.fields)
	maps.Copy(fields, b.fields)
	for name := range fields {
		x, y := a.field(name), b.field(name)
		fields[name] = field{shape: union(x.shape, y.shape), always: x.always && y.always}
	}
	return fields
}

// Why two values cannot be compared exactly.
const (
	mixedKinds     = "Rego could not tell these types apart at run time"
	dependsOnOrder = "the result depends on the order of a map's keys, which CEL leaves to chance"
	summedEquality = "in Kubernetes, == fails on the result of a quantity's add or sub; use compareTo"
)

// equality gives the reason why Rego's == on values of these shapes would differ from CEL's, if there is one.
func equality(a, b *Shape) string {
	if a == nil && b == nil {
		return ""
	}
	a, b = orJSON(a), orJSON(b)
	both := a.Kinds | b.Kinds
	switch {
	case a.Kinds == 0 || b.Kinds == 0:
		return ""
	case a.summed || b.summed:
		return summedEquality
	case both.Meets(touchy) && bits.OnesCount32(uint32(both&^Null)) > 1:
		return mixedKinds
	case (a.Kinds & b.Kinds).Meets(URL):
		return "== on URLs; compare their parts, such as getHost()"
	case (a.Kinds & b.Kinds).Meets(Timestamp):
		return "a search for a timestamp, or == on what holds one; use exists() and ==, or convert with int()"
	}
	if both.Meets(Numeric) {
		both = both&^Numeric | Int
	}
	if both.ambiguous() {
		return mixedKinds
	}
	if (a.Kinds & b.Kinds).Meets(AsArray) {
		if (a.unordered || b.unordered) && a.Elem().Kinds != 0 && b.Elem().Kinds != 0 {
			return dependsOnOrder
		}
		if reason := equality(a.elem, b.elem); reason != "" {
			return reason
		}
	}
	if (a.Kinds & b.Kinds).Meets(Map) {
		if reason := equality(a.key, b.key); reason != "" {
			return reason
		}
		return equality(a.allValues(), b.allValues())
	}
	return ""
}

// allValues is Values, but keeps the nil that ends a recursion.
func (s *Shape) allValues() *Shape {
	if len(s.fields) == 0 {
		return s.value
	}
	return s.Values()
}

// canEqual reports whether values of these kinds can ever be equal.
func canEqual(a, b Kind) bool {
	return a.Meets(b) || a.Meets(Numeric) && b.Meets(Numeric)
}
