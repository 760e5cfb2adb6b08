package chart

import (
	"encoding/json"
	"maps"
	"slices"
)

// schema is the part of JSON Schema, draft 7, that the charts use.
type schema struct {
	Draft       string `json:"$schema,omitempty"`
	Comment     string `json:"$comment,omitempty"`
	Ref         string `json:"$ref,omitempty"`
	Description string `json:"description,omitempty"`
	// Hint says how to mend a value that fails this schema. The lockstep command prints it in place of a pattern.
	Hint string    `json:"x-hint,omitempty"`
	Type typeNames `json:"type,omitempty"`

	Const     string      `json:"const,omitempty"`
	Enum      []*string   `json:"enum,omitempty"`
	Pattern   string      `json:"pattern,omitempty"`
	Format    string      `json:"format,omitempty"`
	MinLength int         `json:"minLength,omitempty"`
	MaxLength int         `json:"maxLength,omitempty"`
	Minimum   json.Number `json:"minimum,omitempty"`
	Maximum   json.Number `json:"maximum,omitempty"`

	Items    *schema `json:"items,omitempty"`
	MinItems int     `json:"minItems,omitempty"`
	MaxItems int     `json:"maxItems,omitempty"`

	Required   []string           `json:"required,omitempty"`
	Properties map[string]*schema `json:"properties,omitempty"`
	Patterns   map[string]*schema `json:"patternProperties,omitempty"`
	Additional *additional        `json:"additionalProperties,omitempty"`
	MapType    string             `json:"x-kubernetes-map-type,omitempty"`
	AnyValue   bool               `json:"x-kubernetes-preserve-unknown-fields,omitempty"`

	Not   *schema   `json:"not,omitempty"`
	AnyOf []*schema `json:"anyOf,omitempty"`
	AllOf []*schema `json:"allOf,omitempty"`
	If    *schema   `json:"if,omitempty"`
	Then  *schema   `json:"then,omitempty"`

	Definitions map[string]*schema `json:"definitions,omitempty"`
}

// typeNames is written as a string if there is one, which is all that a CRD takes.
type typeNames []string

func one(name string) typeNames { return typeNames{name} }

func (t typeNames) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

// additional is the schema of the keys that Properties does not name. With none, they are refused.
type additional struct{ values *schema }

func (a additional) MarshalJSON() ([]byte, error) {
	if a.values == nil {
		return []byte("false"), nil
	}
	return json.Marshal(a.values)
}

func ref(name string) *schema { return &schema{Ref: "#/definitions/" + name} }

// record requires no key: one that a later values file has set to null is still there, so only the chart can tell.
func record(description string, properties map[string]*schema) *schema {
	return &schema{Description: description, Type: one("object"), Properties: properties, Additional: &additional{}}
}

// takeNull lets every key under s be null, which is how a later values file removes it.
func (s *schema) takeNull() {
	keys := slices.Concat(slices.Collect(maps.Values(s.Properties)), slices.Collect(maps.Values(s.Patterns)))
	if s.Additional != nil && s.Additional.values != nil {
		keys = append(keys, s.Additional.values)
	}
	for _, key := range keys {
		key.orNull().takeNull()
	}
	for _, alternative := range s.AnyOf {
		alternative.orNull().takeNull()
	}
	if s.Items != nil {
		s.Items.takeNull()
	}
}

func (s *schema) orNull() *schema {
	if s.Type != nil && !slices.Contains(s.Type, "null") {
		s.Type = append(s.Type, "null")
	}
	if s.Enum != nil && !slices.Contains(s.Enum, nil) {
		s.Enum = append(s.Enum, nil)
	}
	return s
}

// mapOf takes the keys that match a text schema. propertyNames would say so more plainly, but Helm's error for that
// does not tell where the key is.
func mapOf(description string, keys, values *schema) *schema {
	out := &schema{Description: description, Hint: keys.Hint, Type: one("object"), Additional: &additional{}}
	out.Patterns = map[string]*schema{keys.Pattern: values}
	if keys.Not != nil {
		out.Patterns[keys.Not.Pattern] = &schema{Not: &schema{}, Hint: keys.Hint}
	}
	return out
}

func listOf(description string, items *schema) *schema {
	return &schema{Description: description, Type: one("array"), Items: items}
}

func choice(description string, words ...string) *schema {
	out := &schema{Description: description}
	for _, word := range words {
		out.Enum = append(out.Enum, &word)
	}
	return out
}

func text(pattern string, maxLength int, hint string) *schema {
	return &schema{Type: one("string"), Pattern: "^(" + pattern + ")$", MaxLength: maxLength, Hint: hint}
}
