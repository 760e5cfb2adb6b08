package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/lockstep/lockstep/internal/command/report"
	"github.com/lockstep/lockstep/internal/command/survey"
	"github.com/lockstep/lockstep/internal/version"
)

type surveyRun struct {
	tenantFlags
	format string
}

func (a *app) surveyCommand() *cobra.Command {
	run := &surveyRun{}
	cmd := &cobra.Command{
		Use:   "survey --cluster",
		Short: "Show what runs in a cluster, by tier and by namespace, or print values that fit it",
		Long: `Survey shows the requests and limits in each tier, each namespace's use of its quota, and the namespaces whose Pods no
rule covers. With -o values, it prints a values file whose rules and quotas refuse nothing that runs today. It only reads.

It exits with 0 if it could read everything. Otherwise it prints nothing, and exits with 2.`,
		Example: `  lockstep survey --cluster
  lockstep survey --cluster -o values > values.yaml
  lockstep survey --cluster -f values.yaml -o html > survey.html`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return run.execute(a, cmd) },
	}
	run.addTo(cmd, "the values file with your tiers and rules, or - for standard input", "read the cluster (required)", "survey only this `NAMESPACE`")
	addChoice(cmd, &run.format, "output", "o", []string{"text", "json", "values", "html"}, "the output format")
	return cmd
}

func (r *surveyRun) execute(a *app, cmd *cobra.Command) error {
	switch {
	case !r.cluster:
		return errors.New("survey reads a running cluster; add --cluster")
	case r.format == "values" && r.values.given() && r.kube.Namespace != "":
		return errors.New("-o values fits each tier of -f to all of its namespaces, so it takes no -n")
	}
	values, err := r.resolve(a, cmd)
	if err != nil {
		return err
	}
	client, lister, err := r.connect(cmd)
	if err != nil {
		return err
	}
	cluster := survey.Cluster{Lister: lister, Release: r.release, Namespace: r.kube.Namespace, Progress: func(string) {}}
	if file, isFile := cmd.ErrOrStderr().(*os.File); isFile && term.IsTerminal(int(file.Fd())) {
		cluster.Progress = func(line string) { cmd.PrintErrln(line) }
	}
	if r.format == "values" {
		text, err := survey.Starter(cmd.Context(), cluster, values)
		if err == nil {
			_, err = cmd.OutOrStdout().Write(text)
		}
		return err
	}
	found, err := survey.Run(cmd.Context(), cluster, values)
	if err != nil {
		return err
	}
	found.Cluster = client.Context
	return report.Survey(cmd.OutOrStdout(), found, report.Options{Format: r.format, Version: version.Read().String()})
}
