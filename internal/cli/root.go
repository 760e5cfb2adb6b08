// Package cli is the lockstep command: one file per subcommand, each a thin layer over another package.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/version"
)

// errFindings ends a command that ran well and has printed what it found: violations, a failed case, a rule not enforced.
var errFindings = errors.New("findings")

// app holds the flags that every command shares.
type app struct {
	policyDirs []string
}

// Run executes one command line and returns its exit code: 0 all well, 1 findings, 2 bad input or a tool error.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := (&app{}).rootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return 0
	case errors.Is(err, errFindings):
		return 1
	default:
		root.PrintErrln(err)
		return 2
	}
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "lockstep",
		Short: "Write an admission policy once; enforce it with ValidatingAdmissionPolicy and Gatekeeper alike",
		Long: `lockstep enforces rules on the objects in a Kubernetes cluster. A policy is written once, in the Common Expression
Language (CEL). A rule in your values file gives it parameters, namespaces and an action. The engine "cel" enforces the
rule as a ValidatingAdmissionPolicy, and the engine "rego" enforces it as a Gatekeeper Constraint.

Every command exits with 0 if all is well, with 1 if it found something, and with 2 if it could not do its work.`,
		Example: `  lockstep render -f values.yaml --engine cel | kubectl apply -f -
  lockstep check -f values.yaml manifests/
  lockstep doctor -f values.yaml`,
		Version:       version.Read().String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.PersistentFlags().StringArrayVar(&a.policyDirs, "policies", nil,
		"add your own policies from `DIR`, which has a folder with a policy.yaml for each (repeatable)")
	root.AddCommand(
		initCommand(),
		a.generateCommand(),
		a.renderCommand(),
		a.testCommand(),
		a.checkCommand(),
		a.diffCommand(),
		a.explainCommand(),
		a.compileCommand(),
		a.doctorCommand(),
		versionCommand(),
	)
	root.AddCommand(a.fleetCommands()...)
	return root
}
