package crd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/lockstep/lockstep/internal/render"
)

// Comparison is how a stored CRD carries one rule.
type Comparison struct {
	// Messages are those of the rule's guards in the CRD. With none, it does not carry the rule.
	Messages []string
	// Difference says where the CRD is not as Add would leave it, or is empty.
	Difference string
	// Possible is whether Add would give the CRD a guard for the rule.
	Possible bool
}

// Compare holds a rule against each version that a CRD serves.
func (g Guards) Compare(name string, definition *apiextensionsv1.CustomResourceDefinition) Comparison {
	var c Comparison
	for _, version := range definition.Spec.Versions {
		if !version.Served || version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
			continue
		}
		var stored []apiextensionsv1.ValidationRule
		for _, rule := range version.Schema.OpenAPIV3Schema.XValidations {
			if text, marked := strings.CutSuffix(rule.Rule, mark); marked && strings.HasPrefix(rule.Message, name+": ") {
				rule.Rule = text
				stored, c.Messages = append(stored, rule), append(c.Messages, rule.Message)
			}
		}
		wanted, err := g.compile(g.rule(name), version.Schema.OpenAPIV3Schema)
		c.Possible = c.Possible || err == nil
		switch {
		case err != nil:
			c.Difference = fmt.Sprintf("version %s cannot carry the rule: %v", version.Name, err)
		case len(stored) == 0:
			c.Difference = fmt.Sprintf("version %s has no guard", version.Name)
		case !slices.Equal(stored, wanted):
			c.Difference = fmt.Sprintf("version %s has another guard", version.Name)
		}
	}
	return c
}

// rule reads the values themselves for a caller that gives no Rules.
func (g Guards) rule(name string) render.Rule {
	if i := slices.IndexFunc(g.Rules, func(r render.Rule) bool { return r.Name == name }); i >= 0 {
		return g.Rules[i]
	}
	given := g.Values.Rules[name]
	return render.Rule{
		Name: name, Action: cmp.Or(g.Values.ActionOverride, given.Action, "deny"), Labels: given.Match.Labels,
		Everywhere: len(given.Match.Tiers)+len(given.Match.Namespaces) == 0, Exempt: render.Exempt(given.Exempt),
	}
}
