package kube

import (
	"context"
	"slices"
	"sync"
)

type warningsKey struct{}

type warnings struct {
	mu    sync.Mutex
	texts []string
}

// WithWarnings returns a context under which the server's warnings are kept, and a function that returns those so far.
// Warnings to any other request are dropped.
func WithWarnings(ctx context.Context) (context.Context, func() []string) {
	w := &warnings{}
	return context.WithValue(ctx, warningsKey{}, w), func() []string {
		w.mu.Lock()
		defer w.mu.Unlock()
		return slices.Clone(w.texts)
	}
}

type warningRouter struct{}

func (warningRouter) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, text string) {
	if w, ok := ctx.Value(warningsKey{}).(*warnings); ok {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.texts = append(w.texts, text)
	}
}
