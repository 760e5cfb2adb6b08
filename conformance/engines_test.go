package conformance_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/render"
)

// engines are the two real ones, on what the shipped chart renders from some values.
type engines struct {
	cel     *engine.CEL
	rego    *engine.Rego
	bundle  *render.Bundle
	options []engine.Option
}

func newEngines(t *testing.T, options ...engine.Option) *engines {
	t.Helper()
	rego, err := engine.NewRego(t.Context(), nil, append(options, engine.AllRequests())...)
	require.NoError(t, err)
	return &engines{rego: rego, options: options}
}

// load replaces the rules. A template that stays is not compiled again.
func (e *engines) load(t *testing.T, values string) {
	t.Helper()
	bundle, err := bundleForBoth(shipped(t).charts, []byte(values))
	require.NoError(t, err)
	e.bundle = bundle
	objects := bundle.Unstructured()
	e.cel, err = engine.NewCEL(objects, e.options...)
	require.NoError(t, err)
	require.NoError(t, e.rego.Load(t.Context(), objects))
}

// create gives the violations of a new object, on which the engines must agree, and of which none may be an error.
func (e *engines) create(t *testing.T, object any) []engine.Violation {
	t.Helper()
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	require.NoError(t, err)
	return e.review(t, engine.Request{Object: &unstructured.Unstructured{Object: fields}})
}

func (e *engines) review(t *testing.T, request engine.Request) []engine.Violation {
	t.Helper()
	fromCEL, err := e.cel.Review(t.Context(), request)
	require.NoError(t, err)
	fromRego, err := e.rego.Review(t.Context(), request)
	require.NoError(t, err)
	require.True(t, engine.Agree(fromCEL, fromRego), "the engines disagree\ncel:  %+v\nrego: %+v\n%v", fromCEL, fromRego, request.Object)
	for _, v := range fromCEL {
		require.False(t, v.Errored || v.Validation == "", "%+v\n%v", v, request.Object)
	}
	return fromCEL
}
