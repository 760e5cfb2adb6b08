package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/command/scaffold"
	"github.com/lockstep/lockstep/internal/version"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init DIR",
		Short: "Start a policy repository",
		Long: `Init writes values, one policy of your own with its cases, a go.mod that pins lockstep and gator, and a CI workflow.
It never overwrites a file: a README.md is left as it is, and if any of the others exists, nothing is written.`,
		Example: `  lockstep init admission
  cd admission
  go generate ./...
  go tool gator verify ./...`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return fmt.Errorf(`init takes one folder, such as "."; it was given %q`, args)
			}
			return nil
		},
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(cmd *cobra.Command, args []string) error {
			build := version.Read()
			written, err := scaffold.Write(cmd.Context(), args[0], build)
			if err != nil {
				return err
			}
			for _, name := range written {
				if _, err := fmt.Fprintln(cmd.OutOrStdout(), name); err != nil {
					return err
				}
			}
			if build.Sum == "" {
				cmd.PrintErrf(`This lockstep was built from a checkout, so go.mod needs to be told where to get it. In %s, run one of:
  go get %[2]s@COMMIT
  go mod edit -replace %[2]s=CHECKOUT
`, args[0], version.Module)
			}
			cmd.PrintErrf("Next, in %s: go generate ./... && go tool gator verify ./...\n", args[0])
			return nil
		},
	}
}
