package explain

import (
	"fmt"
	"math/big"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/lockstep/lockstep/internal/apiserver"
)

// judgePod judges a decoded Pod, of which the workload lacks wanted.
func (e *inquiry) judgePod(pod *unstructured.Unstructured, wanted int64) {
	e.environment.ApplyRuntimeClass(pod)
	e.defaultPod(pod)
	for _, r := range e.namespaceRanges() {
		for _, name := range sortedKeys(r.unreadable) {
			e.unreadable[name] = true
			e.doubt(r.source(), r.unreadable[name])
		}
	}
	candidates, err := e.candidates(pod)
	if err != nil {
		e.doubt(e.self(), "unparsable value: "+err.Error())
		return
	}
	written, quotas := candidates[0].value.written, e.namespaceQuotas()
	e.requireClass(apiserver.PriorityClass, written.Spec.PriorityClassName)
	trial := podTrial{inquiry: e, wanted: big.NewInt(wanted)}
	if class := written.Spec.RuntimeClassName; class != nil && *class != "" {
		e.requireClass(apiserver.RuntimeClass, *class)
		// A Pod that states its overhead must state its class's.
		if !e.environment.HasClass(apiserver.RuntimeClass, *class) && written.Spec.Overhead == nil {
			trial.unknownOverhead = *class
		}
	}

	var all []*possibility
	for _, c := range candidates {
		var refusals []Finding
		if !c.value.open {
			refusals = e.refusals(c.value.object, e.creator)
		}
		for _, priority := range e.priorityClasses(written, quotas) {
			for _, bestEffort := range e.bestEffort(c.value) {
				trial.candidate, trial.possibility = c.value, &possibility{assumptions: []string{c.assumption, priority.assumption, bestEffort.assumption}}
				trial.pod = trial.pod.DeepCopy()
				trial.pod.Spec.PriorityClassName = priority.value
				trial.possibility.refuse(refusals)
				trial.validate()
				trial.checkRanges()
				for _, q := range quotas {
					trial.checkQuota(q, podTraits(trial.pod, bestEffort.value))
				}
				all = append(all, trial.possibility)
			}
		}
	}
	e.conclude(all)
	if len(candidates) == 1 && len(e.unreadable) == 0 && trial.unknownOverhead == "" {
		e.QOSClass, e.Demand = qosClass(trial.pod), byQuotaName(demandOf(trial.pod))
		if len(e.Findings) == 0 && trial.tightest != "" {
			e.note("%s has room for at most %s of the %d Pods that it lacks", trial.tightest, trial.wanted, wanted)
		}
	}
}

// requireClass finds a class that is named but certainly absent.
func (e *inquiry) requireClass(kind, name string) {
	if name != "" && e.knowsAll(kind) && !e.environment.HasClass(kind, name) {
		e.add(Finding{Reason: Invalid, Source: kind + "/" + name, Message: fmt.Sprintf("the cluster has no %s %q", kind, name)})
	}
}

func (e *inquiry) priorityClasses(pod *corev1.Pod, quotas []quota) []choice[string] {
	var named []string
	asked := false
	for _, q := range quotas {
		for _, scope := range q.scopes {
			if scope.ScopeName == corev1.ResourceQuotaScopePriorityClass {
				asked, named = true, append(named, scope.Values...)
			}
		}
	}
	if pod.Spec.PriorityClassName != "" || !asked {
		return []choice[string]{{value: pod.Spec.PriorityClassName}}
	}
	known, _ := e.environment.DefaultPriorityClass()
	return e.defaultClasses(apiserver.PriorityClass, known, named, "the Pod names no priority class")
}

func (e *inquiry) bestEffort(c candidate) []choice[bool] {
	is := qosClass(c.pod) == corev1.PodQOSBestEffort
	if is && (c.open || e.unreadable[corev1.ResourceCPU] || e.unreadable[corev1.ResourceMemory]) {
		return []choice[bool]{{true, "if the Pod is BestEffort"}, {false, "if the Pod is not BestEffort"}}
	}
	return []choice[bool]{{value: is}}
}

// podTrial judges one possibility at a time.
type podTrial struct {
	*inquiry
	candidate
	possibility     *possibility
	unknownOverhead string // the RuntimeClass that is not in the input

	// The number of Pods wanted, lowered to what the tightest quota has room for.
	wanted   *big.Int
	tightest string
}

// inexact reports whether the Pod's values for a resource are only lower bounds.
func (t *podTrial) inexact(name corev1.ResourceName) bool { return t.open || t.unreadable[name] }

func (t *podTrial) checkQuota(q quota, traits traits) {
	holds, unknown := q.applies(traits)
	if !holds && unknown == "" {
		return
	}
	demand := demandOf(t.pod)
	for _, b := range q.bounds {
		name, s, compute := computeResource(b.name)
		need, needed := s.of(demand)[name]
		if b.name == corev1.ResourcePods || b.name == podCount {
			need, needed = one(), true
		} else if !compute {
			continue
		}
		if !holds {
			t.doubt(q.source, unknown)
			return
		}
		if isCPUOrMemory(name) && !b.idle {
			t.requireField(q, b.name, name, s)
		}
		// Overhead is added to every request, but only to the limits that are set.
		overhead := compute && t.unknownOverhead != "" && (s == request || need.Sign() > 0)
		if overhead {
			t.doubt(apiserver.RuntimeClass+"/"+t.unknownOverhead,
				fmt.Sprintf("the RuntimeClass is not in the input, and its overhead would count against %s", q.source))
		}
		if needed || b.doubt != "" {
			t.charge(t.possibility, q, b, need, overhead || compute && t.inexact(name), "the Pod")
		}
		if need.Sign() > 0 && b.room(need).Cmp(t.wanted) < 0 {
			t.wanted, t.tightest = b.room(need), fmt.Sprintf("%s (%s)", q.source, b.name)
		}
	}
}

// requireField mirrors the Pod evaluator's Constraints: under a quota on CPU or memory every container must state its
// value, unless the Pod has values of its own.
func (t *podTrial) requireField(q quota, entry, name corev1.ResourceName, s side) {
	t.constrained = true
	if t.open || resourcehelper.IsPodLevelResourcesSet(t.pod) {
		return
	}
	var without []string
	for _, container := range t.containers() {
		if _, set := s.of(container.resources)[name]; !set {
			without = append(without, container.name)
		}
	}
	if without != nil {
		t.possibility.add(MissingField, q.source, "field "+string(entry),
			fmt.Sprintf("%s requires resources.%ss.%s, which is not set on %s", entry, s, name, strings.Join(without, ", ")))
	}
}
