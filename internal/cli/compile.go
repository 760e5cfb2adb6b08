package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func (a *app) compileCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "compile",
		Hidden: true,
		RunE:   func(*cobra.Command, []string) error { return errors.New("compile is not built yet") },
	}
}
