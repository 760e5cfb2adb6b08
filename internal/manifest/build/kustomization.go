package build

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"
)

// kustomization is what one needs, as far as can be told without building it.
type kustomization struct {
	file  string // as it is shown
	spec  types.Kustomization
	bases []*kustomization
	// manifests are the patches and resources, and files all that is read. The last to have its say comes first.
	manifests, files []string

	invalid error
	lacks   []string
}

// kustomizations are those that have been read, by real path.
type kustomizations map[string]*kustomization

var (
	remote   = regexp.MustCompile(`(?i)://|^git::|^gh:|^github\.com[:/]|^[a-z][-a-z0-9]*@`)
	fileName = regexp.MustCompile(`[-\w./]+\.(ya?ml|json)\b`)
)

func isKustomization(path string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path))
}

// kustomizationIn gives the file of a folder's kustomization, or "".
func kustomizationIn(folder string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if file := filepath.Join(folder, name); exists(file) {
			return file
		}
	}
	return ""
}

func (k *kustomization) isComponent() bool { return k.spec.Kind == types.ComponentKind }

// copyOfSpec is for a deployer to edit.
func (k *kustomization) copyOfSpec() (*types.Kustomization, error) {
	if k.invalid != nil {
		return nil, fmt.Errorf("%s: %w", k.file, k.invalid)
	}
	spec := &types.Kustomization{}
	text, err := json.Marshal(k.spec)
	if err == nil {
		err = json.Unmarshal(text, spec)
	}
	return spec, err
}

func (all kustomizations) read(file string) *kustomization {
	if k := all[realPath(file)]; k != nil {
		return k
	}
	k := &kustomization{file: file}
	all[realPath(file)] = k
	text, err := readRegular(file)
	if err == nil {
		err = k.spec.Unmarshal(text)
	}
	if k.invalid = err; err != nil {
		k.spec = leniently(text)
	}
	k.spec.FixKustomization()
	return all.describe(k)
}

// describe fills in what a kustomization's spec refers to.
func (all kustomizations) describe(k *kustomization) *kustomization {
	spec := &k.spec
	for _, c := range spec.HelmCharts {
		k.lacks = append(k.lacks, "the chart "+c.Name+", which kustomize renders by running helm")
	}
	patches, others := filesOf(spec)
	for _, entry := range slices.Concat(patches, spec.Components, spec.Resources) {
		if path, base := all.resolve(k, entry); base != nil {
			k.bases = append(k.bases, base)
		} else if path != "" {
			k.manifests = append(k.manifests, path)
		}
	}
	for _, entry := range others {
		all.resolve(k, entry)
	}
	for _, entry := range slices.Concat(spec.Generators, spec.Transformers, spec.Validators) {
		if isInline(entry) {
			k.readConfig([]byte(entry))
		} else if path, base := all.resolve(k, entry); base != nil {
			k.bases = append(k.bases, base)
		} else if text, err := readRegular(path); err == nil {
			k.readConfig(text)
		}
	}
	return k
}

// leniently reads the files of a kustomization that today's kustomize refuses, so that they are not taken for manifests.
// Earlier versions had file names under `patches`.
func leniently(text []byte) (spec types.Kustomization) {
	var legacy struct {
		Patches []types.PatchStrategicMerge `json:"patches"`
	}
	// Each fills what it can.
	data, _ := yaml.YAMLToJSON(text)
	_, _ = json.Unmarshal(data, &spec), json.Unmarshal(data, &legacy)
	//nolint:staticcheck // It is only read back by filesOf.
	spec.PatchesStrategicMerge = append(spec.PatchesStrategicMerge, legacy.Patches...)
	return spec
}

// filesOf lists the patches, the last first, and the other files that are neither resources nor plugins.
func filesOf(spec *types.Kustomization) (patches, others []string) {
	//nolint:staticcheck // Repositories still have the deprecated fields.
	merges, jsonPatches := spec.PatchesStrategicMerge, spec.PatchesJson6902
	for _, patch := range merges {
		if !isInline(string(patch)) {
			patches = append(patches, string(patch))
		}
	}
	for _, patch := range slices.Concat(spec.Patches, jsonPatches) {
		patches = append(patches, patch.Path)
	}
	slices.Reverse(patches)
	others = slices.Concat(spec.Crds, spec.Configurations, []string{spec.OpenAPI["path"]})
	for _, replacement := range spec.Replacements {
		others = append(others, replacement.Path)
	}
	var sources []types.KvPairSources
	for _, generator := range spec.ConfigMapGenerator {
		sources = append(sources, generator.KvPairSources)
	}
	for _, generator := range spec.SecretGenerator {
		sources = append(sources, generator.KvPairSources)
	}
	for _, source := range sources {
		others = append(others, source.EnvSources...)
		for _, entry := range source.FileSources {
			others = append(others, entry[strings.Index(entry, "=")+1:])
		}
	}
	return patches, others
}

func isInline(entry string) bool {
	return strings.Contains(entry, "\n") || strings.HasPrefix(strings.TrimSpace(entry), "{")
}

// resolve gives an entry's file or its kustomization. With neither, it has noted what is lacking.
func (all kustomizations) resolve(k *kustomization, entry string) (file string, base *kustomization) {
	if entry == "" {
		return "", nil
	}
	path := entry
	if !filepath.IsAbs(entry) {
		path = filepath.Join(filepath.Dir(k.file), entry)
	}
	switch info, err := os.Stat(path); {
	case remote.MatchString(entry):
		k.lacks = append(k.lacks, entry+", which is remote")
	case err != nil || !info.IsDir() && !info.Mode().IsRegular():
		k.lacks = append(k.lacks, path+", which is not there")
	case !info.IsDir():
		k.files = append(k.files, path)
		return path, nil
	default:
		if file := kustomizationIn(path); file != "" {
			return "", all.read(file)
		}
		k.lacks = append(k.lacks, "a kustomization in "+path)
	}
	return "", nil
}

// readConfig takes in the files that a built-in generator or transformer names.
func (k *kustomization) readConfig(text []byte) {
	for _, word := range fileName.FindAll(text, -1) {
		k.files = append(k.files, filepath.Join(filepath.Dir(k.file), string(word)))
	}
}

// readRegular never waits on a pipe.
func readRegular(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	return os.ReadFile(path)
}

// closure gives a kustomization and all that it is built on, the nearest first.
func (k *kustomization) closure() []*kustomization {
	all := []*kustomization{k}
	for i := 0; i < len(all); i++ {
		for _, base := range all[i].bases {
			if !slices.Contains(all, base) {
				all = append(all, base)
			}
		}
	}
	return all
}

// inputs gives the real paths of a kustomization and its files, and then of each base and its files.
func (k *kustomization) inputs() (files []string) {
	for _, part := range k.closure() {
		for _, file := range append([]string{part.file}, part.files...) {
			files = append(files, realPath(file))
		}
	}
	return files
}
