package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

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
