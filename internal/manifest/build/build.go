// Package build reads a repository as its owners' tools would: it renders the charts and builds the kustomizations that
// it meets, from the files at hand. It uses no network and runs no program.
package build

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest"
)

const chartFile = "Chart.yaml"

// Options says how to build.
type Options struct {
	// Namespace is the one that charts are installed in.
	Namespace string
	Exclude   Patterns
}

// plan is what becomes of the files that are no manifests by themselves. Its keys are real paths.
type plan struct {
	Options
	built map[string][]manifest.Built // by the Chart.yaml or the kustomization
	used  map[string]bool             // the files, and a chart's folders, that go into those
	// kustomized has the folders of all kustomizations.
	kustomized map[string]bool
}

// found is a file that says how to build its folder.
type found struct {
	path string
	// root is the path that was named.
	root string
}

// Tree builds what lies in or below the paths, and gives the way to read them.
func Tree(ctx context.Context, paths []string, o Options) (*manifest.Tree, error) {
	var charts, kustomizations []found
	for _, root := range slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == "-" }) {
		finder := &manifest.Tree{Excludes: o.Exclude.Match, Takes: func(path string, _ bool) ([]manifest.Built, bool) {
			if filepath.Base(path) == chartFile {
				charts = append(charts, found{path, root})
			} else if isKustomization(path) {
				kustomizations = append(kustomizations, found{path, root})
			}
			return nil, true
		}}
		// What cannot be read is reported when the files are.
		if err := manifest.Each(ctx, finder.Files([]string{root}, io.MultiReader()), func(manifest.Item) error { return nil }); err != nil {
			return nil, err
		}
	}
	p := &plan{Options: o, built: map[string][]manifest.Built{}, used: map[string]bool{}, kustomized: map[string]bool{}}
	for _, chart := range charts {
		for _, part := range []string{"templates", "charts", "values.yaml", "values.schema.json"} {
			p.used[realPath(filepath.Join(filepath.Dir(chart.path), part))] = true
		}
	}
	isPartOfChart := func(f found) bool { return p.isUsed(realPath(f.path)) }
	for _, chart := range slices.DeleteFunc(charts, isPartOfChart) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		p.built[realPath(chart.path)] = guarded(chart.path, func() []manifest.Built { return p.renderChart(chart) })
	}
	err := p.kustomize(ctx, slices.DeleteFunc(kustomizations, isPartOfChart))
	return &manifest.Tree{Excludes: o.Exclude.Match, Takes: p.takes}, err
}

func (p *plan) takes(path string, named bool) ([]manifest.Built, bool) {
	if len(p.built) == 0 {
		return nil, false
	}
	path = realPath(path)
	if built, isBuilt := p.built[path]; isBuilt {
		return built, true
	}
	return nil, p.isUsed(path) || !named && p.isSparePatch(path)
}

func (p *plan) isUsed(path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if p.used[path] {
			return true
		}
	}
	return false
}

// isSparePatch knows by its name a patch that a kustomization has commented out, as scaffolds do.
func (p *plan) isSparePatch(path string) bool {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if p.kustomized[dir] {
			words := strings.FieldsFunc(strings.ToLower(path[len(dir):]), func(r rune) bool { return r < 'a' || r > 'z' })
			return slices.Contains(words, "patch") || slices.Contains(words, "patches")
		}
	}
	return false
}

func isKustomization(path string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path))
}

// realPath is one name for a file that has several. A path that does not exist is its own.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// guarded keeps a library's panic over odd input to the one folder.
func guarded(file string, build func() []manifest.Built) (built []manifest.Built) {
	defer func() {
		if cause := recover(); cause != nil {
			built = broken(file, fmt.Sprintf("cannot be built: %v", cause))
		}
	}()
	return build()
}

func broken(file, problem string) []manifest.Built {
	return []manifest.Built{{Problems: diag.List{{Pos: diag.Pos{File: file}, Problem: oneLine(problem)}}}}
}

func lacking(file, problem, fix string) []manifest.Built {
	return []manifest.Built{{NotJudged: diag.List{{Pos: diag.Pos{File: file}, Problem: oneLine(problem), Fix: fix}}}}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
