package cases

import (
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/yamlfile"
)

// Values is the values file of some cases.
type Values struct {
	YAML []byte

	file string
	// root has the nodes of YAML, with their positions in the cases file.
	root *yaml.Node

	rules      []string
	exceptions bool
}

// Locate moves the positions in an error about YAML to where that text stands in the cases file.
func (v *Values) Locate(err error) error {
	if v.root == nil {
		return err
	}
	var problems diag.List
	problems.Merge(err)
	written, parseErr := yamlfile.Parse(v.file, v.YAML)
	if parseErr != nil {
		return errors.Join(err, parseErr)
	}
	problems = slices.Clone(problems)
	for i, problem := range problems {
		origin := originOf(problem.Pos, written.Root, v.root)
		problems[i].Pos = diag.Pos{File: v.file, Line: origin.Line, Col: origin.Column}
	}
	return problems.Err()
}

// originOf walks two trees of one shape, and gives the original of the last written node that starts by pos.
func originOf(pos diag.Pos, written, original *yaml.Node) *yaml.Node {
	for i, child := range slices.Backward(written.Content) {
		if i < len(original.Content) && (child.Line < pos.Line || child.Line == pos.Line && child.Column <= max(pos.Col, 1)) {
			return originOf(pos, child, original.Content[i])
		}
	}
	return original
}

func ruleNames(root *yaml.Node) []string {
	rules, found := yamlfile.Find(root, "rules")
	if !found {
		return nil
	}
	var names []string
	for _, rule := range yamlfile.Fields(rules.Value) {
		names = append(names, rule.Key.Value)
	}
	return names
}

func (l *loader) mergeValues(base, patch *yaml.Node) *yaml.Node {
	if l.given != nil {
		l.problems.Add(l.file.Pos(patch), "these cases run against the values of -f, so they can have none of their own", "remove this key, or give it as a further -f")
		return base
	}
	if !l.isMapping(patch, "values") {
		return base
	}
	return merge(base, yamlfile.Standalone(patch))
}

// merge lays patch over base as a JSON merge patch: mappings merge, a null removes, and anything else replaces.
func merge(base, patch *yaml.Node) *yaml.Node {
	if base == nil || base.Kind != yaml.MappingNode || patch.Kind != yaml.MappingNode {
		return patch
	}
	merged := *patch
	merged.Content = nil
	for _, field := range yamlfile.Fields(base) {
		switch change, changed := yamlfile.Find(patch, field.Key.Value); {
		case !changed:
			merged.Content = append(merged.Content, field.Key, field.Value)
		case !yamlfile.IsNull(change.Value):
			merged.Content = append(merged.Content, change.Key, merge(field.Value, change.Value))
		}
	}
	for _, field := range yamlfile.Fields(patch) {
		if _, known := yamlfile.Find(base, field.Key.Value); !known {
			merged.Content = append(merged.Content, field.Key, field.Value)
		}
	}
	return &merged
}

func (l *loader) valuesFor(root *yaml.Node) *Values {
	if l.given != nil {
		return l.given
	}
	if l.latest != nil && l.latest.root == root {
		return l.latest
	}
	data, err := yaml.Marshal(root)
	if err != nil {
		l.problems.Add(l.file.Pos(root), "the values cannot be written: "+err.Error(), "")
	}
	if l.values[string(data)] == nil {
		_, exceptions := yamlfile.Find(root, "exceptions")
		l.values[string(data)] = &Values{YAML: data, file: l.file.Name, root: root, rules: ruleNames(root), exceptions: exceptions}
	}
	l.latest = l.values[string(data)]
	return l.latest
}
