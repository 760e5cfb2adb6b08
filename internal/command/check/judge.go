package check

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/manifest"
)

// trial is the work on one object.
type trial struct {
	*Checker
	Result
	document *manifest.Document
}

func (c *Checker) judge(ctx context.Context, item manifest.Item) Result {
	t := trial{Checker: c, document: item.Document, Result: Result{Problems: item.Problems, Notes: item.Notes, Progress: item.Progress}}
	if item.Document == nil {
		return t.Result
	}
	object := item.Document.Object
	namesNamespace := object.GetNamespace() != ""
	judged := t.prepare()
	if t.Problems != nil {
		return t.Result
	}
	t.Subject = &Subject{
		File: item.Document.Pos.File, Line: item.Document.Pos.Line,
		Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: apiserver.Name(object),
	}
	if judged {
		t.run(ctx, object)
		t.Adrift = !t.InScope && !namesNamespace && t.Subject.Namespace != ""
	}
	return t.Result
}

func (t *trial) report(problems []apiserver.Problem) {
	for _, p := range apiserver.Foremost(problems) {
		list := &t.Notes
		if p.Refuses() {
			list = &t.Problems
		} else if t.document.Pos.File == "" {
			continue // a field that this program does not know, but the cluster does
		}
		if e := t.document.Error(p.Path, p.Text, p.Fix); !slices.Contains(*list, e) {
			*list = append(*list, e)
		}
	}
}

func (t *trial) run(ctx context.Context, object *unstructured.Unstructured) {
	old, err := t.oldVersion()
	if err != nil {
		t.fail(err)
		return
	}
	t.Update = old != nil
	isPod := apiserver.IsPod(object)
	user, via := t.user, ""
	if isPod && old == nil && object.GetUID() != "" {
		user, via = t.creatorOf(object), "replacement"
		apiserver.Replace(object)
	}
	if isPod && old == nil {
		t.refuseInvalidDefault(object, via)
	}
	t.environment.Admit(object)
	t.review(ctx, engine.Request{Object: object, OldObject: old, User: user}, via)
	if isPod && old == nil {
		t.reviewClaims(ctx, apiserver.EphemeralClaims(object), "ephemeral-volume-controller")
	}

	workload, makesPods := t.workloads[object.GroupVersionKind().GroupKind()]
	if !makesPods {
		return
	}
	before := len(t.Violations)
	if old != nil && workload.Count(object) == 0 {
		return // a workload can always be stopped
	}
	t.reviewOffspring(ctx, object, workload)
	// This change creates no Pod, so the cluster would take it without a murmur. The next node drain is another matter.
	if old != nil && workload.Count(object) <= workload.Count(old) && workload.SameTemplate(object, old) {
		for _, v := range t.Violations[before:] {
			t.Notes = append(t.Notes, t.document.Error(nil, fmt.Sprintf("the update passes, but a new %s of this %s would not: %s", v.Via, object.GetKind(), v.Message), ""))
		}
		t.Violations = t.Violations[:before]
	}
}

// reviewOffspring judges what a workload's controller would create.
func (t *trial) reviewOffspring(ctx context.Context, object *unstructured.Unstructured, workload apiserver.Workload) {
	if job := apiserver.Job(object); job != nil {
		t.decoder.Decode(job) // for a Job's defaults; its template has been checked
		t.review(ctx, engine.Request{Object: job, User: controller("cronjob-controller")}, "Job")
	}
	pod := workload.Pod(object)
	if pod == nil {
		return
	}
	// Only a custom kind's template can still have problems: the server has taken it without looking.
	problems := workload.Rebase(t.decoder.Decode(pod))
	if slices.ContainsFunc(problems, apiserver.Problem.Refuses) {
		if len(t.Violations) > 0 {
			problems = slices.DeleteFunc(problems, func(p apiserver.Problem) bool { return p.Fault != apiserver.MiscasedField })
		}
		t.report(problems)
		return
	}
	t.report(problems)
	t.refuseInvalidDefault(pod, "Pod")
	t.environment.Admit(pod)
	t.review(ctx, engine.Request{Object: pod, User: controller(workload.Creator)}, "Pod")
	first, _ := apiserver.Ordinals(object)
	t.reviewClaims(ctx, apiserver.OrdinalClaims(object, first), workload.Creator)
	t.reviewClaims(ctx, apiserver.EphemeralClaims(pod), "ephemeral-volume-controller")
}

// refuseInvalidDefault reports a refusal that is no rule's, but that the bundle brings about. No rule's name has a capital.
func (t *trial) refuseInvalidDefault(pod *unstructured.Unstructured, via string) {
	if text := t.environment.LimitBelowRequest(pod); text != "" {
		t.InScope = true
		t.Violations = append(t.Violations, Violation{
			Rule: "LimitRange", Validation: "default-limit", Action: engine.Deny, Message: "LimitRange: " + text + "; set a limit", Via: via,
		})
	}
}

func (t *trial) reviewClaims(ctx context.Context, claims []*unstructured.Unstructured, creator string) {
	for _, claim := range claims {
		t.decoder.Decode(claim) // its template has been checked
		t.environment.Admit(claim)
		t.review(ctx, engine.Request{Object: claim, User: controller(creator)}, claim.GetKind())
	}
}

// review adds a request's violations, but for those that an object already has in its own right.
func (t *trial) review(ctx context.Context, request engine.Request, via string) {
	request.Resource = t.resourceOf(request.Object.GroupVersionKind())
	result, err := t.engines.judge(ctx, request)
	if err != nil {
		t.fail(err)
	}
	t.InScope = t.InScope || len(result.Applied)+len(result.Violations) > 0
	for _, v := range result.Violations {
		known := slices.ContainsFunc(t.Violations, func(earlier Violation) bool {
			return earlier.Via != via && earlier.Rule == v.Rule && earlier.Validation == v.Validation
		})
		if !known {
			t.Violations = append(t.Violations, Violation{Rule: v.Rule, Validation: v.Validation, Action: v.Action, Message: v.Message, Via: via})
		}
	}
}

func (t *trial) fail(err error) {
	t.Problems = append(t.Problems, t.document.Error(nil, err.Error(), ""))
}
