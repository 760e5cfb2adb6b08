package chart

import (
	"reflect"
	"slices"
)

func exceptionSchema(policies []Policy) *schema {
	// An empty list could mean nothing or everything.
	some := func(description string, items *schema) *schema {
		list := listOf(description, items)
		list.MinItems = 1
		return list
	}
	name := &schema{Type: one("string"), MinLength: 1}
	params := record("Excuses only what passes by these, merged over the rule's.", map[string]*schema{})
	for _, p := range policies {
		unite(params, parametersSchema(p.Source))
	}
	return record("", map[string]*schema{
		"enabled":     {Type: one("boolean"), Description: "false leaves the exception out."},
		"rules":       some("The rules that it is an exception to.", name),
		"reason":      {Type: one("string"), Pattern: `\S`, Hint: "say why the exception is needed"},
		"namespaces":  some("Only in these namespaces.", namespacePattern()),
		"tiers":       some("Only in these tiers.", name),
		"names":       some("Only these workloads, and what their controllers make.", text(`[^\s*/]+`, 253, "write an object's exact name, without its kind")),
		"labels":      labels("Only objects, or Pod templates, with all of these."),
		"containers":  some("Only these containers.", text(dnsLabel, 0, "write a container's exact name")),
		"validations": some("Only these validations.", name),
		"until": text(`[0-9]{4}-[0-9]{2}-[0-9]{2}([Tt][0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]+)?([Zz]|[-+][0-9]{2}:[0-9]{2}))?`, 0,
			"write a date such as 2027-03-01, or a time such as 2027-03-01T18:00:00Z"),
		"asIs":   {Type: one("boolean"), Description: "true excuses an update only if it leaves alone what the validations read."},
		"params": params,
		"action": choice("This action, if it is weaker than the rule's, in place of a waiver.", "deny", "warn", "audit"),
	})
}

// unite makes a record take another's keys too. A schema cannot follow an exception to its rules' policies, so the
// chart's templates check that each key belongs there.
func unite(into, other *schema) {
	for key, theirs := range other.Properties {
		ours := into.Properties[key]
		theirs.Description = ""
		switch {
		case ours == nil:
			into.Properties[key] = theirs
		case ours.Properties != nil && theirs.Properties != nil:
			unite(ours, theirs)
		case reflect.DeepEqual(ours, theirs), slices.ContainsFunc(ours.AnyOf, func(s *schema) bool { return reflect.DeepEqual(s, theirs) }):
		case ours.AnyOf != nil:
			ours.AnyOf = append(ours.AnyOf, theirs)
		default:
			into.Properties[key] = &schema{AnyOf: []*schema{ours, theirs}, Hint: "write it as in the rule's own params"}
		}
	}
}
