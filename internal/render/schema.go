package render

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/values"
)

const schemaURL = "file:///values.schema.json"

// validate applies values.schema.json with the library that Helm uses, and words its errors for people.
func validate(schemaJSON []byte, merged common.Values, v *values.File) error {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schemaJSON))
	if err != nil {
		return fmt.Errorf("reading the chart's schema: %w", err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource(schemaURL, document); err != nil {
		return err
	}
	schema, err := compiler.Compile(schemaURL)
	if err != nil {
		return fmt.Errorf("compiling the chart's schema: %w", err)
	}
	var failure *jsonschema.ValidationError
	if err := schema.Validate(merged.AsMap()); !errors.As(err, &failure) {
		return err
	}
	w := wording{schema: schemaJSON, values: v}
	w.report(failure)
	return w.problems.Err()
}

type wording struct {
	schema   json.RawMessage
	values   *values.File
	problems diag.List
}

// advice is what the schema that failed can tell a user.
type advice struct {
	Hint       string                     `json:"x-hint"`
	Enum       []string                   `json:"enum"`
	Properties map[string]json.RawMessage `json:"properties"`
}

func (w *wording) report(failure *jsonschema.ValidationError) {
	path := failure.InstanceLocation
	advice := w.adviceAt(failure.SchemaURL)
	add := func(path []string, problem, fix string) {
		if len(path) > 0 {
			problem = strings.Join(path, ".") + ": " + problem
		}
		w.problems.Add(w.values.Locate(path...), problem, fix)
	}
	under := func(key string) []string { return append(slices.Clone(path), key) }

	switch k := failure.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.AllOf, *kind.Reference:
		for _, cause := range failure.Causes {
			w.report(cause)
		}
	case *kind.AdditionalProperties:
		if len(path) == 0 {
			delete(advice.Properties, "global")
			delete(advice.Properties, "compiled")
			delete(advice.Properties, "enabled")
		}
		for _, key := range k.Properties {
			if advice.Hint != "" {
				add(under(key), "this name is not valid here", advice.Hint)
			} else {
				add(under(key), "unknown key", diag.Suggest(key, slices.Collect(maps.Keys(advice.Properties))))
			}
		}
	case *kind.Enum:
		word, isText := k.Got.(string)
		if !isText {
			word = fmt.Sprint(k.Got)
		}
		fix := diag.Suggest(word, slices.DeleteFunc(advice.Enum, func(s string) bool { return s == "" }))
		if len(path) == 3 && path[0] == "rules" && path[2] == "policy" && !strings.HasSuffix(fix, "?") {
			fix = strings.TrimPrefix(fix+"; for a policy of your own, pass its parent folder with --policies", "; ")
		}
		add(path, fmt.Sprintf("unknown value %q", word), fix)
	case *kind.Type:
		// Every key takes a null, which is not what anybody who wrote something else meant.
		k.Want = slices.DeleteFunc(k.Want, func(name string) bool { return name == "null" })
		add(path, fmt.Sprintf("must be %s, not %s", typeWords(k.Want...), typeWords(k.Got)), typeFix(k, advice))
	case *kind.Pattern:
		if advice.Hint == "" {
			advice.Hint = "it must match " + k.Want
		}
		add(path, fmt.Sprintf("%q is not valid", k.Got), advice.Hint)
	case *kind.Minimum:
		add(path, fmt.Sprintf("is below %s", k.Want.RatString()), advice.Hint)
	case *kind.Maximum:
		add(path, fmt.Sprintf("is above %s", k.Want.RatString()), advice.Hint)
	case *kind.Not:
		add(path, "this name is not valid here", advice.Hint)
	default:
		add(path, k.LocalizedString(message.NewPrinter(language.English)), advice.Hint)
	}
}

// adviceAt follows the JSON pointer in a schema's URL.
func (w *wording) adviceAt(location string) advice {
	_, pointer, _ := strings.Cut(location, "#")
	node := w.schema
	for _, step := range strings.Split(pointer, "/")[1:] {
		step, _ = url.PathUnescape(step)
		step = strings.NewReplacer("~1", "/", "~0", "~").Replace(step)
		var object map[string]json.RawMessage
		var list []json.RawMessage
		if i, err := strconv.Atoi(step); err == nil && json.Unmarshal(node, &list) == nil && i < len(list) {
			node = list[i]
		} else if json.Unmarshal(node, &object) == nil {
			node = object[step]
		}
	}
	var found advice
	_ = json.Unmarshal(node, &found) // no advice is no error
	return found
}

func typeWords(names ...string) string {
	words := map[string]string{
		"object": "a mapping", "array": "a list", "string": "text", "number": "a number",
		"integer": "a whole number", "boolean": "true or false", "null": "empty",
	}
	list := make([]string, len(names))
	for i, name := range names {
		list[i] = words[name]
	}
	return strings.Join(list, " or ")
}

func typeFix(k *kind.Type, advice advice) string {
	switch {
	case k.Got == "null":
		return "give it a value, or remove it"
	case len(k.Want) > 1:
		return advice.Hint
	case k.Want[0] == "string" && (k.Got == "number" || k.Got == "boolean"):
		return "put it in quotes"
	case k.Want[0] == "array" && k.Got != "object":
		return "put it in [brackets]"
	default:
		return ""
	}
}
