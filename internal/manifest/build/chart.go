package build

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/lockstep/lockstep/internal/manifest"
)

const pipeChart = "pipe in `helm template` with the values that it needs"

// renderChart does what `helm template` does with the default values.
func (p *plan) renderChart(f found) []manifest.Built {
	dir := filepath.Dir(f.path)
	c, err := loader.LoadDir(dir)
	if err != nil {
		return broken(f.path, "the chart cannot be loaded: "+err.Error())
	}
	if c.Metadata.Type == "library" {
		return nil
	}
	if absent := addDependencies(c, dir, 0); absent != nil {
		return lacking(f.path, "the chart lacks its dependency "+strings.Join(absent, ", and "), "run `helm dependency build`")
	}
	if err := chartutil.ProcessDependencies(c, common.Values{}); err != nil {
		return broken(f.path, "the chart cannot be loaded: "+err.Error())
	}
	// Helm's own validation would fetch what a schema refers to.
	release := common.ReleaseOptions{Name: "release-name", Namespace: p.Namespace, Revision: 1, IsInstall: true}
	top, err := util.ToRenderValuesWithSchemaValidation(c, map[string]any{}, release, common.DefaultCapabilities.Copy(), true)
	if err != nil {
		return broken(f.path, "the chart's values cannot be merged: "+err.Error())
	}
	if err := validate(c.Schema, top); err != nil {
		return lacking(f.path, "the chart's schema refuses its default values: "+err.Error(), pipeChart)
	}
	rendered, err := engine.Render(c, top)
	if err != nil && strings.HasPrefix(err.Error(), "parse error") {
		return broken(f.path, "the chart has a "+err.Error())
	} else if err != nil {
		return lacking(f.path, "the chart does not render with its default values: "+err.Error(), pipeChart)
	}
	var built []manifest.Built
	for _, name := range slices.Sorted(maps.Keys(rendered)) {
		_, inner, _ := strings.Cut(name, "/")
		file := filepath.Join(dir, filepath.FromSlash(inner))
		if text := rendered[name]; !strings.HasSuffix(name, "NOTES.txt") && strings.TrimSpace(text) != "" && !p.Exclude.covers(f.root, file) {
			// A packed dependency's template has no file, and keeps the lines that it rendered.
			template, _ := os.ReadFile(file)
			built = append(built, manifest.Built{File: file, Text: []byte(text), Place: inTemplate(string(template), text)})
		}
	}
	return built
}

// addDependencies loads those that are folders at hand, as `helm dependency build` would, and names the ones still absent.
func addDependencies(c *chart.Chart, dir string, depth int) (absent []string) {
	const deepest = 8 // folders can depend on each other
	for _, wanted := range c.Metadata.Dependencies {
		if slices.ContainsFunc(c.Dependencies(), func(present *chart.Chart) bool { return present.Name() == wanted.Name }) {
			continue
		}
		if folder, isLocal := strings.CutPrefix(wanted.Repository, "file://"); isLocal && depth < deepest {
			if !filepath.IsAbs(folder) {
				folder = filepath.Join(dir, folder)
			}
			if dependency, err := loader.LoadDir(folder); err == nil {
				c.AddDependency(dependency)
				absent = append(absent, addDependencies(dependency, folder, depth+1)...)
				continue
			}
		}
		absent = append(absent, strings.TrimSpace(fmt.Sprintf("%s %s", wanted.Name, wanted.Version)))
	}
	return absent
}

// validate passes any values if the schema needs more than itself.
func validate(schemaJSON []byte, top common.Values) error {
	const url = "file:///values.schema.json"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	var schema *jsonschema.Schema
	if document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schemaJSON)); err == nil && compiler.AddResource(url, document) == nil {
		schema, _ = compiler.Compile(url)
	}
	values, err := top.Table("Values")
	if schema == nil || err != nil {
		return err
	}
	if err := schema.Validate(values.AsMap()); err != nil {
		_, causes, _ := strings.Cut(err.Error(), "\n")
		return errors.New(strings.TrimPrefix(causes, "- "))
	}
	return nil
}
