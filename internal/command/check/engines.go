package check

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/engine"
)

// engines are those that were asked for. The CEL engine always runs, because only it can say which rules applied.
type engines struct {
	quick   *engine.CEL
	metered func() (*engine.CEL, error)
	rego    engine.Engine // nil for cel
	compare bool
}

// newEngines takes the names of the VAPs that were rendered from a shipped policy.
func newEngines(ctx context.Context, bundle []*unstructured.Unstructured, which string, shipped []string, options ...engine.Option) (e engines, err error) {
	e.compare = which == "both"
	options = slices.Clip(append(options, engine.LazyMessages(), engine.WithCache(&engine.CompileCache{})))
	e.metered = sync.OnceValues(func() (*engine.CEL, error) { return engine.NewCEL(bundle, options...) })
	if e.quick, err = engine.NewCEL(bundle, append(options, engine.Unmetered(shipped...))...); err != nil || which == "cel" {
		return e, err
	}
	regoOptions := options
	if e.compare {
		// What stock Gatekeeper is never sent is no difference between the policies.
		regoOptions = append(regoOptions, engine.AllRequests())
	}
	e.rego, err = engine.NewRego(ctx, bundle, regoOptions...)
	return e, err
}

func (e engines) judge(ctx context.Context, request engine.Request) (engine.Result, error) {
	result, err := e.judgeCEL(ctx, request)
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

// judgeCEL skips the cost accounting of the shipped policies where it cannot change the answer: they are tested to stay in
// the budget with 200 containers. An error is judged again, for the server's own words.
func (e engines) judgeCEL(ctx context.Context, request engine.Request) (engine.Result, error) {
	if isSmall(request.Object) && isSmall(request.OldObject) {
		result, err := e.quick.Judge(ctx, request)
		if err != nil || !slices.ContainsFunc(result.Violations, func(v engine.Violation) bool { return v.Errored }) {
			return result, err
		}
	}
	metered, err := e.metered()
	if err != nil {
		return engine.Result{}, err
	}
	return metered.Judge(ctx, request)
}

const smallItems = 48

func isSmall(object *unstructured.Unstructured) bool {
	return object == nil || outerItems(object.Object) <= smallItems
}

// outerItems is the length of the longest list that is not inside another. Those are what the policies loop over:
// containers, tolerations and claim templates, but not a container's environment.
func outerItems(fields map[string]any) int {
	longest := 0
	for _, value := range fields {
		switch typed := value.(type) {
		case []any:
			longest = max(longest, len(typed))
		case map[string]any:
			longest = max(longest, outerItems(typed))
		}
	}
	return longest
}

func messages(violations []engine.Violation) []string {
	all := make([]string, len(violations))
	for i, v := range violations {
		all[i] = v.Message
	}
	return all
}
