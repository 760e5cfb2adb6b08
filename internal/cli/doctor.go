package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/command/doctor"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/kube"
)

func (a *app) doctorCommand() *cobra.Command {
	var flags kube.Fleet
	var options doctor.Options
	var format string
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Show what a cluster supports, whether it really enforces each rule, and whose Pods it refuses",
		Long: `Show what a cluster supports, and list the workloads whose Pods a rule is refusing now. With -f, also prove that the
cluster really enforces each rule. doctor only reads, and sends server-side dry runs. It stores nothing.

The exit code is 1 if a workload's Pods are being refused. With -f, it is also 1 if a rule is not enforced, if a running
workload needs an exception that has ended, if a namespace lacks its tier's quota or defaults, or if the patterns of two
tiers claim one namespace.

With several contexts, doctor prints a table of clusters against rules. It exits with 2 if it cannot examine one of them.`,
		Example: `  lockstep doctor
  lockstep doctor -f values.yaml --context production -o json
  lockstep doctor -f values.yaml --all-contexts`,
		Args: cobra.NoArgs,
	}
	file := addValuesFlag(cmd, "the values file whose rules to prove, or -")
	formats := []string{"text", "json"}
	cmd.Flags().StringVarP(&format, "output", "o", formats[0], "the `FORMAT`: text or json")
	// Fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	cmd.Flags().StringVar(&options.Release, "release", "", "the release's `NAME` (default: the installed one that has most of the rules)")
	cmd.Flags().StringVar(&options.CanaryImage, "canary-image", "", "the `IMAGE` that canaries use, where a rule limits images; it is never pulled")
	flags.AddTo(cmd.Flags(), "the `NAMESPACE` for the feature probes, and the first to try for canaries")
	cmd.Flags().StringVar(&flags.As, "as", "", "the `USER` to impersonate")
	cmd.Flags().StringArrayVar(&flags.AsGroups, "as-group", nil, "a `GROUP` to impersonate (repeatable)")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if !slices.Contains(formats, format) {
			return fmt.Errorf("unknown output format %q; %s", format, diag.Suggest(format, formats))
		}
		plan, err := a.doctorPlan(cmd, file, options)
		if err != nil {
			return err
		}
		results, err := kube.Visit(cmd.Context(), &flags, func(ctx context.Context, client *kube.Client) (*doctor.Report, error) {
			return doctor.Examine(ctx, client, plan)
		})
		switch {
		case err != nil:
			return err
		case flags.Many():
			verdict := printDiagnosis(cmd.OutOrStdout(), doctor.NewFleet(results), format)
			return cmp.Or(kube.Failures(results), verdict)
		case results[0].Err != nil:
			return results[0].Err
		default:
			return printDiagnosis(cmd.OutOrStdout(), results[0].Value, format)
		}
	}
	return cmd
}

// diagnosis is the report on one cluster, or on a fleet.
type diagnosis interface {
	WriteText(io.Writer) error
	AllEnforced() bool
}

func printDiagnosis(w io.Writer, d diagnosis, format string) (err error) {
	if format == "json" {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(d)
	} else {
		err = d.WriteText(w)
	}
	if err == nil && !d.AllEnforced() {
		return errFindings
	}
	return err
}

// doctorPlan gives nil without -f: nobody's cluster is meant to enforce the example.
func (a *app) doctorPlan(cmd *cobra.Command, file *valuesFlag, options doctor.Options) (*doctor.Plan, error) {
	if !file.given() {
		if options.Release != "" {
			return nil, errors.New("--release needs -f, the release's values")
		}
		if options.CanaryImage != "" {
			return nil, errors.New("--canary-image needs -f: without rules there are no canaries")
		}
		return nil, nil
	}
	if strings.ContainsFunc(options.CanaryImage, unicode.IsSpace) {
		return nil, fmt.Errorf("--canary-image %q has white space, which no image's name has", options.CanaryImage)
	}
	v, err := file.load(cmd)
	if err != nil {
		return nil, err
	}
	set, err := generator.Load(a.policyDirs...)
	if err != nil {
		return nil, err
	}
	return doctor.NewPlan(set, v, options)
}
