package check

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/engine"
)

// engines are those that were asked for. The CEL engine always runs, because only it can say which rules applied.
type engines struct {
	cel     *engine.CEL
	rego    engine.Engine // nil for cel
	compare bool
}

func newEngines(ctx context.Context, bundle []*unstructured.Unstructured, which string, options ...engine.Option) (e engines, err error) {
	if e.cel, err = engine.NewCEL(bundle, append(options, engine.LazyMessages())...); err != nil || which == "cel" {
		return e, err
	}
	if e.compare = which == "both"; e.compare {
		// What stock Gatekeeper is never sent is no difference between the policies.
		options = append(options, engine.AllRequests())
	}
	e.rego, err = engine.NewRego(ctx, bundle, options...)
	return e, err
}

func (e engines) judge(ctx context.Context, request engine.Request) (engine.Result, error) {
	result, err := e.cel.Judge(ctx, request)
	if err != nil || e.rego == nil {
		return result, err
	}
	violations, err := e.rego.Review(ctx, request)
	if err != nil {
		return result, err
	}
	if e.compare && !engine.Agree(result.Violations, violations) {
		return result, fmt.Errorf("the engines disagree: CEL finds %q, Rego finds %q", messages(result.Violations), messages(violations))
	}
	if !e.compare {
		result.Violations = violations
	}
	return result, nil
}

func messages(violations []engine.Violation) []string {
	all := make([]string, len(violations))
	for i, v := range violations {
		all[i] = v.Message
	}
	return all
}
