// Package chartmeta spells the labels, annotations and other names by which the Go code finds its way in what the charts render.
package chartmeta

// The labels of a rule's admission objects.
const (
	RuleLabel   = "lockstep/rule"
	PolicyLabel = "lockstep/policy"
)

// The annotations of a rule's admission objects. Each is a list with commas between.
const (
	ValidationsAnnotation = "lockstep/validations"
	ResourcesAnnotation   = "lockstep/resources"
	FeaturesAnnotation    = "lockstep/features"
)

// ShortcutCondition is a VAP's last match condition. It is false for a Pod that is in scope, and plainly passes.
const ShortcutCondition = "lockstep/needs-judging"

// ConstraintGroup is the API group of every Constraint.
const ConstraintGroup = "constraints.gatekeeper.sh"
