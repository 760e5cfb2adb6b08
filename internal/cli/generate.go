package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/command/generate"
	"github.com/lockstep/lockstep/internal/filetree"
	"github.com/lockstep/lockstep/internal/render"
)

type generateFlags struct {
	values        *valuesFlag
	dir, checkout string
	check         bool
}

func (a *app) generateCommand() *cobra.Command {
	var flags generateFlags
	cmd := &cobra.Command{
		Use:   "generate",
		Short: "Compile the policies into Helm charts, manifests, test suites and pages",
		Long: `Generate compiles every policy, and writes these folders. It writes all of them or none.

  charts/               The rules chart and the templates chart, with your own policies in them.
  cel/, rego/           The manifests of your values, for each engine.
  conformance/suites/   Test suites for gator, which is Gatekeeper's test tool.
  docs/policies/        A page for each policy.
  schemas/              With -o, the JSON Schemas with which an editor completes values, policies and cases.`,
		Example: `  lockstep generate --policies policies -f values.yaml -o generated
  lockstep generate --policies policies -f values.yaml -o generated --check`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.runGenerate(cmd, flags) },
	}
	flags.values = addValuesFlag(cmd, "the values file for cel/ and rego/ (default: the example values)")
	cmd.Flags().StringVarP(&flags.dir, "output", "o", "", "the `DIR` to write to; it is required outside a checkout of lockstep")
	cmd.Flags().BoolVar(&flags.check, "check", false, "write nothing, and exit with 1 if the files are out of date")
	addCheckoutFlag(cmd, &flags.checkout)
	return cmd
}

func addCheckoutFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "checkout", "", "for work on lockstep itself: take the shipped policies from the checkout in `DIR`, not from this program")
}

// sourcePolicies is for the commands that work on sources, which may be newer in a checkout than in this program.
func (a *app) sourcePolicies(checkout string) (*generator.Set, error) {
	switch {
	case checkout == "":
		return generator.Load(a.policyDirs...)
	case !generate.IsCheckout(checkout):
		return nil, fmt.Errorf("--checkout %s is not the root of a checkout of lockstep; for your own policies, use --policies", checkout)
	}
	return generator.LoadCheckout(checkout, a.policyDirs...)
}

func (a *app) runGenerate(cmd *cobra.Command, flags generateFlags) error {
	// Only a command line that names no place at all means the checkout around it.
	if flags.dir == "" && flags.checkout == "" {
		if flags.checkout = generate.ModuleRoot("."); !generate.IsCheckout(flags.checkout) {
			return errors.New("outside a checkout of lockstep, generate needs -o DIR")
		}
	}
	tree, err := a.generatedTree(cmd, flags)
	switch {
	case err != nil:
		return err
	case flags.check && flags.dir == "":
		return checkFolder(cmd, flags.checkout, tree, true)
	case flags.check:
		return checkFolder(cmd, flags.dir, tree, false)
	case flags.dir != "":
		return writeFolder(cmd, flags.dir, tree, render.DefaultRelease)
	}
	// In the checkout these folders are generated whole, so whatever else is in them is stale too.
	plan, err := filetree.Compare(flags.checkout, tree)
	if err != nil {
		return err
	}
	for _, name := range plan.Foreign {
		cmd.PrintErrf("%s: warning: not generated; remove it\n", name)
	}
	return applyPlan(cmd, flags.checkout, plan)
}

func (a *app) generatedTree(cmd *cobra.Command, flags generateFlags) (filetree.Tree, error) {
	set, err := a.sourcePolicies(flags.checkout)
	if err == nil && flags.checkout != "" && !flags.values.given() {
		err = flags.values.Set(filepath.Join(flags.checkout, exampleValues))
	}
	if err != nil {
		return filetree.Tree{}, err
	}
	v, err := flags.values.load(cmd)
	if err != nil {
		return filetree.Tree{}, err
	}
	tree, err := generate.Tree(set, v)
	// The schemas are for a policy repository, whose files init points at them.
	if err != nil || flags.dir == "" {
		return tree, err
	}
	schemas, err := generate.Schemas(tree.Files["charts/"+generate.ValuesSchema])
	maps.Copy(tree.Files, schemas)
	return tree, err
}

func checkFolder(cmd *cobra.Command, dir string, tree filetree.Tree, exclusive bool) error {
	stale, err := generate.Staleness(dir, tree, exclusive)
	if err != nil || len(stale) == 0 {
		return err
	}
	if _, err := io.WriteString(cmd.OutOrStdout(), strings.Join(stale, "\n")+"\n"); err != nil {
		return err
	}
	return errFindings
}
