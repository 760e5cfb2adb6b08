package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/lockstep/lockstep/internal/command/describe"
	"github.com/lockstep/lockstep/internal/command/report"
	"github.com/lockstep/lockstep/internal/render"
)

type describeRun struct {
	tenantFlags
	labels []string
}

func (a *app) describeCommand() *cobra.Command {
	run := &describeRun{}
	cmd := &cobra.Command{
		Use:   "describe -n NAMESPACE (--cluster | -f VALUES)",
		Short: "Say what applies in a namespace: its quota, defaults, rules and exceptions",
		Long: `Describe tells the people who work in a namespace what they are allowed there.

With --cluster alone, it reads what is installed, and needs no values file. With -f, it says what those values would do,
and needs no cluster. If the namespace's labels choose its tier, give them with --label, or add --cluster to look them up.`,
		Example: `  lockstep describe -n team-a --cluster
  lockstep describe -n team-a -f values.yaml
  lockstep describe -n shop -f values.yaml --label example.com/tier=gold`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return run.execute(a, cmd) },
	}
	run.addTo(cmd, "describe this values file, or - for standard input, instead of what is installed",
		"read what is installed or, with -f, only the namespace's labels and the state of its budgets",
		"the `NAMESPACE` to describe (default: with --cluster, the context's)")
	cmd.Flags().Lookup("release").Usage = "the `NAME` of the release; without -f, every release is read unless you name one"
	cmd.Flags().StringArrayVarP(&run.labels, "label", "l", nil, "a label of the namespace, as `KEY=VALUE` (repeatable)")
	return cmd
}

func (r *describeRun) execute(a *app, cmd *cobra.Command) error {
	switch {
	case !r.cluster && (!r.values.given() || r.kube.Namespace == ""):
		return errors.New("describe needs -f VALUES and -n NAMESPACE, or else --cluster to read what is installed")
	case r.cluster && r.labels != nil:
		return errors.New("--cluster reads the namespace's labels, so it takes no --label")
	}
	values, err := r.resolve(a, cmd)
	if err != nil {
		return err
	}
	var lines []string
	if r.cluster {
		lines, err = r.inCluster(cmd, values)
	} else {
		lines, err = r.offline(cmd, values)
	}
	if err != nil {
		return err
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(report.Plain(line) + "\n")
	}
	_, err = io.WriteString(cmd.OutOrStdout(), text.String())
	return err
}

func (r *describeRun) offline(cmd *cobra.Command, values *render.Resolved) ([]string, error) {
	set, err := r.givenLabels()
	if err != nil {
		return nil, err
	}
	namespace := values.Namespace(r.kube.Namespace, set)
	if namespace.Tier == "" && r.labels == nil && values.HasLabelledTiers() {
		cmd.PrintErrf("note: its labels could put the namespace in a tier (%s); give them with --label, or add --cluster\n", labelledTiers(values))
	}
	return describe.Lines(values, namespace, describe.Standing{}, time.Now()), nil
}

func (r *describeRun) inCluster(cmd *cobra.Command, values *render.Resolved) ([]string, error) {
	client, lister, err := r.connect(cmd)
	if err != nil {
		return nil, err
	}
	if !r.values.given() {
		cluster := describe.Cluster{Lister: lister}
		if cmd.Flags().Changed("release") {
			cluster.Release = r.release
		}
		return cluster.Installed(cmd.Context(), client.Namespace, time.Now())
	}
	stored, err := lister.Namespace(cmd.Context(), client.Namespace)
	if err != nil {
		return nil, fmt.Errorf("cannot read the namespace's labels: %w", err)
	}
	namespace := values.Namespace(client.Namespace, stored.GetLabels())
	// A tenant can seldom see the other namespaces of its budget, so this goes on without them.
	standing, missing := describe.ReadStanding(cmd.Context(), lister, values, r.release, namespace)
	for _, reason := range missing {
		cmd.PrintErrf("note: %v; the budgets' use, or other tools' quotas, may be missing here\n", reason)
	}
	return describe.Lines(values, namespace, standing, time.Now()), nil
}

func (r *describeRun) givenLabels() (map[string]string, error) {
	// A server gives every namespace this label.
	set := labels.Set{corev1.LabelMetadataName: r.kube.Namespace}
	for _, label := range r.labels {
		parsed, err := labels.ConvertSelectorToLabelsMap(label)
		if err != nil || len(parsed) == 0 {
			return nil, fmt.Errorf("--label %q is not a label; write KEY=VALUE", label)
		}
		if labels.Conflicts(set, parsed) {
			return nil, fmt.Errorf("--label %q gives a key a second value", label)
		}
		maps.Copy(set, parsed)
	}
	return set, nil
}

func labelledTiers(values *render.Resolved) string {
	var tiers []string
	for _, name := range slices.Sorted(maps.Keys(values.Tiers)) {
		if set := values.Tiers[name].NamespaceLabels; len(set) > 0 {
			tiers = append(tiers, fmt.Sprintf("%s: %s", name, labels.Set(set)))
		}
	}
	return strings.Join(tiers, "; ")
}
