package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/generator"
)

func (a *app) compileCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "compile FILE...",
		Short: "Turn plain ValidatingAdmissionPolicies into Gatekeeper templates and Constraints",
		Long: `Compile reads ValidatingAdmissionPolicies, with their bindings and parameter objects, from files, folders or "-".
It prints Rego-only ConstraintTemplates, and then their Constraints. A policy with no binding gets one Constraint that denies.

CEL that Rego cannot match exactly is refused, with its position. Warnings go to stderr.
For a policy on a custom resource, add its CustomResourceDefinition, so that the Constraint can name the kind.`,
		Example: `  lockstep compile policy.yaml binding.yaml params.yaml > gatekeeper.yaml
  gator test -f gatekeeper.yaml -f manifests/
  kubectl get validatingadmissionpolicies,validatingadmissionpolicybindings -o yaml | lockstep compile -`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return errors.New(`nothing to compile; name files or folders, or "-" for stdin`)
			}
			manifests, warnings, err := generator.Compile(cmd.Context(), paths, cmd.InOrStdin())
			if err != nil {
				return err
			}
			for _, warning := range warnings {
				cmd.PrintErrln("warning:", warning)
			}
			_, err = cmd.OutOrStdout().Write(manifests)
			return err
		},
	}
}
