package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"

	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/dryrun"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/kube"
	"github.com/lockstep/lockstep/internal/render"
)

// retryWindow is longer than the 1,000 seconds that a controller waits at most before it tries again.
const retryWindow = 20 * time.Minute

// Refusal is a workload whose Pods one rule is refusing.
type Refusal struct {
	Workload
	Rule    string `json:"rule"`
	Message string `json:"message"`
	// LastSeen is the time of the controller's latest event about it.
	LastSeen time.Time `json:"lastSeen"`
}

func (r Refusal) fault() string {
	return fmt.Sprintf("Pods refused: the rule %s refuses the Pods of %s, last at %s: %s",
		r.Rule, r.Workload, r.LastSeen.Format(time.RFC3339), strings.TrimPrefix(r.Message, r.Rule+": "))
}

// deniers gives the rule of each VAP and Constraint that refuses requests, by its name.
func deniers(objects []*unstructured.Unstructured) map[string]string {
	rules := map[string]string{}
	for _, o := range objects {
		actions, _, _ := unstructured.NestedStringSlice(o.Object, "spec", "validationActions")
		action, _, _ := unstructured.NestedString(o.Object, "spec", "enforcementAction")
		policy, _, _ := unstructured.NestedString(o.Object, "spec", "policyName")
		if action == engine.Deny || slices.Contains(actions, "Deny") {
			rules[cmp.Or(policy, o.GetName())] = o.GetLabels()[chartmeta.RuleLabel]
		}
	}
	return rules
}

// deniers are those of the release. The values stand in for a rule that is not seen to be installed.
func (e *exam) deniers() map[string]string {
	objects := slices.DeleteFunc(slices.Concat(e.installed["cel"].objects, e.installed["rego"].objects),
		func(o *unstructured.Unstructured) bool { return releaseOf(o) != e.release })
	if len(objects) == 0 {
		objects = e.rendered
	}
	return deniers(objects)
}

// addRefusals reports the workloads whose Pods those rules are refusing.
func (r *Report) addRefusals(ctx context.Context, w *workloads, rules map[string]string) error {
	if len(rules) == 0 {
		return nil
	}
	events, err := warnings(ctx, w.client, metav1.NamespaceAll)
	if action := kube.Unauthorized(err); action != "" {
		where := "outside the namespace " + w.client.Namespace
		if events, err = warnings(ctx, w.client, w.client.Namespace); kube.Unauthorized(err) != "" {
			where, err = "anywhere", nil
		}
		r.Gaps = append(r.Gaps, fmt.Sprintf("not checked: whether Pods are being refused %s, because you may not %s", where, action))
	}
	if err != nil {
		return fmt.Errorf("cannot list events: %w", w.client.Explain(err))
	}
	found, err := w.refusals(ctx, events, rules, time.Now())
	for _, refusal := range found {
		r.Refused = append(r.Refused, refusal)
		r.fail(refusal.fault())
	}
	return err
}

func warnings(ctx context.Context, client *kube.Client, namespace string) (events []*corev1.Event, err error) {
	pages := pager.New(func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
		return client.Typed.CoreV1().Events(namespace).List(ctx, o)
	})
	err = pages.EachListItem(ctx, metav1.ListOptions{FieldSelector: "type=" + corev1.EventTypeWarning}, func(item runtime.Object) error {
		if event, isEvent := item.(*corev1.Event); isEvent {
			events = append(events, event)
		}
		return nil
	})
	return events, err
}

// refusals has one entry for each workload and rule, in order. An event outlives its cause by an hour, so it counts only if
// it is recent, and its object still lacks Pods.
func (w *workloads) refusals(ctx context.Context, events []*corev1.Event, rules map[string]string, now time.Time) ([]Refusal, error) {
	var found []Refusal
	for _, event := range w.latestFailures(events, now) {
		var own []Refusal
		for _, o := range objectionsIn(event) {
			if rule := rules[strings.TrimSuffix(o.Source, render.StaticSuffix)]; rule != "" {
				own = append(own, Refusal{Rule: rule, Message: o.Message, LastSeen: lastSeen(event).UTC()})
			}
		}
		if len(own) == 0 {
			continue
		}
		workload, harmed, err := w.harmedBy(ctx, event)
		if err != nil {
			return nil, err
		}
		for _, refusal := range own {
			if refusal.Workload = workload; harmed {
				found = append(found, refusal)
			}
		}
	}
	order := func(a, b Refusal) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Rule, b.Rule))
	}
	slices.SortFunc(found, func(a, b Refusal) int {
		return cmp.Or(order(a, b), b.LastSeen.Compare(a.LastSeen), cmp.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(found, func(a, b Refusal) bool { return order(a, b) == 0 }), nil
}

// latestFailures picks the recent events that can be about Pods, unless their object has since failed for another cause. A GitOps
// tool's event can quote a refusal too, but that of an apply, which harms nothing that runs.
func (w *workloads) latestFailures(events []*corev1.Event, now time.Time) []*corev1.Event {
	subject := func(e *corev1.Event) [4]string {
		return [4]string{e.InvolvedObject.Namespace, e.InvolvedObject.Kind, e.InvolvedObject.Name, e.Reason}
	}
	latest := map[[4]string]int64{}
	for _, e := range events {
		latest[subject(e)] = max(latest[subject(e)], lastSeen(e).Unix())
	}
	return slices.DeleteFunc(slices.Clone(events), func(e *corev1.Event) bool {
		_, isWorkload := w.kinds[e.InvolvedObject.GroupVersionKind().GroupKind()]
		aboutPods := isWorkload || e.Reason == "FailedCreate" || strings.Contains(e.Message, `pods "`)
		return !aboutPods || lastSeen(e).Unix() < latest[subject(e)] || now.Sub(lastSeen(e)) > retryWindow
	})
}

func lastSeen(e *corev1.Event) time.Time {
	if e.Series != nil {
		return e.Series.LastObservedTime.Time
	}
	return cmp.Or(e.LastTimestamp.Time, e.EventTime.Time, e.CreationTimestamp.Time)
}

// objectionsIn reads the API server's answer, which follows the controller's own words.
func objectionsIn(e *corev1.Event) []dryrun.Objection {
	return dryrun.Read(errors.New(e.Message[max(0, strings.Index(e.Message, `admission webhook "`)):]), nil)
}

// harmedBy names the workload of an event, and reports whether it still lacks Pods. One that the caller may not read is taken to.
func (w *workloads) harmedBy(ctx context.Context, event *corev1.Event) (workload Workload, harmed bool, err error) {
	ref := event.InvolvedObject
	s, err := w.get(ctx, corev1.ObjectReference{APIVersion: ref.APIVersion, Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name, UID: ref.UID})
	if s.object == nil {
		return Workload{ref.Namespace, ref.Kind, ref.Name}, !s.gone, err
	}
	if harmed, err = w.lacksPods(ctx, s.object, lastSeen(event)); !harmed || err != nil {
		return workload, false, err
	}
	workload, err = w.top(ctx, s.object)
	return workload, true, err
}
