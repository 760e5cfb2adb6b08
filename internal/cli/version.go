package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/version"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print lockstep's version and commit",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			build := version.Read()
			commit := "not recorded by this build"
			if build.Version != "" {
				// For a tagged module, the go tool records only the tag.
				commit = "tagged " + build.Version
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "lockstep version %s\ncommit %s\n", build, cmp.Or(build.Commit, commit))
			return err
		},
	}
}
