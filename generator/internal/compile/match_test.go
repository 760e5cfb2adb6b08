package compile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/engine"
)

func creating(group, version, resource string) string {
	return fmt.Sprintf("resourceRules: [{apiGroups: [%q], apiVersions: [%q], operations: [CREATE], resources: [%q]}]", group, version, resource)
}

func TestWarningsAboutMatching(t *testing.T) {
	for match, want := range map[string]string{
		creating("apps", "v1", "deployments"):                              "",
		creating("apps", "v1", "*"):                                        "",
		creating("events.k8s.io", "v1", "events") + ", matchPolicy: Exact": "",
		creating("", "v1", "pods") + ", " + strings.Replace(creating("", "v1", "events"), "resourceRules", "excludeResourceRules", 1): "",

		creating("events.k8s.io", "v1", "events"):                                       `judges events of the core group ("") as sent, without converting to events.k8s.io/v1`,
		creating("", "v1", "*"):                                                         "judges events of the group events.k8s.io as sent",
		creating("autoscaling", "v1", "*"):                                              "judges every version of horizontalpodautoscalers.autoscaling as sent",
		creating("example.com", "v1", "*"):                                              "judges every version of *.example.com as sent",
		creating("resource.k8s.io", "v1beta1", "resourceclaims"):                        "where a cluster serves resource.k8s.io/v1beta1",
		creating("*", "v1", "*"):                                                        "the other versions of a custom resource",
		creating("authentication.k8s.io", "v1", "tokenreviews"):                         "keeps tokenreviews.authentication.k8s.io from every policy",
		creating("admissionregistration.k8s.io", "v1", "mutatingwebhookconfigurations"): "no webhook is sent the webhook configurations",
	} {
		out, err := Files(t.Context(), []string{"-"}, strings.NewReader(policyYAML(match, never)), "Deny")
		require.NoError(t, err)
		if want == "" {
			assert.Empty(t, out.Warnings, match)
		}
		assert.Contains(t, out.Warnings.Error(), want)
	}
}

// The engines in process know no equivalent resources, so the live test holds these verdicts to the API server's.
func TestEquivalentAndUnjudgedResources(t *testing.T) {
	for _, tc := range []struct{ match, apiVersion, kind, want string }{
		{creating("events.k8s.io", "v1", "events"), "v1", "Event", "deny"},
		{creating("events.k8s.io", "v1", "events") + ", matchPolicy: Exact", "v1", "Event", "admit"},
		{creating("", "v1", "*"), "events.k8s.io/v1", "Event", "deny"},
		{creating("autoscaling", "v1", "*"), "autoscaling/v2", "HorizontalPodAutoscaler", "deny"},
		{creating("resource.k8s.io", "v1", "resourceclaims"), "resource.k8s.io/v1beta2", "ResourceClaim", "deny"},
		{creating("*", "*", "*"), "authentication.k8s.io/v1", "TokenReview", "admit"},
		{creating("*", "*", "*"), "authorization.k8s.io/v1", "LocalSubjectAccessReview", "admit"},
		{creating("*", "*", "*"), "example.com/v1", "TokenReview", "deny"},
		{strings.Replace(creating("*", "*", "nodes"), "}]", ", scope: Namespaced}]", 1), "example.com/v1", "Node", "deny"},
	} {
		_, webhook, audit := engines(t, policyYAML(tc.match, never))
		for _, e := range []engine.Engine{webhook, audit} {
			assert.Equal(t, tc.want, verdict(t, e, engine.Request{Object: object(tc.apiVersion, tc.kind, "a", "x", nil)}), "%+v", tc)
		}
	}
}

func TestNamespacesThemselves(t *testing.T) {
	const updates = `resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [namespaces]}]`
	const gold = updates + ", namespaceSelector: {matchLabels: {tier: gold}}"
	golden, plain := object("v1", "Namespace", "", "a", map[string]string{"tier": "gold"}), object("v1", "Namespace", "", "a", map[string]string{"colour": "red"})
	// The verdicts on gaining the tier and losing the colour, and on the reverse.
	for policy, want := range map[string]string{
		policyYAML(gold, never): "deny admit",
		policyYAML(gold+", objectSelector: {matchLabels: {colour: red}}", never):                                                        "deny admit",
		policyYAML(updates, `validations: [{expression: "'é' != '' && request.?namespace.orValue('') != 'a'"}]`):                        "deny deny",
		policyYAML(updates, `validations: [{expression: "has(request.namespace) && .request.namespace == 'a'"}]`):                       "admit admit",
		policyYAML(updates, `variables: [{name: v, expression: request.namespace}], validations: [{expression: "variables.v == 'a'"}]`): "admit admit",
	} {
		server, webhook, _ := engines(t, policy+bindingYAML("b", "validationActions: [Deny]"))
		for _, e := range []engine.Engine{server, webhook} {
			got := verdict(t, e, engine.Request{Object: golden, OldObject: plain, Namespace: "a"}) + " " +
				verdict(t, e, engine.Request{Object: plain, OldObject: golden, Namespace: "a"})
			assert.Equal(t, want, got, "%T: %s", e, policy)
		}
	}
}

func TestParametersInTheRequestsNamespace(t *testing.T) {
	policy := policyYAML(strings.Replace(creating("", "v1", "nodes"), `"nodes"`, "nodes, namespaces", 1), "paramKind: {apiVersion: v1, kind: ConfigMap}, "+never) +
		"\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: x, namespace: a}}"
	// Whether the Namespaces a and b, and a Node, are refused.
	for missing, want := range map[string][]bool{"Allow": {true, false, true}, "Deny": {true, true, true}} {
		server, webhook, _ := engines(t, policy+bindingYAML("b", "validationActions: [Deny], paramRef: {name: x, parameterNotFoundAction: "+missing+"}"))
		for _, e := range []engine.Engine{server, webhook} {
			var got []bool
			for _, request := range []engine.Request{
				{Object: object("v1", "Namespace", "", "a", nil), Namespace: "a"}, {Object: object("v1", "Namespace", "", "b", nil), Namespace: "b"}, requests()["node"],
			} {
				got = append(got, verdict(t, e, request) != "admit")
			}
			assert.Equal(t, want, got, "%T under %s", e, missing)
		}
	}
}
