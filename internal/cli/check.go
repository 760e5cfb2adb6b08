package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func (a *app) checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "check",
		Hidden: true,
		RunE:   func(*cobra.Command, []string) error { return errors.New("check is not built yet") },
	}
}
