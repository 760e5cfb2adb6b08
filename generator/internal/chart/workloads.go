package chart

import (
	"maps"
	"slices"

	"github.com/lockstep/lockstep/internal/workload"
)

// kindSchema is an entry of a rule's match.kinds.
func kindSchema() *schema {
	return record("", map[string]*schema{
		"group":       text(`(`+dnsName+`)?`, 253, `write the API group without its version; the core group is ""`),
		"kind":        text(`[A-Z][A-Za-z0-9]*`, 63, "write the kind as objects have it, such as BatchSandbox"),
		"resource":    text(dnsLabel, 63, "write the plural name in lower case, such as batchsandboxes"),
		"podTemplate": ref("path"),
		"replicas":    ref("path"),
	})
}

// workloadsSchema takes a preset's name, or a workload.Definition.
func workloadsSchema() *schema {
	entry := kindSchema()
	maps.Copy(entry.Properties, map[string]*schema{
		"noScale": {Type: one("boolean"), Description: "true says that the kind has replicas, but no /scale."},
		"rollsOn": listOf("A change under any of these paths replaces the Pods.", definitions()["path"]),
		"stopped": record("With this value at this path, the object wants no Pod.",
			map[string]*schema{"path": ref("path"), "value": {Type: typeNames{"string", "boolean", "integer"}}}),
		"controllerUsers": listOf("The controller's own users, whose updates are never a restart.", &schema{Type: one("string"), MinLength: 1}),
		"expires":         ref("path"),
		"endsWith": listOf("Controllers under which an object need not expire by itself.",
			text(dnsName+`/[A-Z][A-Za-z0-9]*`, 0, "write a group and a kind, as in example.com/Shard")),
		"injected":     listOf("The containers that the controller adds to each Pod.", injectedSchema()),
		"copiedLabels": ref("path"),
		"podLabels":    labels("The labels that the controller adds to each Pod."),
		"fills": record("What the controller writes into a Pod's spec where the template leaves it out.", map[string]*schema{
			"serviceAccountName":           text(dnsName, 253, "write a service account's name"),
			"automountServiceAccountToken": {Type: one("boolean")},
		}),
		"podPatches":  ref("path"),
		"agonesSpec":  ref("path"),
		"templateRef": ref("path"),
		"ownerLabel":  labelKey(),
		"nameSuffix": {Type: one("string"), Format: "regex", Pattern: `\$$`, MaxLength: 200,
			Hint: "write a regular expression in Go's syntax that ends in $, such as -[0-9]+$"},
	})
	entry.Type = typeNames{"string", "object"}
	entry.If, entry.Then = &schema{Type: one("string")}, choice("", slices.Sorted(maps.Keys(workload.Presets()))...)
	return listOf("Presets and definitions: every workload rule also judges these kinds.", entry)
}

// exemptKindsSchema takes the built-in kinds that make Pods.
func exemptKindsSchema() *schema {
	var kinds []string
	for _, k := range workload.Builtin()[1:] {
		kinds = append(kinds, k.Kind)
	}
	return listOf("Built-in workloads that the rule does not judge. It still judges their Pods.", choice("", kinds...))
}

func injectedSchema() *schema {
	return record("", map[string]*schema{
		"name":            text(dnsLabel, 63, "write the container's name"),
		"image":           {Type: one("string"), MinLength: 1},
		"restartPolicy":   choice("Always makes it a sidecar, among the init containers.", "Always"),
		"resources":       record("", map[string]*schema{"requests": ref("resources"), "limits": ref("resources")}),
		"securityContext": {Type: one("object")},
	})
}
