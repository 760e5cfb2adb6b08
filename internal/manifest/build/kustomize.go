package build

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/manifest/build/worker"
)

// kustomizationRoots has a root for each kustomization, but for the components that another one uses.
func (p *plan) kustomizationRoots() (roots []*Unit) {
	for _, f := range p.kustomizations {
		p.read.read(f.path)
	}
	isBase := map[*kustomization]bool{}
	for path, k := range p.read {
		p.used[path], p.kustomized[filepath.Dir(path)] = true, true
		for _, file := range k.files {
			p.used[realPath(file)] = true
		}
		for _, base := range k.bases {
			isBase[base] = true
		}
	}
	for _, f := range p.kustomizations {
		if k := p.read.read(f.path); !k.isComponent() || !isBase[k] {
			u := newRoot(f, isKustomized)
			p.addKustomization(u, k, worker.Kustomization{})
			roots = append(roots, u)
		}
	}
	return roots
}

// someOf names the first few of what a kustomization lacks.
func someOf(lacks []string) string {
	const most = 3
	if lacks = slices.Compact(slices.Sorted(slices.Values(lacks))); len(lacks) > most {
		lacks = append(lacks[:most], fmt.Sprintf("%d more", len(lacks)-most))
	}
	return strings.Join(lacks, ", and ")
}

// addKustomization makes a kustomization a part of a unit.
func (p *plan) addKustomization(u *Unit, k *kustomization, job worker.Kustomization) {
	// A kustomization that a controller makes up has no file, and the files that it lists are plain manifests.
	at, own := u.at, []string{}
	if exists(k.file) {
		at, own = diag.Pos{File: k.file, Line: 1}, k.inputs()[:1+len(k.files)]
	}
	u.own, u.borrowed = append(u.own, own...), append(u.borrowed, slices.DeleteFunc(k.inputs()[len(own):], func(file string) bool {
		return file == realPath(k.file)
	})...)
	job.File = filepath.Join(realPath(filepath.Dir(k.file)), filepath.Base(k.file))
	u.parts = append(u.parts, func(ctx context.Context) []manifest.Built {
		var sources, lacks []string
		for _, part := range k.closure() {
			sources, lacks = append(sources, part.manifests...), append(lacks, part.lacks...)
			job.OwnSchema = job.OwnSchema || len(part.spec.OpenAPI) > 0
		}
		file := k.file
		if len(own) == 0 {
			file = filepath.Dir(file)
		}
		if lacks != nil {
			return u.lack(file, "the kustomization needs "+someOf(lacks), "pipe in the output of `kustomize build`")
		}
		for _, part := range k.closure() {
			if part.invalid != nil {
				return broken(diag.Pos{File: part.file}, part.invalid.Error())
			}
		}
		if k.isComponent() {
			return u.lack(file, "this component is used by no kustomization here", "use it, or leave it out with --exclude")
		}
		output := p.pool.Run(ctx, worker.Job{Kustomization: &job})
		if output.Failure != "" {
			return u.lack(file, output.Failure, "")
		}
		built := manifest.Built{File: at.File, Text: output.Files[0].Text, Place: inSources(at, sources)}
		if len(own) > 0 {
			built.Kustomization = k.file
		}
		return []manifest.Built{built}
	})
}
