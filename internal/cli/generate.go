package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func (a *app) generateCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "generate",
		Hidden: true,
		RunE:   func(*cobra.Command, []string) error { return errors.New("generate is not built yet") },
	}
}
