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
		Short: "Start a repository for your values and policies",
		Long: `Init starts a repository in DIR. It writes a values file, an example policy, cases that test both, schemas for your
editor, a CI workflow, and a go.mod that pins lockstep and gator, which is Gatekeeper's test tool.

Init never overwrites a file. It leaves an existing README.md as it is. If any other of its files exists, it writes nothing.`,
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
				cmd.PrintErrf(`This lockstep was built from a checkout, so the new go.mod must be told where to get it.
In the folder %q, run one of these:
  go get %[2]s@COMMIT
  go mod edit -replace %[2]s=CHECKOUT
`, args[0], version.Module)
			}
			cmd.PrintErrf("Next, run this in the folder %q: go generate ./... && go tool gator verify ./...\n", args[0])
			return nil
		},
	}
}
