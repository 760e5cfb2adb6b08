package cases

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/yamlfile"
)

// edit sets or removes one field of an object.
type edit struct {
	pos    diag.Pos
	path   []string
	value  any
	remove bool
}

// edits reads unset, then set, for an object of the given kind.
func (l *loader) edits(spec editSpec, k kind) []edit {
	var edits []edit
	add := func(path *yaml.Node, e edit) {
		var err error
		e.pos = l.file.Pos(path)
		if e.path, err = l.parsePath(path.Value, k); err != nil {
			l.problems.Add(e.pos, err.Error(), "")
			return
		}
		edits = append(edits, e)
	}
	for _, path := range spec.Unset {
		add(path, edit{remove: true})
	}
	if spec.Set != nil && l.isMapping(spec.Set, "set") {
		for _, field := range yamlfile.Fields(spec.Set) {
			add(field.Key, edit{value: l.value(field.Value)})
		}
	}
	return edits
}

var (
	stepPattern = regexp.MustCompile(`"[^"]*"|[^."\[\]]+`)
	pathPattern = regexp.MustCompile(`^(` + stepPattern.String() + `)(\.(` + stepPattern.String() + `))*$`)
)

// parsePath reads steps separated by dots. The first may be $pod, or $NAME of one of the suite's paths.
func (l *loader) parsePath(text string, k kind) ([]string, error) {
	first, _, _ := strings.Cut(text, ".")
	if name, named := strings.CutPrefix(first, "$"); named && name != "pod" {
		prefix, known := l.paths[name]
		if !known {
			return nil, diag.Error{Problem: "unknown path " + first, Fix: diag.Suggest(name, append(slices.Collect(maps.Keys(l.paths)), "pod"))}
		}
		text = prefix + text[len(first):]
	}
	if !pathPattern.MatchString(text) {
		return nil, fmt.Errorf(`%q is not a path; write one as spec.containers.0.name, or metadata.labels."example.com/team"`, text)
	}
	path := stepPattern.FindAllString(text, -1)
	switch {
	case path[0] == "$pod" && k.podTemplate == nil:
		return nil, fmt.Errorf("a %s has no Pod template for $pod to stand for; declare its podTemplate under kinds", k.Kind)
	case path[0] == "$pod":
		path = slices.Concat(k.podTemplate, path[1:])
	case strings.HasPrefix(path[0], "$"):
		return nil, fmt.Errorf("a named path can start with $pod, but not with %s", path[0])
	}
	for i, step := range path {
		path[i] = strings.Trim(step, `"`)
	}
	if len(path) == 0 || len(path) > yamlfile.MaxDepth {
		return nil, fmt.Errorf("a path needs from 1 to %d steps", yamlfile.MaxDepth)
	}
	if path[0] == "apiVersion" || path[0] == "kind" || slices.Equal(path, []string{"metadata"}) || slices.Equal(path, []string{"metadata", "namespace"}) {
		return nil, errors.New("an edit cannot change an object's kind or namespace; use from and namespace")
	}
	return path, nil
}

func applyEdits(object *unstructured.Unstructured, edits []edit) error {
	for _, e := range edits {
		if _, err := e.apply(object.Object, 0); err != nil {
			return diag.Error{Pos: e.pos, Problem: fmt.Sprintf("in the %s, %v", object.GetKind(), err)}
		}
	}
	return nil
}

// apply edits the value that the first depth steps lead to, and returns it.
func (e edit) apply(at any, depth int) (any, error) {
	if depth == len(e.path) {
		return runtime.DeepCopyJSONValue(e.value), nil
	}
	step, last := e.path[depth], depth == len(e.path)-1
	index, err := strconv.Atoi(step)
	isIndex := err == nil && index >= 0
	if at == nil && isIndex {
		at = []any{}
	} else if at == nil {
		at = map[string]any{}
	}
	// A misspelt unset would otherwise leave a case that tests nothing.
	missing := fmt.Errorf("there is no %s to unset", strings.Join(e.path[:depth+1], "."))

	switch at := at.(type) {
	case map[string]any:
		child, present := at[step]
		switch {
		case e.remove && !present:
			return nil, missing
		case e.remove && last:
			delete(at, step)
			return at, nil
		}
		at[step], err = e.apply(child, depth+1)
		return at, err
	case []any:
		switch {
		case !isIndex:
			return nil, fmt.Errorf("%s is a list, so %q must be an index", strings.Join(e.path[:depth], "."), step)
		case e.remove && index >= len(at):
			return nil, missing
		case e.remove && last:
			return slices.Delete(at, index, index+1), nil
		case index > len(at):
			return nil, fmt.Errorf("the next index of %s is %d, not %d", strings.Join(e.path[:depth], "."), len(at), index)
		case index == len(at):
			at = append(at, nil)
		}
		at[index], err = e.apply(at[index], depth+1)
		return at, err
	default:
		return nil, fmt.Errorf("%s is neither a mapping nor a list", strings.Join(e.path[:depth], "."))
	}
}
