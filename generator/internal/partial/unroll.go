package partial

import "github.com/google/cel-go/common/types"

// A loop over a short parameter is printed once for each entry, so that a bound stands where it is compared. Until it
// is printed it is a loop like any other.

// entryWidth is a guess at the length of an entry's key or value.
const entryWidth = 10

func isUnrolled(n *node) bool {
	if n.op != opLoop || !n.local.isEntry {
		return false
	}
	return n.name == "map" || (n.name == "all" || n.name == "exists") && n.args[1].typ.Kind() == types.BoolKind
}

func unrolledPrecedence(n *node) int {
	switch {
	case n.name == "all":
		return both
	case n.name == "exists":
		return either
	case len(n.args) == 3:
		return adding
	}
	return primary
}

func (p printer) unrolled(n *node) doc {
	each, last := Part{Each: n.args[0].name, Entry: p.names[n.local]}, n.args[len(n.args)-1]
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

// entryWord gives the hole for the key or the value of an unrolled loop's entry.
func (p printer) entryWord(n *node) (inQuotes doc, found bool) {
	if n.op != opField || n.args[0].op != opLocal || !p.entries[n.args[0].local] || n.name != "key" && n.name != "value" {
		return doc{}, false
	}
	return hole(Part{Entry: p.names[n.args[0].local], Word: n.name}, entryWidth), true
}
