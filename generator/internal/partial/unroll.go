package partial

import (
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// A loop over a short parameter is printed once for each entry, so that a bound stands where it is compared. Until it
// is printed it is a loop like any other.

// entryWidth is a guess at the length of an entry's key or value.
const entryWidth = 10

// joining names a loop that adds up its results, which are lists. CEL has no such macro, so it is always unrolled.
const joining = "join"

// concatenated takes `entries.map(entry, LIST).map(found, size(found) > 0, found[0])`, and gives `LIST + LIST` instead.
// That may have more elements, but it has the same first one.
func concatenated(n *node) *node {
	if n.op != opLoop || len(n.args) != 3 || !isUnrolled(n.args[0]) || len(n.args[0].args) != 2 {
		return n
	}
	lists, zero := n.args[0], constant(types.IntZero)
	found := &node{op: opLocal, local: n.local}
	raw := func(name string, args ...*node) *node { return &node{op: opCall, name: name, args: args} }
	if !same(n.args[1], raw(operators.Greater, raw("size", found), zero)) || !same(n.args[2], raw(operators.Index, found, zero)) {
		return n
	}
	return finish(&node{op: opLoop, name: joining, local: lists.local, args: lists.args, typ: n.typ, loose: n.loose})
}

func isUnrolled(n *node) bool {
	if n.op != opLoop || !n.local.isEntry {
		return false
	}
	return n.name == "map" || n.name == joining || (n.name == "all" || n.name == "exists") && n.args[1].typ.Kind() == types.BoolKind
}

func unrolledPrecedence(n *node) int {
	switch {
	case n.name == "all":
		return both
	case n.name == "exists":
		return either
	case n.name == joining, len(n.args) == 3:
		return adding
	}
	return primary
}

func (p printer) unrolled(n *node) doc {
	each, last := Part{Each: n.args[0].name, Entry: p.names[n.local]}, n.args[len(n.args)-1]
	if n.name == joining {
		return repeated(each, "", "+ ", p.operand(last, multiplying))
	}
	switch unrolledPrecedence(n) {
	case both:
		return repeated(each, "", "&& ", p.operand(last, both))
	case either:
		return repeated(each, "", "|| ", p.operand(last, either))
	case adding:
		kept := packed(" ", p.operand(n.args[1], either), row(word("? ["), p.print(last), word("]")), word(": []"))
		return repeated(each, "", "+ ", row(word("("), kept, word(")")))
	}
	return row(word("["), repeated(each, ",", "", p.print(last)), word("]"))
}

// isPlainKey reports whether n is the key of an unrolled loop's entry, and can follow a dot.
func isPlainKey(n *node) bool {
	return isEntryKey(n) && n.args[0].local.hasPlainKey()
}

func isEntryKey(n *node) bool {
	return n.op == opField && n.name == "key" && n.args[0].op == opLocal && n.args[0].local.isEntry
}

// entryWord gives the hole for the key or the value of an unrolled loop's entry.
func (p printer) entryWord(n *node) (inQuotes doc, found bool) {
	if n.op != opField || n.args[0].op != opLocal || !p.entries[n.args[0].local] || n.name != "key" && n.name != "value" {
		return doc{}, false
	}
	return hole(Part{Entry: p.names[n.args[0].local], Word: n.name}, entryWidth), true
}
