package torego

import (
	"fmt"

	"github.com/lockstep/lockstep/generator/internal/source/link"
	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// otherwise ends the template of a policy that takes exceptions. An exception with other parameters has a Constraint of
// its own, which must refuse nothing that the rule admits without it. The chart's _overrides.tpl has the same for a VAP.
const otherwise = `violation[result]{result:=%[1]s[_];not %[2]s}
%[2]s{other:=json.unmarshal(input.parameters.%[4]s);passing:=[i|some i;%[3]s(other.rivals[i])];%[3]s(object.union(other.rule,{"rule_passing":passing}))}
%[3]s(changes){changed:=object.union(input.parameters,changes);count(%[1]s)==0 with input.parameters as changed}
`

// violations names the set that the verdicts go to, and gives any Rego that must follow to make violations of those.
func (m *module) violations(p *program.Program) (set, ending string) {
	if p.Fallbacks[link.Otherwise] == nil {
		return "violation", ""
	}
	set = m.names.rule("findings")
	return set, fmt.Sprintf(otherwise, set, m.names.rule("admitted_otherwise"), m.names.rule("passes_with"), link.Otherwise)
}
