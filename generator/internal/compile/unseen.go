package compile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	registration "k8s.io/api/admissionregistration/v1"
)

// neverJudged lists, by group, the kinds that the API server keeps from every policy, so that a bad one can be removed
// and cannot lock anyone out. It mirrors admissionResources in k8s.io/apiserver/pkg/admission/plugin/policy/generic,
// v0.36, and Excluded in Kubernetes' pkg/kubeapiserver/admission/exclusion. Webhooks are sent the reviews.
func neverJudged() map[string][]string {
	return map[string][]string{
		registration.GroupName:  {"MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"},
		"authentication.k8s.io": {"SelfSubjectReview", "TokenReview"},
		"authorization.k8s.io":  {"LocalSubjectAccessReview", "SelfSubjectAccessReview", "SelfSubjectRulesReview", "SubjectAccessReview"},
	}
}

// judgedTest is CEL that leaves out what the match covers and no policy judges.
func judgedTest(match Match) string {
	var tests []string
	never := neverJudged()
	for _, group := range slices.Sorted(maps.Keys(never)) {
		if kinds := slices.DeleteFunc(never[group], func(kind string) bool { return !match.covers(group, kind) }); len(kinds) > 0 {
			tests = append(tests, "!("+and(oneOfTexts("request.kind.group", []string{group}), oneOfTexts("request.kind.kind", kinds))+")")
		}
	}
	return and(tests...)
}

func (c *compiler) warnAboutNeverJudged(r rule) {
	for _, t := range r.targets {
		if known, ok := c.only(t); ok && slices.Contains(neverJudged()[known.Group], known.kind) {
			c.out.Warnings.Add(r.pos, fmt.Sprintf("the API server keeps %s from every policy, so the Constraint leaves them alone too", known.GroupResource), "")
		}
	}
}

// warnAboutWebhook compares the rule with validation.gatekeeper.sh in Gatekeeper's deploy/gatekeeper.yaml, 3.23.
func (c *compiler) warnAboutWebhook(r rule) {
	var unseen []string
	for _, operation := range []registration.OperationType{registration.Delete, registration.Connect} {
		if slices.Contains(r.Operations, operation) || slices.Contains(r.Operations, registration.OperationAll) {
			unseen = append(unseen, string(operation))
		}
	}
	sent := strings.Fields(`pods/ephemeralcontainers pods/exec pods/log pods/eviction pods/portforward pods/proxy pods/attach pods/binding
		pods/resize deployments/scale replicasets/scale statefulsets/scale replicationcontrollers/scale services/proxy nodes/proxy services/status`)
	for _, name := range r.Resources {
		if strings.Contains(name, "/") && !slices.Contains(sent, name) {
			unseen = append(unseen, name)
		}
		if name == "pods/resize" {
			c.out.Warnings.Add(r.pos, "pods/resize needs Gatekeeper 3.20 or later", "")
		}
	}
	if len(unseen) > 0 {
		c.out.Warnings.Add(r.pos, "Gatekeeper's webhook is not sent "+strings.Join(unseen, ", ")+" by default", "widen its ValidatingWebhookConfiguration")
	}
	// IsExemptAdmissionConfigurationResource, in the package that test mirrors, keeps these from every webhook.
	for _, name := range []string{"mutatingwebhookconfigurations", "validatingwebhookconfigurations"} {
		if slices.ContainsFunc(r.targets, func(t target) bool { return t.names(registration.GroupName, name) && c.scope(r, t) != "false" }) {
			c.out.Warnings.Add(r.pos, "no webhook is sent the webhook configurations of "+registration.GroupName+", so only Gatekeeper's audit judges them", "")
		}
	}
}
