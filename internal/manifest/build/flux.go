package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest/build/worker"
)

// fluxKustomization is the part of its spec that decides what is deployed.
type fluxKustomization struct {
	fluxEdits
	Path                    string          `json:"path"`
	SourceRef               reference       `json:"sourceRef"`
	TargetNamespace         string          `json:"targetNamespace"`
	NamePrefix              string          `json:"namePrefix"`
	NameSuffix              string          `json:"nameSuffix"`
	Components              []string        `json:"components"`
	IgnoreMissingComponents bool            `json:"ignoreMissingComponents"`
	CommonMetadata          worker.Metadata `json:"commonMetadata"`
	PostBuild               struct {
		Substitute     map[string]string `json:"substitute"`
		SubstituteFrom []valuesReference `json:"substituteFrom"`
	} `json:"postBuild"`
}

// fluxEdits are what a Kustomization and a HelmRelease's post-renderer have in common. Their older versions also have
// patches under two other keys.
type fluxEdits struct {
	Patches []types.Patch   `json:"patches"`
	Images  []types.Image   `json:"images"`
	Merges  []jsonText      `json:"patchesStrategicMerge"`
	JSON    []fluxJSONPatch `json:"patchesJson6902"`
}

type fluxJSONPatch struct {
	Patch  jsonText        `json:"patch"`
	Target *types.Selector `json:"target"`
}

// jsonText is any value, as JSON.
type jsonText string

func (t *jsonText) UnmarshalJSON(text []byte) error {
	*t = jsonText(text)
	return nil
}

func (e fluxEdits) applyTo(spec *types.Kustomization) {
	spec.Patches = append(spec.Patches, e.Patches...)
	for _, merge := range e.Merges {
		spec.Patches = append(spec.Patches, types.Patch{Patch: string(merge)})
	}
	for _, patch := range e.JSON {
		spec.Patches = append(spec.Patches, types.Patch{Patch: string(patch.Patch), Target: patch.Target})
	}
	for _, image := range e.Images {
		setImage(spec, image)
	}
}

// setImage changes the entry of that name, if there is one.
func setImage(spec *types.Kustomization, image types.Image) {
	i := slices.IndexFunc(spec.Images, func(old types.Image) bool { return old.Name == image.Name })
	if i < 0 {
		spec.Images = append(spec.Images, image)
		return
	}
	old := &spec.Images[i]
	if old.NewName = cmp.Or(image.NewName, old.NewName); image.NewTag+image.Digest != "" {
		old.NewTag, old.Digest = image.NewTag, image.Digest
	}
}

// valuesReference names a ConfigMap or a Secret, under substituteFrom or valuesFrom.
type valuesReference struct {
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	Optional   bool   `json:"optional"`
	ValuesKey  string `json:"valuesKey"`
	TargetPath string `json:"targetPath"`
}

// fluxSource is the spec of a GitRepository, a HelmRepository or an OCIRepository.
type fluxSource struct {
	URL      string `json:"url"`
	Insecure bool   `json:"insecure"`
	Ref      struct {
		Tag    string `json:"tag"`
		SemVer string `json:"semver"`
		Digest string `json:"digest"`
	} `json:"ref"`
}

// followKustomization mirrors GenerateManifest in github.com/fluxcd/pkg/kustomize, which cannot be used here because it
// writes into the folder, and reads its variables from a cluster.
func (d *deployer) followKustomization(ctx context.Context, u *Unit) error {
	spec, err := specOf[fluxKustomization](d.Object)
	if err != nil {
		return err
	}
	checkout, folder, err := d.locateInSource(ctx, spec.SourceRef, spec.Path)
	if err != nil || d.Exclude.covers(d.in.root.under, filepath.Join(folder, konfig.DefaultKustomizationFileName())) {
		return err
	}
	job := worker.Kustomization{Root: realPath(checkout), Metadata: spec.CommonMetadata}
	if job.Variables, err = d.variables(ctx, spec); err != nil {
		return err
	}
	file := kustomizationIn(folder)
	if file != "" {
		job.Spec, err = d.read.read(file).copyOfSpec()
	} else {
		file, job.Spec = filepath.Join(folder, konfig.DefaultKustomizationFileName()), &types.Kustomization{}
		if job.Spec.Resources, err = d.manifestsBelow(checkout, folder); job.Spec.Resources == nil {
			return err
		}
	}
	if err != nil {
		return err
	}
	edited := job.Spec
	edited.Namespace = cmp.Or(spec.TargetNamespace, edited.Namespace)
	edited.NamePrefix, edited.NameSuffix = cmp.Or(spec.NamePrefix, edited.NamePrefix), cmp.Or(spec.NameSuffix, edited.NameSuffix)
	addComponents(edited, folder, spec.Components, spec.IgnoreMissingComponents)
	spec.applyTo(edited)
	d.addKustomization(u, d.read.describe(&kustomization{file: file, spec: *edited}), job)
	return nil
}

func addComponents(spec *types.Kustomization, folder string, components []string, mayBeAbsent bool) {
	for _, component := range components {
		if !mayBeAbsent || exists(filepath.Join(folder, component)) {
			spec.Components = append(spec.Components, component)
		}
	}
}

// variables gives nil if Flux would substitute nothing.
func (d *deployer) variables(ctx context.Context, spec fluxKustomization) (*worker.Variables, error) {
	variables := &worker.Variables{Values: map[string]string{}}
	for _, from := range spec.PostBuild.SubstituteFrom {
		object, err := d.find(ctx, reference{Kind: from.Kind, Name: from.Name}, d.lastTry)
		if errors.Is(err, errNotYet) {
			return nil, err
		} else if err != nil {
			variables.Partial = variables.Partial || !from.Optional || !errors.Is(err, errAbsent)
			continue
		}
		data, hidden := dataOf(object)
		maps.Copy(variables.Values, data)
		for _, key := range hidden {
			variables.Values[key] = "${" + key + "}"
		}
	}
	if maps.Copy(variables.Values, spec.PostBuild.Substitute); len(variables.Values) == 0 && !variables.Partial {
		return nil, nil //nolint:nilnil // See above.
	}
	return variables, nil
}

// manifestsBelow lists what Flux deploys of a folder that has no kustomization: each YAML file, and each folder that has one.
func (d *deployer) manifestsBelow(checkout, folder string) (entries []string, err error) {
	var ignored Patterns
	lines, _ := readRegular(filepath.Join(checkout, ".sourceignore")) // most repositories have none
	for line := range strings.Lines(string(lines)) {
		if !strings.HasPrefix(line, "#") {
			_ = ignored.Set(strings.TrimSpace(line)) // fails for a blank line
		}
	}
	err = filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		relative, _ := filepath.Rel(folder, path)
		switch {
		case err != nil || relative == ".":
			return err
		case isHidden(entry.Name()), ignored.covers(checkout, cmp.Or(kustomizationIn(path), path)), d.Exclude.covers(d.in.root.under, cmp.Or(kustomizationIn(path), path)):
		case entry.IsDir() && kustomizationIn(path) == "":
			return nil
		case entry.IsDir() || isYAML(path):
			entries = append(entries, "./"+filepath.ToSlash(relative))
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return entries, err
}

// artifactGenerator copies parts of repositories into artifacts.
type artifactGenerator struct {
	Sources []struct {
		reference
		Alias string `json:"alias"`
	} `json:"sources"`
	Artifacts []struct {
		Name string `json:"name"`
		Copy []struct {
			From string `json:"from"`
			To   string `json:"to"`
		} `json:"copy"`
	} `json:"artifacts"`
}

// locateInSource is locate for a path in one of Flux's sources.
func (d *deployer) locateInSource(ctx context.Context, ref reference, inner string) (checkout, target string, err error) {
	if ref.Kind != "GitRepository" && ref.Kind != "ExternalArtifact" {
		return "", "", diag.Error{Problem: fmt.Sprintf("its source is the %s, whose content is not in the input", ref), Fix: "check that content by itself"}
	}
	source, err := d.find(ctx, ref, true)
	switch {
	case errors.Is(err, errAbsent) && ref.Kind == "GitRepository":
		return d.locate(ctx, "", inner)
	case err != nil:
		return "", "", err
	case ref.Kind == "GitRepository":
		spec, err := specOf[fluxSource](source)
		if err != nil {
			return "", "", err
		}
		return d.locate(ctx, spec.URL, inner)
	}
	generator, err := specOf[artifactGenerator](source)
	if err != nil {
		return "", "", err
	}
	if from, original, found := generator.originOf(ref.Name, inner); found && from.Kind == "GitRepository" {
		return d.locateInSource(ctx, from, original)
	}
	return "", "", fmt.Errorf("the path %s of %s is not a plain copy of one folder of a GitRepository", inner, ref)
}

// originOf finds where a folder of an artifact is copied from. It finds nothing if another copy adds to that folder.
func (g artifactGenerator) originOf(name, inner string) (from reference, original string, found bool) {
	inner = path.Join("/", inner)
	for _, artifact := range g.Artifacts {
		for _, step := range artifact.Copy {
			to := path.Join("/", strings.TrimPrefix(step.To, "@artifact"))
			if artifact.Name != name || !within(to, inner) && !within(inner, to) {
				continue
			}
			folder, isWhole := strings.CutSuffix(step.From, "/**")
			alias, folder, _ := strings.Cut(strings.TrimPrefix(folder, "@"), "/")
			if found || !isWhole || !within(to, inner) {
				return from, "", false
			}
			for _, source := range g.Sources {
				if source.Alias == alias {
					from, original, found = source.reference, path.Join(folder, strings.TrimPrefix(inner, to)), true
				}
			}
		}
	}
	return from, original, found
}
