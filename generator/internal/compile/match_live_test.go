//go:build live

package compile

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

const widgets = `
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
    - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}`

const stored = `
---
{apiVersion: v1, kind: Namespace, metadata: {name: lobby, labels: {locked: "true", colour: red}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: open, labels: {colour: red}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: x, namespace: lobby, labels: {colour: red}}, spec: {containers: [{name: c, image: example.com/c}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: x, namespace: lobby, labels: {colour: red}}
spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: example.com/c}]}}}`

// matchingPolicies each warn with their name about all that they match, so one answer shows every policy's decision.
func matchingPolicies() string {
	rule := func(group, version, operations, resources string) string {
		return fmt.Sprintf(`{apiGroups: [%q], apiVersions: [%q], operations: [%s], resources: [%s]}`, group, version, operations, resources)
	}
	rules := func(all ...string) string { return "resourceRules: [" + strings.Join(all, ", ") + "]" }
	configMaps, namespaces := rule("", "v1", "CREATE", "configmaps"), rules(rule("", "v1", `"*"`, "namespaces, namespaces/status"))
	workloads := rules(rule("*", "*", `"*"`, "pods/*, deployments/*"))
	const locked, red = `, namespaceSelector: {matchLabels: {locked: "true"}}`, ", objectSelector: {matchLabels: {colour: red}}"
	var text string
	for name, p := range map[string]struct{ match, condition string }{
		"new-events":   {match: rules(rule("events.k8s.io", "v1", "CREATE", "events"))},
		"core-events":  {match: rules(rule("", "v1", "CREATE", "events"))},
		"exact-events": {match: rules(rule("events.k8s.io", "v1", "CREATE", "events")) + ", matchPolicy: Exact"},
		"no-events":    {match: rules(rule("", "v1", "CREATE", "events, configmaps")) + ", excludeResourceRules: [" + rule("events.k8s.io", "v1", "CREATE", `"*"`) + "]"},
		"autoscalers":  {match: rules(rule("autoscaling", "v1", "CREATE", `"*"`))},
		"widgets":      {match: rules(rule("example.com", "v1", "CREATE", "widgets"))},
		"reviews":      {match: rules(configMaps, rule("authentication.k8s.io", "v1", "CREATE", "tokenreviews"), rule("authorization.k8s.io", "*", "CREATE", `"*"`))},
		"creations":    {match: rules(rule("*", "*", "CREATE", `"*"`)) + locked},
		"locked":       {match: namespaces + locked},
		"locked-red":   {match: namespaces + locked + red},
		"own-name":     {match: namespaces, condition: "request.?namespace.orValue('') in ['lobby', 'new']"},
		"no-object":    {match: rules(configMaps), condition: "namespaceObject == null"},
		"odd-name":     {match: rules(configMaps) + ", namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [lobby, Not_A.Name]}]}"},
		"cel-go": {match: rules(configMaps), condition: "object.metadata.name.lastIndexOf('', 5) == 5 && object.metadata.name.indexOf('', -1) == -1 && " +
			"timestamp('2026-01-01T' + string(size(object.metadata.name)) + ':00:00,5+24:00').getHours() == 1"},
		"libraries": {match: rules(configMaps), condition: "cidr('2001:db8::/32').containsIP('2001:DB8::1') && semver('v1.2', true).minor() == 2 && " +
			"url('https://example.com/?a=' + object.metadata.name).getQuery() == {'a': ['x']}"},
		"workloads":  {match: workloads},
		"red":        {match: workloads + red},
		"colourless": {match: workloads + ", objectSelector: {matchExpressions: [{key: colour, operator: DoesNotExist}]}"},
	} {
		spec := fmt.Sprintf(`validations: [{expression: "false", message: "matched by %s"}]`, name)
		if p.condition != "" {
			spec += fmt.Sprintf(", matchConditions: [{name: c, expression: %q}]", p.condition)
		}
		text += strings.NewReplacer("{name: p}", "{name: "+name+"}", "policyName: p", "policyName: "+name).
			Replace(policyYAML(p.match, spec) + bindingYAML(name, "validationActions: [Warn]"))
	}
	return text
}

type liveRequest struct{ method, path, body, matchedBy string }

func matchingRequests() map[string]liveRequest {
	const (
		core, lobby = "/api/v1/namespaces", "/api/v1/namespaces/lobby"
		event       = `{"metadata": {"name": "e"}, "eventTime": "2026-01-01T00:00:00.000000Z", "type": "Normal", "action": "a", "reason": "r", "reportingInstance": "i", `
		autoscaler  = `{"metadata": {"name": "x"}, "spec": {"maxReplicas": 2, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "x"}}}`
		unlock      = `{"metadata": {"labels": {"locked": null}}}`
	)
	return map[string]liveRequest{
		"a core Event":         {"POST", lobby + "/events", event + `"reportingComponent": "example.com/c", "involvedObject": {"namespace": "lobby"}}`, "core-events creations new-events"},
		"a new Event":          {"POST", "/apis/events.k8s.io/v1/namespaces/open/events", event + `"reportingController": "example.com/c", "regarding": {"namespace": "open"}}`, "core-events exact-events new-events"},
		"another version":      {"POST", "/apis/autoscaling/v2/namespaces/open/horizontalpodautoscalers", autoscaler, "autoscalers"},
		"a custom one":         {"POST", "/apis/example.com/v2/namespaces/open/widgets", `{"apiVersion": "example.com/v2", "kind": "Widget", "metadata": {"name": "x"}}`, "widgets"},
		"a ConfigMap":          {"POST", lobby + "/configmaps", `{"metadata": {"name": "x"}}`, "cel-go creations libraries no-events no-object odd-name reviews"},
		"one elsewhere":        {"POST", core + "/open/configmaps", `{"metadata": {"name": "x"}}`, "cel-go libraries no-events no-object reviews"},
		"a TokenReview":        {"POST", "/apis/authentication.k8s.io/v1/tokenreviews", `{"spec": {"token": "t"}}`, ""},
		"who am I":             {"POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", `{}`, ""},
		"an access review":     {"POST", "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", `{"spec": {"resourceAttributes": {"verb": "get"}}}`, ""},
		"a policy's binding":   {"POST", "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings", `{"metadata": {"name": "x"}, "spec": {"policyName": "x", "validationActions": ["Warn"]}}`, ""},
		"a cluster's object":   {"POST", "/apis/scheduling.k8s.io/v1/priorityclasses", `{"metadata": {"name": "x"}}`, "creations"},
		"a new Namespace":      {"POST", core, `{"metadata": {"name": "new", "labels": {"locked": "true"}}}`, "creations locked own-name"},
		"unlock a Namespace":   {"PATCH", lobby, unlock, "own-name"},
		"through its status":   {"PATCH", lobby + "/status", unlock, "locked locked-red own-name"},
		"lock and lose colour": {"PATCH", core + "/open", `{"metadata": {"labels": {"locked": "true", "colour": null}}}`, "locked locked-red"},
		"lock through status":  {"PATCH", core + "/open/status", `{"metadata": {"labels": {"locked": "true"}}}`, ""},
		"delete a Namespace":   {"DELETE", lobby, "", "locked locked-red own-name"},
		"a Pod loses colour":   {"PATCH", lobby + "/pods/x", `{"metadata": {"labels": {"colour": null}}}`, "colourless red workloads"},
		"a Pod's status":       {"PATCH", lobby + "/pods/x/status", `{"status": {"message": "m"}}`, "red workloads"},
		"an eviction":          {"POST", lobby + "/pods/x/eviction", `{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "x"}}`, "colourless workloads"},
		"a scale":              {"PATCH", "/apis/apps/v1/namespaces/lobby/deployments/x/scale", `{"spec": {"replicas": 2}}`, "colourless workloads"},
		// The Pod has no node, so the request ends right after admission.
		"an exec":      {"POST", lobby + "/pods/x/exec", "", "workloads"},
		"delete a Pod": {"DELETE", lobby + "/pods/x", "", "red workloads"},
	}
}

// checkMatching waits until the policies are in force, and then makes every request once more.
func checkMatching(t *testing.T, c *controlplane.Cluster) {
	client, err := rest.HTTPClientFor(c.Config())
	require.NoError(t, err)
	matchedBy := regexp.MustCompile(`matched by ([-a-z]+)`)
	ask := func(r liveRequest) (names, answer string) {
		request, err := http.NewRequestWithContext(t.Context(), r.method, c.Config().Host+r.path+"?dryRun=All", strings.NewReader(r.body))
		require.NoError(t, err)
		if request.Header.Set("Content-Type", "application/json"); r.method == http.MethodPatch {
			request.Header.Set("Content-Type", string(types.MergePatchType))
		}
		if strings.HasSuffix(r.path, "/exec") {
			request.URL.RawQuery = "command=true&stdout=true"
		}
		response, err := client.Do(request)
		require.NoError(t, err)
		defer func() { _ = response.Body.Close() }()
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.True(t, response.StatusCode < 300 || strings.Contains(string(body), "does not have a host assigned"), "%s: %s", r.path, body)
		var found []string
		answer = strings.Join(response.Header.Values("Warning"), "\n")
		for _, match := range matchedBy.FindAllStringSubmatch(answer, -1) {
			found = append(found, match[1])
		}
		return strings.Join(sorted(found), " "), answer
	}
	c.Eventually(t, "every policy to match something", func() error {
		var seen []string
		for _, r := range matchingRequests() {
			names, _ := ask(r)
			seen = append(seen, strings.Fields(names)...)
		}
		if len(sorted(seen)) < strings.Count(matchingPolicies(), "policyName:") {
			return fmt.Errorf("only %q do", sorted(seen))
		}
		return nil
	})
	for name, r := range matchingRequests() {
		names, answer := ask(r)
		assert.Equal(t, r.matchedBy, names, name)
		assert.NotContains(t, answer, "could not be evaluated", name)
	}
}

func TestLiveCompiledPoliciesMatchWhatTheirSourcesDo(t *testing.T) {
	start := func(t *testing.T) *controlplane.Cluster {
		c := controlplane.Start(t, controlplane.Options{})
		c.CreateCRDs(t, controlplane.Objects(t, widgets)...)
		c.Create(t, controlplane.Objects(t, stored)...)
		return c
	}
	t.Run("ValidatingAdmissionPolicy", func(t *testing.T) {
		c := start(t)
		c.Create(t, controlplane.Objects(t, matchingPolicies())...)
		checkMatching(t, c)
	})
	t.Run("Gatekeeper", func(t *testing.T) {
		c := start(t)
		c.StartGatekeeper()
		install(t, c, matchingPolicies()+widgets+sizePolicy)
		// As the warnings of compile advise.
		const widen = `[{"op": "replace", "path": "/webhooks/0/rules/0/operations", "value": ["*"]}, {"op": "replace", "path": "/webhooks/0/rules/0/resources", "value": ["*/*"]}]`
		_, err := c.Typed.AdmissionregistrationV1().ValidatingWebhookConfigurations().Patch(t.Context(), controlplane.GatekeeperWebhooks, types.JSONPatchType, []byte(widen), metav1.PatchOptions{})
		require.NoError(t, err)
		c.Eventually(t, "the wider webhook", func() error {
			if _, err := c.Kubectl("", "delete", "pod", "x", "--namespace=lobby", "--dry-run=server", "--warnings-as-errors"); err == nil {
				return fmt.Errorf("%s is not sent a DELETE", controlplane.GatekeeperWebhooks)
			}
			return nil
		})
		checkMatching(t, c)
		checkParameters(t, c)
	})
}
