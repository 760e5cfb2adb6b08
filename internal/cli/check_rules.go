package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/command/check"
	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
)

// checkerFactory gives a new Checker, since each learns the surroundings of one cluster.
type checkerFactory func(context.Context) (*check.Checker, error)

// loadRules renders the values, and those of --since.
func (r *checkRun) loadRules(a *app, cmd *cobra.Command) (checkerFactory, error) {
	r.options.Namespace, r.options.Release = r.kube.Namespace, r.release
	r.options.Culprits = r.report.Format == "exceptions"
	if err := r.readWith(cmd); err != nil {
		return nil, err
	}
	if r.with != nil && !r.values.given() {
		return func(ctx context.Context) (*check.Checker, error) { return check.New(ctx, &render.Bundle{}, r.options) }, nil
	}
	v, err := r.values.load(cmd)
	if err != nil {
		return nil, err
	}
	if !r.values.given() {
		cmd.PrintErrln("note: without -f, the rules are those of the example values")
	}
	set, err := generator.Load(a.policyDirs...)
	if err != nil {
		return nil, err
	}
	bundle, options, err := r.render(set, v)
	if err != nil {
		return nil, err
	}
	// In a cluster, tiers alone have effects to preview: their quotas, defaults, budgets and NetworkPolicies.
	r.report.WithoutRules = len(bundle.Rules) == 0 && r.with == nil
	if r.report.WithoutRules && (!r.cluster || len(bundle.Tiers) == 0) {
		return nil, fmt.Errorf("%s: nothing to check against; it has no rules", v.Name)
	}
	printWarnings(cmd, bundle)
	for _, exception := range bundle.Exceptions {
		r.report.Exceptions = append(r.report.Exceptions, exception.Name)
	}
	if !r.since.given() {
		return func(ctx context.Context) (*check.Checker, error) { return check.New(ctx, bundle, options) }, nil
	}
	if v, err = r.since.load(cmd); err != nil {
		return nil, err
	}
	oldBundle, oldOptions, err := r.render(set, v)
	return func(ctx context.Context) (*check.Checker, error) {
		before, err := check.New(ctx, oldBundle, oldOptions)
		if err != nil {
			return nil, err
		}
		checker, err := check.New(ctx, bundle, options)
		if err == nil {
			checker.Since(before)
		}
		return checker, err
	}, err
}

// render gives the bundle of some values, and the options that go with it.
func (r *checkRun) render(set *generator.Set, v *values.File) (*render.Bundle, check.Options, error) {
	options, engine := r.options, "both"
	if options.Engine == "cel" {
		engine = "cel"
	}
	charts, err := set.ChartsFor(v.Policies(), engine != "cel")
	if err != nil {
		return nil, options, err
	}
	options.Render = func(o render.Options) (*render.Bundle, error) {
		o.Release = r.release
		return render.Render(charts, v, o)
	}
	bundle, err := options.Render(render.Options{Engine: engine, Offenders: true})
	return bundle, options, err
}

func (r *checkRun) readWith(cmd *cobra.Command) (err error) {
	switch {
	case r.with == nil:
		return nil
	case !r.values.given() && (r.since.given() || r.options.Culprits):
		return errors.New("--since and -o exceptions are about lockstep's own rules, so they need -f even with --with")
	}
	if r.options.With, err = manifest.ReadAll(cmd.Context(), r.with, cmd.InOrStdin()); err == nil && len(r.options.With) == 0 {
		return errors.New("--with holds no Kubernetes objects")
	}
	return err
}
