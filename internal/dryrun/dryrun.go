// Package dryrun puts a request before a real cluster as a dry run, and reads from the answer who objected and why.
package dryrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/kube"
)

// Objection is one denial or warning from an admission policy or from Gatekeeper.
type Objection struct {
	// Engine is "cel" or "rego".
	Engine string
	// Source names the policy or the Constraint.
	Source string
	// Action is engine.Deny or engine.Warn. An audit leaves no trace in the answer.
	Action  string
	Message string
}

// Verdict is the cluster's answer.
type Verdict struct {
	// Admitted is the object as it would be stored, or nil after a refusal or a delete.
	Admitted *unstructured.Unstructured
	// Refusal is the server's error, whoever caused it. It is nil if the request passed.
	Refusal error
	// Objections has all of Gatekeeper's denials but only the first of the admission policies', and all warnings.
	Objections []Objection
}

// Denied reports whether one of the two engines refused the request.
func (v Verdict) Denied() bool {
	for _, o := range v.Objections {
		if o.Action == engine.Deny {
			return true
		}
	}
	return false
}

// OverQuota reports whether a ResourceQuota refused the request. Quota comes last, so both engines have let it pass.
func (v Verdict) OverQuota() bool {
	return apierrors.IsForbidden(v.Refusal) && !v.Denied() && quotaRefusal.MatchString(v.Refusal.Error())
}

// Ask sends a dry run of the request, whose Resource must be set. The client's user makes it, not the request's.
// An error means that the cluster gave no answer.
func Ask(ctx context.Context, client *kube.Client, request engine.Request) (Verdict, error) {
	ctx, warnings := kube.WithWarnings(ctx)
	subject := cmp.Or(request.Object, request.OldObject)
	resource := client.Dynamic.Resource(request.Resource).Namespace(cmp.Or(request.Namespace, subject.GetNamespace()))
	dryRun := []string{metav1.DryRunAll}
	var subresources []string
	if request.SubResource != "" {
		subresources = []string{request.SubResource}
	}

	var v Verdict
	switch {
	case request.Object == nil:
		v.Refusal = resource.Delete(ctx, subject.GetName(), metav1.DeleteOptions{DryRun: dryRun}, subresources...)
	case request.OldObject == nil:
		v.Admitted, v.Refusal = resource.Create(ctx, request.Object, metav1.CreateOptions{DryRun: dryRun}, subresources...)
	default:
		v.Admitted, v.Refusal = resource.Update(ctx, request.Object, metav1.UpdateOptions{DryRun: dryRun}, subresources...)
	}
	var status apierrors.APIStatus
	if err := client.Explain(v.Refusal); kube.IsUnavailable(err) {
		return v, err
	} else if err != nil && !errors.As(err, &status) {
		return v, fmt.Errorf("dry run of %s %q: %w", subject.GetKind(), subject.GetName(), err)
	}
	v.Objections = Read(v.Refusal, warnings())
	return v, nil
}

var (
	policyDenial      = regexp.MustCompile(`(?s)ValidatingAdmissionPolicy '([^']+)'(?: with binding '[^']+')? denied request: (.*)`)
	policyWarning     = regexp.MustCompile(`(?s)^Validation failed for ValidatingAdmissionPolicy '([^']+)' with binding '[^']+': (.*)`)
	gatekeeperDenial  = regexp.MustCompile(`(?s)^admission webhook "[^"]*gatekeeper\.sh" denied the request: (.*)`)
	gatekeeperMessage = regexp.MustCompile(`^\[([a-z0-9.-]+)\] (.*)`)
	quotaRefusal      = regexp.MustCompile(`is forbidden: (exceeded quota|failed quota|status unknown for quota|insufficient quota)`)
)

// Read finds the objections in a request's error, which may be nil, and its warnings.
func Read(refusal error, warnings []string) []Objection {
	var objections []Objection
	add := func(pattern *regexp.Regexp, text, by, action string) {
		if m := pattern.FindStringSubmatch(text); m != nil {
			objections = append(objections, Objection{Engine: by, Source: m[1], Action: action, Message: m[2]})
		}
	}
	if refusal != nil {
		if m := gatekeeperDenial.FindStringSubmatch(refusal.Error()); m != nil {
			for line := range strings.SplitSeq(m[1], "\n") {
				add(gatekeeperMessage, line, "rego", engine.Deny)
			}
		} else {
			add(policyDenial, refusal.Error(), "cel", engine.Deny)
		}
	}
	for _, warning := range warnings {
		add(policyWarning, warning, "cel", engine.Warn)
		add(gatekeeperMessage, warning, "rego", engine.Warn)
	}
	return objections
}
