package link

import (
	"slices"
	"strings"

	"github.com/lockstep/lockstep/generator/internal/source/celtext"
	"github.com/lockstep/lockstep/generator/internal/source/policy"
	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/diag"
)

// Validation passes if the policy is skipped, or if Passes, Unchanged or Excused holds.
type Validation struct {
	ID string
	// When is a flat parameter. If that is empty, false or Off, the validation is left out.
	When, Off string
	// Passes reads the variable that holds the author's expression.
	Passes program.Expr
	// Unchanged and Excused are CEL tests. Unchanged may be empty.
	Unchanged, Excused string
	// ByContainer says that an exception can excuse single containers.
	ByContainer bool
	Message     string
	MessageExpr *program.Expr
	// Offenders is a CEL string that lists all that fails, as package chartmeta describes. It may be nil.
	Offenders *program.Expr
}

// Word is the ID as part of an identifier.
func (v Validation) Word() string { return strings.ReplaceAll(v.ID, "-", "_") }

func (l *linker) validation(v policy.Validation) Validation {
	out := Validation{ID: v.ID, When: Flat(v.When), Message: v.Message, ByContainer: v.Container != nil}
	if parameter, found := l.policy.Parameter(v.When); found {
		out.Off = parameter.Off
	}
	here := func(text string) program.Expr {
		return program.Expr{Text: text, At: func(int) diag.Pos { return v.Expression.Pos(0) }}
	}
	var test program.Expr
	if v.ForEach == nil {
		if test = l.resolve(v.Expression, l.own); v.Shortcut {
			test = l.withShortcut("shortcut_"+out.Word(), test)
		}
		if v.MessageExpression != nil {
			out.MessageExpr = new(l.resolve(*v.MessageExpression, l.own))
		}
		if v.Field != nil {
			out.Offenders = new(offender(here("''"), l.resolve(*v.Field, l.own), here("''")))
		}
	} else {
		name := "problems_" + out.Word()
		problems, offenders := l.forEach(v, here)
		l.add(Definition{Function: program.Function{Name: name, Expr: problems}})
		test, out.Offenders = here("size(variables."+name+") == 0"), &offenders
		out.MessageExpr = new(here("variables." + name + strings.Repeat("[0]", len(v.ForEach))))
	}
	l.add(Definition{Function: program.Function{Name: "passes_" + out.Word(), Doc: v.Description, Expr: test, Origin: program.Origin{Inline: true}}})
	out.Passes = l.use(here("variables.passes_" + out.Word()))
	if v.Judges != nil {
		out.Unchanged = l.use(l.generated(l.unchanged("judged_by_"+out.Word(), *v.Judges))).Text
	}
	out.Excused = l.use(l.shared("isExcused(" + celtext.Quote(v.ID) + ")")).Text
	for _, e := range []*program.Expr{out.MessageExpr, out.Offenders} {
		if e != nil {
			l.use(*e)
		}
	}
	return out
}

// forEach gives the messages of all that fails, in lists nested as the loops are, and the same as Offenders.
func (l *linker) forEach(v policy.Validation, here func(string) program.Expr) (problems, offenders program.Expr) {
	var names []string
	for _, loop := range v.ForEach {
		if slices.Contains(reserved(), loop.Name) {
			l.problems.Add(loop.Expr.Pos(0), celtext.Quote(loop.Name)+" cannot name a loop's variable", "choose a name that is not in use")
		}
		names = append(names, loop.Name)
	}
	resolved := func(e *program.Expr, otherwise string) program.Expr {
		if e == nil {
			return here(otherwise)
		}
		return l.resolve(*e, l.own)
	}
	container, message := resolved(v.Container, "''"), celtext.Format("string(%s)", resolved(v.MessageExpression, celtext.Quote(v.Message)))
	fails := celtext.Format("!(%s)", l.resolve(v.Expression, l.own))
	if v.Container != nil {
		// The test in front keeps the container's name out of a rule that has no use for it.
		excused := l.shared("excusesContainers() && isExcusedContainer(" + celtext.Quote(v.ID) + ", ")
		fails = celtext.Format("%s && !(%s %s))", fails, excused, container)
	}
	const join = ".join('" + chartmeta.NextOffenderEscape + "')"
	for i, loop := range slices.Backward(v.ForEach) {
		over := l.resolve(loop.Expr, l.own)
		if i == len(v.ForEach)-1 {
			each := "(%s).map(" + names[i] + ", %s, %s)"
			problems = celtext.Format(each, over, fails, message)
			offenders = celtext.Format(each+join, over, fails, offender(container, resolved(v.Field, "[]"), message))
		} else {
			each := "(%s).map(" + names[i] + ", %s)"
			problems = celtext.Format(each+".filter(found, size(found) > 0)", over, problems)
			offenders = celtext.Format(each+join, over, offenders)
		}
	}
	return problems, offenders
}

func offender(container, field, message program.Expr) program.Expr {
	return celtext.Format("([string(%s), %s] + (%s).map(step, string(step))).join('"+chartmeta.NextPartEscape+"')", container, message, field)
}
