package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func (a *app) testCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "test",
		Hidden: true,
		RunE:   func(*cobra.Command, []string) error { return errors.New("test is not built yet") },
	}
}
