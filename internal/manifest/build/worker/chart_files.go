package worker

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
)

// Dependency is a chart in a Helm repository or an OCI registry. Its Version may be a range.
type Dependency struct{ Repository, Name, Version string }

func (d Dependency) String() string {
	return strings.TrimSpace(d.Name+" "+d.Version) + " from " + cmp.Or(d.Repository, "its charts folder")
}

// LocalDependency gives the folder of a dependency whose repository is file://, or "".
func LocalDependency(chartFolder string, d *chart.Dependency) string {
	folder, isLocal := strings.CutPrefix(d.Repository, "file://")
	if !isLocal {
		return ""
	}
	if filepath.IsAbs(folder) {
		return folder
	}
	return filepath.Join(chartFolder, folder)
}

// sources has the file behind each template. An alias copies a chart, but shares its templates.
type sources map[*common.File]string

// load adds the dependencies that are at hand, as `helm dependency build` would, and lists those that are still absent.
func (s sources) load(from string, fetched map[string]string, depth int) (loaded *chart.Chart, absent []Dependency, err error) {
	const deepest = 8 // folders can depend on each other
	if loaded, err = loader.Load(from); err != nil {
		return nil, nil, err
	}
	s.add(loaded, from)
	packed := slices.Clone(loaded.Dependencies())
	for _, wanted := range loaded.Metadata.Dependencies {
		if slices.ContainsFunc(packed, func(present *chart.Chart) bool { return present.Name() == wanted.Name }) {
			continue
		}
		dependency := Dependency{wanted.Repository, wanted.Name, lockedVersion(loaded, wanted)}
		at := cmp.Or(LocalDependency(from, wanted), fetched[dependency.String()])
		if _, err := os.Stat(at); err != nil || depth == deepest {
			absent = append(absent, dependency)
			continue
		}
		inner, lacks, err := s.load(at, fetched, depth+1)
		if err != nil {
			return nil, nil, err
		}
		// Two aliases share one chart.
		if !slices.ContainsFunc(loaded.Dependencies(), func(present *chart.Chart) bool {
			return present.Name() == inner.Name() && present.Metadata.Version == inner.Metadata.Version
		}) {
			loaded.AddDependency(inner)
		}
		absent = append(absent, lacks...)
	}
	return loaded, absent, nil
}

func lockedVersion(parent *chart.Chart, wanted *chart.Dependency) string {
	if parent.Lock != nil {
		for _, locked := range parent.Lock.Dependencies {
			if locked.Name == wanted.Name && locked.Repository == wanted.Repository && chartutil.IsCompatibleRange(wanted.Version, locked.Version) {
				return locked.Version
			}
		}
	}
	return wanted.Version
}

// add takes a chart that was loaded from a folder or an archive. All that is in an archive is put down to the archive.
func (s sources) add(loaded *chart.Chart, from string) {
	info, err := os.Stat(from)
	isFolder := err == nil && info.IsDir()
	for _, template := range loaded.Templates {
		if s[template] = from; isFolder {
			s[template] = filepath.Join(from, filepath.FromSlash(template.Name))
		}
	}
	for _, inner := range loaded.Dependencies() {
		if isFolder {
			s.add(inner, subchartIn(from, inner))
		} else {
			s.add(inner, from)
		}
	}
}

// subchartIn finds a subchart's folder or archive, which need not have the subchart's name.
func subchartIn(parent string, inner *chart.Chart) string {
	found := filepath.Join(parent, chartutil.ChartfileName)
	entries, _ := os.ReadDir(filepath.Join(parent, chartutil.ChartsDir)) // Helm has just read it
	for _, entry := range entries {
		at := filepath.Join(parent, chartutil.ChartsDir, entry.Name())
		metadata, err := chartutil.LoadChartfile(filepath.Join(at, chartutil.ChartfileName))
		if err == nil && metadata.Name == inner.Name() && metadata.Version == inner.Metadata.Version || entry.Name() == inner.Name()+"-"+inner.Metadata.Version+".tgz" {
			return at
		}
	}
	return found
}

// byRenderedName keys the files as Helm's engine keys its output.
func (s sources) byRenderedName(top *chart.Chart) map[string]string {
	byName := map[string]string{}
	var visit func(c *chart.Chart, prefix string)
	visit = func(c *chart.Chart, prefix string) {
		for _, template := range c.Templates {
			byName[path.Join(prefix, template.Name)] = s[template]
		}
		for _, inner := range c.Dependencies() {
			visit(inner, path.Join(prefix, chartutil.ChartsDir, inner.Name()))
		}
	}
	visit(top, top.Name())
	return byName
}

// holdsChart tells a broken chart from an archive of something else.
func holdsChart(archive string) bool {
	file, err := os.Open(archive)
	if err != nil {
		return true
	}
	defer func() { _ = file.Close() }() // only read from
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return true
	}
	for entries := tar.NewReader(unzipped); ; {
		entry, err := entries.Next()
		if err != nil {
			return !errors.Is(err, io.EOF)
		}
		if path.Base(entry.Name) == chartutil.ChartfileName {
			return true
		}
	}
}
