package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/foreign"
	"github.com/lockstep/lockstep/internal/manifest"
)

// trial is the work on one object.
type trial struct {
	*Checker
	Result
	document *manifest.Document
	// sentAs is the object's apiVersion before any conversion.
	sentAs string
	// made has the kinds of the requests that were judged.
	made []schema.GroupVersionKind
	// doubt says why the surroundings may give its Pod or claim something else.
	doubt string
}

func (c *Checker) judge(ctx context.Context, item manifest.Item) Result {
	t := trial{Checker: c, document: item.Document, Result: Result{Problems: item.Problems, Notes: item.Notes, NotJudged: item.NotJudged, Progress: item.Progress, data: item.Data}}
	if item.Document == nil {
		return t.Result
	}
	object := item.Document.Object
	if c.with != nil && foreign.IsReview(object) {
		return t.judgeReview(ctx)
	}
	t.sentAs = object.GetAPIVersion()
	namespaceKnown := c.knowsNamespace(object)
	judged := t.prepare()
	if t.Problems != nil {
		return t.Result
	}
	t.Subject = &Subject{
		File: item.Document.Pos.File, Line: item.Document.Pos.Line, Kustomization: item.Document.Kustomization, Origin: c.unit.Origin,
		Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: apiserver.Name(object),
	}
	if judged {
		t.run(ctx, object)
		t.noteScope(object, namespaceKnown)
		t.heedDoubt(object)
		t.heedQuotedVariable()
		t.nameCulprits()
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
	t.followReference(object, old)
	isPod := apiserver.IsPod(object)
	user, from := t.senderOf(object), origin{}
	if isPod {
		from.root = []string{podStep}
	}
	if isPod && old == nil && object.GetUID() != "" {
		user, from.via = t.workloads.CreatorOf(object, t.user), "replacement"
		apiserver.Replace(object)
	}
	if isPod && old == nil {
		t.refuseInvalidDefault(object, from.via)
	}
	t.admit(object)
	if isPod && old == nil {
		t.defaultPod(ctx, object, from.via)
	} else if isPod {
		t.keepPodDefaults(ctx, object, old)
	}
	t.review(ctx, engine.Request{Object: object, OldObject: old, User: user}, from)
	if isPod && old == nil {
		t.refuseByQuota(object, from.via)
		t.reviewEphemeralClaims(ctx, object)
	}

	workload, makesPods := t.workloads[object.GroupVersionKind().GroupKind()]
	if !makesPods {
		return
	}
	before, blamed := len(t.Violations), len(t.Culprits)
	if old != nil && workload.Count(object) == 0 {
		return // a workload can always be stopped
	}
	t.reviewOffspring(ctx, object, workload)
	// This change creates no Pod, so the cluster would take it without a murmur. The next node drain is another matter.
	if old != nil && workload.Count(object) <= workload.Count(old) && (workload.SameTemplate(object, old) || slices.Contains(workload.Custom.ControllerUsers, user.Username)) {
		for _, v := range t.Violations[before:] {
			t.Notes = append(t.Notes, t.document.Error(nil, fmt.Sprintf("the update passes, but a new %s of this %s would not: %s", v.Via, object.GetKind(), v.Message), ""))
		}
		t.Violations, t.Culprits = t.Violations[:before], t.Culprits[:blamed]
	}
}

// reviewOffspring judges what a workload's controller would create.
func (t *trial) reviewOffspring(ctx context.Context, object *unstructured.Unstructured, workload apiserver.Workload) {
	if job := apiserver.Job(object); job != nil {
		t.decoder.Decode(job) // for a Job's defaults; its template has been checked
		t.review(ctx, engine.Request{Object: job, User: apiserver.Controller("cronjob-controller")}, origin{"Job", []string{"spec", "jobTemplate"}})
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
	t.admit(pod)
	t.defaultPod(ctx, pod, "Pod")
	t.review(ctx, engine.Request{Object: pod, User: apiserver.Controller(workload.Creator)}, origin{"Pod", []string{podStep}})
	if workload.Count(object) > 0 {
		t.refuseByQuota(pod, "Pod")
	}
	first, _ := apiserver.Ordinals(object)
	for _, claim := range apiserver.OrdinalClaims(object, first) {
		template := strings.TrimSuffix(claim.GetName(), fmt.Sprintf("-%s-%d", apiserver.Name(object), first))
		t.reviewClaim(ctx, claim, workload.Creator, "spec", "volumeClaimTemplates", template)
	}
	t.reviewEphemeralClaims(ctx, pod)
	t.reviewPatchedPods(ctx, object, workload)
}

// refuseInvalidDefault reports a refusal that is no rule's, but that the bundle brings about. No rule's name has a capital.
func (t *trial) refuseInvalidDefault(pod *unstructured.Unstructured, via string) {
	if text := t.worldsOf(pod.GetNamespace())[0].LimitBelowRequest(pod); text != "" {
		t.refuse(pod, Violation{
			Rule: "LimitRange", Validation: "default-limit", Action: engine.Deny, Message: "LimitRange: " + text + "; set a limit", Via: via,
		})
	}
}

// refuse adds violations that no engine has found.
func (t *trial) refuse(pod *unstructured.Unstructured, found ...Violation) {
	t.InScope, t.Violations = t.InScope || len(found) > 0, append(t.Violations, found...)
	if t.options.Culprits {
		t.blame(pod, found)
	}
}

func (t *trial) reviewEphemeralClaims(ctx context.Context, pod *unstructured.Unstructured) {
	for _, claim := range apiserver.EphemeralClaims(pod) {
		volume := strings.TrimPrefix(claim.GetName(), apiserver.Name(pod)+"-")
		t.reviewClaim(ctx, claim, "ephemeral-volume-controller", podStep, "spec", "volumes", volume, "ephemeral", "volumeClaimTemplate")
	}
}

func (t *trial) reviewClaim(ctx context.Context, claim *unstructured.Unstructured, creator string, template ...string) {
	t.decoder.Decode(claim) // its template has been checked
	t.admit(claim)
	t.review(ctx, engine.Request{Object: claim, User: apiserver.Controller(creator)}, origin{claim.GetKind(), template})
}

// review adds a request's violations, and those that were excused, but for those that an object has in its own right.
func (t *trial) review(ctx context.Context, request engine.Request, from origin) {
	request.Resource = cmp.Or(request.Resource, t.resourceOf(request.Object.GroupVersionKind()))
	t.made = append(t.made, request.Object.GroupVersionKind())
	if !t.now.IsZero() {
		request = request.Stamped(t.now)
	}
	found, applied, err := findings(ctx, t.engines, request)
	if err != nil {
		t.fail(err)
	}
	excused := t.excusedBesides(ctx, request, found)
	found = append(found, t.reviewWith(ctx, request)...)
	t.InScope = t.InScope || applied || len(excused) > 0
	if t.options.Culprits {
		t.blame(request.Object, found)
	}
	for _, list := range [][]Violation{found, excused} {
		for i := range list {
			list[i].Via, list[i].field = from.via, from.rebase(list[i].field)
		}
		t.locate(list)
	}
	for _, v := range found {
		if !slices.ContainsFunc(t.Violations, v.repeats) {
			t.Violations = append(t.Violations, v)
		}
	}
	for _, v := range excused {
		known := slices.ContainsFunc(t.Excused, func(earlier Excused) bool { return v.repeats(earlier.Violation) })
		if e, attributed := t.attribute(v, request.Object); attributed && !known {
			t.Excused = append(t.Excused, e)
		}
	}
}

func (v Violation) repeats(earlier Violation) bool {
	return earlier.Via != v.Via && earlier.sameFault(v)
}

func (t *trial) fail(err error) {
	t.Problems = append(t.Problems, t.document.Error(nil, err.Error(), ""))
}
