package proof

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// A production is CEL with holes. <T> is an expression of sort T. <x:T:U> is one of sort U in which x, of sort T,
// is in scope, and <x> is that name. The sorts are:
//
//	b bool   i int   s string   d dyn   l list(dyn)   I list(int)   S list(string)   m map(string, dyn)
//	o optional(dyn)   q quantity   t duration   u uint   f a field's name
//	a IP address   c CIDR   r URL   v semantic version   T timestamp
//
// The first productions of a sort, up to the empty one, have no holes that recurse.
var grammar = map[string][]string{
	"f": {"a", "b", "c", ""},
	"b": {
		"true", "false", "has(object.<f>)", "has(object.<f>.<f>)", "(object.<f> == <s>)", "",
		"!<b>", "(<b> && <b>)", "(<b> || <b>)", "(<b> && <d>)", "(<d> || <b>)", "!<d>", "(<b> ? <b> : <b>)", "(<d> ? <b> : <b>)",
		"has(<d>.<f>)", "has(<m>.<f>)", "has(<o>.<f>)", "<o>.hasValue()", "bool(<d>)",
		"(<d> == <d>)", "(<d> != <d>)", "(<d> == null)", "(<d> != null)", "(<d> == <b>)", "(<i> == <i>)", "(<s> == <s>)", "(<s> != '')", "(<s> == '')",
		"(<l> == <l>)", "(<m> == <m>)", "(<I> == <d>)", "(<o> == <o>)", "(<d> == <i>)", "(size(<l>) == 0)", "(<u> == <d>)",
		"(<d> < <d>)", "(<d> >= <i>)", "(<i> <= <i>)", "(<s> > <s>)", "(<d> < <s>)", "(<b> < <b>)", "(<d> > 0.5)", "(<u> < <i>)", "(<t> < <t>)",
		"(<d> in <d>)", "(<d> in <l>)", "(<s> in <m>)", "(<d> in ['a', 'b'])", "(<s> in ['', 'a'])", "(<i> in <I>)", "(<d> in [])", "(<s> in <S>)",
		"(type(<d>) == int)", "(type(<d>) == string)", "(type(<d>) != list)", "(type(<d>) == map)", "(type(<d>) == double)", "(type(<d>) == type(<d>))",
		"<s>.startsWith(<s>)", "<d>.endsWith(<d>)", "<s>.contains(<d>)", "<d>.matches('^a.*[0-9]?$')", "<s>.matches(<s>)",
		"<d>.all(<x>, <x:d:b>)", "<d>.exists(<x>, <x:d:b>)", "<d>.exists_one(<x>, <x:d:b>)", "<l>.all(<x>, <x:d:b>)", "<l>.exists(<x>, <x:d:d>)",
		"<m>.all(<x>, <x:s:b>)", "<I>.exists(<x>, <x:i:b>)", "<S>.all(<x>, <x:s:b>)", "[<q>].all(<x>, <x:q:b>)", "[<o>].exists(<x>, <x:o:b>)",
		"<l>.all(<x>, <x:d:l>.all(y, y != <x> || <x:d:b>))",
		"<d>.all(<x>, params.bounds.all(bound, quantity(<x>[bound.key]).compareTo(quantity(bound.milli)) <= 0 || <x:d:b>))",
		"<l>.all(<x>, params.bounds.all(bound, !quantity(<x>).isGreaterThan(quantity(bound.milli))))", "<d>.all(<x>, params.none.all(n, <x:d:b>))",
		"(size(<d>.filter(<x>, <x:d:b>)) == 0)", "(size(<d>.map(<x>, <x:d:l>).filter(found, size(found) > 0)) == 0)",
		"(size(<d>.map(<x>, [<x:d:d>].filter(y, y == 1)).filter(found, size(found) > 0)) == 0)", "(string(<o>.or(<o>).or(<o>).orValue(<d>)) == <s>)",
		"(object.?<f>.?<f>.orValue(dyn('')) != '')", "(<d>[?<s>].orValue(dyn(null)) != null)", "(<b> || request.kind.group == '')",
		"(size(params.none) == 0 || <b>)", "(size(params.bounds) == 0 || <b>)", "['a', 'b'].all(k, <d> != k)", "['a', '1'].exists(k, <d> == k)",
		"(has(request.namespace) && request.namespace == <s>)", "(!has(request.name) || request.name == <s>)", "(request.operation != 'UPDATE' && <b>)",
		"(request.kind.kind == 'Pod' ? <b> : <b>)", "(type(<o>.orValue(dyn(null))) == string)", "(<o>.orValue(dyn('')) in ['a', 'b'])",
		"isQuantity(<d>)", "<q>.isLessThan(<q>)", "<q>.isGreaterThan(<q>)", "(<q>.compareTo(<q>) <= 0)", "(<q>.compareTo(<q>) == 1)", "(<q> == <q>)",
		"<I>.isSorted()", "<d>.isSorted()", "variables.b", "test(<d>)",
		"plain:isIP(<d>)", "plain:isCIDR(<s>)", "plain:(<a> == <a>)", "plain:(<a> in [<a>, <a>])", "plain:<a>.isGlobalUnicast()", "plain:<c>.containsIP(<d>)",
		"plain:<c>.containsIP(<a>)", "plain:<c>.containsCIDR(<c>)", "plain:(<c> != <c>)", "plain:[<c>].exists(<x>, <x:c:b>)", "isURL(<d>)", "(<s> in <r>.getQuery())",
		"plain:isSemver(<d>, <b>)", "plain:<v>.isLessThan(<v>)", "plain:(<v>.compareTo(<v>) >= 0)", "plain:(<v> == <v>)", "(<T> < <T>)", "(<T> == <T>)", "(<d> > <T>)",
		"plain:sets.contains(<l>, <l>)", "plain:sets.intersects(<d>, <S>)", "plain:sets.equivalent(<l>, <d>)",
		"plain:<d>.all(k, <x>, k == <d> || <x:d:b>)", "plain:<l>.exists(k, <x>, k > 0 && <x:d:b>)", "plain:<m>.existsOne(k, <x>, <x:d:b>)",
	},
	"i": {
		"0", "1", "2", "(-1)", "3", "1000000", "9223372036854775807", "(-9223372036854775808)", "int(object.<f>)", "",
		"(<i> + <i>)", "(<i> - <d>)", "(<i> * <i>)", "(<i> / <i>)", "(<d> % <i>)", "(-<i>)", "int(<d>)", "int(<s>)", "int(<u>)", "(<b> ? <i> : <i>)",
		"size(<d>)", "<s>.size()", "size(<l>)", "size(<m>)", "<I>[<i>]", "<I>.sum()", "<I>.max()", "<I>.min()", "size(bytes(<s>))",
		"<l>.indexOf(<d>)", "<S>.lastIndexOf(<s>)", "<s>.indexOf(<s>)", "<s>.lastIndexOf(<s>)", "<s>.indexOf(<s>, <i>)", "<s>.lastIndexOf(<s>, <i>)",
		"<d>.indexOf(<d>)", "<d>.lastIndexOf(<d>)", "<q>.compareTo(<q>)", "<t>.getMinutes()", "<t>.getSeconds()", "own:milli(<q>)", "quantity(<s>).asInteger()",
		"plain:<a>.family()", "plain:<c>.prefixLength()", "plain:<v>.minor()", "int(<T>)", "<T>.getDayOfWeek()", "<T>.getHours(<s>)",
	},
	"u": {"0u", "1u", "18446744073709551615u", "", "uint(<d>)", "uint(<i>)", "(<u> + <u>)", "(<u> - <u>)", "(<u> * <u>)", "(<u> / <u>)", "(<u> % <u>)"},
	"s": {
		"''", "'a'", "'b'", "'ab'", "'1'", "'É,a'", `'\a"'`, "string(object.<f>)", "params.key", "",
		"(<s> + <s>)", "(<s> + <d>)", "(<d> + <d> + <s>)", "string(<d>)", "string(<i>)", "string(<b>)", "string(<u>)", "(<b> ? <s> : <s>)", "<S>[<i>]",
		"<s>.lowerAscii()", "<d>.upperAscii()", "<d>.trim()", "<s>.substring(<i>)", "<d>.substring(<i>, <i>)", "<s>.charAt(<i>)",
		"<s>.replace(<s>, <s>)", "<s>.replace(<s>, <s>, <i>)", "<S>.join(<s>)", "<d>.join()", "<s>.find('[a-z]+')", "<S>.max()",
		"plain:string(<a>)", "plain:string(<c>)", "<r>.getHostname()", "<r>.getEscapedPath()", "string(<T>)",
		"plain:strings.quote(<d>)", "plain:'%s: %d%%'.format([<s>, <i>])", "plain:'%d'.format([<d>])",
	},
	"d": {
		"object.<f>", "object.<f>.<f>", "object.?<f>.orValue(dyn(null))", "dyn(null)", "",
		"<d>.<f>", "<d>[<d>]", "<d>[<i>]", "<d>[<s>]", "<l>[<i>]", "<l>[0]", "<m>.<f>", "<m>[<s>]", "(<b> ? <d> : <d>)",
		"(has(object.a.b) ? object.a.b : <d>)", "dyn(<b>)", "dyn(<i>)", "dyn(<s>)", "dyn(<l>)", "dyn(<m>)", "dyn(<S>)",
		"<o>.value()", "<o>.orValue(<d>)", "<o>.orValue(dyn(''))", "<o>.orValue(dyn(null))", "<o>.orValue(dyn([]))", "[<d>].map(<x>, <x:d:d>)[0]",
		"(object.?a.?b.orValue(dyn(null)) == null ? dyn([]) : object.a.b)", "object.?spec.orValue(<d>)", "<o>[?params.key].orValue(dyn({}))",
		"[<o>.orValue(dyn(null))].map(v, v == null ? dyn('') : type(v) == list ? dyn('list') : dyn(string(v)))[0]",
		"[[object.<f>, object.<f>].map(y, [object.<f>].map(z, y == null ? z : y))].map(<x>, dyn(<x>))[0]",
		"[<d>].map(y, y != null && <b> ? (y == null ? <d> : y) : (y != null ? <d> : y))[0]",
		"doubles:(<d> + <d>)", "doubles:dyn(<d> * <d>)", "doubles:dyn(<l>.sum())", "dyn(<l>.max())", "dyn(<d>.min())", "dyn(<r>.getQuery())", "variables.d", "pick(<d>, <d>)",
	},
	"l": {
		"[object.<f>]", "[object.<f>, dyn(1)]", "",
		"[<d>]", "[<d>, <d>]", "(<l> + <l>)", "(<l> + <d>)", "(<b> ? <l> : [])", "[?<o>, <d>]",
		"<d>.map(<x>, <x:d:d>)", "<d>.filter(<x>, <x:d:b>)", "<l>.filter(<x>, <x:d:d>)", "<l>.map(<x>, <x:d:b>, <x:d:d>)", "<S>.map(<x>, <x:s:d>)",
		"plain:<l>.distinct()", "plain:<l>.reverse()", "plain:<l>.slice(<i>, <i>)", "plain:<l>.transformList(k, <x>, k != 1, <x:d:d>)",
	},
	"I": {"[1, 2]", "[3]", "", "[<i>, <i>]", "(<I> + <I>)", "<d>.map(<x>, <x:d:i>)", "<I>.filter(<x>, <x:i:b>)", "plain:<I>.sort()"},
	"S": {
		"['a', 'b']", "['']", "", "[<s>, <s>]", "(<S> + <S>)", "<s>.split(<s>)", "<d>.split(',', <i>)", "<s>.split(<s>, <i>)", "<l>.map(<x>, <x:d:s>)",
		"<S>.filter(<x>, <x:s:b>)", "<d>.findAll('[a-z]')", "<s>.findAll('.?', <i>)",
	},
	"m": {
		"{'a': object.<f>}", "", "{'a': <d>, 'b': <d>}", "{<s>: <d>}", "{<s>: <d>, <s>: <d>}", "{?'c': <o>, 'a': <d>}", "(<b> ? <m> : {})",
		"plain:<m>.transformMap(k, <x>, <x:d:d>)",
	},
	"o": {
		"object.?<f>", "object.?<f>.?<f>", "object.<f>.?<f>", "object.?<f>.<f>.<f>", "",
		"<d>.?<f>", "<d>[?<d>]", "<d>[?<s>]", "<l>[?<i>]", "<m>.?<f>", "<o>.?<f>", "<o>[?<s>]", "<o>[?<d>]", "<o>.or(<o>)", "optional.of(<d>)",
		"(<b> ? <o> : optional.none())", "<o>.optMap(<x>, <x:d:d>)", "<o>.optFlatMap(<x>, <x:d:o>)", "optional.ofNonZeroValue(<d>)",
		"plain:<l>.first()", "plain:<l>.last()",
	},
	"q": {"quantity('1')", "quantity('1500m')", "quantity('1.5Gi')", "quantity(object.<f>)", "", "quantity(<s>)", "(<b> ? <q> : <q>)"},
	"t": {"duration('90s')", "duration(object.<f>)", "", "(<t> + <t>)", "(<t> - <t>)", "(<T> - <T>)"},
	"a": {"ip('192.0.2.1')", "ip('2001:DB8::1')", "ip(object.<f>)", "", "ip(<s>)", "<c>.ip()", "(<b> ? <a> : <a>)"},
	"c": {"cidr('192.0.2.0/24')", "cidr('2001:db8::1/32')", "cidr(object.<f>)", "", "cidr(<s>)", "<c>.masked()", "(<b> ? <c> : <c>)"},
	"r": {"url('https://example.com:1/a b?a=1&a=2')", "url(object.<f>)", "", "url(<s>)", "url('/' + <s> + '?' + <s>)"},
	"v": {"semver('1.2.3')", "semver(object.<f>, true)", "", "semver(<s>)", "semver(<d>, <b>)", "(<b> ? <v> : <v>)"},
	"T": {
		"timestamp('2026-01-01T01:00:00+01:00')", "timestamp(object.<f>)", "",
		"timestamp(<s>)", "timestamp(<i>)", "(<T> + <t>)", "(<t> + <T>)", "(<T> - <t>)", "(<b> ? <T> : <T>)",
	},
}

var hole = regexp.MustCompile(`<[a-zA-Z](:[a-zA-Z]:[a-zA-Z])?>`)

// writer draws expressions.
type writer struct {
	t     *rapid.T
	plain bool
	// bare leaves out variables and functions, for their own bodies.
	bare bool
	// mayUseDoubles notes arithmetic on two values from the object, which is an error in Rego if both are fractions.
	mayUseDoubles bool
	names         int
}

type local struct{ name, sort string }

func (w *writer) allows(production string) bool {
	switch {
	case production == "":
		return false
	case strings.HasPrefix(production, "plain:"):
		return w.plain
	case strings.HasPrefix(production, "own:"):
		return !w.plain
	}
	return !w.bare || !strings.HasPrefix(production, "variables.") && !strings.HasPrefix(production, "test(") && !strings.HasPrefix(production, "pick(")
}

// choose is uniform, which rapid's own choices are not: they favour the first productions.
func (w *writer) choose(n int) int {
	return int(rapid.Uint32().Draw(w.t, "choice") * 2654435761 % 1000003 % uint32(n))
}

func (w *writer) write(sort string, depth int, scope []local) string {
	locals := slices.DeleteFunc(slices.Clone(scope), func(l local) bool { return l.sort != sort })
	if len(locals) > 0 && w.choose(max(depth, 0)+3) < 2 {
		return locals[w.choose(len(locals))].name
	}
	choices := grammar[sort]
	if depth <= 0 || sort == "f" || w.choose(6) == 0 {
		choices = choices[:slices.Index(choices, "")]
	}
	choices = slices.DeleteFunc(slices.Clone(choices), func(p string) bool { return !w.allows(p) })
	production := choices[w.choose(len(choices))]
	w.mayUseDoubles = w.mayUseDoubles || strings.HasPrefix(production, "doubles:")
	for _, mark := range []string{"plain:", "own:", "doubles:"} {
		production = strings.TrimPrefix(production, mark)
	}
	w.names++
	name := fmt.Sprint("x", w.names%4)
	return hole.ReplaceAllStringFunc(production, func(h string) string {
		parts := strings.Split(strings.Trim(h, "<>"), ":")
		switch {
		case len(parts) == 3:
			inner := slices.DeleteFunc(slices.Clone(scope), func(l local) bool { return l.name == name })
			return w.write(parts[2], depth-1, append(inner, local{name, parts[1]}))
		case parts[0] == "x":
			return name
		default:
			return w.write(parts[0], depth-1, scope)
		}
	})
}

// value draws JSON in which fields are often missing, null, or of a type that the expression does not expect.
func (w *writer) value(depth int) any {
	scalars := []any{
		nil, true, false, int64(0), int64(1), int64(2), int64(-1), int64(10), int64(1000000), int64(1) << 53,
		"", "a", "b", "1", "+02", "true", " aÉb ", "a,b,c", "1500m", "1501m", "8Gi", "9999999999999Ti", "1.5Gi", "1h30m", "[",
		"192.0.2.1", "192.0.2.9/25", "//a?b=1", "1.2.3-a", "2026-01-01T00:00:00Z",
	}
	if !w.mayUseDoubles {
		scalars = append(scalars, 0.5, -1.25)
	}
	switch kind := w.choose(5); {
	case depth > 0 && kind == 0:
		list := make([]any, w.choose(4))
		for i := range list {
			list[i] = w.value(depth - 1)
		}
		return list
	case depth > 0 && kind == 1:
		return w.object(depth - 1)
	}
	return scalars[w.choose(len(scalars))]
}

func (w *writer) object(depth int) map[string]any {
	object := map[string]any{}
	for _, key := range []string{"a", "b", "c"} {
		if w.choose(5) > 0 {
			object[key] = w.value(depth)
		}
	}
	return object
}
