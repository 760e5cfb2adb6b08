// Package page writes the manual's pages that come from the sources: one for each policy, and one for the shared CEL.
package page

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/lockstep/lockstep/generator/internal/source/policy"
	"github.com/lockstep/lockstep/internal/filetree"
)

// Policy is a policy's page.
func Policy(p *policy.Policy) []byte {
	out := start(p.Name)
	fmt.Fprintf(out, "%s\n\nIt judges %s.\n", p.Description, judged(p))
	for _, feature := range p.Features {
		fmt.Fprintf(out, "It needs the cluster feature `%s`%s.\n", feature.Name, prefixed(" if `", feature.When, "` is set"))
	}

	out.WriteString("\n## Parameters\n\n")
	if len(p.Parameters) == 0 {
		out.WriteString("None.\n")
	} else {
		header(out, "Name", "Type", "Default", "Meaning")
	}
	for _, parameter := range p.Parameters {
		row(out, code(parameter.Name()), typeOf(parameter.Schema), cmp.Or(code(string(parameter.DefaultJSON)), "required"), parameter.Description)
	}
	if len(p.Ascending) > 0 {
		out.WriteString("\nValues must keep these orders, or the install fails:\n\n")
	}
	for _, chain := range p.Ascending {
		fmt.Fprintf(out, "- `%s`\n", strings.Join(chain, "` ≤ `"))
	}

	out.WriteString("\n## Validations\n\n")
	header(out, "ID", "Applies", "By container", "Passes when")
	for _, v := range p.Validations {
		row(out, code(v.ID), cmp.Or(prefixed("with `", v.When, "`"), "always"), map[bool]string{true: "yes"}[v.Container != nil], v.Description)
	}
	if p.JudgesWorkloads() {
		row(out, "`readable`", "to custom kinds", "", "The Pod template is well formed.")
	}
	out.WriteString(prefixed("\n", p.Documentation, "\n"))
	return out.Bytes()
}

// Library is the page of the shared CEL.
func Library(library policy.Scope) []byte {
	out := start("Shared CEL")
	out.WriteString("Every policy can use these. Their source is in [policies/lib](../../policies/lib).\n\n## Variables\n\n")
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

func judged(p *policy.Policy) string {
	var parts []string
	const workloads = "Pods, Deployments, ReplicaSets, StatefulSets, DaemonSets, ReplicationControllers, Jobs, CronJobs and a rule's custom workload kinds"
	kinds := map[policy.Kinds]string{
		policy.Workloads:           workloads,
		policy.ScalableWorkloads:   workloads + ", with their `/scale`",
		policy.WorkloadsOrFromRule: workloads + ", or the other kinds in its `match.kinds`",
		policy.FromRule:            "the kinds in a rule's `match.kinds`",
	}[p.Kinds]
	if kinds != "" {
		parts = append(parts, strings.Join(p.Operations, " and ")+" of "+kinds)
	}
	for _, r := range p.Resources {
		parts = append(parts, strings.Join(r.Operations, " and ")+" of "+code(r.Resource))
	}
	return strings.Join(parts, "; ")
}

func typeOf(s policy.Schema) string {
	name := cmp.Or(map[policy.Type]string{
		policy.Resources:  "resource: quantity",
		policy.Ratios:     "resource: number",
		policy.Patterns:   "label key: pattern",
		policy.PortRange:  "port or range",
		policy.Map:        "string: string",
		policy.LabelKey:   "label key",
		policy.LabelValue: "label value",
	}[s.Type], string(s.Type))
	switch {
	case s.Type == policy.Array:
		return "list of " + typeOf(*s.Items)
	case len(s.Enum) > 0:
		return code(strings.Join(s.Enum, "`, `"))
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
