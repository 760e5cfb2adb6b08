package chart

import (
	"regexp"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/output"
)

type templateObject struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name        string            `json:"name"`
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
	} `json:"metadata"`
	Spec struct {
		CRD struct {
			Spec struct {
				Names struct {
					Kind string `json:"kind"`
				} `json:"names"`
				Validation struct {
					Schema *schema `json:"openAPIV3Schema"`
				} `json:"validation"`
			} `json:"spec"`
		} `json:"crd"`
		Targets []target `json:"targets"`
	} `json:"spec"`
}

// target has Rego only. Given CEL as well, Gatekeeper would never run the Rego, and would make a second VAP.
type target struct {
	Target string   `json:"target"`
	Rego   string   `json:"rego"`
	Libs   []string `json:"libs,omitempty"`
}

func constraintTemplate(p Policy, digest string) ([]byte, error) {
	parameterTypes := p.ParameterTypes()
	parameters := &schema{Type: one("object"), Properties: map[string]*schema{}}
	for _, name := range append([]string{"rule_requests"}, p.CEL.Parameters...) {
		parameters.Properties[name] = structural(parameterTypes[name])
	}

	object := templateObject{APIVersion: "templates.gatekeeper.sh/v1", Kind: "ConstraintTemplate"}
	object.Metadata.Name = strings.ToLower(p.Source.ConstraintKind())
	object.Metadata.Labels = map[string]string{"app.kubernetes.io/name": "lockstep", "lockstep/policy": p.Source.Name}
	object.Metadata.Annotations = map[string]string{
		"description":                  p.Source.Description,
		"lockstep/digest":              digest,
		"argocd.argoproj.io/sync-wave": "-1",
	}
	object.Spec.CRD.Spec.Names.Kind = p.Source.ConstraintKind()
	object.Spec.CRD.Spec.Validation.Schema = parameters
	object.Spec.Targets = []target{{Target: "admission.k8s.gatekeeper.sh", Rego: spaced(p.Rego.Rego)}}
	for _, lib := range p.Rego.Libs {
		object.Spec.Targets[0].Libs = append(object.Spec.Targets[0].Libs, spaced(lib))
	}
	text, err := yaml.Marshal(object)
	return append([]byte(output.Header), text...), err
}

var indentation = regexp.MustCompile(`(?m)^\t+`)

// spaced indents Rego with spaces. With a tab in it, the YAML library would write it as one quoted string.
func spaced(rego string) string {
	return indentation.ReplaceAllStringFunc(rego, func(tabs string) string { return strings.Repeat("  ", len(tabs)) })
}

// structural is the schema of a Constraint's parameter. The Rego relies on these types, and tests for none of them.
func structural(t *cel.Type) *schema {
	switch t.Kind() {
	case types.ListKind:
		return &schema{Type: one("array"), Items: structural(t.Parameters()[0])}
	case types.MapKind:
		// Server-side apply turns a map that is not atomic into null when its last key goes, and the upgrade fails.
		return &schema{Type: one("object"), MapType: "atomic", Additional: &additional{structural(t.Parameters()[1])}}
	case types.IntKind:
		return &schema{Type: one("integer")}
	case types.BoolKind:
		return &schema{Type: one("boolean")}
	default:
		return &schema{Type: one("string")}
	}
}
