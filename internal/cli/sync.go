package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/command/report"
	"github.com/lockstep/lockstep/internal/command/syncer"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/tenancy"
)

type syncRun struct {
	tenantFlags
	dryRun, watch bool
	options       syncer.WatchOptions
}

func (a *app) syncCommand() *cobra.Command {
	run := &syncRun{tenantFlags: tenantFlags{cluster: true}}
	cmd := &cobra.Command{
		Use:   "sync -f VALUES",
		Short: "Give every namespace in a tier its ResourceQuota, LimitRange and NetworkPolicy",
		Long: `Sync writes these objects, divides each budget among its namespaces, and removes the objects that it made and that no
longer apply. It takes over what "lockstep quotas" printed for the release. It leaves alone what Helm or another tool owns.

It exits with 0 if every namespace has its objects or waits for a budget, and with 1 if another tool's object has a name
that sync needs. It exits with 2 if the values are wrong, or if something could not be listed or written. If a list
fails, it writes nothing.`,
		Example: `  lockstep sync -f values.yaml --dry-run
  lockstep sync -f values.yaml
  lockstep sync -f values.yaml --watch`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return run.execute(a, cmd) },
	}
	flags := cmd.Flags()
	run.values = addValuesFlag(cmd, "the values file, or - for standard input")
	run.kube.AddTo(flags, "write only the objects of this `NAMESPACE`")
	flags.StringVar(&run.release, "release", render.DefaultRelease, "the `NAME` of the release, which is also the name of the objects")
	flags.BoolVar(&run.dryRun, "dry-run", false, "print the changes, and write nothing")
	flags.BoolVar(&run.watch, "watch", false, "keep running as a controller; the values are read only at the start")
	flags.StringVar(&run.options.MetricsAddress, "metrics-address", os.Getenv("LOCKSTEP_METRICS_ADDRESS"),
		"with --watch: serve /metrics on this `HOST:PORT` (default: $LOCKSTEP_METRICS_ADDRESS, or no port)")
	flags.StringVar(&run.options.HealthAddress, "health-address", os.Getenv("LOCKSTEP_HEALTH_ADDRESS"),
		"with --watch: serve /healthz and /readyz on this `HOST:PORT` (default: $LOCKSTEP_HEALTH_ADDRESS, or no port)")
	return cmd
}

func (r *syncRun) execute(a *app, cmd *cobra.Command) error {
	switch {
	case !r.values.given():
		return errors.New("sync needs -f VALUES")
	case r.release == "":
		return errors.New("--release is empty; name the release, or leave the flag out")
	case r.watch && (r.dryRun || r.kube.Namespace != ""):
		return errors.New("--watch writes to every namespace, so it takes neither --dry-run nor -n")
	case !r.watch && (cmd.Flags().Changed("metrics-address") || cmd.Flags().Changed("health-address")):
		return errors.New("--metrics-address and --health-address need --watch")
	}
	values, err := r.resolve(a, cmd)
	if err != nil {
		return err
	}
	client, err := r.kube.Connect(cmd.Context())
	if err != nil {
		return err
	}
	changes := 0
	s := &syncer.Syncer{Client: client, Planner: tenancy.Planner{Values: values, Release: r.release}, Namespace: r.kube.Namespace}
	s.Done = func(change tenancy.Change) {
		changes++
		// A closed output is no reason to leave a pass half done.
		_, _ = fmt.Fprintln(cmd.OutOrStdout(), change)
	}
	if r.watch {
		r.options.Log = logr.FromSlogHandler(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
		return s.Watch(cmd.Context(), r.options)
	}
	pass, outcome := s.Once, "written"
	if r.dryRun {
		pass, outcome = s.Preview, "to write; this was a dry run"
	}
	plan, err := pass(cmd.Context())
	if err != nil {
		return err
	}
	if r.dryRun {
		for _, change := range plan.Changes {
			s.Done(change)
		}
	}
	printShortfalls(cmd, plan)
	for _, key := range plan.Blocked {
		cmd.PrintErrln(key.InTheWay(r.release))
	}
	cmd.PrintErrln(report.Count(changes, "change"), outcome)
	if len(plan.Blocked) > 0 {
		return errFindings
	}
	return nil
}

// printShortfalls names the namespaces that do not have what the values give them.
func printShortfalls(cmd *cobra.Command, plan *tenancy.Plan) {
	short := map[string][]string{}
	for name, grant := range plan.Grants {
		why := "left at an earlier quota, because " + grant.Reason
		if grant.Waiting {
			why = "waiting, because " + grant.Reason
		}
		if grant.Reason != "" {
			short[why] = append(short[why], name)
		}
	}
	for _, key := range plan.Stale {
		why := fmt.Sprintf("the %s is Helm's, and differs from these values until you upgrade the release with them", key.Kind)
		short[why] = append(short[why], key.Namespace)
	}
	for _, why := range slices.Sorted(maps.Keys(short)) {
		cmd.PrintErrf("note: %s: %s\n", why, tenancy.Some(short[why]))
	}
}
