package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
	"github.com/lockstep/lockstep/internal/yamlfile"
	"github.com/lockstep/lockstep/policies"
)

const exampleValues = "policies/bundle.yaml"

// valuesFlag is -f, which may be given many times.
type valuesFlag struct{ paths []string }

func (f *valuesFlag) String() string { return strings.Join(f.paths, ",") }

func (*valuesFlag) Type() string { return "FILE" }

func (f *valuesFlag) Set(path string) error {
	switch {
	case path == "":
		return errors.New("the file name is empty")
	case path == "-" && slices.Contains(f.paths, "-"):
		return errors.New("standard input can be read only once")
	}
	f.paths = append(f.paths, path)
	return nil
}

func addValuesFlag(cmd *cobra.Command, usage string) *valuesFlag {
	flag := &valuesFlag{}
	cmd.Flags().VarP(flag, "values", "f", usage+"; if you repeat it, later files override earlier ones")
	// Fails only for a flag that does not exist.
	_ = cmd.MarkFlagFilename("values", "yaml", "yml", "json")
	return flag
}

func (f *valuesFlag) given() bool { return len(f.paths) > 0 }

// load merges the files, with standard input for `-`, or reads the embedded example if the flag was not given.
func (f *valuesFlag) load(cmd *cobra.Command) (*values.File, error) {
	if !f.given() {
		example, err := fs.ReadFile(policies.FS(), "bundle.yaml")
		if err != nil {
			return nil, err
		}
		return values.Parse(exampleValues, example)
	}
	var files []*values.File
	var problems diag.List
	for _, path := range f.paths {
		name, data, err := readInput(cmd, path)
		if err != nil {
			return nil, fmt.Errorf("reading the values: %w", err)
		}
		file, err := values.Parse(name, data)
		problems.Merge(err)
		files = append(files, file)
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return values.Merge(files...)
}

// readInput reads a file, or standard input for `-`, as far as is needed to tell that it is too large.
func readInput(cmd *cobra.Command, path string) (name string, data []byte, err error) {
	name, source := "stdin", cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", nil, err
		}
		defer func() { _ = file.Close() }()
		name, source = path, file
	}
	data, err = io.ReadAll(io.LimitReader(source, yamlfile.MaxBytes+1))
	return name, data, err
}

func (a *app) renderBundle(v *values.File, options render.Options) (*render.Bundle, error) {
	set, err := generator.Load(a.policyDirs...)
	if err != nil {
		return nil, err
	}
	return renderSet(set, v, options)
}

// renderSet compiles no more than the engine and the values need.
func renderSet(set *generator.Set, v *values.File, options render.Options) (*render.Bundle, error) {
	charts, err := set.ChartsFor(v.Policies(), options.Engine != "cel")
	if err != nil {
		return nil, err
	}
	return render.Render(charts, v, options)
}

func printWarnings(cmd *cobra.Command, bundle *render.Bundle) {
	for _, warning := range bundle.Warnings {
		cmd.PrintErrln(warning)
	}
}
