package check

import (
	"fmt"

	"github.com/lockstep/lockstep/internal/diag"
)

// Result is the outcome for one item of the input.
type Result struct {
	// Subject is nil if the item is no object, or one that could not be judged.
	Subject    *Subject
	Violations []Violation
	// Excused are the violations that it would have but for an exception.
	Excused []Excused
	// Culprits are what new exceptions would have to name. They are given only with Options.Culprits.
	Culprits []Culprit
	// InScope says that some rule applied to the object, or to something that it makes.
	InScope bool
	// Update says that it was judged against an old version.
	Update bool
	// Workload says that it is a Pod or makes Pods, and Uncovered that it does so in a namespace that no rule covers.
	Workload, Uncovered bool
	// Folded marks a live object that has a violation which was reported for another object of the same owner.
	Folded bool

	Problems, Notes diag.List
	// NotJudged names what the files at hand are not enough to judge.
	NotJudged diag.List
	Progress  string
	// Effects come once, after the objects of a cluster.
	Effects *Effects

	gaps    diag.List // see remarking
	pairing *pairing
	data    string // a file that holds something other than objects
	// untiered says that labels which the input lacks could put the object's namespace in a tier.
	untiered bool
}

// Subject is an object, and where it is written or runs.
type Subject struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Kustomization is the file of the one that built it.
	Kustomization string `json:"kustomization,omitempty"`
	// Origin is the Flux or Argo CD object that deploys it, or the values file with which its chart was rendered.
	Origin string `json:"origin,omitempty"`
	// Cluster is a live object's context, and Owner the KIND/NAME of its workload, which may be itself.
	Cluster string `json:"cluster,omitempty"`
	Owner   string `json:"owner,omitempty"`
}

// At gives the subject with the place of a violation in place of its own.
func (s Subject) At(v Violation) *Subject {
	if v.Pos.File != "" {
		s.File, s.Line = v.Pos.File, v.Pos.Line
	}
	return &s
}

// Violation is one offender against a validation.
type Violation struct {
	Rule       string `json:"rule"`
	Validation string `json:"validation"`
	Action     string `json:"action"`
	Message    string `json:"message"`
	// Via is set if what fails is not the object but what follows from it: its Pod, Job, PersistentVolumeClaim or replacement.
	Via string `json:"via,omitempty"`
	// Pos is the place of the offending field, or of its nearest parent, if that is known.
	Pos diag.Pos `json:"-"`

	container string
	field     []string // see steps
	// despite has the exceptions that apply to the object, and by themselves would not excuse this.
	despite []string
}

// Offender tells a violation from the others of its validation in one object, whatever the offending value is.
func (v Violation) Offender() string { return fmt.Sprint(v.container, v.field) }

// Excused is a violation that an exception has waived, or judged otherwise.
type Excused struct {
	Violation
	Exception string `json:"exception"`
	Reason    string `json:"reason"`
	Until     string `json:"until,omitempty"`
}

// Culprit is a name by which an exception can excuse an object from a validation.
type Culprit struct {
	Rule, Validation string
	// Name is empty if no exception can.
	Name string

	names []string // all that would do, narrowest first
}
