package generator

import (
	"fmt"
	"slices"

	"github.com/lockstep/lockstep/generator/internal/backend/tocel"
	"github.com/lockstep/lockstep/generator/internal/chart"
	"github.com/lockstep/lockstep/generator/internal/mutants"
	"github.com/lockstep/lockstep/generator/internal/source/link"
	"github.com/lockstep/lockstep/generator/internal/source/policy"
	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// Mutant is a policy with one deliberate mistake, such as a flipped comparison. Its cases should notice.
type Mutant struct {
	// ID names the expression and the change. It starts with lib/ where the expression is shared CEL.
	ID string
	// Position is file:line:col of the change.
	Position string

	policy *policy.Policy
	set    *Set
}

// Mutants lists the mutants of a policy, those of the shared CEL that it uses among them.
func (s *Set) Mutants(name string) ([]Mutant, error) {
	i := slices.IndexFunc(s.policies, func(p *policy.Policy) bool { return p.Name == name })
	if i < 0 {
		return nil, fmt.Errorf("unknown policy %q", name)
	}
	all, err := mutants.All(s.policies[i])
	mutants := make([]Mutant, len(all))
	for i, m := range all {
		mutants[i] = Mutant{ID: m.ID, Position: m.Pos.String(), policy: m.Policy, set: s}
	}
	return mutants, err
}

// Charts gives charts with the mutant, and with the named other policies as they are. They render only
// ValidatingAdmissionPolicies. Those of a mutant that is not well typed do not compile.
func (m Mutant) Charts(others ...string) (map[string][]byte, error) {
	var built []chart.Policy
	for _, p := range m.set.policies {
		if p.Name == m.policy.Name {
			p = m.policy
		} else if !slices.Contains(others, p.Name) {
			continue
		}
		linked, err := link.Link(p)
		if err != nil {
			return nil, err
		}
		lowered := tocel.IllTyped(linked)
		if checked, err := program.Check(linked.Program()); err == nil {
			if lowered, err = tocel.LowerGeneric(linked, checked); err != nil {
				return nil, err
			}
		}
		built = append(built, chart.Policy{Policy: linked, CEL: lowered})
	}
	return chart.Files(built)
}
