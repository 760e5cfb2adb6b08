// Package cases reads a policy's cases.yaml, whose format docs/testing.md describes, and expands it into plain requests
// with their expected verdicts. It runs nothing: the same cases serve the engines in process, gator and real clusters.
package cases

import (
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/engine"
)

// Allow is the verdict on a request with no violation. The other verdicts are the engine's actions.
const Allow = "allow"

// DefaultUser makes the requests of a case that names no user.
const DefaultUser = "developer"

// Suite is one cases.yaml.
type Suite struct {
	// CRDs define the suite's custom kinds, and Setup is whatever else a cluster needs before the cases can run.
	CRDs, Setup []*unstructured.Unstructured
	// Cases has one entry for each workload kind that a case is tried on.
	Cases      []Case
	Equivalent []Equivalent
}

// Equivalent declares that no request can tell a mutant from the policy.
type Equivalent struct {
	Pos    diag.Pos
	Mutant string `yaml:"mutant"`
	Reason string `yaml:"reason"`
}

// Case is the life of one object.
type Case struct {
	Pos diag.Pos
	// Name is unique in the suite: the names of the groups and the case, then the workload kind, as in "a / b [Job]".
	Name string
	// Variant counts the workload kinds of one written case, from 0.
	Variant int
	// Values are the same pointer for all cases with the same values.
	Values *Values
	// Features are what a cluster must have to run the case.
	Features []string
	// Since is the first minor release of Kubernetes that can run it, or 0.
	Since int
	// Offline is the reason why no cluster can run the case, if there is one.
	Offline string
	// Resource and Namespace are where the object lives. A cluster-scoped object has no namespace.
	Resource  schema.GroupVersionResource
	Namespace string
	// Old was stored before the rules existed, so it may break them. It is nil if the case starts with nothing.
	Old   *unstructured.Unstructured
	Steps []Step
}

// Step is one request. A denied step leaves the stored object as it was.
type Step struct {
	Pos  diag.Pos
	Name string
	// Request is complete but for its times, which Arrival adds. For scale, binding and eviction, its objects are of the subresource's kind.
	Request engine.Request
	// Audit says that the request's object is shown bare, as by Gatekeeper's audit or `gator test`. Such a case is offline.
	Audit bool
	// Widened says that Gatekeeper gives the verdict only with a wider webhook configuration than its stock one.
	Widened bool
	// Verdict is Allow, or the strongest action among the Violations.
	Verdict    string
	Violations []Expected
	// Now is the time of the request. It is zero where the true clock holds; otherwise the case is offline.
	Now time.Time

	edits []edit
	// born is when the case starts, if it says.
	born time.Time
	// timed says that the values may have an exception that ends.
	timed bool
}

// Edit makes the step's changes to the object as a cluster has stored it.
func (s Step) Edit(stored *unstructured.Unstructured) error {
	return applyEdits(stored, s.edits)
}

// Title names a step of the case in a report.
func (c Case) Title(step int) string {
	switch {
	case c.Steps[step].Name != "":
		return c.Name + ": " + c.Steps[step].Name
	case len(c.Steps) > 1:
		return fmt.Sprintf("%s: step %d", c.Name, step+1)
	default:
		return c.Name
	}
}

// Expected is a violation that a step must get.
type Expected struct {
	Pos        diag.Pos
	Rule       string `yaml:"rule"`
	Validation string `yaml:"validation"`
	Action     string `yaml:"action"`
	// Message is the whole message. If it is empty any will do, as long as the engines agree.
	Message string `yaml:"message"`
	// ServerMessage is the message from a real API server, which rewrites quantities first. It defaults to Message.
	ServerMessage string `yaml:"serverMessage"`
	// Errored expects an evaluation error. Each engine has its own words for that, so there is no message.
	Errored bool `yaml:"error"`
}

// Matches says whether a violation from an engine in process is the expected one.
func (e Expected) Matches(v engine.Violation) bool {
	return e.Rule == v.Rule && e.Validation == v.Validation && e.Action == v.Action && e.Errored == v.Errored &&
		(e.Message == "" || e.Message == v.Message)
}

// Verdict gives the strongest action among the violations, or Allow.
func Verdict(violations []engine.Violation) string {
	for _, action := range actions() {
		for _, violation := range violations {
			if violation.Action == action {
				return action
			}
		}
	}
	return Allow
}

// actions are in order of strength.
func actions() []string {
	return []string{engine.Deny, engine.Warn, engine.Audit}
}

func joinNames(group, name string) string {
	return strings.TrimPrefix(group+" / "+name, " / ")
}
