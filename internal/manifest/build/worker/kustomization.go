package worker

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// Kustomization is one to build. Only the built-in plugins run, and helm does not.
type Kustomization struct {
	// File is a real path. It need not exist if there is a Spec, which is read in its place.
	File string
	Spec *types.Kustomization
	// Root, if set, lets a kustomization load any file below it, as Flux does. Otherwise it has only those below its own folder.
	Root string
	// OwnSchema says that it, or a base, sets `openapi`.
	OwnSchema bool
	Variables *Variables
	Metadata  Metadata
}

// Metadata is set on each object, and not on its templates.
type Metadata struct {
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
}

func (k *Kustomization) build() Output {
	options := krusty.MakeDefaultOptions()
	if k.Root != "" {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
	resources, err := krusty.MakeKustomizer(options).Run(editedDisk{filesys.MakeFsOnDisk(), k}, filepath.Dir(k.File))
	if err == nil {
		return finish(resources, k.Metadata, k.Variables)
	}
	problem := err.Error()
	if here, err := os.Getwd(); err == nil && here != filepath.Dir(here) {
		if here, err = filepath.EvalSymlinks(here); err == nil {
			problem = strings.ReplaceAll(problem, here+string(filepath.Separator), "")
		}
	}
	for sign, need := range map[string]string{
		"external plugins disabled":  "a plugin, and none is run",
		"must specify --enable-helm": "helm, which is not run",
		"is not in or below":         "a file outside its folder",
	} {
		if strings.Contains(problem, sign) {
			return failure("the kustomization needs %s: %s", need, problem)
		}
	}
	return failure("the kustomization cannot be built: %s", problem)
}

// editedDisk shows kustomize the Spec, where Flux and Argo CD would overwrite the file in their own copy.
type editedDisk struct {
	filesys.FileSystem
	job *Kustomization
}

func (d editedDisk) ReadFile(path string) ([]byte, error) {
	if path == d.job.File && d.job.Spec != nil {
		return json.Marshal(d.job.Spec)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil && d.job.Root != "" {
		if relative, err := filepath.Rel(d.job.Root, resolved); err != nil || !filepath.IsLocal(relative) {
			return nil, fmt.Errorf("%s is outside the repository", path)
		}
	}
	return d.FileSystem.ReadFile(path)
}

func finish(resources resmap.ResMap, metadata Metadata, variables *Variables) Output {
	var stream []byte
	for _, resource := range resources.Resources() {
		if len(metadata.Labels)+len(metadata.Annotations) > 0 {
			labels, annotations := resource.GetLabels(), resource.GetAnnotations()
			maps.Copy(labels, metadata.Labels)
			maps.Copy(annotations, metadata.Annotations)
			if err := errors.Join(resource.SetLabels(labels), resource.SetAnnotations(annotations)); err != nil {
				return failure("%s %s cannot take the common metadata: %v", resource.GetKind(), resource.GetName(), err)
			}
		}
		text, err := resource.AsYAML()
		if err == nil && variables != nil && resource.GetLabels()[substituteKey] != "disabled" && resource.GetAnnotations()[substituteKey] != "disabled" {
			text, err = variables.substitute(text)
		}
		if err != nil {
			return failure("%s %s cannot be built: %v", resource.GetKind(), resource.GetName(), err)
		}
		stream = append(append(stream, "---\n"...), text...)
	}
	return Output{Files: []File{{Text: stream}}}
}

// postRender runs a chart's output through kustomize, in memory.
func postRender(files []File, renderers []types.Kustomization, metadata Metadata) Output {
	var texts [][]byte
	for _, file := range files {
		texts = append(texts, file.Text)
	}
	text := bytes.Join(texts, []byte("\n---\n"))
	var resources resmap.ResMap
	for _, spec := range append(renderers, types.Kustomization{}) {
		spec.Resources = []string{"rendered.yaml"}
		disk := filesys.MakeFsInMemory()
		kustomization, err := json.Marshal(spec)
		if err = errors.Join(err, disk.WriteFile(spec.Resources[0], text), disk.WriteFile(konfig.DefaultKustomizationFileName(), kustomization)); err == nil {
			resources, err = krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(disk, ".")
		}
		if err == nil {
			text, err = resources.AsYaml()
		}
		if err != nil {
			return failure("the chart's output cannot be post-rendered: %v", err)
		}
	}
	return finish(resources, metadata, nil)
}
