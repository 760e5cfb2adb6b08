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
		Short: "Translate plain ValidatingAdmissionPolicies into ConstraintTemplates and Constraints for Gatekeeper",
		Long: `Compile reads ValidatingAdmissionPolicies, with their bindings and parameter objects, from files, folders or standard
input (-). It prints ConstraintTemplates in Rego, and then their Constraints. A policy with no binding enforces nothing,
so it gets no Constraint unless you add --bind.

If an expression cannot be translated exactly, compile fails and says where it is. For a policy on a custom kind, add
that kind's CustomResourceDefinition to the input, so that the Constraint can name the kind.`,
		Example: `  lockstep compile policy.yaml binding.yaml params.yaml > gatekeeper.yaml
  gator test -f gatekeeper.yaml -f manifests/
  kubectl get validatingadmissionpolicies,validatingadmissionpolicybindings -o yaml | lockstep compile -`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return errors.New(`nothing to compile; name files or folders, or - for standard input`)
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
	command.Flags().StringVar(&only, "only", "", "print only this `PART`, templates or constraints, so that you can apply one after the other")
	cobra.CheckErr(command.RegisterFlagCompletionFunc("only", cobra.FixedCompletions(parts, cobra.ShellCompDirectiveNoFileComp)))
	command.Flags().StringVar(&bind, "bind", "", "give each policy that has no binding a Constraint with this `ACTION`: deny, warn or audit")
	cobra.CheckErr(command.RegisterFlagCompletionFunc("bind", cobra.FixedCompletions([]string{"deny", "warn", "audit"}, cobra.ShellCompDirectiveNoFileComp)))
	return command
}
