package policy

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/yamlfile"
)

// Type is a parameter's type.
type Type string

// LabelKey, LabelValue, Quantity and PortRange are strings of a checked form. Resources maps resource names to quantities,
// Ratios resource names to numbers, Patterns label keys to regular expressions, and Map strings to strings.
// An Object only groups other parameters.
const (
	String     Type = "string"
	LabelKey   Type = "labelKey"
	LabelValue Type = "labelValue"
	Quantity   Type = "quantity"
	Integer    Type = "integer"
	Boolean    Type = "boolean"
	Array      Type = "array"
	Resources  Type = "resources"
	Map        Type = "map"
	PortRange  Type = "portRange"
	Ratios     Type = "ratios"
	Patterns   Type = "patterns"
	Object     Type = "object"
)

// RuleParameter is the name under `params` of what the chart tells a policy about its rule.
const RuleParameter = "rule"

// Schema is the values that a parameter takes.
type Schema struct {
	Pos         diag.Pos
	Type        Type       `yaml:"type"`
	Description string     `yaml:"description"`
	Required    bool       `yaml:"required"`
	Default     *yaml.Node `yaml:"default"`
	AddedLater  bool       `yaml:"addedLater"`
	// DefaultWhen names an earlier parameter. While that is empty or false, this boolean's default is false.
	DefaultWhen string `yaml:"defaultWhen"`
	// FormerDefault is what the default was, in a release whose Constraints leave the parameter out.
	FormerDefault *yaml.Node `yaml:"formerDefault"`
	Pattern       string     `yaml:"pattern"`
	Hint          string     `yaml:"hint"`
	Off           string     `yaml:"off"`
	Enum          []string   `yaml:"enum"`
	Minimum       string     `yaml:"minimum"`
	Maximum       string     `yaml:"maximum"`
	Items         *Schema    `yaml:"items"`
	MinItems      int        `yaml:"minItems"`
	MaxItems      int        `yaml:"maxItems"`
	Properties    *yaml.Node `yaml:"properties"`

	Direction chartmeta.Direction `yaml:"direction"`
}

// Parameter is one value under a rule's `params`.
type Parameter struct {
	Schema
	Path []string
	// DefaultJSON is the value where a rule gives none. It is nil for a required parameter.
	DefaultJSON json.RawMessage
	// FallbackJSON is the value in a Constraint that lacks the parameter. It is nil where every Constraint must have it.
	FallbackJSON json.RawMessage
}

// Name is the parameter's dotted name.
func (p Parameter) Name() string { return strings.Join(p.Path, ".") }

// parameters reads a mapping of schemas, in the author's order, and flattens its objects.
func (r *reader) parameters(node *yaml.Node, path []string) []Parameter {
	if node == nil {
		return nil
	}
	if node.Kind != yaml.MappingNode && !yamlfile.IsNull(node) {
		r.problems.Add(r.file.Pos(node), "parameters must be a mapping from names to schemas", "")
	}
	var parameters []Parameter
	for _, field := range yamlfile.Fields(node) {
		parameter, pos := Parameter{Path: append(slices.Clone(path), field.Key.Value)}, r.file.Pos(field.Key)
		r.checkWord(pos, "a parameter", field.Key.Value)
		if parameter.Name() == RuleParameter {
			r.problems.Add(pos, "params.rule is what the chart tells every policy", "choose another name")
		}
		err := yamlfile.Decode(r.file, field.Value, &parameter.Schema)
		parameter.Pos = pos
		switch r.problems.Merge(err); {
		case err != nil:
		case parameter.Type == Object:
			if parameter.Properties == nil || parameter.Required || parameter.Default != nil || parameter.Direction != (chartmeta.Direction{}) {
				r.problems.Add(pos, "an object only groups its properties", "give it properties, and set required, default or direction on those")
			}
			parameters = append(parameters, r.parameters(parameter.Properties, parameter.Path)...)
		default:
			r.checkSchema(parameter.Schema, Boolean, Quantity, Array, Resources, Ratios, Patterns, Map, Object)
			r.checkDirection(parameter.Schema)
			parameter.DefaultJSON = r.defaultOf(parameter)
			parameter.FallbackJSON = r.fallbackOf(parameter)
			r.checkDefaultWhen(parameter, parameters)
			parameters = append(parameters, parameter)
		}
	}
	return parameters
}

func (r *reader) defaultOf(p Parameter) json.RawMessage {
	empty := map[Type]string{Boolean: "false", Array: "[]", Resources: "{}", Ratios: "{}", Patterns: "{}", Map: "{}"}[p.Type]
	switch {
	case p.Required && p.AddedLater:
		r.problems.Add(p.Pos, fmt.Sprintf("%s cannot be both required and addedLater", p.Name()), "give it the default under which the policy decides as before")
		return nil
	case p.AddedLater && p.Default != nil && empty == "{}":
		r.problems.Add(p.Pos, fmt.Sprintf("%s is addedLater, so it must be empty by default", p.Name()), "remove the default")
		return nil
	case p.Required && p.Default == nil:
		return nil
	case p.Required || p.Default == nil && empty == "":
		r.problems.Add(p.Pos, fmt.Sprintf("%s needs either `required: true` or a default", p.Name()), "")
		return nil
	case p.Default == nil:
		return json.RawMessage(empty)
	}
	text, err := yamlfile.JSON(p.Default)
	if err != nil {
		r.problems.Add(r.file.Pos(p.Default), "the default cannot be read: "+err.Error(), "")
	}
	return text
}

func (r *reader) fallbackOf(p Parameter) json.RawMessage {
	if p.FormerDefault == nil {
		if p.AddedLater {
			return p.DefaultJSON
		}
		return nil
	}
	former, err := yamlfile.JSON(p.FormerDefault)
	if err != nil || p.Type != Boolean && p.Type != Array {
		r.problems.Add(r.file.Pos(p.FormerDefault), "formerDefault is for a boolean or an array", "write true, false or a list")
	}
	return former
}

func (r *reader) checkDefaultWhen(p Parameter, earlier []Parameter) {
	isNamed := func(other Parameter) bool { return other.Name() == p.DefaultWhen }
	if p.DefaultWhen != "" && (string(p.DefaultJSON) != "true" || !slices.ContainsFunc(earlier, isNamed)) {
		r.problems.Add(p.Pos, "defaultWhen is for a boolean whose default is true", "name a parameter that stands before it, in the same mapping")
	}
}

// checkSchema takes strings, integers and the further types given.
func (r *reader) checkSchema(s Schema, further ...Type) {
	var types []string
	for _, t := range append(further, String, LabelKey, LabelValue, Integer) {
		types = append(types, string(t))
	}
	if !r.oneOf(s.Pos, "type", string(s.Type), types) {
		return
	}
	onlyFor := func(key string, set bool, allowed ...Type) {
		if set && !slices.Contains(allowed, s.Type) {
			r.problems.Add(s.Pos, fmt.Sprintf("%s does not go with type %s", key, s.Type), "")
		}
	}
	onlyFor("pattern or enum", s.Pattern != "" || s.Enum != nil, String)
	onlyFor("hint or off", s.Hint+s.Off != "", String)
	onlyFor("minimum or maximum", s.Minimum+s.Maximum != "", Integer, Quantity, Resources)
	onlyFor("items, minItems or maxItems", s.Items != nil || s.MinItems != 0 || s.MaxItems != 0, Array)
	onlyFor("properties", s.Properties != nil)

	if _, err := regexp.Compile(s.Pattern); err != nil {
		r.problems.Add(s.Pos, "pattern: "+err.Error(), "")
	}
	for _, bound := range []string{s.Minimum, s.Maximum} {
		_, err := resource.ParseQuantity(bound)
		if s.Type == Integer {
			// Helm and Gatekeeper keep 53 bits of an integer, and its sign.
			_, err = strconv.ParseInt(bound, 10, 54)
		}
		if bound != "" && err != nil {
			r.problems.Add(s.Pos, fmt.Sprintf("%q cannot bound a value of type %s", bound, s.Type), "")
		}
	}
	switch {
	case s.Type != Array:
	case s.Items == nil:
		r.problems.Add(s.Pos, "an array needs items", "add `items: {type: string}`")
	case s.Items.Direction != chartmeta.Direction{}:
		r.problems.Add(s.Items.Pos, "an item has no direction", "move it beside items")
	default:
		r.checkSchema(*s.Items, PortRange)
	}
}

func (r *reader) parameterNames(p *Policy) []string {
	var names []string
	for _, parameter := range p.Parameters {
		names = append(names, parameter.Name())
	}
	return names
}

func (r *reader) checkWhen(p *Policy, pos diag.Pos, name string) {
	if name == "" || !r.oneOf(pos, "parameter", name, r.parameterNames(p)) {
		return
	}
	if parameter, _ := p.Parameter(name); parameter.Type == Integer || parameter.Type == Quantity {
		r.problems.Add(pos, fmt.Sprintf("`when` tests for empty or false, which %s never is", name), "test it in the expression")
	}
}

func (r *reader) checkAscending(p *Policy) {
	names := append(r.parameterNames(p), "containerDefaults.requests", "containerDefaults.limits")
	for i, chain := range p.Ascending {
		pos := r.at("ascending", strconv.Itoa(i))
		types := map[Type]bool{}
		for _, name := range chain {
			if parameter, found := p.Parameter(name); found {
				types[parameter.Type] = true
			} else if r.oneOf(pos, "parameter", name, names) {
				types[Resources] = true
			}
		}
		if len(types) != 1 || !types[Integer] && !types[Quantity] && !types[Resources] {
			r.problems.Add(pos, "a chain takes parameters of one type: integer, quantity or resources", "")
		}
	}
}
