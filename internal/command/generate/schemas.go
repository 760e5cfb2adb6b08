package generate

import (
	"errors"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/harness/cases"
)

// ValuesSchema is the path of the values' JSON Schema among the charts' files.
const ValuesSchema = "lockstep/values.schema.json"

// Schemas gives the JSON Schemas with which an editor completes values, policies and cases, by their paths in the output
// folder. That of the values is the chart's, so it knows the parameters of the user's own policies.
func Schemas(chartsValuesSchema []byte) (map[string][]byte, error) {
	const values = "values.schema.json"
	policy, policyErr := generator.PolicySchema()
	suite, suiteErr := cases.EditorSchema(values)
	return map[string][]byte{"schemas/" + values: chartsValuesSchema, "schemas/policy.schema.json": policy, "schemas/cases.schema.json": suite}, errors.Join(policyErr, suiteErr)
}
