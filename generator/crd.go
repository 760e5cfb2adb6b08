package generator

import (
	"fmt"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/lockstep/lockstep/generator/internal/backend/tocrd"
	"github.com/lockstep/lockstep/generator/internal/source/link"
)

// CRDRules compiles a transition guard to rules for the root of a CRD's schema. The guard is given as the Constraint
// that the chart renders for it, of which only the kind and the parameters count: a CRD's rule has no scope.
// An error says why the schema cannot carry it.
func (s *Set) CRDRules(constraint *unstructured.Unstructured, schema *apiextensionsv1.JSONSchemaProps) ([]apiextensionsv1.ValidationRule, error) {
	for _, p := range s.policies {
		if p.ConstraintKind() != constraint.GetKind() {
			continue
		}
		linked, err := link.Link(p)
		if err != nil {
			return nil, err
		}
		given, _, err := unstructured.NestedMap(constraint.Object, "spec", "parameters")
		if err != nil {
			return nil, err
		}
		// A CRD's rules are given the whole object, also for a request to /scale.
		delete(given, link.Flat(link.GuardsScale))
		parameters := map[string]ref.Val{}
		// A Constraint leaves out what its template would take anyway.
		for name, text := range linked.Fallbacks() {
			var value any
			if err := json.Unmarshal(text, &value); err != nil {
				return nil, err
			}
			parameters[name] = types.DefaultTypeAdapter.NativeToValue(value)
		}
		for name, value := range given {
			parameters[name] = types.DefaultTypeAdapter.NativeToValue(value)
		}
		return tocrd.Lower(linked, parameters, schema)
	}
	return nil, fmt.Errorf("no policy has the kind %s", constraint.GetKind())
}
