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
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
		Use:   "describe -f VALUES -n NAMESPACE",
		Short: "Say what applies in a namespace: its tier, quota, rules and exceptions",
		Long: `Describe reads the values, not what is installed. It needs no cluster: where a namespace's labels choose its tier,
give them with --label, or have --cluster look them up.`,
		Example: `  lockstep describe -f values.yaml -n team-a
  lockstep describe -f values.yaml -n shop --label example.com/tier=gold
  lockstep describe -f values.yaml -n shop --cluster`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return run.execute(a, cmd) },
	}
	run.addTo(cmd, "the values file, or -", "read the namespace's labels, and the state of its budgets, from the cluster", "the `NAMESPACE` to describe")
	cmd.Flags().StringArrayVarP(&run.labels, "label", "l", nil, "a label of the namespace, as `KEY=VALUE` (repeatable)")
	return cmd
}

func (r *describeRun) execute(a *app, cmd *cobra.Command) error {
	switch {
	case !r.values.given() || r.kube.Namespace == "":
		return errors.New("describe needs -f VALUES and -n NAMESPACE")
	case r.cluster && r.labels != nil:
		return errors.New("--cluster reads the namespace's labels, so it takes no --label")
	}
	values, err := r.resolve(a, cmd)
	if err != nil {
		return err
	}
	set, err := r.namespaceLabels(cmd)
	if err != nil {
		return err
	}
	namespace := values.Namespace(r.kube.Namespace, set)
	if namespace.Tier == "" && !r.cluster && r.labels == nil && values.HasLabelledTiers() {
		cmd.PrintErrf("note: its labels could put the namespace in a tier (%s); give them with --label, or add --cluster\n", labelledTiers(values))
	}
	var standing describe.Standing
	if r.cluster {
		if standing, err = r.standing(cmd, values, namespace); err != nil {
			return err
		}
	}
	var text strings.Builder
	for _, line := range describe.Lines(values, namespace, standing, time.Now()) {
		text.WriteString(report.Plain(line) + "\n")
	}
	_, err = io.WriteString(cmd.OutOrStdout(), text.String())
	return err
}

// standing goes on without what the caller may not list: a tenant can seldom see the other namespaces of its budget.
func (r *describeRun) standing(cmd *cobra.Command, values *render.Resolved, namespace render.Namespace) (describe.Standing, error) {
	_, lister, err := r.connect(cmd)
	if err != nil {
		return describe.Standing{}, err
	}
	standing, missing := describe.ReadStanding(cmd.Context(), lister, values, r.release, namespace)
	for _, reason := range missing {
		cmd.PrintErrf("note: %v; so the budgets' use, or other tools' quotas, may be missing here\n", reason)
	}
	return standing, nil
}

func (r *describeRun) namespaceLabels(cmd *cobra.Command) (map[string]string, error) {
	if r.cluster {
		client, err := r.kube.Connect(cmd.Context())
		if err != nil {
			return nil, err
		}
		namespace, err := client.Typed.CoreV1().Namespaces().Get(cmd.Context(), r.kube.Namespace, metav1.GetOptions{})
		if err != nil {
			return nil, fmt.Errorf("cannot read the namespace's labels: %w", client.Explain(err))
		}
		return namespace.Labels, nil
	}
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
