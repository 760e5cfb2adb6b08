// Package build reads a repository as it would be deployed. It follows the objects of Flux and Argo CD to their charts and
// kustomizations, and builds by itself whatever nothing refers to. It uses no network unless it is given a way to fetch.
//
// A root is something that is built for its own sake: a chart, a kustomization, or a folder of plain files with deployers.
// A deployer is an object that has a controller deploy more, such as a HelmRelease. Each root and each deployer gives a Unit.
// A root is left out once a unit of another root claims its files.
package build

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/manifest/build/worker"
)

// Options says how to build.
type Options struct {
	// Namespace is that of whatever names none. It is empty if that is not known.
	Namespace string
	Exclude   Patterns
	// Changed takes the paths for files of a repository, of any sort, and reads only what they go into.
	Changed bool
	// Apart are the paths of another version of the repository. No deployer is followed into a checkout that holds one.
	Apart []string
	// Surrounding are the kinds to give as each Unit's Surroundings.
	Surrounding []string

	// KubeVersion and APIVersions are what a chart sees, beside the built-in APIs.
	KubeVersion string
	APIVersions []string
	Limits      worker.Limits
	// Fetch gives the archive of a remote chart. Without it, such a chart is not judged.
	Fetch func(ctx context.Context, chart worker.Dependency, plainHTTP bool) (string, error)
}

// Open builds what lies in or below the paths. The first Unit has the files that are manifests by themselves.
func Open(ctx context.Context, paths []string, stdin io.Reader, o Options) ([]*Unit, error) {
	in, err := survey(ctx, paths, stdin, o)
	if err != nil {
		return nil, err
	}
	p := newPlan(in)
	defer p.pool.Close()
	if err := p.run(ctx); err != nil {
		return nil, err
	}
	var units []*Unit
	for _, root := range p.roots {
		if root.live {
			units = root.collect(units)
		}
	}
	slices.SortStableFunc(units, func(a, b *Unit) int { return cmp.Compare(a.root.at.File, b.root.at.File) })
	return append([]*Unit{p.plainFiles()}, units...), nil
}

func lacking(at diag.Pos, problem, fix string) []manifest.Built {
	return []manifest.Built{{NotJudged: diag.List{{Pos: at, Problem: oneLine(problem), Fix: fix}}}}
}

func broken(at diag.Pos, problem string) []manifest.Built {
	return []manifest.Built{{Problems: diag.List{{Pos: at, Problem: oneLine(problem)}}}}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
