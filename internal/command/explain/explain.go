// Package explain answers "why would my next Pod not be created?" from a namespace's rules, ResourceQuotas and LimitRanges.
//
// It asks the real engines about the rules, and mirrors the LimitRanger and ResourceQuota plugins of Kubernetes 1.34.
// Where the input leaves something open, such as the default PriorityClass or the order of two LimitRanges, every
// possibility is judged. A verdict is given only if they all agree; otherwise it is "not established", with what it depends on.
package explain

import (
	"fmt"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/apiserver"
)

// Verdict is the answer for one workload.
type Verdict string

// The verdicts.
const (
	Fits           Verdict = "fits"
	Blocked        Verdict = "blocked"
	NotEstablished Verdict = "not-established"
)

// Reason is the kind of a finding.
type Reason string

// The reasons. All but Doubt block.
const (
	Refused      Reason = "rule"
	ExceedsQuota Reason = "exceeds-quota"
	MissingField Reason = "missing-field"
	OutOfRange   Reason = "limit-range"
	Invalid      Reason = "invalid" // the server refuses it whatever the quotas and LimitRanges say
	Doubt        Reason = "not-established"
)

// Finding is one thing that the next Pod or claim runs into, or may.
type Finding struct {
	Reason  Reason `json:"reason"`
	Source  string `json:"source"` // KIND/NAME, or the input that could not be read
	Message string `json:"message"`
	// Conditional marks a finding about a StatefulSet's claims, which are only created if they do not exist yet.
	Conditional bool `json:"conditional,omitempty"`
}

// Explanation is all that is known about one workload's next Pod or claim.
type Explanation struct {
	File      string    `json:"file,omitempty"`
	Line      int       `json:"line,omitempty"`
	Kind      string    `json:"kind"`
	Namespace string    `json:"namespace"`
	Name      string    `json:"name"`
	Verdict   Verdict   `json:"verdict"`
	Findings  []Finding `json:"findings"`
	Notes     []string  `json:"notes,omitempty"`
	// QOSClass and Demand, by the names that quotas use, are given when they are certain.
	QOSClass corev1.PodQOSClass  `json:"qosClass,omitempty"`
	Demand   corev1.ResourceList `json:"demand,omitempty"`
}

// Explains reports whether an object is a Pod, makes Pods, or is a claim that has yet to be created.
func (s *State) Explains(u *unstructured.Unstructured) bool {
	_, makesPods := s.workloads[u.GroupVersionKind().GroupKind()]
	return makesPods || u.GetAPIVersion() == "v1" && (u.GetKind() == "Pod" || u.GetKind() == claimKind && u.GetUID() == "")
}

// Explain judges an object that Explains takes, given what decoding it found.
func (s *State) Explain(u *unstructured.Unstructured, problems []apiserver.Problem) Explanation {
	e := &inquiry{State: s, object: u, namespace: u.GetNamespace(), unreadable: map[corev1.ResourceName]bool{}}
	e.Explanation = Explanation{Kind: u.GetKind(), Namespace: e.namespace, Name: apiserver.Name(u), Findings: []Finding{}}
	e.run(problems)

	for _, gap := range s.gaps {
		if gap.covers(quotaKind, e.namespace) || gap.covers(apiserver.LimitRange, e.namespace) {
			e.add(Finding{Reason: Doubt, Source: gap.source, Message: gap.reason + ", so a quota or LimitRange may be missing"})
		} else if gap.covers(ruleKind, e.namespace) {
			e.add(Finding{Reason: Doubt, Source: gap.source, Message: gap.reason + ", so a rule or a Pod default may be missing"})
		}
	}
	slices.SortStableFunc(e.Findings, func(a, b Finding) int { return rank(a) - rank(b) })
	switch {
	case len(e.Findings) == 0:
		e.Verdict = Fits
		if !e.constrained && s.admission != nil {
			e.note("no rule refuses it, and no ResourceQuota or LimitRange in the input applies to it")
		} else if !e.constrained {
			e.note("nothing constrains this: no ResourceQuota or LimitRange in the input applies to it")
			if len(s.quotas[e.namespace])+len(s.ranges[e.namespace]) == 0 && len(s.quotas)+len(s.ranges) > 0 {
				e.note("the input has some in other namespaces; -n sets the namespace of objects that name none")
			}
		}
	case e.Findings[0].Reason == Doubt:
		e.Verdict = NotEstablished
	default:
		e.Verdict = Blocked
	}
	return e.Explanation
}

func rank(f Finding) int {
	if f.Reason == Doubt {
		return 1
	}
	return 0
}

// inquiry is the work on one object.
type inquiry struct {
	*State
	Explanation
	object      *unstructured.Unstructured
	namespace   string
	creator     authenticationv1.UserInfo    // of the Pod and its claims
	unreadable  map[corev1.ResourceName]bool // resources for which some value could not be parsed, and counts as zero
	constrained bool
}

func (e *inquiry) run(problems []apiserver.Problem) {
	if !e.takeProblems(problems) {
		return
	}
	if e.object.GetKind() == claimKind && e.object.GetAPIVersion() == "v1" {
		e.creator = apiserver.User("")
		e.judgeClaims([]*unstructured.Unstructured{e.object}, nil)
		return
	}
	pod, wanted := e.object.DeepCopy(), int64(1)
	e.creator = e.workloads.CreatorOf(pod, apiserver.User(""))
	workload, makesPods := e.workloads[e.object.GroupVersionKind().GroupKind()]
	if makesPods {
		e.creator = apiserver.Controller(workload.Creator)
		if pod = workload.Pod(e.object); pod == nil {
			e.doubt(e.self(), "it has no Pod template at "+apiserver.FieldName(workload.Template))
			return
		}
		if !e.takeProblems(workload.Rebase(e.decoder.Decode(pod))) {
			return
		}
		e.judgeCounts(workload)
		running, _, _ := unstructured.NestedInt64(e.object.Object, "status", "replicas")
		wanted = workload.Count(e.object) - running
	} else if pod.GetUID() != "" {
		apiserver.Replace(pod)
		e.note("this Pod exists already, so the verdict is for one more like it")
	}
	e.judgePod(pod, wanted)
	e.judgeClaims(apiserver.EphemeralClaims(pod), e.nextOrdinalClaims())
	if makesPods {
		e.judgeByRules()
	}
}

// takeProblems reports whether enough is left of the object to judge it.
func (e *inquiry) takeProblems(problems []apiserver.Problem) bool {
	usable := true
	for _, p := range problems {
		if p.Fault == apiserver.BadQuantity {
			e.unreadable[corev1.ResourceName(p.Path[len(p.Path)-1])] = true
		} else if p.Refuses() {
			usable = false
		}
	}
	for _, p := range apiserver.Foremost(problems) {
		if p.Refuses() {
			e.doubt(e.self(), "unparsable value: "+p.Text)
		}
	}
	return usable
}

func (e *inquiry) self() string { return e.Kind + "/" + e.Name }

func (e *inquiry) add(f Finding) {
	if !slices.Contains(e.Findings, f) {
		e.Findings = append(e.Findings, f)
	}
}

func (e *inquiry) doubt(source, message string) {
	e.add(Finding{Reason: Doubt, Source: source, Message: message})
}

func (e *inquiry) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(e.Notes, text) {
		e.Notes = append(e.Notes, text)
	}
}
