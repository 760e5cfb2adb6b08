package diff

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/command/report"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/harness/cases"
)

// Formats lists what Format takes, the default first.
func Formats() []string { return []string{"text", "markdown", "json"} }

// Format writes the report.
func (r *Report) Format(format string) ([]byte, error) {
	if format == "json" {
		data, err := json.MarshalIndent(r, "", "  ")
		return append(data, '\n'), err
	}
	var out strings.Builder
	if format == "markdown" {
		r.markdown(&out)
	} else {
		r.text(&out)
	}
	return []byte(out.String()), nil
}

func (r *Report) text(out *strings.Builder) {
	for _, c := range r.Changes {
		fmt.Fprintf(out, "%s: %s\n", c.title(), c.effect())
		for _, line := range c.lines() {
			fmt.Fprintf(out, "  %s\n", report.Plain(line))
		}
		for i, v := range c.Verdicts {
			fmt.Fprintf(out, "  %s\n", report.Plain(v.sentence(c.Witnesses[i])))
			for line := range strings.Lines(v.manifest(c.Witnesses[i])) {
				out.WriteString("    " + line)
			}
		}
		out.WriteString("\n")
	}
	for _, note := range r.Notes {
		fmt.Fprintln(out, report.Plain(note))
	}
	fmt.Fprintln(out, r.total())
}

func (r *Report) markdown(out *strings.Builder) {
	fmt.Fprintf(out, "**%s**\n", r.total())
	for _, note := range r.Notes {
		fmt.Fprintf(out, "\n%s\n", inert(note))
	}
	for _, c := range r.Changes {
		fmt.Fprintf(out, "\n### %s: %s\n\n", inert(c.title()), c.effect())
		for _, line := range c.lines() {
			fmt.Fprintf(out, "- %s\n", inert(line))
		}
		for i, v := range c.Verdicts {
			manifest := v.manifest(c.Witnesses[i])
			fence := max("```", backticksFor(manifest))
			fmt.Fprintf(out, "\n%s\n\n<details><summary>The object</summary>\n\n%syaml\n%s%s\n\n</details>\n", inert(v.sentence(c.Witnesses[i])), fence, manifest, fence)
		}
	}
}

func (c Change) title() string {
	if c.Rule != "" {
		return "Rule " + c.Rule
	}
	return map[string]string{
		"quota": "Quotas", "containerDefaults": "Container defaults", "podDefaults": "Pod defaults", "networkPolicy": "Network policies",
		"budgets": "Budgets", "workloads": "Workloads", "settings": "Settings",
	}[c.Subject]
}

func (c Change) effect() string {
	return cmp.Or(map[string]string{chartmeta.Both: "tightens and loosens", Unknown: "direction unknown"}[c.Direction], c.Direction)
}

func (r *Report) total() string {
	counts := map[string]int{}
	for _, c := range r.Changes {
		counts[c.Direction]++
	}
	var parts []string
	for _, words := range []struct{ direction, one, many string }{
		{chartmeta.Loosens, "change loosens", "changes loosen"},
		{chartmeta.Tightens, "change tightens", "changes tighten"},
		{chartmeta.Both, "change goes both ways", "changes go both ways"},
		{Unknown, "change has an unknown direction", "changes have an unknown direction"},
	} {
		if n := counts[words.direction]; n == 1 {
			parts = append(parts, "1 "+words.one)
		} else if n > 1 {
			parts = append(parts, fmt.Sprintf("%d %s", n, words.many))
		}
	}
	return cmp.Or(some(parts), "Nothing changes") + "."
}

func (v Verdict) sentence(object *unstructured.Unstructured) string {
	words := "This " + object.GetKind()
	if v.OldObject != nil {
		words = "This update of a " + object.GetKind()
	}
	for _, circumstance := range [][2]string{
		{"to its subresource ", v.Subresource}, {"by the user ", v.User}, {"by a member of ", v.Group},
		{"in a namespace labelled ", labels.Set(v.NamespaceLabels).String()},
	} {
		if circumstance[1] != "" {
			words += ", " + circumstance[0] + circumstance[1]
		}
	}
	if !v.Time.IsZero() {
		words += ", at " + v.Time.Format(time.RFC3339)
	}
	if strings.Contains(words, ",") {
		words += ","
	}
	fate := map[string]string{cases.Allow: "admitted", engine.Audit: "admitted and audited", engine.Warn: "admitted with a warning", engine.Deny: "refused"}
	words += fmt.Sprintf(" was %s, and is now %s.", fate[v.Before], fate[v.After])
	if v.AlsoRefusedBy != nil {
		words += " Where this rule lets it pass, it is refused by " + some(v.AlsoRefusedBy) + "."
	}
	return words
}

// manifest is the witness as YAML, under its message.
func (v Verdict) manifest(object *unstructured.Unstructured) string {
	asYAML := func(object *unstructured.Unstructured) string {
		data, _ := yaml.Marshal(object) // the engine has read it as JSON
		return string(data)
	}
	manifest := "# " + report.Plain(v.Message) + "\n" + asYAML(object)
	if v.OldObject != nil {
		manifest += "---\n# The object before the update.\n" + asYAML(v.OldObject)
	}
	return manifest
}

var (
	// harmless matches a word that Markdown, and a forge's links and mentions, leave as it is.
	harmless  = regexp.MustCompile(`^[("]*-?[\pL\pN]+([-./'][\pL\pN]+)*"?$|^$`)
	backticks = regexp.MustCompile("`+")
)

// inert puts each word that could be more than text in a code span.
func inert(sentence string) string {
	return strings.Join(each(strings.Split(report.Plain(sentence), " "), func(word string) string {
		stem := strings.TrimRight(word, ".,;:)")
		if harmless.MatchString(stem) && !strings.Contains(strings.ToLower(stem), "www.") {
			return word
		}
		fence, gap := backticksFor(stem), ""
		if fence != "`" {
			gap = " "
		}
		return fence + gap + stem + gap + fence + word[len(stem):]
	}), " ")
}

// backticksFor is longer than any run of them in the text.
func backticksFor(text string) string {
	longest := ""
	for _, run := range backticks.FindAllString(text, -1) {
		longest = max(longest, run)
	}
	return longest + "`"
}
