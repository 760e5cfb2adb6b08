package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/lockstep/lockstep/internal/kube"
	"github.com/lockstep/lockstep/internal/manifest/listing"
	"github.com/lockstep/lockstep/internal/render"
)

// fleetCommands are those that tell what runs, and what applies to it.
func (a *app) fleetCommands() []*cobra.Command {
	return []*cobra.Command{a.describeCommand(), a.quotasCommand(), a.syncCommand(), a.surveyCommand()}
}

// tenantFlags are what the fleet commands share.
type tenantFlags struct {
	values  *valuesFlag
	release string
	cluster bool
	kube    kube.Flags
}

func (f *tenantFlags) addTo(cmd *cobra.Command, valuesUsage, clusterUsage, namespaceUsage string) {
	f.values = addValuesFlag(cmd, valuesUsage)
	cmd.Flags().BoolVar(&f.cluster, "cluster", false, clusterUsage)
	cmd.Flags().StringVar(&f.release, "release", render.DefaultRelease, "the `NAME` of the release, which is also the name of its ResourceQuotas")
	f.kube.AddTo(cmd.Flags(), namespaceUsage)
}

// resolve checks the flags, and has the chart work the values out. Without -f there are no tiers and no rules.
func (f *tenantFlags) resolve(a *app, cmd *cobra.Command) (*render.Resolved, error) {
	switch namespace := f.kube.Namespace; {
	case namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0:
		return nil, fmt.Errorf("-n %q cannot name a namespace; use lower-case letters, digits and dashes", namespace)
	case !f.cluster && f.kube.Kubeconfig+f.kube.Context != "":
		return nil, errors.New("--kubeconfig and --context have no effect without --cluster")
	case !f.values.given():
		return &render.Resolved{Create: render.Create{Quotas: true, ContainerDefaults: true}}, nil
	}
	v, err := f.values.load(cmd)
	if err != nil {
		return nil, err
	}
	bundle, err := a.renderBundle(v, render.Options{Engine: "cel", Release: f.release})
	if err != nil {
		return nil, err
	}
	printWarnings(cmd, bundle)
	return &bundle.Resolved, nil
}

func (f *tenantFlags) connect(cmd *cobra.Command) (*kube.Client, *listing.Lister, error) {
	client, err := f.kube.Connect(cmd.Context())
	if err != nil {
		return nil, nil, err
	}
	lister, err := listing.New(client)
	return client, lister, err
}
