package build

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/manifest/build/worker"
)

// applicationSet has the template of an Application, which is no valid one until it is filled in.
type applicationSet struct {
	Generators        []map[string]json.RawMessage `json:"generators"`
	Template          map[string]any               `json:"template"`
	TemplatePatch     string                       `json:"templatePatch"`
	GoTemplate        bool                         `json:"goTemplate"`
	GoTemplateOptions []string                     `json:"goTemplateOptions"`
}

// generator has the fields of a list generator and of a git generator.
type generator struct {
	Template map[string]any `json:"template"`

	Elements     []map[string]any `json:"elements"`
	ElementsYAML string           `json:"elementsYaml"`

	RepoURL         string            `json:"repoURL"`
	Directories     []directoryRule   `json:"directories"`
	PathParamPrefix string            `json:"pathParamPrefix"`
	Values          map[string]string `json:"values"`
}

type directoryRule struct {
	Path    string `json:"path"`
	Exclude bool   `json:"exclude"`
}

// followApplicationSet gives a unit of Applications, which are then followed as any others are.
func (d *deployer) followApplicationSet(ctx context.Context, u *Unit) error {
	spec, err := specOf[applicationSet](d.Object)
	if err != nil {
		return err
	}
	u.Namespace = d.namespace()
	job := &worker.Expansion{GoTemplate: spec.GoTemplate, Options: spec.GoTemplateOptions, Patch: spec.TemplatePatch}
	for _, entry := range spec.Generators {
		elements, err := d.elementsOf(ctx, spec, entry)
		if job.Elements = append(job.Elements, elements...); err != nil {
			u.parts = append(u.parts, given(u.failure(err)))
		}
	}
	u.parts = append(u.parts, func(ctx context.Context) []manifest.Built {
		output := d.pool.Run(ctx, worker.Job{Expansion: job})
		if output.Failure != "" {
			return u.lack("", output.Failure, "")
		}
		return []manifest.Built{{File: u.at.File, Text: output.Files[0].Text, Place: atOnePlace(u.at)}}
	})
	return nil
}

func (d *deployer) elementsOf(ctx context.Context, set applicationSet, entry map[string]json.RawMessage) (elements []worker.Element, err error) {
	var wanted metav1.LabelSelector
	if text, found := entry["selector"]; found {
		if err := json.Unmarshal(text, &wanted); err != nil {
			return nil, fmt.Errorf("its selector cannot be read: %w", err)
		}
	}
	selector, err := metav1.LabelSelectorAsSelector(&wanted)
	if err != nil {
		return nil, err
	}
	delete(entry, "selector")
	kind := strings.Join(slices.Sorted(maps.Keys(entry)), " and ")
	var g generator
	if kind == "list" || kind == "git" {
		if err := json.Unmarshal(entry[kind], &g); err != nil {
			return nil, fmt.Errorf("its %s generator cannot be read: %w", kind, err)
		}
	}
	var all []map[string]any
	switch {
	case kind == "list":
		err = yaml.Unmarshal([]byte(g.ElementsYAML), &all)
		all = append(g.Elements, all...)
	case len(g.Directories) > 0:
		all, err = d.directories(ctx, g, set.GoTemplate)
	default:
		return nil, fmt.Errorf("its %s generator is not expanded, because check expands only a list generator and the directories of a git generator", cmp.Or(kind, "empty"))
	}
	for _, parameters := range all {
		flat := labels.Set{}
		flatten(flat, "", parameters)
		element := worker.Element{Template: loader.MergeMaps(set.Template, withoutBlanks(g.Template)), Parameters: map[string]any{}, Values: g.Values}
		if maps.Copy(element.Parameters, parameters); !set.GoTemplate {
			for key, value := range flat {
				element.Parameters[key] = value
			}
		}
		if selector.Matches(flat) {
			elements = append(elements, element)
		}
	}
	return elements, err
}

// withoutBlanks drops the empty fields that the schema demands of a generator's template, and that override nothing.
func withoutBlanks(template map[string]any) map[string]any {
	kept := map[string]any{}
	for key, value := range template {
		if inner, isMap := value.(map[string]any); isMap {
			kept[key] = withoutBlanks(inner)
		} else if value != nil && value != "" {
			kept[key] = value
		}
	}
	return kept
}

// flatten joins keys with dots, as a selector and a template that is not Go's name them.
func flatten(into map[string]string, prefix string, parameters map[string]any) {
	for key, value := range parameters {
		if inner, isMap := value.(map[string]any); isMap {
			flatten(into, prefix+key+".", inner)
		} else {
			into[prefix+key] = fmt.Sprint(value)
		}
	}
}

// directories mirrors Argo CD's git generator. It gives the parameters of each folder that is included and not excluded.
func (d *deployer) directories(ctx context.Context, g generator, goTemplate bool) (all []map[string]any, err error) {
	var folders []string
	for _, rule := range slices.DeleteFunc(slices.Clone(g.Directories), func(rule directoryRule) bool { return rule.Exclude }) {
		base, _ := doublestar.SplitPattern(rule.Path)
		checkout, _, err := d.locate(ctx, g.RepoURL, base)
		if err != nil {
			return nil, err
		}
		matches, err := fs.Glob(os.DirFS(checkout), rule.Path)
		if err != nil {
			return nil, fmt.Errorf("its directory %s is not a valid pattern", rule.Path)
		}
		folders = append(folders, slices.DeleteFunc(matches, func(folder string) bool {
			return !isFolder(inCheckout(checkout, folder)) || slices.ContainsFunc(strings.Split(folder, "/"), isHidden) ||
				slices.ContainsFunc(g.Directories, func(other directoryRule) bool {
					matches, _ := path.Match(other.Path, folder)
					return matches && other.Exclude
				})
		})...)
	}
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		name, segments := path.Base(folder), strings.Split(folder, "/")
		parameters := map[string]any{"path": map[string]any{"path": folder, "basename": name, "basenameNormalized": worker.NormalName(name), "segments": segments}}
		if !goTemplate {
			parameters = map[string]any{"path": folder, "path.basename": name, "path.basenameNormalized": worker.NormalName(name)}
			for i, segment := range segments {
				parameters[fmt.Sprintf("path[%d]", i)] = segment
			}
		}
		if g.PathParamPrefix != "" {
			parameters = map[string]any{g.PathParamPrefix: parameters}
		}
		all = append(all, parameters)
	}
	return all, nil
}
