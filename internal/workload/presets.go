package workload

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"sigs.k8s.io/yaml"
)

//go:embed presets/*.yaml
var presetFiles embed.FS

// Presets has each project's kinds, by the name of its file.
func Presets() map[string][]Definition {
	names, _ := fs.Glob(presetFiles, "presets/*.yaml") // the pattern is well formed
	presets := map[string][]Definition{}
	for _, name := range names {
		var kinds []Definition
		text, err := presetFiles.ReadFile(name)
		if err == nil {
			err = yaml.UnmarshalStrict(text, &kinds)
		}
		if err != nil {
			panic(fmt.Errorf("%s: %w", name, err)) // the files are part of the program
		}
		presets[strings.TrimSuffix(path.Base(name), ".yaml")] = kinds
	}
	return presets
}

// NameSuffixes has, by kind, a pattern for what a controller adds to a workload's name when it makes an object of that
// kind. Kubernetes' generated names have no vowels, so no pattern takes a word for one.
func NameSuffixes() map[string]string {
	suffixes := map[string]string{"ReplicaSet": "-[bcdfghj-np-tv-xz24-9]{6,10}$", "Job": "-[0-9]{8,10}$"}
	// An exception by name covers a Fleet's Pods even without the preset. The chart adds the other kinds under `workloads`.
	for _, d := range Presets()["agones"] {
		if d.NameSuffix != "" {
			suffixes[d.Kind.Kind] = d.NameSuffix
		}
	}
	return suffixes
}
