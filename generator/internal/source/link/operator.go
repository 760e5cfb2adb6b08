package link

import (
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"

	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// kindTables has the parameters that say, by GROUP/KIND, what a custom kind's controller does. lib/operator.yaml describes
// them. A Constraint may leave each out.
func kindTables() map[string]*cel.Type {
	byKind := func(value *cel.Type) *cel.Type { return cel.MapType(cel.StringType, value) }
	texts := cel.ListType(cel.StringType)
	table := cel.MapType(cel.StringType, cel.StringType)
	return map[string]*cel.Type{
		"rule.rollsOn":         byKind(cel.ListType(cel.MapType(cel.StringType, texts))),
		"rule.controllerUsers": byKind(texts),
		"rule.stopped":         byKind(texts),
		"rule.stoppedAt":       byKind(cel.StringType),
		"rule.expires":         byKind(texts),
		"rule.endsWith":        byKind(texts),
		"rule.copiedLabels":    byKind(texts),
		"rule.podLabels":       byKind(table),
		"rule.fills":           byKind(table),
		"rule.podPatches":      byKind(texts),
		"rule.agonesSpec":      byKind(texts),
	}
}

// besideTheTemplate lists the shared variables that read other parts of a custom kind for what its Pods will have. Their
// paths are in those tables, so the search for fields would take them for the whole object. A change to them counts as a
// restart instead.
func (l *linker) besideTheTemplate() []name {
	return l.sharedVariables("podPatches", "patchedResources", "addedPorts")
}

// samePatches tests that an update leaves a custom kind's patches as they were, if the validation reads them.
func (l *linker) samePatches(v parts) program.Expr {
	isPatches := func(node ast.Expr) bool { n, _ := nameIn(node); return n == l.sharedVariable("podPatches") }
	if slices.ContainsFunc(v.deciding(), func(e program.Expr) bool { return l.reaches(e, isPatches) }) {
		return l.shared("variables.podPatches == variables.old_podPatches")
	}
	return l.shared("true")
}
