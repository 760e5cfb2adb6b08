package link

import (
	"slices"

	"github.com/google/cel-go/common/ast"

	"github.com/lockstep/lockstep/generator/internal/source/policy"
	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// readable is the ID of the validation that refuses a custom kind's Pod template if it is not well formed. The other
// validations can then take it for what the API server would have validated.
const readable = "readable"

func needsReadable(p *policy.Policy) bool {
	return p.JudgesWorkloads() && !slices.ContainsFunc(p.Validations, func(v policy.Validation) bool { return v.ID == readable })
}

// readable gives that validation, for as much of the template as the others read, and the test that it refuses an object.
func (l *linker) readable(others []parts) (check parts, refused program.Expr) {
	faults, judges := "variables.shapeFaults", "variables.podSpec"
	if l.anyReads(others, func(node ast.Expr) bool { return node.AsCall().FunctionName() == "quantity" }) {
		faults += " + variables.quantityFaults"
	}
	if l.anyReads(others, func(node ast.Expr) bool { n, _ := nameIn(node); return n == l.sharedVariable("replicas") }) {
		// Only an update that spoils a good count changes the second value. One that mends a bad count may be the stop.
		faults, judges = faults+" + variables.replicaFaults", "[variables.podSpec, dyn(variables.replicasReadable && variables.old_replicasReadable)]"
	}
	found := l.define("template_faults", "", l.shared(faults), program.Origin{Inline: true})
	const message = "the Pod template is not well formed"
	check = parts{
		Validation: policy.Validation{ID: readable, When: "rule.podTemplates", Description: "A custom kind's Pod template is well formed.", Message: message},
		word:       readable, test: l.fill("size(_0) == 0", found), message: new(l.fill("'"+message+": ' + _0[0]", found)), judges: new(l.shared(judges)),
	}
	id := program.Quote(readable)
	refused = l.fill("_0 && size(_1) > 0 && _2", l.shared("size(params.rule.podTemplates) > 0"), found, l.shared("!isExcused("+id+") && !(hasAsIs() && isExcusedAsIs("+id+"))"))
	return check, l.define("is_unreadable", "", refused, program.Origin{Inline: true})
}

// resources adds, to the policy's own, the subresources through which a running Pod can change in what the policy reads.
func (l *linker) resources(validations []parts) []policy.Resource {
	all := slices.Clone(l.policy.Resources)
	add := func(resource string) {
		if !slices.ContainsFunc(all, func(r policy.Resource) bool { return r.Resource == resource }) {
			all = append(all, policy.Resource{Resource: resource, Kind: "Pod", Operations: []string{"UPDATE"}})
		}
	}
	judges := func(operation string) bool {
		return l.policy.JudgesWorkloads() && slices.Contains(l.policy.Operations, operation)
	}
	// From Kubernetes 1.38, this takes any update of a Pod, and can also create containers and volumes in it.
	if judges("CREATE") || judges("UPDATE") {
		add("pods/dynamic")
	}
	for _, way := range []struct{ field, resource string }{{"resources", "pods/resize"}, {"ephemeralContainers", "pods/ephemeralcontainers"}} {
		if judges("UPDATE") && l.anyReads(validations, func(node ast.Expr) bool { return isField(node, way.field) }) {
			add(way.resource)
		}
	}
	return all
}

// anyReads reports whether a node that passes the test has a part in any verdict.
func (l *linker) anyReads(validations []parts, test func(ast.Expr) bool) bool {
	skip := l.aboutTheRequest()
	return slices.ContainsFunc(validations, func(v parts) bool {
		return slices.ContainsFunc(v.deciding(), func(e program.Expr) bool { return l.reaches(e, test, skip...) })
	})
}

// isField reports whether a node selects that field, or spells its name.
func isField(node ast.Expr, field string) bool {
	return node.AsSelect().FieldName() == field || node.Kind() == ast.LiteralKind && node.AsLiteral().Value() == field
}
