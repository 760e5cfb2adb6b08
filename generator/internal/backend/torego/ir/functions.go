package ir

import (
	"slices"
	"sync"

	"github.com/google/cel-go/common/operators"

	"github.com/lockstep/lockstep/generator/internal/source/program"
)

const inexactDoubles = "arithmetic on doubles, which OPA rounds differently"

// Functions that CEL's syntax has no name for.
const (
	mapOf         = "@map_of"
	mapOfDistinct = "@map_of_distinct"
	anyOrder      = "@any_order"
	asInteger     = "@as_integer"
	isInteger     = "@is_integer"
)

// overloads is every function that the compiler has. For one name, the narrower overloads come first.
var overloads = sync.OnceValue(func() map[string][]*Overload {
	table := map[string][]*Overload{}
	for _, o := range slices.Concat(arithmetic(), conversions(), stringFunctions(), listFunctions(), quantityFunctions(),
		networkFunctions(), urlFunctions(), versionFunctions(), timeFunctions()) {
		table[o.Function] = append(table[o.Function], o)
	}
	return table
})

func arithmetic() []*Overload {
	var table []*Overload
	for function, rego := range map[string]string{
		operators.Add: "plus", operators.Subtract: "minus", operators.Multiply: "mul", operators.Divide: "cel.quotient",
	} {
		table = append(table,
			on(function, Int, Int).is(rego, Int).then("cel.int64"),
			on(function, Uint, Uint).is(rego, Uint).then("cel.uint64"),
			on(function, Double, Double|Fraction).refused(inexactDoubles),
			on(function, Fraction, Double).refused(inexactDoubles))
	}
	return append(table,
		on(operators.Modulo, Int, Int).is("cel.remainder", Int),
		on(operators.Modulo, Uint, Uint).is("rem", Uint),
		on(operators.Negate, Int).is("minus", Int).then("cel.int64"),
		on(operators.Negate, Double).refused(inexactDoubles),
		on(operators.Add, Duration, Duration).is("plus", Duration).then("cel.int64"),
		on(operators.Subtract, Duration, Duration).is("minus", Duration).then("cel.int64"),
		on(operators.Add, String, String).is("concat", String).total().checks(),
		on(operators.Add, Bytes, Bytes).is("concat", Bytes).total().checks(),
		on(operators.Add, List, List).shaped("array.concat", added).total().checks(),
		on(operators.Add, Int|String|List, Int|String|List).shaped("cel.plus_any", added).checks().combined(),
	)
}

func added(args []*Node) *Shape {
	a, b := args[0].Shape, args[1].Shape
	return &Shape{Kinds: a.Kinds & b.Kinds, elem: union(a.Elem(), b.Elem()), unordered: a.unordered || b.unordered, built: a.Kinds == List}
}

func conversions() []*Overload {
	const scalar = Bool | Int | Fraction | String
	return []*Overload{
		on("int", Int),
		on("int", Uint).is("cel.int64", Int),
		on("int", Duration).is("cel.int64", Int).total(),
		on("int", Int|Fraction|String).is("cel.to_int", Int).checks(),
		on("int", Double).is("cel.to_int", Int),
		on("uint", Uint),
		on("uint", Int|Fraction|Double|String).is("cel.to_uint", Uint).checks(),
		on("double", Double),
		on("double", Int|Uint|Fraction|String).refused("a conversion to double, which OPA would not round"),
		on("bool", Bool),
		on("bool", Bool|String).is("cel.to_bool", Bool).checks(),
		on("bytes", Bytes),
		on("bytes", String).is("hex.encode", Bytes).total().checks(),
		on("string", String),
		on("string", Int|Uint).is("format_int", String).total(),
		on("string", scalar).is("cel.to_string", String).total().checks(),
		on("string", Double|Bytes|Duration).refused("string() of a double, a duration or bytes"),
		on("type", JSON).is("cel.type_of", Type).total(),
		on("type", Any).refused(mixedKinds),
		on("duration", Duration),
		on("duration", String).is("cel.duration", Duration).checks(),
	}
}

func stringFunctions() []*Overload {
	strings := func([]*Node) *Shape { return listOf(Of(String)) }
	return []*Overload{
		on("size", String|List|Map).is("count", Int).total().checks(),
		on("size", Bytes).is("cel.size_of_bytes", Int).total(),
		on("contains", String, String).is("contains", Bool).total().checks(),
		on("startsWith", String, String).is("startswith", Bool).total().checks(),
		on("endsWith", String, String).is("endswith", Bool).total().checks(),
		on("matches", String, String).is("regex.match", Bool).checks(),
		on("find", String, String).is("cel.find", String).checks(),
		on("findAll", String, String).shaped("cel.find_all", strings).checks(),
		on("findAll", String, String, Int).shaped("cel.find_n", strings),
		on("charAt", String, Int).is("cel.char_at", String),
		on("indexOf", String, String, Int).is("cel.text_index_of", Int),
		on("lastIndexOf", String, String, Int).is("cel.text_last_index_of", Int),
		on("lowerAscii", String).is("cel.lower_ascii", String).total().checks(),
		on("upperAscii", String).is("cel.upper_ascii", String).total().checks(),
		on("replace", String, String, String).is("cel.replace_all", String).total().checks(),
		on("replace", String, String, String, Int).is("cel.replace_n", String).total(),
		on("split", String, String).shaped("split", strings).total().checks(),
		on("split", String, String, Int).shaped("cel.split_n", strings).total(),
		on("substring", String, Int).is("cel.substring_from", String),
		on("substring", String, Int, Int).is("cel.substring_between", String),
		on("trim", String).is("trim_space", String).total().checks(),
		on("strings.quote", String).is("cel.quote", String).total().checks(),
		on("join", List, String).is("concat", String).checks().unless(ordered),
	}
}

func listFunctions() []*Overload {
	same := func(args []*Node) *Shape {
		list := listOf(args[0].Shape.Elem())
		list.unordered = args[0].Shape.unordered
		return list
	}
	element := func(args []*Node) *Shape { return args[0].Shape.Elem().only(Any &^ (Null | List | Map)) }
	maybe := func(args []*Node) *Shape { return optionalOf(args[0].Shape.Elem()) }
	search := func(args []*Node) string {
		return ordered(args) + equality(args[0].Shape.Elem(), args[1].Shape)
	}
	among := func(args []*Node) string { return equality(args[0].Shape.Elem(), args[len(args)-1].Shape.Elem()) }
	return []*Overload{
		on("indexOf", List|String, Any).is("cel.index_of", Int).unless(search),
		on("lastIndexOf", List|String, Any).is("cel.last_index_of", Int).unless(search),
		on("sum", List).shaped("cel.sum_any", sumShape).forInts("cel.sum_ints").unless(summable),
		on("max", List).shaped("cel.greatest", element).forInts("max").unless(sortable),
		on("min", List).shaped("cel.least", element).forInts("min").unless(sortable),
		on("isSorted", List).is("cel.is_sorted", Bool).unless(func(args []*Node) string { return ordered(args) + sortable(args) }),
		on("sets.contains", List, List).is("cel.contains_all", Bool).total().unless(among),
		on("sets.intersects", List, List).is("cel.intersects", Bool).total().unless(among),
		on("sets.equivalent", List, List).is("cel.equivalent", Bool).total().unless(among),
		on("distinct", List).shaped("cel.distinct", same).total().unless(among),
		on("reverse", List).shaped("cel.reversed", same).total(),
		on("slice", List, Int, Int).shaped("cel.slice", same).unless(ordered),
		on("first", List).shaped("cel.first", maybe).total().unless(ordered),
		on("last", List).shaped("cel.last", maybe).total().unless(ordered),
		on("sort", List).shaped("sort", func(args []*Node) *Shape { return listOf(args[0].Shape.Elem()) }).total().unless(uniform),
		on(anyOrder, List).shaped("cel.items", func(args []*Node) *Shape { return listOf(args[0].Shape.Elem()) }).total(),
		on(mapOf, List).shaped("cel.map_of", pairsShape).total().unless(distinctKeys),
		on(mapOfDistinct, List).shaped("cel.map_of_distinct", pairsShape).unless(distinctKeys),
	}
}

func ordered(args []*Node) string {
	if args[0].Shape.unordered {
		return dependsOnOrder
	}
	return ""
}

func sumShape(args []*Node) *Shape {
	if args[0].Shape.Elem().Kinds == Duration {
		return Of(Duration)
	}
	return Of(Int)
}

func summable(args []*Node) string {
	if kinds := args[0].Shape.Elem().Kinds; kinds != Duration && !kinds.Within(JSON) {
		return "a sum of anything but ints or durations"
	}
	return ""
}

func sortable(args []*Node) string {
	if kinds := args[0].Shape.Elem().Kinds; kinds.ambiguous() || kinds.Meets(touchy|Type|Optional) {
		return mixedKinds
	} else if kinds.Meets(Timestamp) {
		return "min(), max() or isSorted() of timestamps; convert each with int()"
	}
	return ""
}

func uniform(args []*Node) string {
	if !slices.Contains([]Kind{0, Int, Uint, Double, String, Bool, Bytes, Duration}, args[0].Shape.Elem().Kinds) {
		return "sort() of elements whose type is not certain; convert each with string() or int()"
	}
	return ""
}

func pairsShape(args []*Node) *Shape {
	shape := &Shape{Kinds: Map, key: never(), value: never(), built: true}
	if pair := args[0].Shape.Elem(); pair.Kinds != 0 {
		shape.key, shape.value = pair.items[0], pair.items[1]
	}
	return shape
}

func distinctKeys(args []*Node) string {
	if keys := pairsShape(args).key.Kinds; keys.ambiguous() || !keys.Within(JSON|Uint) {
		return mixedKinds
	}
	return ""
}

func quantityFunctions() []*Overload {
	summed := func([]*Node) *Shape { return &Shape{Kinds: Quantity, summed: true} }
	return []*Overload{
		on("quantity", String).is("cel.quantity", Quantity).checks(),
		on("isQuantity", String).is("cel.is_quantity", Bool).total().checks(),
		on("compareTo", Quantity, Quantity).is("cel.compare", Int).total(),
		on("sign", Quantity).is("cel.quantity_sign", Int).total(),
		on("add", Quantity, Quantity).shaped("cel.quantity_add", summed),
		on("add", Quantity, Int).shaped("cel.quantity_add_int", summed),
		on("sub", Quantity, Quantity).shaped("cel.quantity_sub", summed),
		on("sub", Quantity, Int).shaped("cel.quantity_sub_int", summed),
		on(asInteger, String).is("cel.quantity_as_integer", Int).checks(),
		on(isInteger, String).is("cel.quantity_is_integer", Bool).checks(),
		on(program.Milli, Quantity).is("cel.milli", Int),
	}
}
