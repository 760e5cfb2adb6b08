package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func (a *app) renderCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "render",
		Hidden: true,
		RunE:   func(*cobra.Command, []string) error { return errors.New("render is not built yet") },
	}
}
