// Package page writes the manual's pages that come from the sources: one for each policy, and one for the shared CEL.
package page

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/generator/internal/source/policy"
	"github.com/lockstep/lockstep/internal/filetree"
)

// Policy is a policy's page.
func Policy(p *policy.Policy) []byte {
	out := start(p.Name)
	example, details := cutExample(p.Documentation)
	out.WriteString(p.Description + "\n" + prefixed("\n", example, "\n"))
	parameters(out, p)
	validations(out, p)
	out.WriteString("\n## What it judges\n\n" + judged(p))
	for _, feature := range p.Features {
		fmt.Fprintf(out, "\nThe cluster needs the feature `%s`%s. `lockstep doctor` shows whether yours has it.\n",
			feature.Name, prefixed(" if `", feature.When, "` is set"))
	}
	out.WriteString(prefixed("\n", details, "\n"))
	return out.Bytes()
}

// cutExample takes off the documentation's first section if that is its example, with which the page should start.
func cutExample(documentation string) (example, details string) {
	if !strings.HasPrefix(documentation, "## Example\n") {
		return "", documentation
	}
	example, details, _ = strings.Cut(documentation, "\n\n## ")
	return example, prefixed("## ", details, "")
}

func parameters(out *bytes.Buffer, p *policy.Policy) {
	out.WriteString("\n## Parameters\n\n")
	if len(p.Parameters) == 0 {
		out.WriteString("The policy has no parameters.\n")
		return
	}
	out.WriteString("A rule sets these under `params`.\n\n")
	header(out, "Name", "Type", "Default", "Meaning")
	for _, parameter := range p.Parameters {
		row(out, code(parameter.Name()), typeOf(parameter.Schema), defaultOf(parameter), parameter.Description)
	}
	if len(p.Ascending) > 0 {
		out.WriteString("\nThe values are refused unless they keep these orders:\n\n")
	}
	for _, chain := range p.Ascending {
		fmt.Fprintf(out, "- `%s`\n", strings.Join(chain, "` ≤ `"))
	}
}

func defaultOf(parameter policy.Parameter) string {
	// The largest integer that values can hold stands for a bound that is not set.
	const largest = "9007199254740991"
	if strings.TrimPrefix(string(parameter.DefaultJSON), "-") == largest {
		return "no bound"
	}
	return cmp.Or(code(string(parameter.DefaultJSON)), "required")
}

func validations(out *bytes.Buffer, p *policy.Policy) {
	out.WriteString("\n## Validations\n\nAn object must pass each validation that applies. An exception can name them by their IDs.\n\n")
	header(out, "ID", "It applies", "It passes when")
	var byContainer []string
	for _, v := range p.Validations {
		row(out, code(v.ID), cmp.Or(prefixed("if `", v.When, "` is set"), "always"), cmp.Or(v.Description, "Its expression is true."))
		if v.Container != nil {
			byContainer = append(byContainer, code(v.ID))
		}
	}
	if p.JudgesWorkloads() {
		row(out, "`readable`", "to custom kinds", "The Pod template is well formed.")
	}
	out.WriteString(prefixed("\nAn exception with `containers` can excuse single containers from ", list(byContainer), ".\n"))
}

// Library is the page of the shared CEL.
func Library(library policy.Scope) []byte {
	out := start("Shared CEL")
	out.WriteString("Every policy can use these variables and functions in its expressions. They find the Pod template and the containers in any " +
		"workload kind, and give the values that a Pod will have once its namespace's defaults apply. A parameter named `c` is a container, " +
		"such as an entry of `variables.containers`. The source is in [policies/lib](../../policies/lib).\n\n## Variables\n\n")
	header(out, "Variable", "Meaning")
	for _, v := range library.Variables {
		if !v.Private {
			row(out, code("variables."+v.Name), v.Doc)
		}
	}
	out.WriteString("\n## Functions\n\n")
	header(out, "Function", "Result")
	for _, f := range library.Functions {
		if !f.Private {
			row(out, code(f.Name+"("+strings.Join(f.Params, ", ")+")"), f.Doc)
		}
	}
	return out.Bytes()
}

func start(title string) *bytes.Buffer {
	return bytes.NewBufferString("<!-- " + filetree.Marker + " -->\n\n# " + title + "\n\n")
}

// judged says in sentences which requests a policy judges.
func judged(p *policy.Policy) string {
	const workloads = "Pods, Deployments, ReplicaSets, StatefulSets, DaemonSets, ReplicationControllers, Jobs, CronJobs and the custom kinds under `workloads`"
	kinds := map[policy.Kinds]string{
		policy.Workloads:           workloads,
		policy.ScalableWorkloads:   workloads + ", and requests to their `/scale`",
		policy.WorkloadsOrFromRule: workloads + ". If its `match.kinds` lists other kinds, it judges those instead",
		policy.FromRule:            "the kinds that it lists in `match.kinds`",
	}[p.Kinds]
	var sentences []string
	if kinds != "" {
		sentences = append(sentences, list(p.Operations)+" requests for "+kinds)
	}
	var order []string
	names := map[string][]string{}
	for _, r := range p.Resources {
		operations, name := list(r.Operations), r.Kind
		if strings.Contains(r.Resource, "/") || name == "" {
			name = r.Resource
		}
		if names[operations] == nil {
			order = append(order, operations)
		}
		if !slices.Contains(names[operations], code(name)) {
			names[operations] = append(names[operations], code(name))
		}
	}
	for _, operations := range order {
		sentences = append(sentences, operations+" requests for "+list(names[operations]))
	}
	return "A rule judges " + strings.Join(sentences, ". It also judges ") + ".\n"
}

// list joins words as a sentence does.
func list(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

func typeOf(s policy.Schema) string {
	name := cmp.Or(map[policy.Type]string{
		policy.Resources:  "map from resources to quantities",
		policy.Ratios:     "map from resources to numbers",
		policy.Patterns:   "map from label keys to regular expressions",
		policy.PortRange:  "port or range",
		policy.Map:        "map from strings to strings",
		policy.LabelKey:   "label key",
		policy.LabelValue: "label value",
	}[s.Type], string(s.Type))
	switch {
	case s.Type == policy.Array:
		return "list (" + typeOf(*s.Items) + ")"
	case len(s.Enum) > 0:
		return "one of " + code(strings.Join(s.Enum, "`, `"))
	default:
		return name + prefixed(", at least ", s.Minimum, "") + prefixed(", at most ", s.Maximum, "")
	}
}

func header(out *bytes.Buffer, names ...string) {
	row(out, names...)
	out.WriteString(strings.Repeat("| --- ", len(names)) + "|\n")
}

func row(out *bytes.Buffer, cells ...string) {
	for _, cell := range cells {
		out.WriteString("| " + strings.ReplaceAll(strings.Join(strings.Fields(cell), " "), "|", `\|`) + " ")
	}
	out.WriteString("|\n")
}

func code(text string) string { return prefixed("`", text, "`") }

// prefixed is text between before and after, or nothing if there is no text.
func prefixed(before, text, after string) string {
	if text == "" {
		return ""
	}
	return before + text + after
}
