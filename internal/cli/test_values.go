package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/harness/runner"
	"github.com/lockstep/lockstep/internal/render"
)

// testValues is `test -f VALUES CASES...`.
func testValues(cmd *cobra.Command, set *generator.Set, paths []string, flags testFlags) error {
	switch {
	case flags.mutate:
		return errors.New("--mutate tests a policy's own cases, so it takes no -f")
	case len(paths) == 0:
		return errors.New("-f needs the cases to run; name their files or folders")
	}
	v, err := flags.values.load(cmd)
	if err != nil {
		return err
	}
	bundle, err := renderSet(set, v, render.Options{Engine: "cel"})
	if err != nil {
		return err
	}
	if len(bundle.Rules) == 0 {
		return fmt.Errorf("%s: nothing to test; it has no rules", v.Name)
	}
	printWarnings(cmd, bundle)
	files, err := caseFiles(paths)
	if err != nil {
		return err
	}
	var suites []*runner.Suite
	var problems diag.List
	for _, file := range files {
		name, data, err := readInput(cmd, file)
		if problems.Merge(err); err == nil {
			suite, err := runner.LoadAgainst(name, data, v, bundle)
			problems.Merge(err)
			suites = append(suites, suite)
		}
	}
	if err := problems.Err(); err != nil {
		return err
	}
	passed, err := runSuites(cmd, set, suites, "FILE", flags.verbose)
	if err == nil && !passed {
		return errFindings
	}
	return err
}

// caseFiles takes a file as it is, and from a folder the YAML files at any depth.
func caseFiles(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		if info, err := os.Stat(path); path == "-" || err == nil && !info.IsDir() {
			files = append(files, path)
			continue
		} else if err != nil {
			return nil, fmt.Errorf("reading the cases: %w", err)
		}
		before := len(files)
		// Unlike filepath.WalkDir, this enters a folder that is named through a link.
		err := fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(name)) {
				files = append(files, filepath.Join(path, name))
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("reading the cases in %s: %w", path, err)
		}
		if len(files) == before {
			return nil, fmt.Errorf("%s: the folder has no .yaml file of cases", path)
		}
	}
	return files, nil
}
