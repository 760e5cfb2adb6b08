package build

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/lockstep/lockstep/internal/manifest"
)

// input is what can be told of the paths without building anything.
type input struct {
	Options
	paths []string
	// around are the folders that are searched because a file of theirs was named. Only what the paths go into is judged.
	around []string
	// named has the paths, and above the folders that hold one. All are real paths.
	named, above map[string]bool

	charts         []found
	kustomizations []found
	read           kustomizations
	// used has the files and folders that go into a chart or a kustomization, and kustomized the latter's folders.
	used, kustomized map[string]bool

	// documents are the deployers and the Surrounding objects, as they are written.
	documents []*manifest.Document
	// tree says which files all reads.
	tree *manifest.Tree
	all  manifest.Source
}

// found is a file that says how to build.
type found struct {
	path string
	// under is the path that was searched.
	under string
}

func survey(ctx context.Context, paths []string, stdin io.Reader, o Options) (*input, error) {
	in := &input{
		Options: o, paths: paths, named: map[string]bool{}, above: map[string]bool{},
		read: kustomizations{}, used: map[string]bool{}, kustomized: map[string]bool{},
	}
	for _, path := range paths {
		if _, err := os.Stat(path); o.Changed && err != nil {
			return nil, fmt.Errorf("--changed takes files that exist: %w", err)
		}
		in.named[realPath(path)] = true
		for dir := range ancestors(filepath.Dir(realPath(path))) {
			in.above[dir] = true
		}
		if folder := in.folderAround(path); folder != "" && !slices.Contains(in.around, folder) {
			in.around = append(in.around, folder)
		}
	}
	if err := in.findBuilds(ctx); err != nil {
		return nil, err
	}

	in.tree = &manifest.Tree{Excludes: o.Exclude.Match, Skips: in.isUsed}
	kinds := slices.Concat(deployerKinds(), o.Surrounding)
	if slices.ContainsFunc(paths, isPipe) {
		kinds = append(kinds, referredKinds()...) // a pipe cannot be searched again later
	}
	if o.Changed {
		in.paths, in.around = in.around, nil
	}
	first, all := in.tree.Preview(in.paths, stdin, kinds)
	more, _ := in.tree.Preview(in.around, nil, kinds)
	var err error
	in.all = all
	in.documents, err = documentsOf(ctx, kinds, first, more)
	return in, err
}

// folderAround gives the repository of a named file that cannot be judged by itself, or "".
func (in *input) folderAround(path string) string {
	if isPipe(path) || !in.Changed && (isFolder(path) || isKustomization(path) || filepath.Base(path) == chartFile) {
		return ""
	}
	file := realPath(path)
	top := topOf(filepath.Dir(file))
	for dir := range ancestors(filepath.Dir(file)) {
		isPart := func(part string) bool { return within(realPath(part), file) }
		chart, k := filepath.Join(dir, chartFile), kustomizationIn(dir)
		if in.Changed || exists(chart) && slices.ContainsFunc(chartParts(chart), isPart) ||
			k != "" && slices.ContainsFunc(kustomizations{}.read(k).inputs(), isPart) {
			if top == "" {
				top = dir
			}
			return shownLike(path, top)
		}
		if dir == top {
			break
		}
	}
	return ""
}

// findBuilds looks for charts and kustomizations. What cannot be read is reported when the files are.
func (in *input) findBuilds(ctx context.Context) error {
	seen := map[string]bool{}
	for _, under := range slices.DeleteFunc(slices.Concat(in.around, in.paths), isPipe) {
		finder := &manifest.Tree{Excludes: in.Exclude.Match, Skips: func(path string) bool {
			list := &in.kustomizations
			if filepath.Base(path) == chartFile || isArchive(path) {
				list = &in.charts
			} else if !isKustomization(path) {
				return true
			}
			if !seen[realPath(path)] {
				seen[realPath(path)], *list = true, append(*list, found{path, under})
			}
			return true
		}}
		if err := manifest.Each(ctx, finder.Files([]string{under}, nil), func(manifest.Item) error { return nil }); err != nil {
			return err
		}
	}
	for _, chart := range in.charts {
		for _, part := range chartParts(chart.path)[1:] {
			in.used[realPath(part)] = true
		}
	}
	isPartOfChart := func(f found) bool { return in.isUsed(f.path) }
	in.charts, in.kustomizations = slices.DeleteFunc(in.charts, isPartOfChart), slices.DeleteFunc(in.kustomizations, isPartOfChart)
	for _, chart := range in.charts {
		in.used[realPath(chart.path)] = true
	}
	return nil
}

// isUsed holds for the files of a kustomization only once the plan has read those.
func (in *input) isUsed(path string) bool {
	return len(in.used) > 0 && anyAncestor(realPath(path), in.used)
}

// concerns reports whether a file or folder has to do with the paths that were named.
func (in *input) concerns(resolved string) bool {
	return len(in.around) == 0 && !in.Changed || in.above[resolved] || anyAncestor(resolved, in.named)
}

// documentsOf keeps the objects of some kinds, once each. What is wrong with the rest is reported when they are judged.
func documentsOf(ctx context.Context, kinds []string, sources ...manifest.Source) (documents []*manifest.Document, err error) {
	earlier := map[string]bool{}
	for _, source := range sources {
		before := len(documents)
		err := manifest.Each(ctx, source, func(item manifest.Item) error {
			if d := item.Document; d != nil && slices.Contains(kinds, d.Object.GetKind()) && (len(earlier) == 0 || !earlier[realPath(d.Pos.File)]) {
				documents = append(documents, d)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		for _, d := range documents[before:] {
			if len(sources) > 1 {
				earlier[realPath(d.Pos.File)] = true
			}
		}
	}
	return documents, nil
}
