package doctor

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/lockstep/lockstep/internal/feature"
)

// WriteText prints the report for a person.
func (r *Report) WriteText(w io.Writer) error {
	var b strings.Builder
	fmt.Fprintf(&b, "Kubernetes  %s\nEngine      %s\n\n", printable(r.Version), r.advice())

	var features strings.Builder
	table := tabwriter.NewWriter(&features, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "FEATURE\tSUPPORTED\tSOURCE\tNOTE")
	for _, name := range feature.Names() {
		answer, supported := r.Evidence[name], "unknown"
		if answer.Yes() {
			supported = "yes"
		} else if answer.No() {
			supported = "no"
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", name, supported, answer.Source, printable(answer.Note))
	}
	_ = table.Flush() // into memory
	for line := range strings.Lines(features.String()) {
		b.WriteString(strings.TrimRight(line, " \n") + "\n")
	}

	if r.Release != "" {
		r.writeRules(&b)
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
		status := "NOT ENFORCED"
		if rule.Enforced {
			enforced++
			if status = "enforced"; !rule.Proved {
				status += ", not proved"
			}
		}
		fmt.Fprintf(b, "\n%s (%s): %s\n", rule.Rule, rule.Policy, status)
		writeLines(b, "ok ", rule.Checked)
		writeLines(b, "gap", rule.Gaps)
	}
	if len(r.Gaps) > 0 {
		fmt.Fprintf(b, "\nrelease %s:\n", printable(r.Release))
		writeLines(b, "gap", r.Gaps)
	}
	fmt.Fprintf(b, "\n%d of %d rules enforced in release %s\n", enforced, len(r.Rules), printable(r.Release))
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
