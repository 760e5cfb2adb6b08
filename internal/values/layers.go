package values

import (
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/yamlfile"
)

// Merge lays each file over those before it, as Helm does with several -f: mappings merge, and anything else replaces.
// A null stays in place, for the chart to prune.
func Merge(files ...*File) (*File, error) {
	var names []string
	var layers []*yamlfile.File
	merged := map[string]any{}
	for _, file := range files {
		var given map[string]any
		if err := json.Unmarshal(file.JSON, &given); err != nil {
			return nil, err
		}
		names, layers, merged = append(names, file.Name), append(layers, file.layers...), loader.MergeMaps(merged, given)
	}
	text, err := json.Marshal(merged)
	if err != nil {
		return nil, err
	}
	return newFile(strings.Join(names, " + "), text, layers), nil
}

// Locate is the place of the deepest key along a path, in the last file that sets it.
func (f *File) Locate(path ...string) diag.Pos {
	var pos diag.Pos
	deepest := -1
	for _, layer := range slices.Backward(f.layers) {
		field, depth := descend(layer.Root, path)
		if depth > deepest {
			pos, deepest = layer.Pos(field.Key), depth
		}
		// What earlier files have under this key is replaced.
		if field.Value.Kind != yaml.MappingNode {
			break
		}
	}
	return pos
}

func descend(root *yaml.Node, path []string) (field yamlfile.Field, depth int) {
	for field, _ = yamlfile.Find(root); depth < len(path); depth++ {
		next, found := yamlfile.Find(field.Value, path[depth])
		if !found {
			break
		}
		field = next
	}
	return field, depth
}

// Split turns a dotted key into a path. A key may have dots of its own, so it takes the longest that a file has.
func (f *File) Split(dotted string) []string {
	var path []string
	for words := strings.Split(dotted, "."); len(words) > 0; {
		taken := len(words)
		for taken > 1 && !sets(f.layers, append(path, strings.Join(words[:taken], "."))) {
			taken--
		}
		path, words = append(path, strings.Join(words[:taken], ".")), words[taken:]
	}
	return path
}

func sets(layers []*yamlfile.File, path []string) bool {
	return slices.ContainsFunc(layers, func(layer *yamlfile.File) bool {
		_, found := yamlfile.Find(layer.Root, path...)
		return found
	})
}

// Blanks warns of each key that has nothing after its colon, and that no earlier file sets. To the chart it is a null
// like any other, but it is more likely a bound that somebody forgot to fill in.
func (f *File) Blanks() diag.List {
	var warnings diag.List
	for i, layer := range f.layers {
		var visit func(node *yaml.Node, path []string)
		visit = func(node *yaml.Node, path []string) {
			for _, field := range yamlfile.Fields(node) {
				under := append(slices.Clip(path), field.Key.Value)
				if len(path) > 0 && yamlfile.IsNull(field.Value) && field.Value.Value == "" && !sets(f.layers[:i], under) {
					warnings.Add(layer.Pos(field.Key), "warning: "+strings.Join(under, ".")+" is blank, and so not set", "give it a value, or remove the key")
				}
				visit(field.Value, under)
			}
		}
		visit(layer.Root, nil)
	}
	return warnings
}
