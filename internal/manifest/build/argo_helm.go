package build

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lockstep/lockstep/internal/manifest/build/worker"
)

type argoHelm struct {
	ReleaseName             string   `json:"releaseName"`
	Namespace               string   `json:"namespace"`
	ValueFiles              []string `json:"valueFiles"`
	IgnoreMissingValueFiles bool     `json:"ignoreMissingValueFiles"`
	Values                  string   `json:"values"`
	ValuesObject            jsonText `json:"valuesObject"`
	Parameters              []struct {
		Name        string `json:"name"`
		Value       string `json:"value"`
		ForceString bool   `json:"forceString"`
	} `json:"parameters"`
	FileParameters []struct {
		Name string `json:"name"`
		Path string `json:"path"`
	} `json:"fileParameters"`
	KubeVersion          string   `json:"kubeVersion"`
	APIVersions          []string `json:"apiVersions"`
	SkipSchemaValidation bool     `json:"skipSchemaValidation"`
}

var unescapedComma = regexp.MustCompile(`\\?,`)

// addArgoChart mirrors helmTemplate in Argo CD's repo server. The checkout and the folder are empty for a remote chart.
func (d *deployer) addArgoChart(ctx context.Context, u *Unit, source argoSource, all []argoSource, checkout, folder string) error {
	helm := cmp.Or(source.Helm, &argoHelm{})
	job := worker.Chart{
		Path: folder, Release: cmp.Or(helm.ReleaseName, d.Object.GetName()), Namespace: cmp.Or(helm.Namespace, u.Namespace),
		KubeVersion: helm.KubeVersion, APIVersions: helm.APIVersions, SkipSchema: helm.SkipSchemaValidation,
	}
	expand := func(text string) string {
		return os.Expand(text, func(name string) string {
			known := map[string]string{
				"$": "$", "ARGOCD_APP_NAME": d.Object.GetName(), "ARGOCD_APP_NAMESPACE": u.Namespace,
				"ARGOCD_APP_SOURCE_PATH": source.Path, "ARGOCD_APP_SOURCE_TARGET_REVISION": source.TargetRevision,
			}
			return cmp.Or(known[name], "${"+name+"}")
		})
	}
	var lacks error
	files := func(name string, optional bool) []worker.Layer {
		layers, err := d.valueFiles(ctx, name, expand, all, checkout, folder, optional)
		lacks = cmp.Or(lacks, err)
		return layers
	}
	for _, name := range helm.ValueFiles {
		job.Values = append(job.Values, files(name, helm.IgnoreMissingValueFiles)...)
	}
	job.Values = append(job.Values, worker.Layer{YAML: cmp.Or(strings.TrimPrefix(string(helm.ValuesObject), "null"), helm.Values)})
	for _, parameter := range helm.Parameters {
		value := expand(parameter.Value)
		if isList := strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}"); !isList {
			value = unescapedComma.ReplaceAllString(value, `\,`)
		}
		job.Values = append(job.Values, worker.Layer{Key: parameter.Name, Value: value, Text: parameter.ForceString})
	}
	for _, parameter := range helm.FileParameters {
		for _, layer := range files(parameter.Path, false) {
			layer.Key = parameter.Name
			job.Values = append(job.Values, layer)
		}
	}
	before := len(u.parts)
	if folder != "" {
		d.addChart(u, job)
	} else {
		d.addRemoteChart(u, job, argoChart(source), false)
	}
	if lacks != nil {
		u.parts = u.parts[:before] // the chart is still this application's, and is not to be judged by its defaults instead
	}
	return lacks
}

// argoChart minds that Argo CD writes an OCI registry without a scheme, or else with the chart's name.
func argoChart(source argoSource) worker.Dependency {
	chart := worker.Dependency{Repository: source.RepoURL, Name: source.Chart, Version: source.TargetRevision}
	if !strings.Contains(chart.Repository, "://") {
		chart.Repository = "oci://" + chart.Repository
	} else if chart.Name == "" {
		chart.Repository, chart.Name = path.Split(strings.TrimRight(chart.Repository, "/"))
	}
	return chart
}

// valueFiles finds a file or a pattern: in another source if it starts with $REF, from the top of the repository if it
// starts with a slash, and otherwise beside the chart.
func (d *deployer) valueFiles(ctx context.Context, name string, expand func(string) string, all []argoSource, checkout, folder string, optional bool) ([]worker.Layer, error) {
	ref, rest, _ := strings.Cut(name, "/")
	lender := slices.IndexFunc(all, func(source argoSource) bool { return source.Ref != "" && "$"+source.Ref == ref })
	var file string
	switch name = expand(name); {
	case lender >= 0:
		// An optional file may be absent, so its repository is known by its first folder.
		rest = expand(rest)
		first, _, _ := strings.Cut(path.Clean(rest), "/")
		checkout, _, err := d.locate(ctx, all[lender].RepoURL, first)
		if err != nil {
			return nil, err
		}
		file = inCheckout(checkout, rest)
	case strings.Contains(name, "://"):
		return nil, fmt.Errorf("its values file %s is remote", name)
	case folder == "":
		return []worker.Layer{{Packed: path.Clean(name), Optional: optional}}, nil
	case strings.HasPrefix(name, "/"):
		file = inCheckout(checkout, name)
	default:
		if file = filepath.Join(folder, name); !within(checkout, file) {
			return nil, fmt.Errorf("its values file %s is outside the repository", name)
		}
	}
	matches, err := doublestar.FilepathGlob(file, doublestar.WithFilesOnly())
	if exists(file) || err != nil || matches == nil {
		matches = []string{file}
	}
	var layers []worker.Layer
	for _, match := range matches {
		layers = append(layers, worker.Layer{File: match, Optional: optional})
	}
	return layers, nil
}
