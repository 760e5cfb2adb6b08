package partial

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// How tightly an expression binds.
const (
	choosing = iota
	either
	both
	relating
	adding
	multiplying
	unary
	primary
)

func precedence(n *node) int {
	switch {
	case n.op == opPath:
		return choosing
	case n.op == opParameter && n.typ.Kind() == types.IntKind, n.op == opConstant && literal(n.value)[0] == '-':
		return unary
	case isUnrolled(n):
		return unrolledPrecedence(n)
	case n.op != opCall:
		return primary
	}
	switch n.name {
	case operators.Conditional:
		return choosing
	case or:
		return either
	case and:
		return both
	case operators.Equals, operators.NotEquals, operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals, operators.In:
		return relating
	case operators.Add, operators.Subtract:
		return adding
	case operators.Multiply, operators.Divide, operators.Modulo:
		return multiplying
	case operators.LogicalNot, operators.Negate:
		return unary
	}
	return primary
}

func literal(value ref.Val) string {
	switch v := value.(type) {
	case types.String:
		return "'" + escaped(string(v)) + "'"
	case types.Bytes:
		var out strings.Builder
		for _, b := range v {
			fmt.Fprintf(&out, `\x%02x`, b)
		}
		return "b'" + out.String() + "'"
	case types.Uint:
		return fmt.Sprintf("%du", v)
	case types.Double:
		digits := strconv.FormatFloat(float64(v), 'f', -1, 64)
		if !strings.Contains(digits, ".") {
			digits += ".0"
		}
		return digits
	case types.Null:
		return "null"
	case *types.Type:
		return v.TypeName()
	}
	return fmt.Sprint(value.Value())
}

var toSingleQuotes = strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `'`, `\'`)

func escaped(s string) string {
	quoted := strconv.Quote(s)
	return toSingleQuotes.Replace(quoted[1 : len(quoted)-1])
}

// printer turns nodes into documents. names has the locals in scope, and entries those of unrolled loops.
type printer struct {
	names   map[*local]string
	entries map[*local]bool
}

func (p printer) operand(n *node, least int) doc {
	if precedence(n) < least {
		return row(word("("), p.print(n), word(")"))
	}
	return p.print(n)
}

func (p printer) print(n *node) doc {
	if inQuotes, isWord := p.entryWord(n); isWord {
		return row(word("'"), inQuotes, word("'"))
	}
	switch n.op {
	case opConstant:
		return word(literal(n.value))
	case opGlobal:
		return word(n.name)
	case opLocal:
		if p.entries[n.local] {
			return hole(Part{Entry: p.names[n.local]}, 4*wordWidth)
		}
		return word(p.names[n.local])
	case opVariable:
		return hole(Part{Variable: n.name}, len(program.Variables+"."+n.name))
	case opParameter:
		return hole(Part{Literal: n.name}, n.size)
	case opPath:
		path := Part{Path: n.name, Root: n.args[0].name}
		if len(n.args) > 1 {
			path.By = n.args[1].name
		}
		return hole(path, lineWidth)
	case opField:
		return row(p.operand(n.args[0], primary), word("."+n.name))
	case opMaybe:
		return row(p.operand(n.args[0], primary), word(".?"+n.name))
	case opHas:
		return row(word("has("), p.operand(n.args[0], primary), word("."+n.name+")"))
	case opMethod:
		return p.chained(n, p.bracketed("."+n.name+"(", n.args[1:], nil, ")"))
	case opList:
		return p.bracketed("[", n.args, n.optional, "]")
	case opMap:
		return p.mapping(n)
	case opLoop:
		return p.loop(n)
	}
	return p.call(n)
}

// chained may start a new line with a method that follows a loop, or that is too long for one line. The calls of one chain
// line up.
func (p printer) chained(call *node, rest doc) doc {
	receiver := call.args[0]
	before := p.operand(receiver, primary)
	rest.clings = call.op == opMethod && !slices.ContainsFunc(call.args[1:], func(arg *node) bool { return arg.open })
	switch {
	case before.breaks && before.gap == "":
		return packed("", append(before.items, rest)...)
	case receiver.op == opLoop || receiver.size > lineWidth/2 || call.op == opMethod && call.size > lineWidth*3/4:
		return packed("", before, rest)
	}
	return row(before, rest)
}

func (p printer) bracketed(open string, args []*node, optional []bool, closing string) doc {
	var items []doc
	for i, arg := range args {
		items = append(items, p.print(arg))
		if optional != nil && optional[i] {
			items[i] = row(word("?"), items[i])
		}
	}
	return row(word(open), commas(items), word(closing))
}

func commas(items []doc) doc {
	for i := range len(items) - 1 {
		items[i] = row(items[i], word(","))
	}
	return packed(" ", items...)
}

func (p printer) mapping(n *node) doc {
	var entries []doc
	for i := 0; i < len(n.args); i += 2 {
		key := p.operand(n.args[i], either)
		if n.optional[i] {
			key = row(word("?"), key)
		}
		entries = append(entries, row(key, word(": "), p.print(n.args[i+1])))
	}
	return row(word("{"), commas(entries), word("}"))
}

func (p printer) loop(n *node) doc {
	hides := func(name string) bool {
		return slices.ContainsFunc(n.args[1:], func(body *node) bool {
			return body.any(func(m *node) bool {
				named, isType := m.value.(*types.Type)
				return m.op == opLocal && m.local != n.local && p.names[m.local] == name || isType && named.TypeName() == name
			})
		})
	}
	outer, wasBound := p.names[n.local]
	receiver, name := n.args[0], n.local.name
	for suffix := 2; hides(name); suffix++ {
		name = n.local.name + strconv.Itoa(suffix)
	}
	p.names[n.local] = name
	defer func() {
		if p.names[n.local] = outer; !wasBound {
			delete(p.names, n.local)
		}
	}()
	if p.entries[n.local] = isUnrolled(n); isUnrolled(n) {
		return p.unrolled(n)
	}
	items := []doc{word("." + n.name + "(" + name)}
	for _, body := range n.args[1:] {
		items = append(items, p.print(body))
	}
	rest := commas(items)
	if isLet(n) && len(n.args[1].args) > 0 && holdsLet(n.args[1]) {
		// One name after another reads as a list, and not as a staircase.
		rest.flush = true
		return row(p.operand(receiver, primary), rest, word(")"))
	}
	return p.chained(n, row(rest, word(")")))
}

// holdsLet reports whether n starts by naming a value.
func holdsLet(n *node) bool {
	if n.isCall(operators.Index) {
		n = n.args[0]
	}
	return n.op == opLoop && n.args[0].op == opList && len(n.args[0].args) == 1
}

func (p printer) call(n *node) doc {
	level := precedence(n)
	symbol, _ := operators.FindReverse(n.name)
	switch {
	case n.name == operators.Index:
		return row(p.operand(n.args[0], primary), word("["), p.print(n.args[1]), word("]"))
	case n.name == operators.OptIndex && n.asField:
		key, _ := p.entryWord(n.args[1])
		return row(p.operand(n.args[0], primary), word(".?"), key)
	case n.name == operators.OptIndex:
		return row(p.operand(n.args[0], primary), word("[?"), p.print(n.args[1]), word("]"))
	case level == primary:
		return p.bracketed(n.name+"(", n.args, nil, ")")
	case level == unary:
		return row(word(symbol), p.operand(n.args[0], primary))
	case level == choosing:
		return p.choice(n)
	case n.name == operators.Add && n.typ != nil && n.typ.Kind() == types.StringKind:
		return packed(" ", prefixed("+ ", p.sentence(n))...)
	}
	var operands []doc
	for i, arg := range n.args {
		least := level + 1
		if i == 0 && level >= adding {
			least = level
		}
		operands = append(operands, p.operand(arg, least))
	}
	if last := n.args[len(n.args)-1]; level == relating && (last.op == opList || last.op == opConstant) {
		return row(operands[0], word(" "+symbol+" "), operands[1])
	}
	operands = prefixed(symbol+" ", operands)
	operands[len(operands)-1].clings = level >= adding && n.args[len(n.args)-1].op == opConstant
	return packed(" ", operands...)
}

func prefixed(operator string, operands []doc) []doc {
	for i := 1; i < len(operands); i++ {
		operands[i] = row(word(operator), operands[i])
	}
	return operands
}

// choice may end a line before each branch of a chain of conditions.
func (p printer) choice(n *node) doc {
	var branches []doc
	for ; n.isCall(operators.Conditional); n = n.args[2] {
		branches = append(branches, packed(" ", p.operand(n.args[0], either), row(word("? "), p.operand(n.args[1], either))))
	}
	return packed(" ", prefixed(": ", append(branches, p.print(n)))...)
}

// sentence gives the terms of a sum of strings. Neighbours that are constants, or holes for words, become one literal.
func (p printer) sentence(sum *node) []doc {
	var terms, quoted []doc
	closeQuote := func() {
		if quoted != nil {
			terms, quoted = append(terms, row(word("'"), row(quoted...), word("'"))), nil
		}
	}
	var add func(n *node)
	add = func(n *node) {
		inQuotes, isWord := p.entryWord(n)
		switch s, isText := n.text(); {
		case isWord:
			quoted = append(quoted, inQuotes)
		case n.isCall("string") && n.args[0].op == opParameter && n.args[0].typ.Kind() == types.IntKind:
			quoted = append(quoted, hole(Part{Word: n.args[0].name}, wordWidth))
		case isText:
			quoted = append(quoted, word(escaped(s)))
		case n.word:
			quoted = append(quoted, hole(Part{Word: n.name}, wordWidth))
		case n.isCall(operators.Add) && n.typ.Kind() == types.StringKind:
			add(n.args[0])
			add(n.args[1])
		default:
			closeQuote()
			terms = append(terms, p.operand(n, multiplying))
		}
	}
	add(sum)
	closeQuote()
	return terms
}
