package build

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/manifest/build/worker"
)

// application is the part of its spec that decides what is deployed. Argo CD's own packages cannot be imported, since
// their module replaces those of Kubernetes.
type application struct {
	Source         *argoSource  `json:"source"`
	Sources        []argoSource `json:"sources"`
	SourceHydrator struct {
		DrySource *argoSource `json:"drySource"`
	} `json:"sourceHydrator"`
	Destination struct {
		Namespace string `json:"namespace"`
	} `json:"destination"`
	SyncPolicy struct {
		ManagedNamespaceMetadata *worker.Metadata `json:"managedNamespaceMetadata"`
	} `json:"syncPolicy"`
}

type argoSource struct {
	RepoURL        string         `json:"repoURL"`
	Path           string         `json:"path"`
	TargetRevision string         `json:"targetRevision"`
	Chart          string         `json:"chart"`
	Ref            string         `json:"ref"`
	Helm           *argoHelm      `json:"helm"`
	Kustomize      *argoKustomize `json:"kustomize"`
	Directory      *argoDirectory `json:"directory"`
	Plugin         *jsonText      `json:"plugin"`
}

type argoKustomize struct {
	Namespace               string            `json:"namespace"`
	NamePrefix              string            `json:"namePrefix"`
	NameSuffix              string            `json:"nameSuffix"`
	Images                  []string          `json:"images"`
	CommonLabels            map[string]string `json:"commonLabels"`
	LabelWithoutSelector    bool              `json:"labelWithoutSelector"`
	LabelIncludeTemplates   bool              `json:"labelIncludeTemplates"`
	CommonAnnotations       map[string]string `json:"commonAnnotations"`
	Patches                 []types.Patch     `json:"patches"`
	Components              []string          `json:"components"`
	IgnoreMissingComponents bool              `json:"ignoreMissingComponents"`
	Replicas                []struct {
		Name  string             `json:"name"`
		Count intstr.IntOrString `json:"count"`
	} `json:"replicas"`
}

type argoDirectory struct {
	Recurse bool   `json:"recurse"`
	Include string `json:"include"`
	Exclude string `json:"exclude"`
}

func (d *deployer) followApplication(ctx context.Context, u *Unit) error {
	spec, err := specOf[application](d.Object)
	if err != nil {
		return err
	}
	u.Namespace = cmp.Or(spec.Destination.Namespace, u.Namespace)
	if only := cmp.Or(spec.SourceHydrator.DrySource, spec.Source); only != nil && len(spec.Sources) == 0 {
		spec.Sources = []argoSource{*only}
	}
	if len(spec.Sources) == 0 {
		return errors.New("it has no source")
	}
	for _, source := range spec.Sources {
		if source.Ref != "" && source.Path+source.Chart == "" {
			continue // it only lends its files to the others
		}
		if err := d.addSource(ctx, u, source, spec.Sources); err != nil {
			u.parts = append(u.parts, given(u.failure(err)))
		}
	}
	if metadata := spec.SyncPolicy.ManagedNamespaceMetadata; metadata != nil && spec.Destination.Namespace != "" {
		type named struct {
			*worker.Metadata
			Name string `json:"name"`
		}
		text, err := json.Marshal(named{metadata, u.Namespace})
		namespace := fmt.Appendf(nil, `{"apiVersion": "v1", "kind": "Namespace", "metadata": %s}`, text)
		u.parts = append(u.parts, given([]manifest.Built{{File: u.at.File, Text: namespace, Place: atOnePlace(u.at)}}))
		return err
	}
	return nil
}

// addSource picks the tool as Argo CD's repo server does: the one that the source names, or else the one whose file is there.
func (d *deployer) addSource(ctx context.Context, u *Unit, source argoSource, all []argoSource) error {
	if source.Chart != "" || strings.HasPrefix(source.RepoURL, "oci://") {
		return d.addArgoChart(ctx, u, source, all, "", "")
	}
	checkout, folder, err := d.locate(ctx, source.RepoURL, source.Path)
	if err != nil || d.Exclude.covers(d.in.root.under, filepath.Join(folder, chartFile)) {
		return err
	}
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + d.Object.GetName() + ".yaml"} {
		if text, err := readRegular(filepath.Join(folder, name)); err == nil {
			if err := yaml.Unmarshal(text, &source); err != nil {
				return fmt.Errorf("%s: %w", filepath.Join(folder, name), err)
			}
		}
	}
	isFree := source.Helm == nil && source.Kustomize == nil && source.Directory == nil
	switch file := kustomizationIn(folder); {
	case source.Plugin != nil:
		return diag.Error{Problem: folder + " is built by a plugin, and check runs no plugins", Fix: "pipe in the plugin's output"}
	case source.Helm != nil || isFree && exists(filepath.Join(folder, chartFile)):
		return d.addArgoChart(ctx, u, source, all, checkout, folder)
	case source.Kustomize != nil && file == "":
		return fmt.Errorf("%s has no kustomization", folder)
	case source.Kustomize != nil || isFree && file != "":
		return d.addArgoKustomization(u, file, cmp.Or(source.Kustomize, &argoKustomize{}))
	default:
		return d.addDirectory(u, folder, cmp.Or(source.Directory, &argoDirectory{}))
	}
}

// addArgoKustomization makes the changes for which Argo CD runs `kustomize edit`.
func (d *deployer) addArgoKustomization(u *Unit, file string, edits *argoKustomize) error {
	spec, err := d.read.read(file).copyOfSpec()
	if err != nil {
		return err
	}
	spec.Namespace = cmp.Or(edits.Namespace, spec.Namespace)
	spec.NamePrefix, spec.NameSuffix = cmp.Or(edits.NamePrefix, spec.NamePrefix), cmp.Or(edits.NameSuffix, spec.NameSuffix)
	for _, text := range edits.Images {
		setImage(spec, parseImage(text))
	}
	for _, replicas := range edits.Replicas {
		spec.Replicas = append(spec.Replicas, types.Replica{Name: replicas.Name, Count: int64(replicas.Count.IntValue())})
	}
	if len(edits.CommonLabels) > 0 {
		spec.Labels = append(spec.Labels, types.Label{Pairs: edits.CommonLabels, IncludeSelectors: !edits.LabelWithoutSelector, IncludeTemplates: edits.LabelIncludeTemplates})
	}
	if spec.CommonAnnotations == nil {
		spec.CommonAnnotations = edits.CommonAnnotations
	}
	maps.Copy(spec.CommonAnnotations, edits.CommonAnnotations)
	spec.Patches = append(spec.Patches, edits.Patches...)
	addComponents(spec, filepath.Dir(file), edits.Components, edits.IgnoreMissingComponents)
	d.addKustomization(u, d.read.describe(&kustomization{file: file, spec: *spec}), worker.Kustomization{Spec: spec})
	return nil
}

// parseImage reads NAME[=NEW_NAME][:TAG][@DIGEST].
func parseImage(text string) (image types.Image) {
	text, image.Digest, _ = strings.Cut(text, "@")
	if colon := strings.LastIndex(text, ":"); colon > strings.LastIndexAny(text, "/=") {
		text, image.NewTag = text[:colon], text[colon+1:]
	}
	image.Name, image.NewName, _ = strings.Cut(text, "=")
	return image
}

func (d *deployer) addDirectory(u *Unit, folder string, options *argoDirectory) error {
	include, errInclude := glob.Compile(cmp.Or(options.Include, "*"))
	exclude, errExclude := glob.Compile(options.Exclude)
	if err := errors.Join(errInclude, errExclude); err != nil {
		return fmt.Errorf("its include or exclude is not a valid pattern: %w", err)
	}
	var files []string
	err := filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		relative, _ := filepath.Rel(folder, path)
		switch relative = filepath.ToSlash(relative); {
		case err != nil || relative == ".":
			return err
		case entry.IsDir() && (!options.Recurse || entry.Name() == ".git"):
			return fs.SkipDir
		case entry.IsDir() || !include.Match(relative) || exclude.Match(relative) || d.Exclude.covers(d.in.root.under, path):
		case filepath.Ext(path) == ".jsonnet":
			u.parts = append(u.parts, given(u.lack(path, "Jsonnet is not run", "pipe in its output")))
		case isYAML(path) || filepath.Ext(path) == ".json":
			files, u.own = append(files, path), append(u.own, realPath(path))
		}
		return nil
	})
	u.parts = append(u.parts, func(context.Context) (built []manifest.Built) {
		for _, file := range files {
			// Argo CD passes over a file that lacks one of these words, or that asks it to.
			switch text, err := readRegular(file); {
			case err != nil && !errors.Is(err, os.ErrNotExist):
				built = append(built, broken(diag.Pos{File: file}, "cannot be read: "+err.Error())...)
			case !slices.ContainsFunc([]string{"apiVersion", "kind", "metadata"}, func(word string) bool { return !mentions(text, word) }) &&
				!mentions(text, "+argocd:skip-file-rendering"):
				built = append(built, manifest.Built{File: file, Text: text})
			}
		}
		return built
	})
	return err
}

// mentions also finds a word in UTF-16.
func mentions(text []byte, word string) bool {
	return strings.Contains(strings.ReplaceAll(string(text), "\x00", ""), word)
}
