package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/conformance"
	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/filetree"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
)

func (a *app) generateCommand() *cobra.Command {
	var dir string
	var check bool
	cmd := &cobra.Command{
		Use:   "generate",
		Short: "Write the charts, cel/, rego/, the gator suites and the policies' pages",
		Long: `Generate compiles every policy, and writes charts/, the gator suites in conformance/suites/, the pages in
docs/policies/, and the values rendered for each engine in cel/ and rego/. It writes all of them or none.`,
		Example: `  lockstep generate --policies my-policies -f values.yaml -o generated
  lockstep generate --policies my-policies -f values.yaml -o generated --check`,
		Args: cobra.NoArgs,
	}
	file := addValuesFlag(cmd, "the values for cel/ and rego/ (default: the example bundle)")
	cmd.Flags().StringVarP(&dir, "output", "o", "", "write to `DIR`; needed outside a checkout of lockstep")
	cmd.Flags().BoolVar(&check, "check", false, "write nothing; exit 1 if the output is stale")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		checkout := findCheckout()
		if checkout == "" && dir == "" {
			return errors.New("outside a checkout of lockstep, generate needs -o DIR")
		}
		if checkout != "" && !file.given() {
			file.paths = []string{filepath.Join(checkout, exampleValues)}
		}
		tree, err := a.generate(cmd, file)
		switch {
		case err != nil:
			return err
		case check && dir == "":
			return checkFolder(cmd, checkout, tree, true)
		case check:
			return checkFolder(cmd, dir, tree, false)
		case dir != "":
			return writeFolder(cmd, dir, tree)
		}
		// In the checkout these folders are generated whole, so whatever else is in them is stale too.
		plan, err := filetree.Compare(checkout, tree)
		if err != nil {
			return err
		}
		for _, name := range plan.Foreign {
			cmd.PrintErrf("%s: warning: not generated; remove it\n", name)
		}
		return applyPlan(cmd, checkout, plan)
	}
	return cmd
}

// findCheckout gives the relative path of the checkout of lockstep that the working directory is in, or "".
func findCheckout() string {
	dir, err := os.Getwd()
	for up := "."; err == nil; up, dir = filepath.Join(up, ".."), filepath.Dir(dir) {
		if module, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil {
			if words := bytes.Fields(module); len(words) > 1 && string(words[1]) == "github.com/lockstep/lockstep" {
				return up
			}
			break
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return ""
}

// sourcePolicies is for the commands that work on sources. In a checkout they read policies/, which may be newer than
// this program.
func (a *app) sourcePolicies() (*generator.Set, error) {
	if checkout := findCheckout(); checkout != "" {
		return generator.LoadCheckout(checkout, a.policyDirs...)
	}
	return generator.Load(a.policyDirs...)
}

func (a *app) generate(cmd *cobra.Command, file *valuesFlag) (filetree.Tree, error) {
	v, err := file.load(cmd)
	if err != nil {
		return filetree.Tree{}, err
	}
	set, err := a.sourcePolicies()
	if err != nil {
		return filetree.Tree{}, err
	}
	return generateTree(set, v)
}

func generateTree(set *generator.Set, v *values.File) (filetree.Tree, error) {
	tree := filetree.Tree{
		Files: map[string][]byte{},
		Sweep: []string{"cel", "rego", "charts/lockstep", "charts/lockstep-templates", "conformance/suites", "docs/policies"},
	}
	add := func(folder string, files map[string][]byte) {
		for name, content := range files {
			tree.Files[path.Join(folder, name)] = content
		}
	}
	charts, err := set.Charts()
	if err != nil {
		return tree, err
	}
	add("charts", charts)
	add("docs/policies", set.Pages())
	suites, err := gatorSuites(set, charts)
	if err != nil {
		return tree, err
	}
	for _, suite := range suites {
		add("conformance/suites", suite)
	}
	for _, engine := range []string{"cel", "rego"} {
		bundle, err := render.Render(charts, v, render.Options{Engine: engine})
		if err != nil {
			return tree, err
		}
		add(engine, bundle.Files())
	}
	return tree, nil
}

// gatorSuites gives each policy's files. A policy that has no cases yet has none.
func gatorSuites(set *generator.Set, charts map[string][]byte) ([]map[string][]byte, error) {
	policies := set.Policies()
	suites, errs := make([]map[string][]byte, len(policies)), make([]error, len(policies))
	var group sync.WaitGroup
	for i, policy := range policies {
		group.Go(func() {
			if source, err := readCases(policy); err == nil {
				suites[i], errs[i] = conformance.GatorSuite(charts, source)
			} else if !errors.Is(err, fs.ErrNotExist) {
				errs[i] = err
			}
		})
	}
	group.Wait()
	return suites, errors.Join(errs...)
}

// checkFolder lists what generating would change. If the folder is exclusive, a file of someone else's counts too.
func checkFolder(cmd *cobra.Command, dir string, tree filetree.Tree, exclusive bool) error {
	plan, err := filetree.Compare(dir, tree)
	if err != nil {
		return err
	}
	var report bytes.Buffer
	list := func(names []string, problem string) {
		for _, name := range names {
			fmt.Fprintf(&report, "%s: %s\n", filepath.Join(dir, name), problem)
		}
	}
	list(plan.Changed, "stale or missing; run generate without --check")
	list(plan.Stale, "no longer generated; run generate without --check")
	if exclusive {
		list(plan.Foreign, "not generated; remove it")
	}
	if report.Len() == 0 {
		return nil
	}
	if _, err := report.WriteTo(cmd.OutOrStdout()); err != nil {
		return err
	}
	return errFindings
}
