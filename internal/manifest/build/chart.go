package build

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/manifest/build/worker"
)

const chartFile = "Chart.yaml"

func isArchive(path string) bool { return strings.HasSuffix(path, ".tgz") }

// chartParts gives a chart's file, then the files and folders that always go into it, and last its valuesBeside.
func chartParts(file string) []string {
	parts := []string{file}
	if !isArchive(file) {
		for _, name := range []string{"templates", "charts", "values.yaml", "values.schema.json", "Chart.lock"} {
			parts = append(parts, filepath.Join(filepath.Dir(file), name))
		}
		parts = append(parts, valuesBeside(file)...)
	}
	return parts
}

// valuesBeside lists a chart's values-*.yaml.
func valuesBeside(file string) (files []string) {
	entries, _ := os.ReadDir(filepath.Dir(file)) // if it cannot be read, the chart cannot be loaded
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, "values-") && isYAML(name) && !entry.IsDir() && !isArchive(file) {
			files = append(files, filepath.Join(filepath.Dir(file), name))
		}
	}
	return files
}

func isYAML(name string) bool { return filepath.Ext(name) == ".yaml" || filepath.Ext(name) == ".yml" }

// chartRoots has a root for each chart's default values, and one for each values file beside it.
func (p *plan) chartRoots() (roots []*Unit) {
	for _, f := range p.charts {
		for _, values := range append([]string{""}, valuesBeside(f.path)...) {
			if values != "" && p.Exclude.covers(f.under, values) {
				continue
			}
			u := newRoot(f, isChart)
			job := worker.Chart{Path: filepath.Dir(f.path), Release: "release-name", Namespace: p.Namespace}
			if isArchive(f.path) {
				job.Path, job.MayBeOther = f.path, f.path != f.under
			}
			if values != "" {
				u.Name, u.Origin, job.Values = u.Name+" "+filepath.Base(values), values, []worker.Layer{{File: values}}
			}
			p.addChart(u, job)
			roots = append(roots, u)
		}
	}
	return roots
}

// addChart makes a chart that is at hand a part of a unit.
func (p *plan) addChart(u *Unit, job worker.Chart) {
	file := job.Path
	if isFolder(file) {
		file = filepath.Join(file, chartFile)
	}
	if !exists(file) {
		u.parts = append(u.parts, given(u.lack("", job.Path+" is no chart", "")))
		return
	}
	parts := chartParts(file)
	for _, part := range parts[:len(parts)-len(valuesBeside(file))] {
		u.own = append(u.own, realPath(part))
	}
	u.addDependencies(file)
	u.addValues(&job)
	u.parts = append(u.parts, func(ctx context.Context) []manifest.Built { return p.render(ctx, u, job, file) })
}

func (u *Unit) addDependencies(file string) {
	metadata, err := chartutil.LoadChartfile(file)
	if isArchive(file) || err != nil {
		return
	}
	for _, dependency := range metadata.Dependencies {
		if dependency == nil {
			continue
		}
		folder := worker.LocalDependency(filepath.Dir(file), dependency)
		if inner := realPath(filepath.Join(folder, chartFile)); folder != "" && !slices.Contains(u.borrowed, inner) && !slices.Contains(u.own, inner) {
			for _, part := range chartParts(inner) {
				u.borrowed = append(u.borrowed, realPath(part))
			}
			u.addDependencies(inner)
		}
	}
}

// addValues notes a chart's values files, and settles its namespace.
func (u *Unit) addValues(job *worker.Chart) {
	for _, layer := range slices.Concat(job.Defaults, job.Values) {
		if layer.File != "" {
			u.own = append(u.own, realPath(layer.File))
		}
	}
	u.Guessed, job.Namespace = u.Guessed || job.Namespace == "", cmp.Or(job.Namespace, metav1.NamespaceDefault)
}

// addRemoteChart makes a chart of a Helm repository or an OCI registry a part of a unit.
func (p *plan) addRemoteChart(u *Unit, job worker.Chart, chart worker.Dependency, plainHTTP bool) {
	u.addValues(&job)
	u.parts = append(u.parts, func(ctx context.Context) []manifest.Built {
		if p.Fetch == nil {
			return u.lack("", "its chart "+chart.String()+" is remote", "pass --fetch")
		}
		if !u.wanted {
			return nil
		}
		var err error
		if job.Path, err = p.Fetch(ctx, chart, plainHTTP); err != nil {
			return u.lack("", "its chart "+chart.String()+" cannot be fetched: "+err.Error(), "")
		}
		return p.render(ctx, u, job, "")
	})
}

// render takes the chart's file in the repository, or "" if the chart was fetched.
func (p *plan) render(ctx context.Context, u *Unit, job worker.Chart, file string) []manifest.Built {
	job.KubeVersion, job.APIVersions = cmp.Or(job.KubeVersion, p.KubeVersion), slices.Concat(job.APIVersions, p.APIVersions)
	job.Fetched = map[string]string{}
	output := p.pool.Run(ctx, worker.Job{Chart: &job})
	for len(output.Absent) > 0 {
		for _, dependency := range output.Absent {
			fix, isRemote := "run `helm dependency build`", strings.Contains(dependency.Repository, "://") && !strings.HasPrefix(dependency.Repository, "file://")
			if isRemote {
				fix = "pass --fetch, or " + fix
			}
			if p.Fetch == nil || !isRemote || job.Fetched[dependency.String()] != "" {
				return u.lack(file, "the chart lacks its dependency "+dependency.String(), fix)
			}
		}
		for _, dependency := range output.Absent {
			archive, err := p.Fetch(ctx, dependency, false)
			if err != nil {
				return u.lack(file, "the chart's dependency "+dependency.String()+" cannot be fetched: "+err.Error(), "")
			}
			job.Fetched[dependency.String()] = archive
		}
		output = p.pool.Run(ctx, worker.Job{Chart: &job})
	}
	switch {
	case output.Unreadable && file != "":
		return broken(diag.Pos{File: file}, u.about()+output.Failure)
	case output.Failure != "":
		return u.lack(file, output.Failure, "")
	}
	built := []manifest.Built{}
	for _, rendered := range output.Files {
		at := u.at // for what was fetched or post-rendered
		if file != "" && rendered.Source != "" && !slices.Contains(slices.Collect(maps.Values(job.Fetched)), rendered.Source) {
			at = diag.Pos{File: rendered.Source}
		}
		place := atOnePlace(at)
		if at.File == rendered.Source && !isArchive(at.File) && filepath.Base(at.File) != chartFile {
			place = inTemplate(at.File, string(rendered.Text))
		}
		if !p.Exclude.covers(u.root.under, at.File) {
			built = append(built, manifest.Built{File: at.File, Text: rendered.Text, Place: place})
		}
	}
	return built
}

// atOnePlace is for text whose lines are in no file of the repository.
func atOnePlace(at diag.Pos) manifest.Placer {
	return func(diag.Pos, *unstructured.Unstructured, []string) diag.Pos {
		return diag.Pos{File: at.File, Line: max(at.Line, 1)}
	}
}
