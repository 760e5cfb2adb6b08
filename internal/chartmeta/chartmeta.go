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

// If the chart is told that OffendersAPI is served, a VAP gets a variable that lists all that fails a validation. Its name
// is OffendersVariable and the validation's ID, with underscores for dashes.
const (
	OffendersAPI      = "lockstep/offenders"
	OffendersVariable = "offenders_"
)
