package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/command/mutation"
	"github.com/lockstep/lockstep/internal/harness/runner"
)

func runMutants(cmd *cobra.Command, set *generator.Set, suites []*runner.Suite, selection mutation.Selection) error {
	const progressEvery = 50
	report, err := mutation.Run(cmd.Context(), set, suites, selection, func(done, total int) {
		if done%progressEvery == 0 || done == total {
			cmd.PrintErrf("tried %d of %d mutants\n", done, total)
		}
	})
	if err != nil {
		return err
	}

	var findings strings.Builder
	rows := [][]string{{"POLICY", "MUTANTS", "KILLED", "EQUIVALENT", "SURVIVED"}}
	for _, owner := range selection.Owners {
		count := map[mutation.Fate]int{}
		for _, result := range report.Results {
			if result.Owner != owner {
				continue
			}
			if count[result.Fate]++; result.Fate == mutation.Survived {
				// The ID is quoted as YAML, ready to be declared equivalent.
				fmt.Fprintf(&findings, "%s: survived: '%s'\n", result.Position, strings.ReplaceAll(result.ID, "'", "''"))
			}
		}
		killed, equivalent, survived := count[mutation.Killed], count[mutation.Equivalent], count[mutation.Survived]
		rows = append(rows, []string{owner, fmt.Sprint(killed + equivalent + survived), fmt.Sprint(killed), fmt.Sprint(equivalent), fmt.Sprint(survived)})
	}
	for _, line := range report.Refuted {
		findings.WriteString(line + "\n")
	}

	text := "\n" + testTable(rows)
	if findings.Len() > 0 {
		text = "\n" + findings.String() + text
	}
	if _, err := io.WriteString(cmd.OutOrStdout(), text); err != nil || findings.Len() == 0 {
		return err
	}
	return errFindings
}
