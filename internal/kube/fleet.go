package kube

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/pflag"
	"k8s.io/client-go/util/workqueue"
)

// atOnce is how many clusters are visited at a time.
const atOnce = 8

// Fleet is Flags for a command that takes many clusters. Its own Context is not used.
type Fleet struct {
	Flags
	Contexts    []string
	AllContexts bool
}

// AddTo registers the flags, with a --context that may be repeated.
func (f *Fleet) AddTo(set *pflag.FlagSet, namespaceUsage string) {
	f.addCommon(set, namespaceUsage)
	set.StringArrayVar(&f.Contexts, "context", nil, "the `NAME` of a kubeconfig context to use (repeatable)")
	set.BoolVar(&f.AllContexts, "all-contexts", false, "use every context of the kubeconfig")
}

// Many reports whether the flags ask for a fleet. It does not depend on the kubeconfig, so neither does an output's shape.
func (f *Fleet) Many() bool { return f.AllContexts || len(f.Contexts) > 1 }

// Result is what a visit to one cluster gave.
type Result[T any] struct {
	// Context is empty for the current one.
	Context string
	Value   T
	// Err says why the cluster could not be reached, or is the visit's.
	Err error
}

// Visit calls visit for each chosen cluster, several at a time, and gives the results in the order of the flags, or
// of the contexts' names. One cluster's failure does not stop the rest: Visit fails only if the flags or the
// kubeconfig are at fault.
func Visit[T any](ctx context.Context, f *Fleet, visit func(context.Context, *Client) (T, error)) ([]Result[T], error) {
	names, err := f.contexts()
	if err != nil {
		return nil, err
	}
	results := make([]Result[T], len(names))
	workqueue.ParallelizeUntil(ctx, atOnce, len(names), func(i int) {
		flags, result := f.Flags, &results[i]
		flags.Context, result.Context = names[i], names[i]
		var client *Client
		if client, result.Err = flags.Connect(ctx); result.Err == nil {
			result.Value, result.Err = visit(ctx, client)
		}
	})
	return results, ctx.Err()
}

// Failures names each cluster that failed, a line each. It is nil if none did.
func Failures[T any](results []Result[T]) error {
	var failures []error
	for _, result := range results {
		if result.Err != nil {
			failures = append(failures, fmt.Errorf("context %q: %w", result.Context, result.Err))
		}
	}
	return errors.Join(failures...)
}

func (f *Fleet) contexts() ([]string, error) {
	switch err := f.validate(); {
	case err != nil:
		return nil, err
	case f.AllContexts && len(f.Contexts) > 0:
		return nil, errors.New("--all-contexts includes every --context; give one or the other")
	case !f.Many() && len(f.Contexts) == 0:
		return []string{""}, nil
	case !f.Many():
		return f.Contexts, nil
	case slices.Contains(f.Contexts, ""):
		return nil, errors.New("one --context is empty; give each a name")
	}
	config, err := f.loader().RawConfig()
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	case len(config.Contexts) == 0:
		return nil, errors.New("the kubeconfig has no contexts: pass --kubeconfig, or set KUBECONFIG")
	case f.AllContexts:
		return slices.Sorted(maps.Keys(config.Contexts)), nil
	}
	var names []string
	for _, name := range f.Contexts {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, nil
}
