// Package chartmeta spells the labels, annotations and other names by which the Go code finds its way in what the charts render.
package chartmeta

// The labels of a rule's admission objects.
const (
	RuleLabel   = "lockstep/rule"
	PolicyLabel = "lockstep/policy"
)

// TemplateFile is the path, among the charts' files, of a policy's ConstraintTemplate.
func TemplateFile(policy string) string {
	return "lockstep-templates/charts/compiled/policies/" + policy + ".yaml"
}

// ValidationsAnnotation has the IDs of a VAP's validations, with commas between.
const ValidationsAnnotation = "lockstep/validations"

// ConstraintGroup is the API group of every Constraint.
const ConstraintGroup = "constraints.gatekeeper.sh"

// OffendersAPI, if the chart is told that it is served, makes a VAP's message list all that fails the validation. Each
// offender has these parts: its container's name, its message, and the steps of its field's path. All may be empty.
const (
	OffendersAPI = "lockstep/offenders"

	NextOffender       = "\x1e"
	NextOffenderEscape = `\x1e`
	NextPart           = "\x1f"
	NextPartEscape     = `\x1f`
)
