package foreign

import (
	"slices"

	regoschema "github.com/open-policy-agent/frameworks/constraint/pkg/client/drivers/rego/schema"
	"github.com/open-policy-agent/frameworks/constraint/pkg/core/templates"
	celschema "github.com/open-policy-agent/gatekeeper/v3/pkg/drivers/k8scel/schema"
	"github.com/open-policy-agent/opa/v1/ast"
)

// needs is what a template reads besides the request.
type needs struct {
	// network names builtins, and inventory kinds.
	network, inventory []string
	namespace          bool
}

// anyKind stands for a kind that only the request tells.
const anyKind = "object"

// regoSource is one module.
type regoSource struct {
	text    string
	version ast.RegoVersion
}

// regoOf leaves a malformed source for the engine to report. Decoding has copied a target's `rego` and `libs` into its code.
func regoOf(template *templates.ConstraintTemplate) []regoSource {
	var all []regoSource
	for _, target := range template.Spec.Targets {
		for _, code := range target.Code {
			source, err := regoschema.GetSource(code)
			if code.Engine != regoschema.Name || err != nil {
				continue
			}
			version := ast.RegoV0
			if source.Version == "v1" {
				version = ast.RegoV1
			}
			for _, text := range append([]string{source.Rego}, source.Libs...) {
				all = append(all, regoSource{text, version})
			}
		}
	}
	return all
}

func (n *needs) readRego(source regoSource) error {
	module, err := ast.ParseModuleWithOpts("rego", source.text, ast.ParserOptions{RegoVersion: source.version})
	if err != nil {
		return err
	}
	add := func(list *[]string, name string) {
		if !slices.Contains(*list, name) {
			*list = append(*list, name)
		}
	}
	// A schema can refer to another by its URL.
	network := []string{"http.send", "net.lookup_ip_addr", "external_data", "json.match_schema", "json.verify_schema"}
	inventory := ast.DefaultRootRef.Append(ast.StringTerm("inventory"))
	ast.WalkRefs(module, func(ref ast.Ref) bool {
		switch {
		case slices.Contains(network, ref.String()):
			add(&n.network, ref.String())
		case ref.HasPrefix(inventory):
			add(&n.inventory, inventoryKind(ref))
		}
		n.namespace = n.namespace || slices.ContainsFunc(ref, ast.StringTerm("namespaceObject").Equal)
		return false
	})
	return nil
}

// inventoryKind reads data.inventory.cluster[VERSION][KIND] and data.inventory.namespace[NAMESPACE][VERSION][KIND].
func inventoryKind(ref ast.Ref) string {
	for scope, place := range map[string]int{"cluster": 4, "namespace": 5} {
		if len(ref) > place && ref[2].Equal(ast.StringTerm(scope)) {
			if kind, ok := ref[place].Value.(ast.String); ok {
				return string(kind)
			}
		}
	}
	return anyKind
}

func (n *needs) readCEL(template *templates.ConstraintTemplate) {
	source, err := celschema.GetSourceFromTemplate(template)
	if err != nil {
		return // the engine reports it
	}
	for _, v := range source.Variables {
		n.namespace = n.namespace || reads(v.Expression, "namespaceObject")
	}
	for _, v := range source.Validations {
		n.namespace = n.namespace || reads(v.Expression, "namespaceObject")
	}
}
