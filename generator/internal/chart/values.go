package chart

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/lockstep/lockstep/generator/internal/source/policy"
	"github.com/lockstep/lockstep/internal/filetree"
)

const (
	draft = "http://json-schema.org/draft-07/schema#"
	// maxExact is the largest integer that Helm and Gatekeeper keep: both pass numbers through a float64.
	maxExact = "9007199254740991"

	dnsLabel  = `[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?`
	dnsName   = dnsLabel + `(\.` + dnsLabel + `)*`
	labelWord = `[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?`
	compute   = `cpu|memory|ephemeral-storage`
	hugePages = `hugepages-[0-9]+[KMG]i`
	counted   = `pods|services(\.(loadbalancers|nodeports))?|persistentvolumeclaims|configmaps|secrets|replicationcontrollers|resourcequotas`
)

func valuesSchema(policies []Policy) *schema {
	defaults := record("What a container gets where it sets nothing: a LimitRange.",
		map[string]*schema{"requests": ref("resources"), "limits": ref("resources")})
	quota := ref("quota")
	name := text(`[a-z]([-a-z0-9]{0,61}[a-z0-9])?`, 0, "use up to 63 lower-case letters, digits and dashes, starting with a letter")
	root := record("", map[string]*schema{
		"global": {Type: one("object"), Description: "What Helm gives a chart that is used inside another."},
		"compiled": record("Helm adds this key for the subchart, which has no values.",
			map[string]*schema{"global": {Type: one("object")}}),
		"enabled":        {Type: one("boolean"), Description: "Ignored. A parent chart's `condition` may read it."},
		"engine":         choice("What enforces the rules.", "auto", "cel", "rego", "both"),
		"mutation":       choice("What gives Pods their podDefaults.", "auto", "cel", "rego"),
		"actionOverride": choice("Caps the action of every rule.", "", "warn", "audit"),
		"create": record("false holds back the tenants' ResourceQuotas, LimitRanges or NetworkPolicies.",
			map[string]*schema{"quotas": flag(), "containerDefaults": flag(), "networkPolicies": flag(), "podDefaults": podDefaultsMode()}),
		"allowEmpty": {Type: one("boolean"), Description: "true lets an upgrade remove every rule."},
		"sync":       syncSchema(),
		"monitoring": monitoringSchema(),
		"gatekeeper": record("", map[string]*schema{
			"auditFromCache": {Type: one("boolean"), Description: "Whether Gatekeeper runs with --audit-from-cache. Helm finds that out by itself."},
			"expansion":      {Type: one("boolean"), Description: "Whether Gatekeeper may have ExpansionTemplates. Helm finds that out by itself."},
		}),
		"tiers": mapOf("Quotas and defaults that tenants share.", name,
			record("", map[string]*schema{
				"quota": quota, "containerDefaults": defaults, "podDefaults": ref("podDefaults"), "networkPolicy": ref("networkPolicy"),
				"namespaces":      listOf("Namespaces that are in the tier by their name, unless tenants has them.", namespacePattern()),
				"namespaceLabels": labels("Labels that put any other namespace in the tier."),
			})),
		"workloads":  workloadsSchema(),
		"exceptions": mapOf("By name.", name, exceptionSchema(policies)),
		"tenants": mapOf("By namespace. What a tenant sets is merged over its tier, field by field.", namespace(),
			record("", map[string]*schema{"tier": {Type: one("string")}, "quota": quota, "containerDefaults": defaults, "podDefaults": ref("podDefaults"), "networkPolicy": ref("networkPolicy")})),
		"budgets": mapOf("By name. Each caps the sum of its namespaces' quotas.", name, budgetSchema()),
		"rules":   mapOf("By name, which starts each of the rule's messages.", name, ruleSchema(policies)),
	})
	root.Draft, root.Comment, root.Definitions = draft, filetree.Marker, definitions()
	root.takeNull()
	for _, definition := range root.Definitions {
		definition.orNull().takeNull()
	}
	return root
}

func namespace() *schema {
	name := text(dnsLabel, 0, "write a namespace's exact name, in quotes if YAML could take it for a number or a boolean")
	// To Helm an unquoted no, on or y is a boolean, and as a key it would quietly name another namespace.
	name.Not = &schema{Pattern: "^(true|false)$"}
	return name
}

func namespacePattern() *schema {
	return text(`\*|\*?[-a-z0-9]{1,63}\*|\*[-a-z0-9]{1,63}|`+dnsLabel, 0,
		"write a namespace's name, in quotes if it has a * at its start or end, or if YAML could take it for a number or a boolean")
}

func labels(description string) *schema {
	return mapOf(description, labelKey(), ref(string(policy.LabelValue)))
}

func resourceName() *schema {
	return text(compute+`|`+hugePages+`|`+dnsName+`/`+labelWord, 0, "use cpu, memory, ephemeral-storage, hugepages-SIZE or an extended resource such as nvidia.com/gpu")
}

func labelKey() *schema {
	return text(`(`+dnsName+`/)?`+labelWord, 317, "write a key such as example.com/pool")
}

func definitions() map[string]*schema {
	quantity := text(`\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?`, 64,
		"write a quantity of at least zero, such as 500m, 2, 512Mi or 8Gi, and quote a number above 2^53")
	quantity.Type, quantity.Minimum, quantity.Maximum = typeNames{"string", "number"}, "0", maxExact

	// Kubernetes stores a quota on limits.DOMAIN/NAME, and never counts it.
	quotaKey := text(`((requests|limits)\.)?(`+compute+`)|requests\.storage|(requests\.)?`+hugePages+`|`+counted+`|`+dnsName+`/`+labelWord, 0,
		"use a key that a ResourceQuota counts, such as requests.cpu, limits.memory, pods, count/jobs.batch or requests.nvidia.com/gpu")
	quotaKey.Not = &schema{Pattern: `^limits\..*/`}

	return map[string]*schema{
		"quantity":                quantity,
		"podDefaults":             podDefaultsSchema(),
		"quota":                   mapOf("A ResourceQuota's spec.hard.", quotaKey, ref("quantity")),
		"networkPolicy":           networkPolicySchema(),
		"resources":               mapOf("", resourceName(), ref("quantity")),
		string(policy.LabelKey):   labelKey(),
		string(policy.LabelValue): text(`(`+labelWord+`)?`, 0, "use up to 63 letters, digits, dashes, dots and underscores"),
		"path":                    {Type: one("array"), Items: &schema{Type: one("string"), MinLength: 1}, MinItems: 1, MaxItems: 8},
	}
}

func ruleSchema(policies []Policy) *schema {
	names := func(description string) *schema {
		return listOf(description, &schema{Type: one("string"), MinLength: 1})
	}
	exemptNamespaces := listOf("", namespacePattern())
	exemptNamespaces.MaxItems = 1000

	var policyNames []string
	for _, p := range policies {
		policyNames = append(policyNames, p.Source.Name)
	}
	slices.Sort(policyNames)
	rule := record("", map[string]*schema{
		"enabled": {Type: one("boolean"), Description: "false leaves the rule out."},
		"policy":  choice("", policyNames...),
		"action":  choice("What a violation does.", "deny", "warn", "audit"),
		"match": record("With neither tiers nor namespaces: all but kube-system and gatekeeper-system.", map[string]*schema{
			"tiers":      names("These tiers' tenants."),
			"namespaces": listOf("These namespaces, besides.", namespacePattern()),
			"labels":     labels("Labels that the object, or its Pod template, must all have."),
			"kinds":      listOf("The kinds to judge, or custom workload kinds to add.", kindSchema()),
		}),
		"exempt": record("", map[string]*schema{"users": names("A * at the end of one matches any ending."), "groups": names(""), "namespaces": exemptNamespaces, "kinds": exemptKindsSchema()}),
		"params": {Type: one("object")},
		"help":   text(`[^\x00-\x1f\x7f]*\n*`, 500, "write one line of at most 500 characters, which ends every refusal"),
	})
	for _, p := range policies {
		then := &schema{Properties: map[string]*schema{"params": parametersSchema(p.Source)}}
		then.takeNull()
		rule.AllOf = append(rule.AllOf, &schema{
			If:   &schema{Type: one("object"), Required: []string{"policy"}, Properties: map[string]*schema{"policy": {Const: p.Source.Name}}},
			Then: then,
		})
	}
	return rule
}

func parametersSchema(p *policy.Policy) *schema {
	root := record(p.Description, map[string]*schema{})
	for _, parameter := range p.Parameters {
		parent := root
		for i, key := range parameter.Path {
			if i == len(parameter.Path)-1 {
				parent.Properties[key] = valueSchema(parameter.Schema)
			} else if parent.Properties[key] == nil {
				parent.Properties[key] = record("", map[string]*schema{})
			}
			parent = parent.Properties[key]
		}
	}
	return root
}

func valueSchema(s policy.Schema) *schema {
	out := &schema{Type: one(string(s.Type)), Pattern: s.Pattern, Hint: s.Hint, Enum: choice("", s.Enum...).Enum, MinItems: s.MinItems, MaxItems: s.MaxItems}
	switch s.Type {
	case policy.LabelKey, policy.LabelValue, policy.Quantity, policy.Resources:
		out = ref(string(s.Type))
	case policy.Integer:
		out.Minimum, out.Maximum = json.Number(cmp.Or(s.Minimum, "-"+maxExact)), json.Number(cmp.Or(s.Maximum, maxExact))
	case policy.Array:
		// Not by reference: a definition takes null, as a key must and an item must not.
		if out.Items = definitions()[string(s.Items.Type)]; out.Items == nil {
			out.Items = valueSchema(*s.Items)
		}
	case policy.PortRange:
		out = text(`[1-9][0-9]{0,4}(-[1-9][0-9]{0,4})?`, 0, `write a port, or a range such as "7000-8000"`)
		out.Type, out.Minimum, out.Maximum = typeNames{"string", "integer"}, "1", "65535"
	case policy.Ratios:
		ratio := text(`[1-9][0-9]{0,5}(\.[0-9]+)?`, 0, "write a number of at least 1, such as 1.5")
		ratio.Type, ratio.Minimum, ratio.Maximum = typeNames{"string", "number"}, "1", "999999"
		out = mapOf("", resourceName(), ratio)
	case policy.Patterns:
		// The policy puts brackets around the pattern, which \Q would quote.
		out = mapOf("", labelKey(), &schema{Type: one("string"), Format: "regex", MaxLength: 1000, Not: &schema{Type: one("string"), Pattern: `\\Q`},
			Hint: `write a regular expression in Go's syntax, without \Q, or "" for any value`})
	case policy.Map:
		out = &schema{Type: one("object"), Additional: &additional{&schema{Type: one("string")}}}
	}
	out.Description = s.Description
	return out
}
