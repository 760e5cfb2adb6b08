// Package chartmeta spells the labels, annotations and other names by which the Go code finds its way in what the charts render.
package chartmeta

// The labels of a rule's admission objects.
const (
	RuleLabel   = "lockstep/rule"
	PolicyLabel = "lockstep/policy"
)

// ValidationsAnnotation has the IDs of a VAP's validations, with commas between.
const ValidationsAnnotation = "lockstep/validations"

// ConstraintGroup is the API group of every Constraint.
const ConstraintGroup = "constraints.gatekeeper.sh"
