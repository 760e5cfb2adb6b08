package chart

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/lockstep/lockstep/generator/internal/source/policy"
	"github.com/lockstep/lockstep/internal/diag"
)

// CheckDefaults holds each parameter's default to the parameter's own schema. Helm validates only what a user gives.
func CheckDefaults(p *policy.Policy) error {
	var problems diag.List
	for _, parameter := range p.Parameters {
		root := &schema{Draft: draft, AllOf: []*schema{valueSchema(parameter.Schema)}, Definitions: definitions()}
		check := func(key string, value json.RawMessage) {
			if err := validate(root, value); err != nil {
				problems.Add(parameter.Pos, fmt.Sprintf("the %s %s is not a value that %s takes", key, value, parameter.Name()), "")
			}
		}
		if parameter.Default != nil {
			check("default", parameter.DefaultJSON)
		}
		if parameter.FormerDefault != nil {
			check("formerDefault", parameter.FallbackJSON)
		}
	}
	return problems.Err()
}

func validate(root *schema, value json.RawMessage) error {
	text, err := json.Marshal(root)
	if err != nil {
		return err
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return err
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("urn:parameter", document); err != nil {
		return err
	}
	compiled, err := compiler.Compile("urn:parameter")
	if err != nil {
		return err
	}
	instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(value))
	if err != nil {
		return err
	}
	return compiled.Validate(instance)
}
