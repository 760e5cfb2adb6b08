package generator

import (
	"sync"

	"github.com/lockstep/lockstep/charts"
	"github.com/lockstep/lockstep/generator/internal/backend/tocel"
	"github.com/lockstep/lockstep/generator/internal/backend/torego"
	"github.com/lockstep/lockstep/generator/internal/chart"
	"github.com/lockstep/lockstep/generator/internal/source/link"
	"github.com/lockstep/lockstep/generator/internal/source/lint"
	"github.com/lockstep/lockstep/generator/internal/source/policy"
	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/diag"
)

func buildCharts(policies []*policy.Policy, compile func(*policy.Policy) (chart.Policy, error)) (map[string][]byte, error) {
	built := make([]chart.Policy, len(policies))
	errs := make([]error, len(policies))
	var group sync.WaitGroup
	for i, p := range policies {
		group.Go(func() { built[i], errs[i] = compile(p) })
	}
	group.Wait()
	var problems diag.List
	for _, err := range errs {
		problems.Merge(err)
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return chart.Files(built)
}

// compiled builds a policy, unless this program holds its compiled files.
func compiled(p *policy.Policy, wantsRego bool) (chart.Policy, error) {
	if p.Compiled {
		return chart.Read(charts.FS(), p, wantsRego)
	}
	return build(p)
}

// build takes one policy through every phase. It is always compiled to Rego too, so that it is never accepted for one
// engine and refused for the other.
func build(p *policy.Policy) (out chart.Policy, err error) {
	if out.Policy, err = link.Link(p); err != nil {
		return out, err
	}
	checked, err := program.Check(out.Program())
	if err != nil {
		return out, err
	}
	// This comes before the phases that follow each call, since it refuses calls that multiply without end.
	if out.CEL, err = tocel.Lower(out.Policy, checked); err != nil {
		return out, err
	}
	problems := verify(out, checked)
	out.Rego, err = torego.Compile(checked)
	// A fault in the compiler then shows here, and not at the install. The shipped policies have their cases.
	if problems.Merge(err); err == nil && !p.Shipped {
		if err := out.Rego.Verify(); err != nil {
			problems.Add(p.Pos, err.Error(), "")
		}
	}
	return out, problems.Err()
}

// verify finds the faults that leave a policy well typed.
func verify(p chart.Policy, checked *program.Checked) diag.List {
	var problems diag.List
	problems.Merge(chart.CheckDefaults(p.Source))
	problems.Merge(lint.Fields(p.Source, checked))
	problems.Merge(lint.Sums(checked))
	generic, err := tocel.LowerGeneric(p.Policy, checked)
	if problems.Merge(err); err != nil {
		return problems
	}
	lowered, err := program.Check(generic.Program(p.Policy))
	if problems.Merge(err); err == nil {
		problems.Merge(lint.Cost(lowered))
	}
	return problems
}
