package worker

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"sigs.k8s.io/yaml"
)

// Expansion makes the Applications of an ApplicationSet.
type Expansion struct {
	Elements []Element
	// GoTemplate chooses Go's syntax, with its Options, over plain {{name}}.
	GoTemplate bool
	Options    []string
	// Patch is a template of YAML that is merged over each Application.
	Patch string
}

// Element is one Application: its template, and the parameters for that.
type Element struct {
	Template, Parameters map[string]any
	// Values are templates too, and become parameters under `values`.
	Values map[string]string
}

func (e *Expansion) expand() Output {
	var stream []byte
	for _, element := range e.Elements {
		text, err := e.application(element)
		if err != nil {
			return failure("its template cannot be filled in: %v", err)
		}
		stream = append(append(stream, "---\n"...), text...)
	}
	return Output{Files: []File{{Text: stream}}}
}

func (e *Expansion) application(element Element) ([]byte, error) {
	var failed error
	fill := func(text string) string {
		filled, err := e.fill(text, element.Parameters)
		failed = errors.Join(failed, err)
		return filled
	}
	values := map[string]string{}
	for key, value := range element.Values {
		values[key] = fill(value)
	}
	for key, value := range values {
		if e.GoTemplate {
			element.Parameters["values"] = values
		} else {
			element.Parameters["values."+key] = value
		}
	}
	filled, _ := eachString(element.Template, fill).(map[string]any)
	patch, err := loader.LoadValues(strings.NewReader(fill(e.Patch)))
	if err = errors.Join(failed, err); err != nil {
		return nil, err
	}
	filled = loader.MergeMaps(filled, patch)
	filled["apiVersion"], filled["kind"] = "argoproj.io/v1alpha1", "Application"
	return yaml.Marshal(filled)
}

func eachString(value any, change func(string) string) any {
	switch typed := value.(type) {
	case string:
		return change(typed)
	case []any:
		changed := make([]any, len(typed))
		for i, item := range typed {
			changed[i] = eachString(item, change)
		}
		return changed
	case map[string]any:
		changed := map[string]any{}
		for key, item := range typed {
			changed[change(key)] = eachString(item, change)
		}
		return changed
	default:
		return value
	}
}

var plainParameter = regexp.MustCompile(`\{\{[^{}]*\}\}`)

func (e *Expansion) fill(text string, parameters map[string]any) (string, error) {
	if !strings.Contains(text, "{{") {
		return text, nil
	}
	if !e.GoTemplate {
		return plainParameter.ReplaceAllStringFunc(text, func(tag string) string {
			if value, found := parameters[strings.Trim(tag, "{} ")]; found {
				return fmt.Sprint(value)
			}
			return tag
		}), nil
	}
	functions := sprig.HermeticTxtFuncMap()
	functions["normalize"] = NormalName
	functions["toYaml"] = func(value any) (string, error) {
		text, err := yaml.Marshal(value)
		return strings.TrimSuffix(string(text), "\n"), err
	}
	parsed, err := template.New("").Funcs(functions).Option(e.Options...).Parse(text)
	if err != nil {
		return "", err
	}
	var filled bytes.Buffer
	err = parsed.Execute(&filled, parameters)
	return filled.String(), err
}

var notInName = regexp.MustCompile(`[^-a-z0-9.]`)

// NormalName makes a text fit to name an object, as Argo CD's `normalize` does.
func NormalName(text string) string {
	return strings.Trim(notInName.ReplaceAllString(strings.ToLower(text), "-"), "-.")
}
