package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/dryrun"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/kube"
	"github.com/lockstep/lockstep/internal/render"
)

// outcome is what the answer to one canary shows.
type outcome int

const (
	// unsettled: something else stood in the way, so another canary is tried.
	unsettled outcome = iota
	passed
	failed
)

// prove sends the rule's canaries.
func (e *exam) prove(ctx context.Context, r rule, namespaces []string, needs []need, f *findings) error {
	trials, obstacle, err := e.trials(ctx, r, namespaces, needs)
	if err != nil {
		return err
	}
	if obstacle != "" {
		f.gap("not proved: %s", obstacle)
		return nil
	}
	refused, err := e.try(ctx, r, trials.refuse, e.readRefusal, f)
	if err != nil || !refused {
		return err
	}
	f.Proved, err = e.try(ctx, r, trials.admit, e.readAdmission, f)
	return err
}

// inFiles stands for the engine of a rule that the server has loaded from files.
const inFiles = "static"

// proveStatic looks for a rule that the API does not list. From 1.36 a server can load one from files, and then only
// its canaries show it.
func (e *exam) proveStatic(ctx context.Context, r rule, namespaces []string, needs []need, f *findings) error {
	if e.features.Minor < 36 {
		return nil
	}
	var tried findings
	// The first thing that is found in order is that the rule itself refused a canary.
	if err := e.prove(ctx, r, namespaces, needs, &tried); err != nil || len(tried.Checked) == 0 {
		return err
	}
	e.answered[inFiles] = true
	f.Proved, f.broken, f.Engines, f.sound = tried.Proved, tried.broken, []string{inFiles}, []string{inFiles}
	f.Checked, f.Gaps = append(f.Checked, tried.Checked...), append(f.Gaps, tried.Gaps...)
	f.gap("not checked: the rule's files on the control plane, which the API does not show")
	return nil
}

type reader func(context.Context, rule, trial, dryrun.Verdict) (outcome, string)

// try stops at the first canary that settles the matter, and reports whether it passed.
func (e *exam) try(ctx context.Context, r rule, trials []trial, read reader, f *findings) (bool, error) {
	var obstacle string
	for _, t := range trials {
		v, err := dryrun.Ask(ctx, e.client, t.request)
		if err != nil {
			return false, err
		}
		v.Objections = append(v.Objections, f.guardObjections(v)...)
		switch result, text := read(ctx, r, t, v); result {
		case passed:
			f.checked("%s", text)
			return true, nil
		case failed:
			f.broken = true
			f.gap("canary failed: %s", text)
			return false, nil
		case unsettled:
			obstacle = cmp.Or(obstacle, text)
		}
	}
	f.gap("not proved: %s", obstacle)
	return false, nil
}

// own finds the rule's objections. The same rule in another release words them alike, so the source decides.
func (e *exam) own(r rule, v dryrun.Verdict) []dryrun.Objection {
	return slices.DeleteFunc(slices.Clone(v.Objections), func(o dryrun.Objection) bool {
		return o.Engine != inCRD && !slices.ContainsFunc(e.ofRule(e.rendered, r.Name, o.Engine), func(object *unstructured.Unstructured) bool {
			return object.GetName() == strings.TrimSuffix(o.Source, render.StaticSuffix)
		})
	})
}

func (e *exam) readRefusal(ctx context.Context, r rule, t trial, v dryrun.Verdict) (outcome, string) {
	own := e.own(r, v)
	// Gatekeeper starts a message so if it is about an object that an ExpansionTemplate made up.
	if i := slices.IndexFunc(own, func(o dryrun.Objection) bool { return strings.HasPrefix(o.Message, "[Implied by ") }); i >= 0 {
		return failed, fmt.Sprintf("%s got the message %q: the rule judges what an ExpansionTemplate makes up, which can keep a workload from stopping; "+
			"set gatekeeper.expansion: true", t, own[i].Message)
	}
	for _, o := range own {
		// A CRD's message cannot name the values.
		if o.Action == r.Action && (slices.Contains(t.messages, o.Message) || o.Engine == inCRD) {
			e.answered[o.Engine] = true
			return passed, fmt.Sprintf("%s %s %s: %s", o.Engine, map[string]string{engine.Deny: "refuses", engine.Warn: "warns of"}[o.Action], t, o.Message)
		}
	}
	switch {
	case len(own) > 0 && own[0].Action != r.Action:
		return failed, fmt.Sprintf("the action on %s is %s, not %s", t, own[0].Action, r.Action)
	case len(own) > 0:
		return unsettled, fmt.Sprintf("%s got the message %q, and not %q", t, own[0].Message, t.messages[0])
	case v.Refusal != nil:
		return unsettled, inTheWay(t, v)
	case len(r.Exempt.Users)+len(r.Exempt.Groups) > 0 && e.caller.Username == "":
		return unsettled, fmt.Sprintf("%s was admitted, but this server cannot say whether you are exempt; pass --as with a user who is not", t)
	}
	// Defaulting and mutating webhooks come first, and may have put the canary right.
	if mutated, ok := e.vary(ctx, r, t, v.Admitted); ok && len(mutated.messages) == 0 {
		return unsettled, fmt.Sprintf("the cluster changed %s into one that does not break the rule", t)
	}
	return failed, fmt.Sprintf("%s was admitted, but should have got the message %q", t, t.messages[0])
}

func (e *exam) readAdmission(_ context.Context, r rule, t trial, v dryrun.Verdict) (outcome, string) {
	if own := e.own(r, v); len(own) > 0 {
		return failed, fmt.Sprintf("%s does not break the rule, but got the message %q", t, own[0].Message)
	}
	// Gatekeeper is asked after the admission policies, and lists all its objections.
	if slices.ContainsFunc(v.Objections, func(o dryrun.Objection) bool { return o.Engine == "rego" && o.Action == engine.Deny }) {
		return passed, fmt.Sprintf("the rule has no objection to %s that does not break it, though another rule refuses that", t)
	}
	if v.Refusal != nil && !v.OverQuota() {
		return unsettled, inTheWay(t, v)
	}
	return passed, fmt.Sprintf("the cluster admits %s that does not break the rule", t)
}

func inTheWay(t trial, v dryrun.Verdict) string {
	if action := kube.Unauthorized(v.Refusal); action != "" {
		return "you may not " + action + ", even as a dry run"
	}
	reason, _, _ := strings.Cut(v.Refusal.Error(), "\n")
	if strings.Contains(strings.ToLower(reason), "image") {
		reason += "; pass --canary-image with an image that the cluster allows"
	}
	return fmt.Sprintf("%s was refused for another reason: %s", t, reason)
}
