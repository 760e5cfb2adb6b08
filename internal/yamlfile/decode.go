package yamlfile

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lockstep/lockstep/internal/diag"
)

// Decode fills out from a node of f, and reports every unknown key and every value of the wrong type.
//
// A struct's keys are its `yaml` tags, and an embedded struct's are its own. Two field types are special: a *yaml.Node
// takes the node as it is, and an untagged diag.Pos takes the position of its struct. A null leaves the zero value.
func Decode[T any](f *File, node *yaml.Node, out *T) error {
	d := decoder{file: f}
	d.value(node, reflect.ValueOf(out).Elem(), "the document")
	return d.problems.Err()
}

type decoder struct {
	file     *File
	problems diag.List
}

func (d *decoder) value(node *yaml.Node, out reflect.Value, name string) {
	node = Resolve(node)
	switch {
	case out.Type() == reflect.TypeFor[*yaml.Node]():
		out.Set(reflect.ValueOf(node))
	case IsNull(node):
	case out.Kind() == reflect.Pointer:
		out.Set(reflect.New(out.Type().Elem()))
		d.value(node, out.Elem(), name)
	case out.Kind() == reflect.Struct:
		if d.expect(node, yaml.MappingNode, name, "a mapping") {
			d.structure(node, out)
		}
	case out.Kind() == reflect.Map:
		if d.expect(node, yaml.MappingNode, name, "a mapping") {
			d.mapping(node, out)
		}
	case out.Kind() == reflect.Slice:
		if d.expect(node, yaml.SequenceNode, name, "a list") {
			out.Set(reflect.MakeSlice(out.Type(), len(node.Content), len(node.Content)))
			for i, item := range node.Content {
				d.value(item, out.Index(i), "an item of "+name)
			}
		}
	default:
		d.scalar(node, out, name)
	}
}

func (d *decoder) expect(node *yaml.Node, kind yaml.Kind, name, want string) bool {
	if node.Kind != kind {
		d.problems.Add(d.file.Pos(node), fmt.Sprintf("%s must be %s", name, want), "")
	}
	return node.Kind == kind
}

func (d *decoder) scalar(node *yaml.Node, out reflect.Value, name string) {
	want := "an integer"
	switch out.Kind() {
	case reflect.String:
		want = "text"
	case reflect.Bool:
		want = "true or false"
	}
	// The library would cut 1.5 down to 1.
	fraction := out.CanInt() && node.ShortTag() == "!!float"
	if fraction || node.Decode(out.Addr().Interface()) != nil {
		d.problems.Add(d.file.Pos(node), fmt.Sprintf("%s must be %s", name, want), "")
	}
}

func (d *decoder) mapping(node *yaml.Node, out reflect.Value) {
	out.Set(reflect.MakeMap(out.Type()))
	for _, field := range Fields(node) {
		item := reflect.New(out.Type().Elem()).Elem()
		d.value(field.Value, item, field.Key.Value)
		out.SetMapIndex(reflect.ValueOf(field.Key.Value).Convert(out.Type().Key()), item)
	}
}

func (d *decoder) structure(node *yaml.Node, out reflect.Value) {
	targets := map[string]reflect.Value{}
	for _, field := range reflect.VisibleFields(out.Type()) {
		key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		switch {
		case !field.IsExported() || key == "-":
		case key != "":
			targets[key] = out.FieldByIndex(field.Index)
		case field.Type == reflect.TypeFor[diag.Pos]():
			out.FieldByIndex(field.Index).Set(reflect.ValueOf(d.file.Pos(node)))
		}
	}
	for _, field := range Fields(node) {
		key := field.Key.Value
		if target, known := targets[key]; known {
			d.value(field.Value, target, key)
		} else {
			d.problems.Add(d.file.Pos(field.Key), fmt.Sprintf("unknown key %q", key), diag.Suggest(key, slices.Collect(maps.Keys(targets))))
		}
	}
}
