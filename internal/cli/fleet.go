package cli

import "github.com/spf13/cobra"

// fleetCommands are those that tell what runs, and what applies to it.
func (a *app) fleetCommands() []*cobra.Command {
	return nil
}
