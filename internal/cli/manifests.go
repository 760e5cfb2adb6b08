package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/command/report"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/kube"
	"github.com/lockstep/lockstep/internal/manifest/listing"
	"github.com/lockstep/lockstep/internal/render"
)

// defaultNamespace does not come from a kubeconfig, so that an offline verdict is the same on every machine.
const defaultNamespace = "default"

// manifestFlags are what check and explain share.
type manifestFlags struct {
	values  *valuesFlag
	release string
	cluster bool
	kube    kube.Flags
	report  report.Options
	version kubeVersionFlag
}

func (f *manifestFlags) addTo(cmd *cobra.Command, formats []string, valuesUsage string) {
	f.values = addValuesFlag(cmd, valuesUsage)
	cmd.Flags().StringVar(&f.release, "release", render.DefaultRelease, "with --cluster: the `NAME` of the release that the values would replace")
	addChoice(cmd, &f.report.Format, "output", "o", formats, "the output format")
}

// validate takes all the paths that will be read.
func (f *manifestFlags) validate(paths []string) error {
	readers := slices.DeleteFunc(slices.Concat(paths, f.values.paths), func(path string) bool { return path != "-" })
	switch namespace := f.kube.Namespace; {
	case len(readers) > 1:
		return errors.New("standard input can be read only once, but - is given twice")
	case namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0:
		return fmt.Errorf("-n %q cannot name a namespace; use lower-case letters, digits and dashes", namespace)
	case !f.cluster && f.kube.Kubeconfig+f.kube.Context != "":
		return errors.New("--kubeconfig and --context have no effect without --cluster")
	}
	return nil
}

func (f *manifestFlags) connect(cmd *cobra.Command) (*kube.Client, *listing.Lister, error) {
	client, err := f.kube.Connect(cmd.Context())
	if err != nil {
		return nil, nil, err
	}
	lister, err := listing.New(client)
	return client, lister, err
}

// kubeVersionFlag is --kube-version. Its zero value is the newest release.
type kubeVersionFlag struct{ release apiserver.Release }

func (k *kubeVersionFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().Var(k, "kube-version", fmt.Sprintf("read objects and fill in their defaults as this `VERSION` of Kubernetes does (default: the cluster's with --cluster, and otherwise %s)", apiserver.Newest))
}

func (*kubeVersionFlag) String() string { return "" }

func (*kubeVersionFlag) Type() string { return "version" }

func (k *kubeVersionFlag) Set(text string) (err error) {
	k.release, err = apiserver.ParseRelease(text)
	return err
}

// of gives the release that was asked for, or else the cluster's. For one that is not known it also gives a warning.
func (k *kubeVersionFlag) of(client *kube.Client) (release apiserver.Release, warning string) {
	if k.release != 0 {
		return k.release, ""
	}
	release, err := apiserver.ParseRelease(client.Version.GitVersion)
	if err != nil {
		warning = fmt.Sprintf("%v, so the cluster's objects are read as %s reads them; a field that only the cluster knows is not judged", err, release)
	}
	return release, warning
}

func printRemarks(cmd *cobra.Command, problems, notes diag.List) {
	for _, note := range notes {
		note.Problem = "note: " + note.Problem
		cmd.PrintErrln(report.Plain(note.Error()))
	}
	for _, problem := range problems {
		cmd.PrintErrln(report.Plain(problem.Error()))
	}
}

func printUnjudged(cmd *cobra.Command, all diag.List, allowed bool) {
	for _, problem := range report.Unjudged(all) {
		if allowed {
			problem.Problem = "warning: " + problem.Problem
		}
		cmd.PrintErrln(report.Plain(problem.Error()))
	}
}

// choiceFlag is a flag with a few possible values.
type choiceFlag struct {
	value   *string
	choices []string
}

// addChoice adds a flag whose default is its first choice.
func addChoice(cmd *cobra.Command, value *string, name, short string, choices []string, usage string) {
	*value = choices[0]
	cmd.Flags().VarP(choiceFlag{value, choices}, name, short, usage)
	// Fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

func (c choiceFlag) String() string { return *c.value }

func (c choiceFlag) Type() string { return strings.Join(c.choices, "|") }

func (c choiceFlag) Set(value string) error {
	if !slices.Contains(c.choices, value) {
		return errors.New(diag.Suggest(value, c.choices))
	}
	*c.value = value
	return nil
}
