package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/command/doctor"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/kube"
)

func (a *app) doctorCommand() *cobra.Command {
	var flags kube.Flags
	var release, format string
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Show what a cluster supports, and whether it really enforces each rule",
		Long: `Show what a cluster supports and, with -f, whether it really enforces each rule.

It reads, and sends server-side dry runs; it stores nothing. The exit code is 1 if a rule is not enforced.`,
		Example: `  lockstep doctor
  lockstep doctor -f values.yaml --context production -o json`,
		Args: cobra.NoArgs,
	}
	file := addValuesFlag(cmd, "the values file whose rules to prove, or -")
	formats := []string{"text", "json"}
	cmd.Flags().StringVarP(&format, "output", "o", formats[0], "the `FORMAT`: text or json")
	// Fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	cmd.Flags().StringVar(&release, "release", "", "the release's `NAME` (default: the installed one that has most of the rules)")
	flags.AddTo(cmd.Flags(), "the `NAMESPACE` for the feature probes, and the first to try for canaries")
	cmd.Flags().StringVar(&flags.As, "as", "", "the `USER` to impersonate")
	cmd.Flags().StringArrayVar(&flags.AsGroups, "as-group", nil, "a `GROUP` to impersonate (repeatable)")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if !slices.Contains(formats, format) {
			return fmt.Errorf("unknown output format %q; %s", format, diag.Suggest(format, formats))
		}
		plan, err := a.doctorPlan(cmd, file, release)
		if err != nil {
			return err
		}
		client, err := flags.Connect(cmd.Context())
		if err != nil {
			return err
		}
		report, err := doctor.Examine(cmd.Context(), client, plan)
		if err != nil {
			return err
		}
		if format == "json" {
			encoder := json.NewEncoder(cmd.OutOrStdout())
			encoder.SetIndent("", "  ")
			encoder.SetEscapeHTML(false)
			err = encoder.Encode(report)
		} else {
			err = report.WriteText(cmd.OutOrStdout())
		}
		if err == nil && !report.AllEnforced() {
			return errFindings
		}
		return err
	}
	return cmd
}

// doctorPlan gives nil without -f: nobody's cluster is meant to enforce the example.
func (a *app) doctorPlan(cmd *cobra.Command, file *valuesFlag, release string) (*doctor.Plan, error) {
	if !file.given() {
		if release != "" {
			return nil, errors.New("--release needs -f, the release's values")
		}
		return nil, nil
	}
	v, err := file.load(cmd)
	if err != nil {
		return nil, err
	}
	set, err := generator.Load(a.policyDirs...)
	if err != nil {
		return nil, err
	}
	return doctor.NewPlan(set, v, release)
}
