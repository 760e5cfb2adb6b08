// Package generate is `lockstep generate`: from policies and values to the charts, the manifests of each engine, the
// suites for gator and the policies' pages.
package generate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"sync"

	"github.com/lockstep/lockstep/conformance"
	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/filetree"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
)

const suitesFolder = "conformance/suites"

// Tree gives every generated file, or none.
func Tree(set *generator.Set, v *values.File) (filetree.Tree, error) {
	tree := filetree.Tree{
		Files: map[string][]byte{},
		Sweep: []string{"cel", "rego", "charts/lockstep", "charts/lockstep-templates", suitesFolder, "docs/policies"},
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
	if err := checkReleaseSize(set.Policies(), charts); err != nil {
		return tree, err
	}
	add("charts", charts)
	add("docs/policies", set.Pages())
	suites, err := gatorSuites(set, charts)
	if err != nil {
		return tree, err
	}
	for _, suite := range suites {
		add(suitesFolder, suite)
	}
	for _, engine := range []string{"cel", "rego"} {
		bundle, err := render.Render(charts, v, render.Options{Engine: engine})
		if err != nil {
			return tree, err
		}
		add(engine, bundle.Files())
		if engine == "cel" {
			if err := CheckPodDefaults(context.Background(), set, v, bundle); err != nil {
				return tree, err
			}
		}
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
			if source, err := Cases(policy); err == nil {
				suites[i], errs[i] = conformance.GatorSuite(charts, source)
			} else if !errors.Is(err, fs.ErrNotExist) {
				errs[i] = err
			}
		})
	}
	group.Wait()
	return suites, errors.Join(errs...)
}

// Cases reads the cases beside a policy. Where it has none, the error is fs.ErrNotExist, and the suite names the file.
func Cases(policy generator.Policy) (conformance.Suite, error) {
	const name = "cases.yaml"
	suite := conformance.Suite{Policy: policy.Name, File: path.Join(policy.Dir, name)}
	var err error
	if suite.YAML, err = fs.ReadFile(policy.Folder, name); err != nil {
		err = fmt.Errorf("%s: %w", policy.Dir, err)
	}
	return suite, err
}

// Staleness has a line for each file in dir that is not as the tree says. If the tree's folders are exclusively its own,
// a file of someone else's counts too.
func Staleness(dir string, tree filetree.Tree, exclusive bool) ([]string, error) {
	plan, err := filetree.Compare(dir, tree)
	if err != nil {
		return nil, err
	}
	var lines []string
	list := func(names []string, problem string) {
		for _, name := range names {
			lines = append(lines, filepath.Join(dir, name)+": "+problem)
		}
	}
	list(plan.Changed, "stale or missing; run generate without --check")
	list(plan.Stale, "no longer generated; run generate without --check")
	if exclusive {
		list(plan.Foreign, "not generated; remove it")
	}
	return lines, nil
}
