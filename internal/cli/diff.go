package cli

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/command/diff"
	"github.com/lockstep/lockstep/internal/values"
)

type diffRun struct {
	values        *valuesFlag
	since         valuesFlag
	sincePolicies []string
	format        string
}

func (a *app) diffCommand() *cobra.Command {
	run := &diffRun{}
	cmd := &cobra.Command{
		Use:   "diff --since OLD -f NEW",
		Short: "Say what a change of values does: which rules it tightens, and which it loosens",
		Long: `Diff compares what two sets of values mean. It needs no cluster and no manifests. For each rule that changes, it shows
an object that one side admits and the other refuses.

It exits 0 if nothing changes, 1 if something does, and 2 if an input cannot be read.`,
		Example: `  lockstep diff --since old.yaml -f values.yaml
  git show main:values.yaml | lockstep diff --since - -f values.yaml -o markdown
  lockstep diff --since main/base.yaml --since main/prod.yaml -f base.yaml -f prod.yaml
  lockstep diff --since main/values.yaml --since-policies main/policies -f values.yaml --policies policies`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return run.execute(a, cmd) },
	}
	run.values = addValuesFlag(cmd, "the values after the change, or -")
	cmd.Flags().Var(&run.since, "since", "the values before the change, or -; repeat it to lay one file over another")
	cmd.Flags().StringArrayVar(&run.sincePolicies, "since-policies", nil,
		"the `DIR` of your own policies before the change, or \"\" if you had none (repeatable; default: those of --policies)")
	addChoice(cmd, &run.format, "output", "o", diff.Formats(), "the format")
	return cmd
}

func (r *diffRun) execute(a *app, cmd *cobra.Command) error {
	switch {
	case !r.values.given() || !r.since.given():
		return errors.New("diff needs --since OLD and -f NEW")
	case slices.Contains(r.values.paths, "-") && slices.Contains(r.since.paths, "-"):
		return errors.New("standard input can be read only once")
	case r.sincePolicies == nil && a.policyDirs != nil:
		cmd.PrintErrln("note: both sides have the policies of --policies; to see a change to those too, add --since-policies")
		r.sincePolicies = a.policyDirs
	}
	old, err := r.since.load(cmd)
	if err != nil {
		return fmt.Errorf("--since: %w", err)
	}
	// A `git show` that fails leaves an empty input.
	if string(old.JSON) == "{}" {
		cmd.PrintErrf("note: the values of --since (%s) are empty, so everything counts as new\n", old.Name)
	}
	current, err := r.values.load(cmd)
	if err != nil {
		return err
	}

	var before *diff.Side
	var beforeErr error
	var rendering sync.WaitGroup
	rendering.Go(func() {
		before, beforeErr = loadSide(old, slices.DeleteFunc(slices.Clone(r.sincePolicies), func(dir string) bool { return dir == "" }))
	})
	after, err := loadSide(current, a.policyDirs)
	rendering.Wait()
	if err == nil && beforeErr != nil {
		return fmt.Errorf("the values of --since cannot be rendered, so there is nothing to compare with:\n%w", beforeErr)
	} else if err != nil {
		return err
	}
	printWarnings(cmd, after.Bundle)

	report, err := diff.Compare(cmd.Context(), before, after, time.Now())
	if err != nil {
		return err
	}
	text, err := report.Format(r.format)
	if err != nil {
		return err
	}
	if _, err := cmd.OutOrStdout().Write(text); err != nil || len(report.Changes) == 0 {
		return err
	}
	return errFindings
}

func loadSide(v *values.File, policyDirs []string) (*diff.Side, error) {
	set, err := generator.Load(policyDirs...)
	if err != nil {
		return nil, err
	}
	return diff.Load(set, v)
}
