package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/command/check"
	"github.com/lockstep/lockstep/internal/command/report"
	"github.com/lockstep/lockstep/internal/kube"
	"github.com/lockstep/lockstep/internal/manifest/build"
	"github.com/lockstep/lockstep/internal/version"
)

type checkRun struct {
	manifestFlags
	options check.Options
	old     []string
	with    []string
	since   valuesFlag
	fleet   kube.Fleet
	exclude build.Patterns
}

func (a *app) checkCommand() *cobra.Command {
	run := &checkRun{}
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Give offline the verdict that a cluster with these rules would give",
		Long: `Judges the objects in files, folders or - (standard input), or with --cluster the live ones. Charts and
kustomizations are built first. A controller's Pod is judged too, with the defaults that the server would give it.

Exit 0: nothing is denied. 1: something is. 2: some input could not be read, or there was none.`,
		Example: `  lockstep check -f values.yaml manifests/
  helm template game ./chart | lockstep check -f values.yaml -n team-a -
  lockstep check -f values.yaml --old main/manifests manifests/ -o sarif
  lockstep check --with gatekeeper/ manifests/
  lockstep check -f values.yaml --cluster -o exceptions > exceptions.yaml
  lockstep check -f values.yaml --since main/values.yaml --cluster --all-contexts`,
		RunE: func(cmd *cobra.Command, paths []string) error { return run.execute(a, cmd, paths) },
	}
	run.addTo(cmd, report.Formats(), "the values file, or - (default: the example bundle)")
	flags := cmd.Flags()
	flags.BoolVar(&run.cluster, "cluster", false, "judge the cluster's live objects, as if each had to be created again")
	flags.BoolVar(&run.report.Strict, "strict", false, "exit 1 on warn and audit violations too, and 2 if something was not judged, or no rule applied to anything")
	run.fleet.AddTo(flags, "the `NAMESPACE` of objects that name none, if not \"default\"; with --cluster, the only one to list")
	addChoice(cmd, &run.options.Engine, "engine", "", []string{"cel", "rego", "both"}, "the engine that judges")
	flags.StringArrayVar(&run.old, "old", nil, "a `PATH` of the objects before the change; those in both are judged as updates (repeatable)")
	flags.Var(&run.exclude, "exclude", "leave out what this line of a .gitignore in each PATH would (repeatable)")
	flags.StringArrayVar(&run.with, "with", nil, "a `PATH` of ValidatingAdmissionPolicies or Gatekeeper templates that judge too; with no -f, alone (repeatable)")
	flags.Var(&run.since, "since", "the values before a change, whose own findings are left out; repeat it to lay one file over another")
	flags.StringVar(&run.options.User, "as", "", "the `USER` who applies the objects (default: one whom no rule exempts)")
	flags.StringArrayVar(&run.options.Groups, "as-group", nil, "a `GROUP` of that user (repeatable)")
	return cmd
}

func (r *checkRun) execute(a *app, cmd *cobra.Command, paths []string) error {
	r.kube = r.fleet.Flags
	switch {
	case !r.cluster && (r.fleet.AllContexts || r.fleet.Contexts != nil):
		return errors.New("--kubeconfig and --context have no effect without --cluster, nor has --all-contexts")
	case r.cluster && len(paths)+len(r.old) > 0:
		return errors.New("--cluster judges the live objects, so it takes no PATH and no --old; to compare with them, pass a `kubectl get` dump as --old")
	case r.cluster && r.exclude != nil:
		return errors.New("--exclude leaves out files, so it has no effect with --cluster")
	case !r.cluster && len(paths) == 0:
		return errors.New("nothing to check; name files or folders, - for standard input, or --cluster")
	}
	if err := r.validate(slices.Concat(paths, r.old, r.since.paths, r.with)); err != nil {
		return err
	}
	newChecker, err := r.loadRules(a, cmd)
	if err != nil {
		return err
	}
	var run checking
	if r.cluster {
		run, err = r.checkClusters(cmd, newChecker)
	} else {
		run, err = r.checkFiles(cmd, newChecker, paths)
	}
	if err != nil {
		return err
	}
	r.report.Colour, r.report.Version = report.WantsColour(cmd.OutOrStdout()), version.Read().String()
	out := report.New(cmd.OutOrStdout(), r.report)
	emit := func(result check.Result) error {
		if len(result.Problems)+len(result.Notes)+len(result.NotJudged) > 0 {
			if err := out.Yield(); err != nil {
				return err
			}
			printRemarks(cmd, result.Problems, result.Notes)
			printUnjudged(cmd, result.NotJudged, r.report.Strict)
		}
		return out.Add(result)
	}
	if err := run(out, emit); err != nil {
		// A report that was closed now would read as a whole one.
		return errors.Join(err, out.Yield())
	}
	if err := out.Close(); err != nil {
		return err
	}
	return r.conclude(cmd, out.Summary)
}

// checking adds its results to a report through emit, which also prints the remarks.
type checking func(out *report.Check, emit func(check.Result) error) error

func (r *checkRun) checkFiles(cmd *cobra.Command, newChecker checkerFactory, paths []string) (checking, error) {
	ctx := cmd.Context()
	checker, err := newChecker(ctx)
	return func(_ *report.Check, emit func(check.Result) error) error {
		options := build.Options{Namespace: r.options.Namespace, Exclude: r.exclude}
		tree, err := build.Tree(ctx, paths, options)
		if err != nil {
			return err
		}
		first, all := tree.Preview(paths, cmd.InOrStdin(), check.Learnt())
		if err := checker.Learn(ctx, first); err != nil {
			return err
		}
		if r.old != nil {
			if tree, err = build.Tree(ctx, r.old, options); err != nil {
				return err
			}
			old, err := checker.LoadOld(ctx, tree.Files(r.old, cmd.InOrStdin()))
			if err = cmp.Or(err, emit(old)); err != nil {
				return err
			}
		}
		return checker.Run(ctx, all, emit)
	}, err
}

// conclude picks the exit code. A run that no rule applied to is allowed, as the cluster allows it, but never in silence.
func (r *checkRun) conclude(cmd *cobra.Command, s report.Summary) error {
	if s.Adrift > 0 {
		cmd.PrintErrf("warning: no rule applied to %s with no namespace, taken to be in %q; -n sets another\n", report.Count(s.Adrift, "object"), r.options.Namespace)
	}
	if r.old != nil && s.Updates == 0 && s.Checked > 0 {
		cmd.PrintErrln("warning: no object is in --old under the same kind, namespace and name, so all are judged as new")
	}
	const noRule = "no rule applied to any object; compare their kinds, namespaces and labels with the rules' match, and pass --old for rules on updates"
	switch {
	case len(s.Problems) > 0:
		return fmt.Errorf("%s; the rest was checked", report.Count(len(s.Problems), "error"))
	case s.OverQuotas() > 0:
		return errFindings
	case s.Checked == 0 && len(s.NotJudged) > 0:
		cmd.PrintErrln("warning: nothing could be judged")
	case s.Checked == 0:
		return errors.New("nothing to check: the input holds no Kubernetes objects")
	case s.InScope == 0 && r.report.Strict:
		return errors.New(noRule)
	case s.InScope == 0:
		cmd.PrintErrln("warning:", noRule)
	case s.Denied > 0 || r.report.Strict && s.Warned+s.Audited > 0:
		return errFindings
	}
	return nil
}
