package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/command/generate"
	"github.com/lockstep/lockstep/internal/command/mutation"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/harness/cases"
	"github.com/lockstep/lockstep/internal/harness/runner"
)

type testFlags struct {
	verbose, mutate bool
	checkout, only  string
	values          *valuesFlag
}

func (a *app) testCommand() *cobra.Command {
	var flags testFlags
	cmd := &cobra.Command{
		Use:   "test [POLICY... | -f VALUES CASES...]",
		Short: "Run the cases of policies, or of your values, on both engines",
		Long: `Test runs each policy's cases.yaml on the API server's admission code and on Gatekeeper's, without a cluster. Both engines
must give the expected verdicts and messages. If you name no policy, it tests all of them.

With -f, it runs the files or folders of cases that you name against those values. Such cases have no values of their own.

With --mutate, it also makes mutants, which are copies of a policy with one small mistake each, and lists those that no
case catches. The name "lib" then stands for the CEL that the policies share.`,
		Example: `  lockstep test
  lockstep test --policies ./policies -v my-policy
  lockstep test --policies ./policies --mutate my-policy
  lockstep test -f values.yaml cases/`,
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			if flags.values.given() {
				return nil, cobra.ShellCompDirectiveDefault
			}
			set, err := a.sourcePolicies(flags.checkout)
			if err != nil {
				return nil, cobra.ShellCompDirectiveError
			}
			return testableNames(set, flags), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, names []string) error { return a.runTest(cmd, names, flags) },
	}
	cmd.Flags().BoolVarP(&flags.verbose, "verbose", "v", false, "list every request with each engine's verdict")
	cmd.Flags().BoolVar(&flags.mutate, "mutate", false, "also list the mistakes in the policies that no case would notice")
	cmd.Flags().StringVar(&flags.only, "only", "", "with --mutate, try only the mutants that have this text in their name or place")
	flags.values = addValuesFlag(cmd, "run the CASES against this values file, or - for standard input")
	addCheckoutFlag(cmd, &flags.checkout)
	return cmd
}

func (a *app) runTest(cmd *cobra.Command, names []string, flags testFlags) error {
	if flags.only != "" && !flags.mutate {
		return errors.New("--only chooses among mutants; add --mutate")
	}
	set, err := a.sourcePolicies(flags.checkout)
	if err != nil {
		return err
	}
	if flags.values.given() {
		return testValues(cmd, set, names, flags)
	}
	known := testableNames(set, flags)
	for _, name := range names {
		if !slices.Contains(known, name) {
			return diag.Error{Problem: fmt.Sprintf("unknown policy %q", name), Fix: diag.Suggest(name, known)}
		}
	}
	if len(names) == 0 {
		names = known
	}
	suites, err := loadSuites(set, names)
	if err != nil {
		return err
	}
	passed, err := runSuites(cmd, set, suites, "POLICY", flags.verbose)
	switch {
	case err != nil:
		return err
	case !passed && flags.mutate:
		cmd.PrintErrln("no mutant was tried, because a case that already fails would seem to catch them all")
		return errFindings
	case !passed:
		return errFindings
	case flags.mutate:
		return runMutants(cmd, set, suites, mutation.Selection{Owners: names, Only: flags.only})
	default:
		return nil
	}
}

// runSuites prints the outcomes, with the suites' names under the heading.
func runSuites(cmd *cobra.Command, set *generator.Set, suites []*runner.Suite, heading string, verbose bool) (passed bool, err error) {
	var used []string
	for _, suite := range suites {
		used = append(used, suite.Uses...)
	}
	charts, err := set.ChartsWithTemplates(used...)
	if err != nil {
		return false, err
	}

	outcomes := make([][]runner.Outcome, len(suites))
	for i, suite := range suites {
		cmd.PrintErrf("testing %s\n", suite.Policy)
		if outcomes[i], err = suite.Run(cmd.Context(), charts); err != nil {
			return false, err
		}
	}
	var report strings.Builder
	passed = writeOutcomes(&report, suites, outcomes, heading, verbose)
	_, err = io.WriteString(cmd.OutOrStdout(), report.String())
	return passed, err
}

func testableNames(set *generator.Set, flags testFlags) []string {
	var names []string
	for _, policy := range set.Policies() {
		names = append(names, policy.Name)
	}
	if flags.mutate {
		names = append(names, mutation.Shared)
	}
	return names
}

func loadSuites(set *generator.Set, names []string) ([]*runner.Suite, error) {
	var suites []*runner.Suite
	var problems diag.List
	for _, policy := range set.Policies() {
		if !slices.Contains(names, policy.Name) && !slices.Contains(names, mutation.Shared) {
			continue
		}
		source, err := generate.Cases(policy)
		if errors.Is(err, fs.ErrNotExist) {
			err = diag.Error{Pos: diag.Pos{File: source.File}, Problem: "the policy has no cases", Fix: "write them in this file"}
		}
		if problems.Merge(err); err == nil {
			suite, err := runner.Load(source.Policy, source.File, source.YAML)
			problems.Merge(err)
			suites = append(suites, suite)
		}
	}
	return suites, problems.Err()
}

// writeOutcomes puts the totals last, where a terminal leaves them in view.
func writeOutcomes(out *strings.Builder, suites []*runner.Suite, outcomes [][]runner.Outcome, heading string, verbose bool) (passed bool) {
	requests := [][]string{{heading, "EXPECTED", "CEL", "REGO", "RESULT", "CASE"}}
	totals := [][]string{{heading, "CASES", "REQUESTS", "CEL", "REGO", "RESULT"}}
	var failures strings.Builder
	for i, suite := range suites {
		var cel, rego, failed int
		for _, o := range outcomes[i] {
			result := "ok"
			if failure := o.Failure(); failure != "" {
				result, failed = "FAIL", failed+1
				fmt.Fprintf(&failures, "%s: %s\n  %s\n\n", o.Step.Pos, o.Title, strings.ReplaceAll(strings.TrimSpace(failure), "\n", "\n  "))
			}
			if runner.Meets(o.Step, o.CEL) {
				cel++
			}
			if runner.Meets(o.Step, o.Rego) {
				rego++
			}
			requests = append(requests, []string{suite.Policy, o.Step.Verdict, cases.Verdict(o.CEL), cases.Verdict(o.Rego), result, o.Title})
		}
		result, total := "ok", len(outcomes[i])
		if failed > 0 {
			result = fmt.Sprintf("FAIL (%d)", failed)
		}
		totals = append(totals, []string{
			suite.Policy, fmt.Sprint(len(suite.Cases)), fmt.Sprint(total), fmt.Sprintf("%d/%d", cel, total), fmt.Sprintf("%d/%d", rego, total), result,
		})
	}
	if verbose {
		out.WriteString(testTable(requests) + "\n")
	}
	out.WriteString(failures.String() + testTable(totals))
	return failures.Len() == 0
}

func testTable(rows [][]string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(table, strings.Join(row, "\t")) // a strings.Builder cannot fail
	}
	_ = table.Flush()
	return text.String()
}
