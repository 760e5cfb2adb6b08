package worker

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	"helm.sh/helm/v4/pkg/strvals"
	"sigs.k8s.io/kustomize/api/types"
)

// Chart is what `helm template` would be told.
type Chart struct {
	// Path is a folder or an archive. With MayBeOther, an archive that holds no chart gives nothing.
	Path       string
	MayBeOther bool
	// Fetched has the archive of each remote dependency, by its String.
	Fetched map[string]string

	Release, Namespace string
	// Defaults, if there are any, replace the chart's values.yaml. Values are laid over those, in order.
	Defaults, Values []Layer
	SkipSchema       bool
	KubeVersion      string
	APIVersions      []string

	// PostRenderers change the output, one after the other. They name no files.
	PostRenderers []types.Kustomization
	Metadata      Metadata
}

// Layer is values from one source: a File, a file that is Packed in the chart, YAML, or one Key with its Value.
type Layer struct {
	File, Packed string
	// Optional lets the file be absent.
	Optional bool
	YAML     string
	// Key and Value are as in --set or, with Text, as in --set-string. With a file, they are as in --set-file.
	Key, Value string
	Text       bool
}

func (c *Chart) render() Output {
	files := sources{}
	loaded, absent, err := files.load(c.Path, c.Fetched, 0)
	switch {
	case err != nil && c.MayBeOther && !holdsChart(c.Path):
		return Output{}
	case err != nil:
		return unreadable("the chart cannot be loaded: %v", err)
	case loaded.Metadata.Type == "library":
		return Output{}
	case absent != nil:
		return Output{Failure: "the chart lacks a dependency", Absent: absent}
	}
	top, err := c.renderValues(loaded)
	if err != nil {
		return failure("the chart's values cannot be merged: %v", err)
	}
	// Helm's own validation would fetch what a schema refers to.
	if err := validate(loaded.Schema, top); err != nil && !c.SkipSchema {
		return failure("the chart's schema refuses its values: %v", err)
	}
	rendered, err := engine.Render(loaded, top)
	if err != nil && strings.HasPrefix(err.Error(), "parse error") {
		return unreadable("the chart has a %v", err)
	} else if err != nil {
		return failure("the chart does not render with its values: %v", err)
	}
	var output Output
	byName := files.byRenderedName(loaded)
	for _, name := range slices.Sorted(maps.Keys(rendered)) {
		if text := rendered[name]; !strings.HasSuffix(name, "NOTES.txt") && strings.TrimSpace(text) != "" {
			output.Files = append(output.Files, File{Text: []byte(text), Source: byName[name]})
		}
	}
	if len(output.Files) > 0 && len(c.PostRenderers)+len(c.Metadata.Labels)+len(c.Metadata.Annotations) > 0 {
		return postRender(output.Files, c.PostRenderers, c.Metadata)
	}
	return output
}

func (c *Chart) renderValues(loaded *chart.Chart) (common.Values, error) {
	if c.Defaults != nil {
		defaults, err := merge(loaded, c.Defaults)
		if err != nil {
			return nil, err
		}
		loaded.Values = defaults
	}
	given, err := merge(loaded, c.Values)
	if err != nil {
		return nil, err
	}
	if err := chartutil.ProcessDependencies(loaded, given); err != nil {
		return nil, err
	}
	version, err := common.ParseKubeVersion(c.KubeVersion)
	if err != nil {
		return nil, err
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion, capabilities.APIVersions = *version, append(builtInAPIs(), c.APIVersions...)
	release := common.ReleaseOptions{Name: c.Release, Namespace: c.Namespace, Revision: 1, IsInstall: true}
	return util.ToRenderValuesWithSchemaValidation(loaded, given, release, capabilities, true)
}

func merge(loaded *chart.Chart, layers []Layer) (map[string]any, error) {
	values := map[string]any{}
	for _, l := range layers {
		text, err := l.read(loaded)
		switch {
		case l.Optional && errors.Is(err, os.ErrNotExist):
			continue
		case err != nil:
		case l.Key == "":
			var more map[string]any
			more, err = loader.LoadValues(bytes.NewReader(text))
			values = loader.MergeMaps(values, more)
		case l.File+l.Packed != "":
			err = strvals.ParseLiteralInto(l.Key+"="+string(text), values)
		case l.Text:
			err = strvals.ParseIntoString(l.Key+"="+l.Value, values)
		default:
			err = strvals.ParseInto(l.Key+"="+l.Value, values)
		}
		if name := l.File + l.Packed + l.Key; err != nil && name != "" {
			return nil, fmt.Errorf("%s: %w", name, err)
		} else if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (l Layer) read(loaded *chart.Chart) ([]byte, error) {
	switch {
	case l.File != "":
		return os.ReadFile(l.File)
	case l.Packed == "":
		return []byte(l.YAML), nil
	}
	for _, file := range loaded.Raw {
		if file.Name == l.Packed {
			return file.Data, nil
		}
	}
	return nil, os.ErrNotExist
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
