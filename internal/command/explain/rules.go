package explain

import (
	"context"
	"slices"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/engine"
)

const (
	// ruleKind stands where a finding or a gap has a kind.
	ruleKind          = "Rule"
	podDefaultsSource = "podDefaults"
)

// admission is the real engines, loaded with the rules and the Pod defaults. It lasts for one run of the command.
type admission struct {
	ctx      context.Context
	engines  []engine.Engine
	mutators []engine.Mutator
}

// defaultPod gives a Pod its podDefaults. A default runtime class matters most here, since its overhead counts against a quota.
func (e *inquiry) defaultPod(pod *unstructured.Unstructured) {
	if e.admission == nil {
		return
	}
	for _, mutator := range e.admission.mutators {
		next, err := mutator.Mutate(e.admission.ctx, engine.Request{Object: pod})
		if err != nil {
			e.doubt(podDefaultsSource, err.Error())
			return
		}
		for _, text := range e.environment.NewContradictions(pod, next) {
			e.add(Finding{Reason: Invalid, Source: podDefaultsSource, Message: text})
		}
		pod.Object = next.Object
		e.environment.ApplyRuntimeClass(pod)
	}
}

// refusals gives a finding for each violation that would stop a user from creating a decoded object, and notes the others.
func (e *inquiry) refusals(object *unstructured.Unstructured, user authenticationv1.UserInfo) (found []Finding) {
	// A value that could not be parsed counts as zero, and would break a bound that it may well keep.
	if e.admission == nil || len(e.unreadable) > 0 {
		return nil
	}
	request := engine.Request{Object: object.DeepCopy(), User: user}
	if workload, makesPods := e.workloads[object.GroupVersionKind().GroupKind()]; makesPods {
		request.Resource = object.GroupVersionKind().GroupVersion().WithResource(workload.Resource)
	}
	e.environment.Admit(request.Object)
	for _, judge := range e.admission.engines {
		violations, err := judge.Review(e.admission.ctx, request.Stamped(time.Now()))
		if err != nil {
			e.doubt(e.self(), "the rules could not judge it: "+err.Error())
		}
		for _, v := range violations {
			if message := strings.TrimPrefix(v.Message, v.Rule+": "); v.Action == engine.Deny {
				found = append(found, Finding{Reason: Refused, Source: ruleKind + "/" + v.Rule, Message: message})
			} else {
				e.note("it breaks the rule %s, whose action is only %s: %s", v.Rule, v.Action, message)
			}
		}
	}
	return found
}

// judgeByRules judges a workload that makes Pods, after its Pod. One that is stored need not be applied again, so what only
// the workload itself breaks does not stop its next Pod. A CronJob's next Pod needs a Job first.
func (e *inquiry) judgeByRules() {
	if job := apiserver.Job(e.object); job != nil {
		e.decoder.Decode(job) // for a Job's defaults; its template has been checked
		for _, f := range e.refusals(job, apiserver.Controller("cronjob-controller")) {
			e.add(f)
		}
	}
	for _, f := range e.refusals(e.object, apiserver.User("")) {
		if e.object.GetUID() == "" {
			e.add(f)
		} else if !slices.ContainsFunc(e.Findings, func(other Finding) bool { return other.Source == f.Source }) {
			e.note("it is an existing violator of the rule %s, which may refuse to restart it or scale it up: %s", strings.TrimPrefix(f.Source, ruleKind+"/"), f.Message)
		}
	}
}
