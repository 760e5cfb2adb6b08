package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/command/generate"
	"github.com/lockstep/lockstep/internal/crd"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/filetree"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
)

func (a *app) renderCommand() *cobra.Command {
	var options render.Options
	var dir, crdFile string
	cmd := &cobra.Command{
		Use:   "render",
		Short: "Print the manifests for a values file, to apply with kubectl or a GitOps tool",
		Long: `Render prints the objects that the rules chart would install for your values. --engine chooses their form:

  cel      ValidatingAdmissionPolicies and their bindings, for Kubernetes 1.30 and later.
  rego     ConstraintTemplates and Constraints, for Gatekeeper.
  both     The objects of both engines, while you move from one to the other.
  static   ValidatingAdmissionPolicies as files that an API server loads, for Kubernetes 1.37 and later.
  crd      The CustomResourceDefinition of --crd, with your transition-guard rules added as validation rules.`,
		Example: `  lockstep render -f values.yaml --engine cel | kubectl apply -f -
  lockstep render -f values.yaml --engine rego -o rendered/
  lockstep render -f values.yaml --engine static -o /etc/kubernetes/lockstep
  lockstep render -f values.yaml --engine crd --crd batchsandboxes.yaml`,
		Args: cobra.NoArgs,
	}
	file := addValuesFlag(cmd, "the values file, or - for standard input (default: the example values)")
	cmd.Flags().StringVar(&options.Engine, "engine", "", "the `ENGINE` to render for: cel, rego, both, static or crd (default: the engine in the values)")
	cmd.Flags().StringVarP(&dir, "output", "o", "", "write a file for each rule to `DIR` instead of printing; give each release a folder of its own")
	cmd.Flags().StringVar(&crdFile, "crd", "", "with --engine crd: the `FILE` with the CustomResourceDefinition")
	cmd.Flags().StringVar(&options.Release, "release", render.DefaultRelease, "the `NAME` of the release, with which every object's name starts")
	cmd.Flags().BoolVar(&options.BetaPolicies, "v1beta1", false, "render ValidatingAdmissionPolicies as v1beta1, for Kubernetes 1.29")
	cmd.Flags().StringVar(&options.Mutation, "mutation", "", "the `ENGINE` that sets the Pod defaults: cel for a MutatingAdmissionPolicy, or rego for Gatekeeper (default: that of --engine)")
	cmd.Flags().BoolVar(&options.BetaMutation, "mutation-v1beta1", false, "render MutatingAdmissionPolicies as v1beta1, for Kubernetes 1.34 and 1.35")
	engines := []string{"cel", "rego", "both", "crd", "static"}
	// Fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("engine", cobra.FixedCompletions(engines, cobra.ShellCompDirectiveNoFileComp))

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		v, err := file.load(cmd)
		if err != nil {
			return err
		}
		switch {
		case options.Engine == "" && slices.Contains(engines[:3], v.Engine):
			options.Engine = v.Engine
		case options.Engine == "":
			return errors.New("render cannot ask a cluster which engine it has; add --engine cel (Kubernetes 1.30 and later) or --engine rego (Gatekeeper)")
		case !slices.Contains(engines, options.Engine):
			return fmt.Errorf("unknown engine %q; %s", options.Engine, diag.Suggest(options.Engine, engines))
		}
		if options.Mutation != "" && !slices.Contains(engines[:2], options.Mutation) {
			return fmt.Errorf("unknown mutation %q; %s", options.Mutation, diag.Suggest(options.Mutation, engines[:2]))
		}
		if (options.Engine == "crd") != (crdFile != "") {
			return errors.New("--engine crd and --crd FILE go together")
		}
		if crdFile != "" {
			return a.renderCRD(cmd, v, crdFile, dir)
		}
		renderer := a.renderBundle
		if options.Engine == "static" {
			renderer = a.renderStatic
		}
		bundle, err := renderer(v, options)
		if err != nil {
			return err
		}
		if len(bundle.Objects) == 0 {
			return fmt.Errorf("%s: nothing to render; it has no tenant, and no rule that matches a namespace", v.Name)
		}
		if len(a.policyDirs) > 0 && bundle.HasPodDefaults() {
			set, err := generator.Load(a.policyDirs...)
			if err != nil {
				return err
			}
			if err := generate.CheckPodDefaults(cmd.Context(), set, v, bundle); err != nil {
				return err
			}
		}
		printWarnings(cmd, bundle)
		if options.Engine == "static" && bundle.HasPodDefaults() && bundle.Create.PodDefaults == render.SetByChart {
			cmd.PrintErrln("note: these files do not set the Pod defaults that the rules count on; apply pods.defaults.yaml from: lockstep render -f VALUES --engine cel -o DIR")
		}
		if options.Engine == "static" && len(bundle.Tiers) > 0 {
			cmd.PrintErrln("note: a control plane loads no quotas or defaults from files; write them with: lockstep sync -f VALUES")
		}
		if dir == "" {
			_, err = cmd.OutOrStdout().Write(bundle.YAML())
			return err
		}
		tree := filetree.Tree{Files: bundle.Files(), Sweep: []string{"*.yaml", "rules/*.yaml", "templates/*.yaml"}}
		return writeFolder(cmd, dir, tree, cmp.Or(options.Release, render.DefaultRelease))
	}
	return cmd
}

func (a *app) renderStatic(v *values.File, options render.Options) (*render.Bundle, error) {
	if options.BetaPolicies {
		return nil, errors.New("a control plane loads policies from files only as v1; leave out --v1beta1")
	}
	options.Engine = "cel"
	bundle, err := a.renderBundle(v, options)
	if err != nil {
		return nil, err
	}
	return bundle.Static()
}

func (a *app) renderCRD(cmd *cobra.Command, v *values.File, name, dir string) error {
	if dir != "" {
		return errors.New("--engine crd prints the CRD, and takes no -o")
	}
	name, data, err := readInput(cmd, name)
	if err != nil {
		return fmt.Errorf("reading the CRD: %w", err)
	}
	set, err := generator.Load(a.policyDirs...)
	if err != nil {
		return err
	}
	bundle, err := renderSet(set, v, render.Options{Engine: "rego"})
	if err != nil {
		return err
	}
	guarded, warnings, err := crd.Guards{Values: v, Rules: bundle.Rules, Rendered: bundle.Unstructured(), Compile: set.CRDRules}.Add(name, data)
	for _, warning := range warnings {
		cmd.PrintErrln(warning)
	}
	if err != nil {
		return err
	}
	cmd.PrintErrln("note: Kubernetes enforces these rules from 1.25, and drops them without a word before that; `lockstep doctor` tells")
	_, err = cmd.OutOrStdout().Write(guarded)
	return err
}

// writeFolder writes into a folder of the user's, which may hold files of theirs.
func writeFolder(cmd *cobra.Command, dir string, tree filetree.Tree, release string) error {
	plan, err := filetree.Compare(dir, tree)
	if err != nil {
		return err
	}
	if err := errors.Join(plan.CheckOverwrites(), generate.CheckRelease(dir, plan, release)); err != nil {
		return err
	}
	return applyPlan(cmd, dir, plan)
}

func applyPlan(cmd *cobra.Command, dir string, plan *filetree.Plan) error {
	if err := plan.Apply(cmd.Context()); err != nil {
		return err
	}
	if len(plan.Changed)+len(plan.Stale) > 0 {
		cmd.PrintErrf("%s: %d written, %d removed\n", dir, len(plan.Changed), len(plan.Stale))
	}
	return nil
}
