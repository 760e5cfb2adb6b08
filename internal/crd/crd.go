// Package crd adds transition guards to CustomResourceDefinitions. It edits the YAML tree, so that the rest of a file
// keeps its order and its comments.
package crd

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
	"github.com/lockstep/lockstep/internal/yamlfile"
)

// Compiler gives the rules for a rendered Constraint and a version's schema, or says why there can be none.
type Compiler func(*unstructured.Unstructured, *apiextensionsv1.JSONSchemaProps) ([]apiextensionsv1.ValidationRule, error)

// Guards is a values file, with the objects that it renders to. Only the Constraints among them are read.
type Guards struct {
	// Values gives the warnings their places.
	Values   *values.File
	Rules    []render.Rule
	Rendered []*unstructured.Unstructured
	Compile  Compiler
}

// Add gives the file with the guards in place of any that an earlier run added, and a warning for each rule that is not
// carried. It fails if the file has no CRD, or if there is neither a guard to add nor one to remove.
func (g Guards) Add(name string, data []byte) (out []byte, warnings diag.List, err error) {
	file, documents, err := yamlfile.ParseAll(name, data)
	if err != nil {
		return nil, nil, err
	}
	e := &editor{Guards: g, matched: map[string]bool{}}
	for _, document := range documents {
		objects := []*yaml.Node{document.Content[0]}
		if items, isList := yamlfile.Find(objects[0], "items"); isList {
			objects = items.Value.Content
		}
		for _, object := range objects {
			if err := e.edit(object); err != nil {
				return nil, nil, diag.Error{Pos: file.Pos(object), Problem: err.Error()}
			}
		}
	}
	if e.definitions == 0 {
		return nil, nil, diag.Error{Pos: diag.Pos{File: name}, Problem: "the file has no CustomResourceDefinition"}
	}
	for _, rule := range g.Rules {
		if !e.matched[rule.Name] {
			e.warn(rule.Name, "it is not a transition guard for a kind in "+name)
		}
	}
	slices.SortFunc(e.warnings, func(a, b diag.Error) int { return strings.Compare(a.Problem, b.Problem) })
	if !e.changed {
		return nil, e.warnings, diag.Error{Pos: diag.Pos{File: name}, Problem: "no rule can be carried by this file, so nothing would be enforced"}
	}
	out, err = encode(documents)
	return out, e.warnings, err
}

type editor struct {
	Guards
	definitions int
	matched     map[string]bool
	changed     bool
	warnings    diag.List
}

func (e *editor) warn(rule, reason string) {
	e.warnings.Add(e.Values.Locate("rules", rule), fmt.Sprintf("warning: %s is not carried: %s", rule, reason), "")
}

func (e *editor) edit(object *yaml.Node) error {
	if kind, _ := yamlfile.Find(object, "kind"); kind.Value.Value != "CustomResourceDefinition" {
		return nil
	}
	e.definitions++
	definition, err := decode(object)
	if err != nil {
		return err
	}
	for i, version := range definition.Spec.Versions {
		root, found := yamlfile.Find(object, "spec", "versions", fmt.Sprint(i), "schema", "openAPIV3Schema")
		if !found || version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
			return fmt.Errorf("version %s has no schema", version.Name)
		}
		var rules []apiextensionsv1.ValidationRule
		for _, rule := range e.Rules {
			if !slices.ContainsFunc(rule.Kinds, func(k render.Kind) bool {
				return k.Group == definition.Spec.Group && k.Kind.Kind == definition.Spec.Names.Kind
			}) {
				continue
			}
			e.matched[rule.Name] = true
			compiled, err := e.compile(rule, version.Schema.OpenAPIV3Schema)
			if err != nil {
				e.warn(rule.Name, fmt.Sprintf("in %s %s, %v", definition.Spec.Names.Kind, version.Name, err))
			}
			rules = append(rules, compiled...)
		}
		e.changed = replaceRules(root.Value, rules) || e.changed
	}
	return nil
}

// compile leaves out a rule that would do more in a CRD than the values ask for.
func (g Guards) compile(rule render.Rule, schema *apiextensionsv1.JSONSchemaProps) ([]apiextensionsv1.ValidationRule, error) {
	switch {
	case rule.Action != "deny":
		return nil, errors.New("a CRD can only deny")
	case !rule.Everywhere || len(rule.Labels) > 0:
		return nil, errors.New("a CRD cannot match tiers, namespaces or labels")
	case len(rule.Exempt.Users)+len(rule.Exempt.Groups)+len(rule.Exempt.Namespaces) > 0:
		return nil, errors.New("a CRD can exempt nobody")
	}
	for _, object := range g.Rendered {
		if object.GroupVersionKind().Group == chartmeta.ConstraintGroup && object.GetLabels()[chartmeta.RuleLabel] == rule.Name {
			return g.Compile(object, schema)
		}
	}
	return nil, errors.New("it matches no namespace")
}

func decode(object *yaml.Node) (*apiextensionsv1.CustomResourceDefinition, error) {
	text, err := yamlfile.JSON(object)
	if err != nil {
		return nil, err
	}
	definition := &apiextensionsv1.CustomResourceDefinition{}
	if err := json.Unmarshal(text, definition); err != nil {
		return nil, fmt.Errorf("not a valid CustomResourceDefinition: %w", err)
	}
	if want := apiextensionsv1.SchemeGroupVersion.String(); definition.APIVersion != want {
		return nil, fmt.Errorf("the apiVersion is %q, and only %s has validation rules", definition.APIVersion, want)
	}
	return definition, nil
}

func encode(documents []*yaml.Node) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	for _, document := range documents {
		restyle(document, document.Content[0].Style&yaml.FlowStyle != 0)
		if err := encoder.Encode(document); err != nil {
			return nil, err
		}
	}
	if err := encoder.Close(); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}
