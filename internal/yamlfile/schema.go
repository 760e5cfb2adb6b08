package yamlfile

import (
	"encoding/json"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Key is what an editor should know of a key, beyond its Go type.
type Key struct {
	Description string
	// Choices are all the words that the key, or each item of its list, may have.
	Choices []string
	// Ref is the address of a schema that takes the place of the type's.
	Ref string
}

// jsonSchema is the part of JSON Schema, draft 7, that Decode's rules need.
type jsonSchema struct {
	// Comment comes first, where the marker of a generated file must be.
	Comment     string                 `json:"$comment,omitempty"`
	Draft       string                 `json:"$schema,omitempty"`
	Ref         string                 `json:"$ref,omitempty"`
	Description string                 `json:"description,omitempty"`
	Type        []string               `json:"type,omitempty"`
	Enum        []string               `json:"enum,omitempty"`
	Items       *jsonSchema            `json:"items,omitempty"`
	Properties  map[string]*jsonSchema `json:"properties,omitempty"`
	Additional  json.RawMessage        `json:"additionalProperties,omitempty"`
	AllOf       []*jsonSchema          `json:"allOf,omitempty"`
	Definitions map[string]*jsonSchema `json:"definitions,omitempty"`
}

// Schema gives the JSON Schema of the documents that Decode reads into a T, for editors. The keys are looked up as
// STRUCT.KEY, and then as KEY.
func Schema[T any](comment string, keys map[string]Key) ([]byte, error) {
	w := schemaWriter{keys: keys, definitions: map[string]*jsonSchema{}}
	root := w.structure(reflect.TypeFor[T]())
	root.Comment, root.Draft, root.Definitions = comment, "http://json-schema.org/draft-07/schema#", w.definitions
	text, err := json.MarshalIndent(root, "", "  ")
	return append(text, '\n'), err
}

type schemaWriter struct {
	keys map[string]Key
	// definitions has each named struct, since some hold themselves.
	definitions map[string]*jsonSchema
}

func (w schemaWriter) of(t reflect.Type, key Key) *jsonSchema {
	orNull := func(types ...string) *jsonSchema { return &jsonSchema{Type: append(types, "null")} }
	switch kind := t.Kind(); {
	case key.Ref != "":
		return &jsonSchema{AllOf: []*jsonSchema{{Ref: key.Ref}}}
	case t == reflect.TypeFor[*yaml.Node]():
		return &jsonSchema{}
	case kind == reflect.Pointer:
		return w.of(t.Elem(), key)
	case kind == reflect.Struct && t.Name() == "":
		return w.structure(t)
	case kind == reflect.Struct:
		if w.definitions[t.Name()] == nil {
			w.definitions[t.Name()] = &jsonSchema{}
			*w.definitions[t.Name()] = *w.structure(t)
		}
		// Draft 7 ignores a description that stands beside a $ref.
		return &jsonSchema{AllOf: []*jsonSchema{{Ref: "#/definitions/" + t.Name()}}}
	case kind == reflect.Map:
		s := orNull("object")
		s.Additional, _ = json.Marshal(w.of(t.Elem(), key)) // it holds nothing that JSON lacks
		return s
	case kind == reflect.Slice:
		s := orNull("array")
		s.Items = w.of(t.Elem(), key)
		return s
	case key.Choices != nil:
		return &jsonSchema{Enum: key.Choices}
	case kind == reflect.String:
		return orNull("string", "number", "boolean")
	case kind == reflect.Bool:
		return orNull("boolean")
	default:
		return orNull("integer")
	}
}

func (w schemaWriter) structure(t reflect.Type) *jsonSchema {
	s := &jsonSchema{Type: []string{"object", "null"}, Properties: map[string]*jsonSchema{}, Additional: json.RawMessage("false")}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if !field.IsExported() || name == "" || name == "-" {
			continue
		}
		key, known := w.keys[t.Name()+"."+name]
		if !known {
			key = w.keys[name]
		}
		s.Properties[name] = w.of(field.Type, key)
		s.Properties[name].Description = key.Description
	}
	return s
}
