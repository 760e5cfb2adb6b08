// Package policy reads policy sources: a folder of NAME/policy.yaml, and the shared CEL in lib/. It checks their shape,
// and leaves their CEL as text that knows its place in the file.
package policy

import (
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/workload"
)

// Kinds says which kinds a policy judges besides its Resources.
type Kinds string

// Workloads are the eight built-in kinds and a rule's custom ones; ScalableWorkloads adds their /scale. FromRule is
// whatever a rule's match.kinds lists. WorkloadsOrFromRule is FromRule for a rule that lists a kind with no Pod template.
const (
	Workloads           Kinds = "workloads"
	ScalableWorkloads   Kinds = "scalableWorkloads"
	FromRule            Kinds = "fromRule"
	WorkloadsOrFromRule Kinds = "workloadsOrFromRule"
)

// Policy is one policy.yaml.
type Policy struct {
	Name        string
	Pos         diag.Pos
	Description string
	// Documentation is Markdown for the policy's page.
	Documentation string
	// Folder holds policy.yaml and the files beside it. Dir is its name in messages.
	Folder fs.FS
	Dir    string
	// Shipped and Compiled are those of its Root.
	Shipped, Compiled bool

	Kinds Kinds
	// Operations are those judged on Kinds. For a Pod, PodOperations count in their place if there are any.
	Operations, PodOperations []string
	Resources                 []Resource
	Features                  []Feature

	Parameters []Parameter
	// Ascending lists chains of parameters, by dotted name, whose values must not descend.
	Ascending  [][]string
	Directions chartmeta.Directions

	MatchConditions []program.Variable
	// Judges is everything that the policy looks at: an update that leaves it unchanged passes. It may be nil.
	Judges *program.Expr
	// RefuseRestarts ends that pass, and each validation's, for an update that would start Pods. Only workloads have it.
	RefuseRestarts bool
	Validations    []Validation
	// Scopes holds the definitions that the policy sees: the libraries' first, its own last. A later one hides an earlier.
	Scopes []Scope
}

// Scope is the definitions of a library, or of a policy.
type Scope struct {
	Variables []program.Variable
	Functions []program.Function
}

// Feature is something that a cluster must support: always, or if the parameter When is set.
type Feature struct {
	Name string `json:"name" yaml:"name"`
	When string `json:"when,omitempty" yaml:"when"`
}

// Validation is one test of a request.
type Validation struct {
	ID, Description string
	// When is the dotted name of a parameter. If that is empty or false, the validation is left out.
	When string
	// ForEach has loops, the outermost first, and Let names values inside the innermost. Expression, Container, Field and
	// MessageExpression can read the names of both.
	ForEach, Let []program.Variable
	Expression   program.Expr
	// Container is the name of the container that is being judged, or the empty string for the Pod itself. Field is the
	// path of what is judged. Each may be nil.
	Container, Field *program.Expr
	// Judges is what the validation looks at: an update that leaves it unchanged passes. If it is nil, the linker works it out.
	Judges            *program.Expr
	Message           string
	MessageExpression *program.Expr
}

// ConstraintKind is the kind of the policy's Gatekeeper Constraints.
func (p *Policy) ConstraintKind() string {
	kind := "Lockstep"
	for word := range strings.SplitSeq(p.Name, "-") {
		kind += strings.ToUpper(word[:1]) + word[1:]
	}
	return kind
}

// JudgesWorkloads reports whether the policy judges the built-in workload kinds.
func (p *Policy) JudgesWorkloads() bool { return p.Kinds != "" && p.Kinds != FromRule }

// HasTemplates reports whether the policy judges any built-in kind that has a Pod template.
func (p *Policy) HasTemplates() bool {
	return p.JudgesWorkloads() || slices.ContainsFunc(workload.Builtin(), func(k workload.Kind) bool {
		return k.PodTemplate != nil && slices.ContainsFunc(p.Resources, func(r Resource) bool { return r.KindGroup == k.Group && r.Kind == k.Kind })
	})
}

// Parameter finds a parameter by its dotted name.
func (p *Policy) Parameter(name string) (Parameter, bool) {
	for _, parameter := range p.Parameters {
		if parameter.Name() == name {
			return parameter, true
		}
	}
	return Parameter{}, false
}

// JudgesCreation reports whether each kind whose updates the policy judges is also judged when it is created. A policy
// of which that is not so is about changes, and not about the state of an object.
func (p *Policy) JudgesCreation() bool {
	created := map[string]bool{}
	note := func(resource string, operations []string) {
		created[resource] = created[resource] || slices.Contains(operations, "CREATE")
	}
	if p.Kinds != "" {
		note("", p.Operations)
	}
	for _, r := range p.Resources {
		if !strings.Contains(r.Resource, "/") && slices.ContainsFunc(r.Operations, func(o string) bool { return o == "CREATE" || o == "UPDATE" }) {
			note(r.Group+"/"+r.Resource, r.Operations)
		}
	}
	return len(created) > 0 && !slices.Contains(slices.Collect(maps.Values(created)), false)
}
