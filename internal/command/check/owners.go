package check

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// member is KIND/NAME in a namespace.
type member struct{ namespace, name string }

// link is a live object's place in its workload.
type link struct {
	member
	controller string
	isPod      bool
}

func linkOf(object *unstructured.Unstructured) link {
	l := link{member: member{object.GetNamespace(), object.GetKind() + "/" + object.GetName()}, isPod: object.GetKind() == "Pod"}
	// An operator may own several of these, and a node owns its static Pods: each is a workload by itself.
	isWhole := slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet", "CronJob"}, object.GetKind())
	if owner := metav1.GetControllerOf(object); owner != nil && owner.Kind != "Node" && !isWhole {
		l.controller = owner.Kind + "/" + owner.Name
	}
	return l
}

// owners has the controller of each object that has one, but for Pods, which are many.
type owners map[member]string

func (o owners) add(l link) {
	if l.controller != "" && !l.isPod {
		o[l.member] = l.controller
	}
}

// top gives the workload that an object belongs to, and how many controllers lie above the object.
func (o owners) top(l link) (workload string, depth int) {
	const longestChain = 8 // owner references can form a ring
	workload = l.name
	for next := l.controller; next != "" && depth < longestChain; next = o[member{l.namespace, next}] {
		workload, depth = next, depth+1
	}
	return workload, depth
}

// held is a live object with findings, which waits until every controller is known.
type held struct {
	Result
	link  link
	depth int
}

// fold gives each result its owner, and leaves a workload's fault with the topmost object that has it.
func (o owners) fold(all []held) {
	for i := range all {
		all[i].Subject.Owner, all[i].depth = o.top(all[i].link)
	}
	byWorkload := func(a, b held) int {
		return cmp.Or(strings.Compare(a.Subject.Namespace, b.Subject.Namespace), strings.Compare(a.Subject.Owner, b.Subject.Owner))
	}
	slices.SortStableFunc(all, func(a, b held) int { return cmp.Or(byWorkload(a, b), cmp.Compare(a.depth, b.depth)) })
	var told, excused []Violation
	for i := range all {
		if i > 0 && byWorkload(all[i-1], all[i]) != 0 {
			told, excused = nil, nil
		}
		r, count := &all[i].Result, len(all[i].Violations)
		r.Violations = slices.DeleteFunc(r.Violations, func(v Violation) bool {
			return slices.ContainsFunc(told, func(earlier Violation) bool { return earlier.sameFault(v) && earlier.Action == v.Action })
		})
		r.Excused = slices.DeleteFunc(r.Excused, func(e Excused) bool { return slices.ContainsFunc(excused, e.sameFault) })
		r.Folded, told = len(r.Violations) < count, append(told, r.Violations...)
		for _, e := range r.Excused {
			excused = append(excused, e.Violation)
		}
		r.nameCulprits()
	}
}
