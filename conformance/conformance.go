// Package conformance proves that a policy decides as its cases say, and alike on both engines: the API server's own
// admission code, and Gatekeeper's constraint client.
//
// It takes the generated charts as bytes and renders them with Helm, so what it judges is what users install. It never
// imports the generator. docs/testing.md describes the cases.
package conformance

import (
	"context"

	"github.com/lockstep/lockstep/internal/harness/cases"
	"github.com/lockstep/lockstep/internal/harness/runner"
)

// Suite is one policy's cases.yaml.
type Suite struct {
	Policy string
	// File is the name to give the file in messages.
	File string
	YAML []byte
}

// Result is the outcome of one request.
type Result struct {
	// Case names the case, and Request the step within it. They are the same for a case of one step.
	Case, Request string
	// Position is file:line:col of the step.
	Position string
	// Expected, CEL and Rego are verdicts: allow, deny, warn or audit.
	Expected, CEL, Rego string
	// Failure is empty if both engines gave the expected violations, with the same messages. Otherwise it shows the difference.
	Failure string
}

// Run puts every request of the suite before both engines. charts maps paths such as "lockstep/Chart.yaml" to their content.
// A request that fails is a Result; an error means that the suite could not be run.
func Run(ctx context.Context, charts map[string][]byte, suite Suite) ([]Result, error) {
	loaded, err := runner.Load(suite.Policy, suite.File, suite.YAML)
	if err != nil {
		return nil, err
	}
	outcomes, err := loaded.Run(ctx, charts)
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(outcomes))
	for i, o := range outcomes {
		results[i] = Result{
			Case: o.Case, Request: o.Title, Position: o.Step.Pos.String(),
			Expected: o.Step.Verdict, CEL: cases.Verdict(o.CEL), Rego: cases.Verdict(o.Rego), Failure: o.Failure(),
		}
	}
	return results, nil
}
