package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/command/quotas"
	"github.com/lockstep/lockstep/internal/render"
)

func (a *app) quotasCommand() *cobra.Command {
	var flags tenantFlags
	var unlisted bool
	cmd := &cobra.Command{
		Use:   "quotas -f VALUES --cluster",
		Short: "Print the ResourceQuotas, LimitRanges and NetworkPolicies of every namespace that is in a tier",
		Long: `Helm creates these objects only for the namespaces under "tenants". Quotas also prints them for the namespaces that are in
a tier by pattern or by label. It changes nothing, and it leaves out the kinds that "create" holds back in the values.

To write the objects to the cluster, use "lockstep sync", which also updates and removes them.`,
		Example: `  lockstep quotas -f values.yaml --cluster
  lockstep quotas -f values.yaml --cluster -n pr-1042`,
		Args: cobra.NoArgs,
	}
	flags.addTo(cmd, "the values file, or - for standard input", "read the cluster's namespaces (required)", "print only the objects of this `NAMESPACE`")
	cmd.Flags().BoolVar(&unlisted, "unlisted", false, "leave out the tenants, whose objects Helm creates")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if !flags.values.given() || !flags.cluster {
			return errors.New("quotas needs -f VALUES and --cluster; `lockstep render` prints the listed tenants' objects without a cluster")
		}
		values, err := flags.resolve(a, cmd)
		if err != nil {
			return err
		}
		_, lister, err := flags.connect(cmd)
		if err != nil {
			return err
		}
		stream, notes, err := quotas.Manifests(cmd.Context(), lister, values, quotas.Options{Release: cmp.Or(flags.release, render.DefaultRelease), Namespace: flags.kube.Namespace, Unlisted: unlisted})
		if err != nil {
			return err
		}
		printRemarks(cmd, nil, notes)
		if len(stream) == 0 {
			cmd.PrintErrln("note: nothing to print: no such namespace is in a tier, or `create` holds its objects back")
		}
		_, err = cmd.OutOrStdout().Write(stream)
		return err
	}
	return cmd
}
