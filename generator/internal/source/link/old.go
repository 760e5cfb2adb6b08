package link

import (
	"strings"

	"github.com/google/cel-go/common/ast"

	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// oldPrefix turns the name of any variable into that of its twin, which reads oldObject wherever it reads object.
const oldPrefix = "old_"

func (l *linker) oldTwin(d Definition) Definition {
	d.OldOf = d.Name
	d.Name, d.Doc, d.Expr = oldPrefix+d.Name, "", l.old(d.Expr)
	return d
}

// old is e for the old object.
func (l *linker) old(e program.Expr) program.Expr {
	return edit(e, func(t *tree, node ast.Expr) bool {
		if isObject(node) {
			t.rename(node, program.OldObject)
		} else if n, found := nameIn(node); found && l.readsObject(n) {
			t.rename(node, oldPrefix+n.text)
		}
		return false
	})
}

func (l *linker) readsObject(n name) bool {
	if reads, known := l.objectReaders[n]; known || strings.HasPrefix(n.text, oldPrefix) {
		return reads
	}
	// This also ends a cycle, which the type check reports.
	l.objectReaders[n] = false
	if d, found := l.find(n); found {
		for node := range nodes(d.Expr.Tree) {
			used, isName := nameIn(node)
			l.objectReaders[n] = l.objectReaders[n] || isObject(node) || isName && l.readsObject(used)
		}
	}
	return l.objectReaders[n]
}

func isObject(node ast.Expr) bool { return node.AsIdent() == program.Object }
