// Package gatekeeper is the shape of a ConstraintTemplate. Gatekeeper's own type would write an empty status and a null
// timestamp into every file.
package gatekeeper

import (
	"encoding/json"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lockstep/lockstep/generator/internal/backend/torego"
)

// Metadata is the part of an object's metadata that the output has.
type Metadata struct {
	Name        string            `json:"name"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

// Template is a ConstraintTemplate.
type Template struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        Metadata `json:"metadata"`
	Spec            struct {
		CRD struct {
			Spec struct {
				Names struct {
					Kind string `json:"kind"`
				} `json:"names"`
				Validation struct {
					Schema json.RawMessage `json:"openAPIV3Schema"`
				} `json:"validation"`
			} `json:"spec"`
		} `json:"crd"`
		Targets []Target `json:"targets"`
	} `json:"spec"`
}

// Target has Rego only. Given CEL as well, Gatekeeper would never run the Rego, and would make a second VAP.
type Target struct {
	Target string   `json:"target"`
	Rego   string   `json:"rego"`
	Libs   []string `json:"libs,omitempty"`
}

// NewTemplate takes the kind of the template's Constraints, and the schema of their parameters.
func NewTemplate(kind, description string, parameters json.RawMessage, module *torego.Module) Template {
	t := Template{TypeMeta: metav1.TypeMeta{APIVersion: "templates.gatekeeper.sh/v1", Kind: "ConstraintTemplate"}}
	// Argo CD applies the lower wave first, and a Constraint's kind exists only once its template does.
	t.Metadata = Metadata{Name: strings.ToLower(kind), Annotations: map[string]string{"description": description, "argocd.argoproj.io/sync-wave": "-1"}}
	t.Spec.CRD.Spec.Names.Kind = kind
	t.Spec.CRD.Spec.Validation.Schema = parameters
	t.Spec.Targets = []Target{{Target: "admission.k8s.gatekeeper.sh", Rego: module.Rego, Libs: module.Libs}}
	return t
}
