package chart

import (
	"encoding/json"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/generator/internal/backend/gatekeeper"
	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/filetree"
)

func constraintTemplate(p Policy, data *data) ([]byte, error) {
	parameterTypes := p.ParameterTypes()
	parameters := &schema{Type: one("object"), Properties: map[string]*schema{}}
	for _, name := range data.Reads {
		parameters.Properties[name] = structural(parameterTypes[name])
	}

	parametersJSON, err := json.Marshal(parameters)
	if err != nil {
		return nil, err
	}
	object := gatekeeper.NewTemplate(p.Source.ConstraintKind(), p.Source.Description, parametersJSON, p.Rego)
	object.Metadata.Labels = map[string]string{"app.kubernetes.io/name": "lockstep", chartmeta.PolicyLabel: p.Source.Name}
	object.Metadata.Annotations["lockstep/digest"] = data.Digest
	object.Metadata.Annotations["lockstep/origin"] = "shipped"
	if !p.Source.Shipped {
		// Deleting a template deletes its Constraints. The chart refuses an upgrade that would, but a rollback renders
		// nothing, and under Argo CD the chart cannot see the cluster.
		object.Metadata.Annotations["lockstep/origin"] = "own"
		object.Metadata.Annotations["helm.sh/resource-policy"] = "keep"
		object.Metadata.Annotations["argocd.argoproj.io/sync-options"] = "Prune=false"
	}
	text, err := yaml.Marshal(object)
	return append([]byte(filetree.Header), text...), err
}

// structural is the schema of a Constraint's parameter. The Rego relies on these types, and tests for none of them.
func structural(t *cel.Type) *schema {
	switch t.Kind() {
	case types.ListKind:
		return &schema{Type: one("array"), Items: structural(t.Parameters()[0])}
	case types.MapKind:
		// Server-side apply turns a map that is not atomic into null when its last key goes, and the upgrade fails.
		return &schema{Type: one("object"), MapType: "atomic", Additional: &additional{structural(t.Parameters()[1])}}
	case types.DynKind:
		return &schema{AnyValue: true}
	case types.IntKind:
		return &schema{Type: one("integer")}
	case types.BoolKind:
		return &schema{Type: one("boolean")}
	default:
		return &schema{Type: one("string")}
	}
}
