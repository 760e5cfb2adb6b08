package runner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/harness/cases"
)

// Outcome is what the engines made of one step.
type Outcome struct {
	Case, Title string
	Step        cases.Step
	CEL, Rego   []engine.Violation
}

// Meets says whether the violations are exactly those that the step expects. The verdict follows from them.
func Meets(step cases.Step, violations []engine.Violation) bool {
	left := slices.Clone(violations)
	for _, expected := range step.Violations {
		i := slices.IndexFunc(left, expected.Matches)
		if i < 0 {
			return false
		}
		left = slices.Delete(left, i, i+1)
	}
	return len(left) == 0
}

// Failure says what went wrong, over several lines, or is empty if nothing did.
func (o Outcome) Failure() string {
	agree := engine.Agree(o.CEL, o.Rego)
	if agree && Meets(o.Step, o.CEL) {
		return ""
	}
	expected := make([]engine.Violation, len(o.Step.Violations))
	for i, e := range o.Step.Violations {
		expected[i] = engine.Violation{Rule: e.Rule, Validation: e.Validation, Action: e.Action, Message: e.Message, Errored: e.Errored}
	}
	if agree {
		return describe("expected", expected) + describe("both", o.CEL)
	}
	return "the engines disagree\n" + describe("expected", expected) + describe("cel", o.CEL) + describe("rego", o.Rego)
}

func describe(who string, violations []engine.Violation) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%-9s %s\n", who+":", cases.Verdict(violations))
	for _, v := range violations {
		what := v.Action
		if v.Errored {
			what += ", error"
		}
		// An error quotes its expression, line breaks and all.
		message := strings.ReplaceAll(cmp.Or(v.Message, v.Rule+": ..."), "\n", " ")
		fmt.Fprintf(&text, "%10s%s (%s) %s\n", "", cmp.Or(v.Validation, "-"), what, message)
	}
	return text.String()
}
