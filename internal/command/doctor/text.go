package doctor

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/lockstep/lockstep/internal/feature"
)

// WriteText prints the report for a person.
func (r *Report) WriteText(w io.Writer) error {
	var b strings.Builder
	fmt.Fprintf(&b, "Kubernetes  %s\nEngine      %s\n\n", printable(r.Version), r.advice())

	rows := [][]string{{"FEATURE", "SUPPORTED", "SOURCE", "NOTE"}}
	for _, name := range feature.Names() {
		answer, supported := r.Evidence[name], "unknown"
		if answer.Yes() {
			supported = "yes"
		} else if answer.No() {
			supported = "no"
		}
		rows = append(rows, []string{name, supported, string(answer.Source), answer.Note})
	}
	writeTable(&b, rows)

	if r.Release != "" {
		r.writeRules(&b)
	} else if len(r.Gaps) > 0 {
		b.WriteString("\n")
		writeLines(&b, "gap", r.releaseGaps())
	}
	for _, fault := range r.Faults {
		fmt.Fprintf(&b, "FAILED: %s\n", printable(fault))
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func (r *Report) advice() string {
	switch r.Engine {
	case "cel":
		return "cel (ValidatingAdmissionPolicy)"
	case "rego":
		return "rego (Gatekeeper)"
	default:
		return "none: install Gatekeeper, or use Kubernetes 1.30 or later"
	}
}

func (r *Report) writeRules(b *strings.Builder) {
	enforced := 0
	for _, rule := range r.Rules {
		if rule.Enforced {
			enforced++
		}
		fmt.Fprintf(b, "\n%s (%s): %s\n", rule.Rule, rule.Policy, rule.status())
		writeLines(b, "ok ", rule.Checked)
		writeLines(b, "gap", rule.Gaps)
	}
	for _, account := range r.Budgets {
		fmt.Fprintf(b, "\nbudget %s: %s\n", account.Name, account.Summary())
	}
	if len(r.PodDefaults) > 0 {
		b.WriteString("\npodDefaults:\n")
		writeLines(b, "ok ", r.PodDefaults)
	}
	if gaps := r.releaseGaps(); len(gaps) > 0 {
		fmt.Fprintf(b, "\nrelease %s:\n", printable(r.Release))
		writeLines(b, "gap", gaps)
	}
	fmt.Fprintf(b, "\n%d of %d rules enforced in release %s\n", enforced, len(r.Rules), printable(r.Release))
}

func (r RuleReport) status() string {
	switch {
	case !r.Enforced:
		return "NOT ENFORCED"
	case !r.Proved:
		return "enforced, not proved"
	default:
		return "enforced"
	}
}

func (r *Report) releaseGaps() []string {
	faults := sets.New(r.Faults...)
	gaps := slices.DeleteFunc(slices.Clone(r.Gaps), faults.Has)
	if len(r.Uncovered) > 0 {
		gaps = append(gaps, "uncovered: no rule judges the Pods of "+strings.Join(r.Uncovered, ", "))
	}
	return gaps
}

func writeTable(b *strings.Builder, rows [][]string) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			_, _ = io.WriteString(table, printable(cell)+"\t")
		}
		_, _ = io.WriteString(table, "\n")
	}
	_ = table.Flush() // into memory
	for line := range strings.Lines(text.String()) {
		b.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
}

func writeLines(b *strings.Builder, mark string, lines []string) {
	for _, line := range lines {
		fmt.Fprintf(b, "  %s  %s\n", mark, printable(line))
	}
}

// printable keeps what the cluster says from breaking the layout, or driving the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
