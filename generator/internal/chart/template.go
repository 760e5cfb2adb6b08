package chart

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/generator/internal/backend/gatekeeper"
	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/filetree"
	"github.com/lockstep/lockstep/internal/yamlfile"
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
	if err != nil {
		return nil, err
	}
	return withSchemasOnOneLine(text)
}

// withSchemasOnOneLine writes a template again, with one line for each parameter. Helm keeps all templates in one compressed
// Secret, and one that is longer than gzip's 32 KB window costs many times as much there.
func withSchemasOnOneLine(template []byte) ([]byte, error) {
	var document yamlv3.Node
	if err := yamlv3.Unmarshal(template, &document); err != nil {
		return nil, err
	}
	if parameters, found := yamlfile.Find(document.Content[0], "spec", "crd", "spec", "validation", "openAPIV3Schema", "properties"); found {
		for i := 1; i < len(parameters.Value.Content); i += 2 {
			parameters.Value.Content[i].Style = yamlv3.FlowStyle
		}
	}
	text := bytes.NewBufferString(filetree.Header)
	encoder := yamlv3.NewEncoder(text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	err := errors.Join(encoder.Encode(&document), encoder.Close())
	return text.Bytes(), err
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
