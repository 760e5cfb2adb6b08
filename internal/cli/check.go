package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/command/check"
	"github.com/lockstep/lockstep/internal/command/report"
	"github.com/lockstep/lockstep/internal/kube"
	"github.com/lockstep/lockstep/internal/version"
)

type checkRun struct {
	manifestFlags
	options check.Options
	old     []string
	with    []string
	since   valuesFlag
	fleet   kube.Fleet
	buildFlags
}

func (a *app) checkCommand() *cobra.Command {
	run := &checkRun{}
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Say which manifests, or which objects in a cluster, the rules would refuse",
		Long: `Check judges the objects in files, folders or standard input (-), as a cluster with these rules would. It first builds
Helm charts and kustomizations, as Flux or Argo CD would deploy them. It also judges the Pod that each workload would
make, with the defaults that the API server would add. With --cluster, it judges the objects that are in the cluster.

It exits with 2 if some input could not be read or judged, or if no rule applied to anything. Otherwise it exits with 1
if an object would be refused or a namespace is over its quota, and with 0 if not.`,
		Example: `  lockstep check -f values.yaml manifests/
  helm template game ./chart | lockstep check -f values.yaml -n team-a -
  lockstep check -f values.yaml --old main/manifests manifests/ -o sarif
  lockstep check --with gatekeeper/ manifests/
  lockstep check -f values.yaml --cluster -o exceptions > exceptions.yaml
  lockstep check -f values.yaml --since main/values.yaml --cluster --all-contexts`,
		RunE: func(cmd *cobra.Command, paths []string) error { return run.execute(a, cmd, paths) },
	}
	run.manifestFlags.addTo(cmd, report.Formats(), "the values file, or - for standard input (default: the example values)")
	run.version.addTo(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&run.cluster, "cluster", false, "judge the objects in the cluster, as if each had to be created again")
	flags.BoolVar(&run.report.Strict, "strict", false, "also exit with 1 for violations of warn and audit rules, and for workloads in a namespace that no rule covers")
	flags.BoolVar(&run.report.AllowUnjudged, "allow-unjudged", false, "only warn if something was not judged, or if no rule applied to anything")
	flags.StringVar(&run.report.Until, "until", "", "with -o exceptions: the `DATE` after which each exception ends, such as 2027-03-01, or an RFC 3339 time")
	flags.StringVar(&run.report.Reason, "reason", "", "with -o exceptions: the `TEXT` that says why the exceptions are needed")
	run.fleet.AddTo(flags, "the `NAMESPACE` of objects that name none; with --cluster, the only namespace to check")
	addChoice(cmd, &run.options.Engine, "engine", "", []string{"cel", "rego", "both"}, "the engine that judges; with both, the two must agree")
	flags.StringArrayVar(&run.old, "old", nil, "a `PATH` with the objects as they were before the change, so that changes to them are judged as updates (repeatable)")
	run.buildFlags.addTo(flags)
	flags.StringArrayVar(&run.with, "with", nil, "a `PATH` with ValidatingAdmissionPolicies or ConstraintTemplates of your own, which judge too; without -f, only they judge (repeatable)")
	flags.Var(&run.since, "since", "the values file before a change, so that only new violations are reported (repeatable)")
	flags.StringVar(&run.options.User, "as", "", "the `USER` who applies the objects (default: a user whom no rule exempts)")
	flags.StringArrayVar(&run.options.Groups, "as-group", nil, "a `GROUP` of that user (repeatable)")
	return cmd
}

func (r *checkRun) execute(a *app, cmd *cobra.Command, paths []string) error {
	r.kube = r.fleet.Flags
	switch {
	case !r.cluster && (r.fleet.AllContexts || r.fleet.Contexts != nil):
		return errors.New("--all-contexts, --kubeconfig and --context have no effect without --cluster")
	case r.cluster && len(paths)+len(r.old) > 0:
		return errors.New("--cluster judges the live objects, so it takes no PATH and no --old; to compare with them, pass a `kubectl get` dump as --old")
	case r.cluster && r.given(cmd.Flags()) != "":
		return fmt.Errorf("--%s is about files, so it has no effect with --cluster", r.given(cmd.Flags()))
	case !r.cluster && len(paths) == 0:
		return errors.New("nothing to check; name files or folders, - for standard input, or --cluster")
	}
	if err := cmp.Or(r.validate(slices.Concat(paths, r.old, r.since.paths, r.with)), r.validateExceptionFlags(cmd), r.validateBuild(paths)); err != nil {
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
	r.report.Colour, r.report.Version, r.report.Live = report.WantsColour(cmd.OutOrStdout()), version.Read().String(), r.cluster
	if files := slices.DeleteFunc(slices.Concat(r.values.paths, r.with), func(path string) bool { return path == "-" }); len(files) > 0 {
		r.report.RulesFile = files[0]
	}
	r.report.Changed = r.build.Changed
	out := report.New(cmd.OutOrStdout(), r.report)
	emit := func(result check.Result) error {
		if len(result.Problems)+len(result.Notes)+len(result.NotJudged) > 0 {
			if err := out.Yield(); err != nil {
				return err
			}
			printRemarks(cmd, result.Problems, result.Notes)
			printUnjudged(cmd, result.NotJudged, r.report.AllowUnjudged)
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

func (r *checkRun) validateExceptionFlags(cmd *cobra.Command) error {
	until, reason := cmd.Flags().Changed("until"), cmd.Flags().Changed("reason")
	ends, err := time.Parse(time.RFC3339, r.report.Until)
	if day, notDay := time.Parse(time.DateOnly, r.report.Until); notDay == nil {
		ends, err = day.AddDate(0, 0, 1), nil
	}
	switch {
	case (until || reason) && r.report.Format != "exceptions":
		return errors.New("--until and --reason have no effect without -o exceptions")
	case reason && strings.TrimSpace(r.report.Reason) == "":
		return errors.New("--reason is empty; say why the exceptions are needed")
	case until && (err != nil || ends.Year() > 2999):
		return fmt.Errorf("--until %q is not a date up to the year 2999; write one such as 2027-03-01, or a time such as 2027-03-01T18:00:00Z", r.report.Until)
	case until && !ends.After(time.Now()):
		return fmt.Errorf("--until %s is past, so the exceptions would excuse nothing", r.report.Until)
	}
	return nil
}

// checking adds its results to a report through emit, which also prints the remarks.
type checking func(out *report.Check, emit func(check.Result) error) error

// conclude picks the exit code: the first case that applies decides.
func (r *checkRun) conclude(cmd *cobra.Command, s report.Summary) error {
	if r.old != nil && s.Updates == 0 && s.Checked > 0 {
		cmd.PrintErrln("warning: no object is in --old under the same kind, namespace and name, so all are judged as new")
	}
	switch allowed := r.report.AllowUnjudged; {
	case len(s.Problems) > 0:
		return fmt.Errorf("%s; the rest was checked", report.Count(len(s.Problems), "error"))
	case len(s.NotJudged) > 0 && !allowed:
		return fmt.Errorf("%s could not be judged; fix the cause, or pass --allow-unjudged to accept a verdict on the rest", report.Count(len(s.NotJudged), "input"))
	case s.NoRuleApplied && !allowed:
		return errors.New(report.NoRule(s))
	case s.NoRuleApplied && len(s.NotJudged) == 0:
		cmd.PrintErrln("warning:", report.NoRule(s))
	}
	// That output goes to a file, where nobody would look for the cause of the exit code.
	if short := s.OverQuotas() + len(s.Stranded()); short > 0 && r.report.Format == "exceptions" {
		cmd.PrintErrf("no exception can excuse %s about quotas and budgets; the comments at the top of the output name each\n", report.Count(short, "finding"))
	}
	if s.Denied+s.OverQuotas()+len(s.Stranded()) > 0 || r.report.Strict && s.Warned+s.Audited+len(s.Uncovered) > 0 {
		return errFindings
	}
	return nil
}
