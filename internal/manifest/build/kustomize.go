package build

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/lockstep/lockstep/internal/manifest"
)

const pipeKustomization = "pipe in what `kustomize build` gives"

// kustomize builds those that no other is built on. They go one at a time, since kustomize keeps its schemas in globals.
func (p *plan) kustomize(ctx context.Context, files []found) error {
	all := kustomizations{}
	var met []*kustomization
	for _, f := range files {
		met = append(met, all.read(f.path))
	}
	isBase := map[*kustomization]bool{}
	for path, k := range all {
		p.built[path], p.kustomized[filepath.Dir(path)] = nil, true
		for _, file := range k.files {
			p.used[realPath(file)] = true
		}
		for _, base := range k.bases {
			isBase[base] = true
		}
	}
	// Bases that are still not covered in the second round form a ring, which kustomize then reports.
	covered := map[*kustomization]bool{}
	for _, bases := range []bool{false, true} {
		for _, k := range met {
			if err := ctx.Err(); err != nil {
				return err
			}
			if covered[k] || isBase[k] != bases {
				continue
			}
			for _, part := range k.closure() {
				covered[part] = true
			}
			p.built[realPath(k.file)] = guarded(k.file, k.build)
		}
	}
	return nil
}

func (k *kustomization) build() []manifest.Built {
	if lacks := k.needs(); lacks != nil {
		return lacking(k.file, "the kustomization needs "+strings.Join(slices.Compact(lacks), ", and "), pipeKustomization)
	}
	var sources []string
	for _, part := range k.closure() {
		if part.invalid != nil {
			return broken(part.file, part.invalid.Error())
		}
		sources = append(sources, part.manifests...)
	}
	if k.isComponent {
		return lacking(k.file, "this component is used by no kustomization here", "")
	}
	// By default only the built-in plugins run, and helm does not.
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), filepath.Dir(realPath(k.file)))
	var text []byte
	if err == nil {
		text, err = resources.AsYaml()
	}
	if err == nil {
		return []manifest.Built{{File: k.file, Kustomization: k.file, Text: text, Place: inSources(k.file, sources)}}
	}
	problem := err.Error()
	if here, err := os.Getwd(); err == nil && here != filepath.Dir(here) {
		problem = strings.ReplaceAll(problem, realPath(here)+string(filepath.Separator), "")
	}
	for sign, need := range map[string]string{
		"external plugins disabled":  "a plugin, and none is run",
		"must specify --enable-helm": "helm, which is not run",
		"is not in or below":         "a file outside its folder",
	} {
		if strings.Contains(problem, sign) {
			return lacking(k.file, "the kustomization needs "+need+": "+problem, pipeKustomization)
		}
	}
	return broken(k.file, "the kustomization cannot be built: "+problem)
}
