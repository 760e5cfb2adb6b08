package link

import (
	"encoding/json"
	"maps"

	"github.com/google/cel-go/cel"
)

// Otherwise is the flat parameter with which an exception's Constraint asks whether the rule admits an object without it.
// It is JSON, as the chart's _overrides.tpl describes. No CEL reads it: a template does that by itself.
const Otherwise = "rule_otherwise"

// GuardsScale is the dotted parameter that says that a transition guard is sent requests to /scale.
const GuardsScale = "rule.guardsScale"

// ruleTypes has the parameters that the chart supplies for every rule, by dotted name.
func ruleTypes() map[string]*cel.Type {
	texts := cel.ListType(cel.StringType)
	table := cel.MapType(cel.StringType, cel.StringType)
	tables := cel.MapType(cel.StringType, table)
	types := map[string]*cel.Type{
		"rule.name":         cel.StringType,
		"rule.labels":       entries(),
		"rule.exemptUsers":  texts,
		"rule.exemptGroups": texts,
		// The entries of exempt.users that end in *, without it.
		"rule.exemptUserPrefixes": texts,
		// By operation: each GROUP/KIND and GROUP/RESOURCE/SUBRESOURCE that is judged, with spaces between. Gatekeeper
		// converts a Constraint's parameters anew for every review, and one string costs far less than a list.
		"rule.requests": table,
		// By GROUP/KIND: paths. The built-in kinds' Pod templates are in builtInTemplates.
		"rule.podTemplates": cel.MapType(cel.StringType, texts),
		"rule.replicas":     cel.MapType(cel.StringType, texts),
		GuardsScale:         cel.BoolType,
		// See lib/tenant.yaml.
		"rule.quotaKeys": texts,
		// If this is set, every request has a tenant, and each row of rule.tenants is a whole quota with the same keys.
		"rule.usualQuota": table,
		"rule.usualTier":  cel.StringType,
		"rule.tiers":      tables,
		"rule.tenants":    tables,
		// A pattern for the part of a namespace's name under which rule.tenants has it: all of it, or past a thousand
		// tenants its end.
		"rule.tenantKey": cel.StringType,
		// The same for rule.defaultsIn and rule.exceptionsIn.
		"rule.namespaceKey": cel.StringType,
		// See lib/defaults.yaml.
		"rule.defaultLimits":   table,
		"rule.defaultRequests": table,
		"rule.defaultsIn":      table,
		"rule.otherLimits":     tables,
		"rule.otherRequests":   tables,
		// See lib/pod_defaults.yaml.
		"rule.podDefaults":   cel.MapType(cel.StringType, cel.MapType(cel.StringType, cel.DynType)),
		"rule.podDefaultsIn": table,
		// Regular expressions for the namespace: it must match all of the first, and none of the second.
		"rule.patterns":         texts,
		"rule.excludedPatterns": texts,
		"rule.help":             cel.StringType,
		"rule.listedOnly":       cel.BoolType,
		// See lib/exception.yaml.
		"rule.exceptions":     cel.ListType(cel.MapType(cel.StringType, texts)),
		"rule.exceptionsIn":   cel.MapType(cel.StringType, cel.ListType(cel.IntType)),
		"rule.exceptionKeys":  texts,
		"rule.otherwise":      cel.StringType,
		"rule.passing":        texts,
		"rule.leftOut":        texts,
		"rule.onlyContainers": texts,
		"rule.nameSuffixes":   table,
	}
	maps.Copy(types, kindTables())
	return types
}

// ruleFallbacks has, by flat name, the value of each of those that a Constraint may leave out.
func ruleFallbacks() map[string]json.RawMessage {
	none, empty := json.RawMessage("[]"), json.RawMessage("{}")
	fallbacks := map[string]json.RawMessage{
		"rule_patterns": none, "rule_excludedPatterns": none, "rule_exemptUserPrefixes": none, "rule_namespaceKey": json.RawMessage(`".*"`),
		"rule_help": json.RawMessage(`""`), "rule_listedOnly": json.RawMessage("false"), Flat(GuardsScale): json.RawMessage("false"), "rule_usualQuota": empty,

		"rule_defaultLimits": empty, "rule_defaultRequests": empty, "rule_defaultsIn": empty, "rule_otherLimits": empty, "rule_otherRequests": empty,
		"rule_podDefaults": empty, "rule_podDefaultsIn": empty,

		"rule_exceptions": none, "rule_exceptionsIn": empty, "rule_exceptionKeys": none,
		Otherwise: json.RawMessage(`""`), "rule_passing": none, "rule_leftOut": none, "rule_onlyContainers": none, "rule_nameSuffixes": empty,
	}
	for dotted := range kindTables() {
		fallbacks[Flat(dotted)] = empty
	}
	return fallbacks
}

// Patterns lists the flat parameters that the chart fills with regular expressions of its own.
func Patterns() map[string]bool {
	return map[string]bool{"rule_tenantKey": true, "rule_namespaceKey": true}
}
