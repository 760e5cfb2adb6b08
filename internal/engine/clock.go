package engine

import (
	"context"
	"encoding/json"
	"maps"
	"strconv"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

type clockKey struct{}

// At gives a context in which the Rego engine's clock stands at now. CEL has no clock: it reads the times in the object.
func At(ctx context.Context, now time.Time) context.Context {
	return context.WithValue(ctx, clockKey{}, now)
}

// OPA takes an evaluation's time as an option, but Gatekeeper's driver cannot pass it on.
//
//nolint:gochecknoinits // OPA's table of builtins has no lock, so it may change only before the first evaluation.
func init() {
	stock := topdown.GetBuiltin(ast.NowNanos.Name)
	topdown.RegisterBuiltinFunc(ast.NowNanos.Name, func(call topdown.BuiltinContext, operands []*ast.Term, yield func(*ast.Term) error) error {
		if now, set := call.Context.Value(clockKey{}).(time.Time); set {
			call.Time = ast.NumberTerm(json.Number(strconv.FormatInt(now.UnixNano(), 10)))
		}
		return stock(call, operands, yield)
	})
}

// Stamped gives the request with the time that an API server writes into its object before validation.
func (r Request) Stamped(now time.Time) Request {
	metadata, isMap := r.Object.UnstructuredContent()["metadata"].(map[string]any)
	if !isMap {
		return r
	}
	stamp := now.UTC().Format(time.RFC3339)
	metadata = maps.Clone(metadata)
	if metadata["creationTimestamp"] = stamp; r.OldObject != nil {
		metadata["managedFields"] = []any{map[string]any{"time": stamp}}
	}
	r.Object = &unstructured.Unstructured{Object: maps.Clone(r.Object.Object)}
	r.Object.Object["metadata"] = metadata
	return r
}
