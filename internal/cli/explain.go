package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/command/check"
	"github.com/lockstep/lockstep/internal/command/explain"
	"github.com/lockstep/lockstep/internal/command/report"
	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/manifest/listing"
	"github.com/lockstep/lockstep/internal/render"
)

type explainRun struct{ manifestFlags }

func (a *app) explainCommand() *cobra.Command {
	run := &explainRun{}
	cmd := &cobra.Command{
		Use:   "explain [PATH...]",
		Short: "Say why a workload's next Pod would be refused, by a rule, a ResourceQuota or a LimitRange",
		Long: `Explain judges the workloads and PersistentVolumeClaims in files, folders or standard input (-). With --cluster and no
PATH, it judges the workloads that run in the namespace.

It takes the rules, ResourceQuotas and LimitRanges from -f, from --cluster, and from among the files.

It exits with 0 if nothing is blocked, and with 1 if something is. It exits with 2 if some input could not be read, or if
the input held no workload.`,
		Example: `  lockstep explain --cluster -n team-a
  lockstep explain --cluster -n team-a deployment.yaml
  lockstep explain -f values.yaml -n team-a deployment.yaml`,
		RunE: func(cmd *cobra.Command, paths []string) error { return run.execute(a, cmd, paths) },
	}
	run.addTo(cmd, []string{"text", "json"}, "take the rules, quotas and defaults from this values file, or - for standard input")
	cmd.Flags().BoolVar(&run.cluster, "cluster", false, "take the rules, quotas and their usage, LimitRanges and classes from the cluster")
	cmd.Flags().BoolVar(&run.report.Strict, "strict", false, "also exit with 1 if a verdict is not established")
	run.version.addTo(cmd)
	run.kube.AddTo(cmd.Flags(), "the `NAMESPACE` of objects that name none, if not \"default\" or, with --cluster, the context's")
	return cmd
}

func (r *explainRun) execute(a *app, cmd *cobra.Command, paths []string) error {
	if !r.cluster && len(paths) == 0 {
		return errors.New("nothing to explain; name files or folders, - for standard input, or --cluster")
	}
	if err := r.validate(paths); err != nil {
		return err
	}
	input, err := r.gather(a, cmd, paths)
	if err != nil {
		return err
	}
	printRemarks(cmd, input.Problems, input.Notes)
	all := input.Explain()
	r.report.Colour = report.WantsColour(cmd.OutOrStdout())
	if err := report.Explanations(cmd.OutOrStdout(), all, r.report); err != nil {
		return err
	}
	if !r.cluster && !r.values.given() && !input.HasRules() && slices.ContainsFunc(all, func(e explain.Explanation) bool { return e.Verdict == explain.Fits }) {
		cmd.PrintErrln("note: no rule was consulted, and one may still refuse what fits here; add -f VALUES or --cluster")
	}
	fails := func(e explain.Explanation) bool {
		return e.Verdict == explain.Blocked || r.report.Strict && e.Verdict != explain.Fits
	}
	switch {
	case len(input.Problems) > 0:
		return fmt.Errorf("%s; the rest was explained", report.Count(len(input.Problems), "error"))
	case len(all) == 0:
		return errors.New("nothing to explain: the input holds no Pod, workload or new claim")
	case slices.ContainsFunc(all, fails):
		return errFindings
	}
	return nil
}

func (r *explainRun) gather(a *app, cmd *cobra.Command, paths []string) (*explain.Input, error) {
	bundle, kinds, err := r.loadValues(a, cmd)
	if err != nil {
		return nil, err
	}
	workloads := apiserver.BuiltInWorkloads()
	var custom []schema.GroupResource
	for _, kind := range kinds {
		if workloads.Add(kind.GroupKind, kind.Workload) {
			custom = append(custom, schema.GroupResource{Group: kind.Group, Resource: kind.Workload.Resource})
		}
	}
	namespace, release := cmp.Or(r.kube.Namespace, defaultNamespace), r.version.release
	var lister *listing.Lister
	if r.cluster {
		client, connected, err := r.connect(cmd)
		if err != nil {
			return nil, err
		}
		namespace, lister = client.Namespace, connected
		var warning string
		if release, warning = r.version.of(client); warning != "" {
			cmd.PrintErrln("warning:", report.Plain(warning))
		}
	}

	ctx, input := cmd.Context(), explain.NewInput(workloads, namespace, release)
	input.AddBundle(bundle.Unstructured())
	if len(paths) == 0 {
		err = input.ListWorkloads(ctx, lister, custom)
	} else {
		err = input.Read(ctx, manifest.Files(paths, cmd.InOrStdin()))
	}
	if err == nil {
		err = input.AddRules(ctx, explain.Rules{Bundle: bundle, Release: r.release, Lister: lister})
	}
	if err == nil && r.cluster {
		err = input.ListConstraints(ctx, lister)
	}
	return input, err
}

// loadValues gives nothing without -f: the example's quotas are nobody's.
func (r *explainRun) loadValues(a *app, cmd *cobra.Command) (*render.Bundle, []check.Kind, error) {
	if !r.values.given() {
		return &render.Bundle{}, nil, nil
	}
	v, err := r.values.load(cmd)
	if err != nil {
		return nil, nil, err
	}
	bundle, err := a.renderBundle(v, render.Options{Engine: "cel", Release: r.release})
	if err != nil {
		return nil, nil, err
	}
	return bundle, check.KindsIn(bundle.Rules), nil
}
