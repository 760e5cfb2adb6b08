package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/diag"
)

func (a *app) compileCommand() *cobra.Command {
	var only, bind string
	parts := []string{"templates", "constraints"}
	command := &cobra.Command{
		Use:   "compile FILE...",
		Short: "Turn plain ValidatingAdmissionPolicies into Gatekeeper templates and Constraints",
		Long: `Compile reads ValidatingAdmissionPolicies, with their bindings and parameter objects, from files, folders or "-".
It prints Rego-only ConstraintTemplates, and then their Constraints. A policy with no binding enforces nothing, so it
gets no Constraint unless you add --bind.

CEL that Rego cannot match exactly is refused, with its position. Warnings go to stderr.
For a policy on a custom resource, add its CustomResourceDefinition, so that the Constraint can name the kind.`,
		Example: `  lockstep compile policy.yaml binding.yaml params.yaml > gatekeeper.yaml
  gator test -f gatekeeper.yaml -f manifests/
  kubectl get validatingadmissionpolicies,validatingadmissionpolicybindings -o yaml | lockstep compile -`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return errors.New(`nothing to compile; name files or folders, or "-" for stdin`)
			}
			if only != "" && !slices.Contains(parts, only) {
				return fmt.Errorf("--only %q is not a part of the output; %s", only, diag.Suggest(only, parts))
			}
			compiled, err := generator.CompileBound(cmd.Context(), paths, cmd.InOrStdin(), bind)
			if err != nil {
				return err
			}
			for _, warning := range compiled.Warnings {
				cmd.PrintErrln("warning:", warning)
			}
			_, err = cmd.OutOrStdout().Write(map[string][]byte{
				"":       slices.Concat(compiled.Templates, compiled.Constraints),
				parts[0]: compiled.Templates,
				parts[1]: compiled.Constraints,
			}[only])
			return err
		},
	}
	command.Flags().StringVar(&only, "only", "", "print one `PART`, templates or constraints, to apply them in turn")
	cobra.CheckErr(command.RegisterFlagCompletionFunc("only", cobra.FixedCompletions(parts, cobra.ShellCompDirectiveNoFileComp)))
	command.Flags().StringVar(&bind, "bind", "", "give each policy that has no binding a Constraint with this `ACTION`: deny, warn or audit")
	cobra.CheckErr(command.RegisterFlagCompletionFunc("bind", cobra.FixedCompletions([]string{"deny", "warn", "audit"}, cobra.ShellCompDirectiveNoFileComp)))
	return command
}
