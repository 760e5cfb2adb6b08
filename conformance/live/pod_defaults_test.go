//go:build live

package live

import (
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

const (
	sandboxTier = `
tiers:
  sandbox:
    podDefaults:
      nodeSelector: {example.com/pool: sandboxes}
      tolerations:
        - {key: example.com/pool, operator: Equal, value: sandboxes, effect: NoSchedule}
        - {key: example.com/spot, operator: Exists, effect: NoExecute, tolerationSeconds: 86400000}
      runtimeClassName: gvisor
      securityContext: {runAsNonRoot: true, runAsUser: 1000000, seccompProfile: {type: RuntimeDefault}}
      containerSecurityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
`
	sandboxRules = `
tenants: {agents: {tier: sandbox}}
rules:
  pool: {policy: worker-placement, match: {tiers: [sandbox]}, params: {label: example.com/pool, value: sandboxes, tolerations: [example.com/spot]}}
  class: {policy: runtime-class, match: {tiers: [sandbox]}, params: {allowed: [gvisor]}}
  safe: {policy: pod-security, match: {tiers: [sandbox]}, params: {level: restricted}}
create: {quotas: false}
`
	gvisor   = "{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: gvisor}, handler: runsc, overhead: {podFixed: {memory: 64Mi}}}"
	bareSpec = "containers: [{name: app, image: example.com/app:1}], initContainers: [{name: setup, image: example.com/app:1}]"
)

func barePod(t testing.TB, namespace, metadata string) *unstructured.Unstructured {
	return object(t, fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: bare, namespace: %s, %s}, spec: {%s}}", namespace, metadata, bareSpec))
}

func bareDeployment(t testing.TB, labels, spec string) *unstructured.Unstructured {
	return object(t, fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: agents},
  spec: {replicas: 2, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web, %s}}, spec: {%s, %s}}}}`, labels, bareSpec, spec))
}

// lacksDefaults names the first of sandboxTier's defaults that a Pod does not have, exactly once.
func lacksDefaults(pod *corev1.Pod) error {
	spec := pod.Spec
	own := slices.DeleteFunc(slices.Clone(spec.Tolerations), func(t corev1.Toleration) bool { return !strings.HasPrefix(t.Key, "example.com/") })
	switch context := spec.SecurityContext; {
	case spec.NodeSelector["example.com/pool"] != "sandboxes", len(own) != 2, *own[1].TolerationSeconds != 86400000:
		return fmt.Errorf("the placement is %v and %v", spec.NodeSelector, own)
	case spec.RuntimeClassName == nil, spec.Overhead.Memory().String() != "64Mi":
		return errors.New("no runtime class, or not its overhead")
	case context.RunAsNonRoot == nil, context.RunAsUser == nil, *context.RunAsUser != 1000000, context.SeccompProfile == nil:
		return fmt.Errorf("the securityContext is %v", context)
	}
	for _, c := range slices.Concat(spec.Containers, spec.InitContainers) {
		if c.SecurityContext == nil || c.SecurityContext.AllowPrivilegeEscalation == nil || c.SecurityContext.Capabilities == nil {
			return fmt.Errorf("container %s has the securityContext %v", c.Name, c.SecurityContext)
		}
	}
	return nil
}

// awaitDefaults waits until a dry run gets the defaults, and has that many containers.
func (s *site) awaitDefaults(t testing.TB, pod *unstructured.Unstructured, containers int) {
	t.Helper()
	s.Eventually(t, "the Pod defaults", func() error {
		v := s.ask(t, pod)
		if v.Refusal != nil {
			return v.Refusal
		}
		var admitted corev1.Pod
		require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(v.Admitted.Object, &admitted))
		if len(admitted.Spec.Containers) != containers {
			return fmt.Errorf("the Pod has %d containers", len(admitted.Spec.Containers))
		}
		return lacksDefaults(&admitted)
	})
}

// TestPodDefaults uses what the server's release has: a MutatingAdmissionPolicy from 1.34, Gatekeeper's mutators beside
// VAPs before that, and Gatekeeper alone where there are no VAPs.
func TestPodDefaults(t *testing.T) {
	minor := controlplane.ServerMinor(t)
	s := start(t, controlplane.Options{Flags: controlplane.MutatingPolicies(minor)})
	values := tempFile(t, sandboxTier+sandboxRules)
	install := func(more ...string) error {
		_, err := s.Helm(append([]string{"upgrade", "--install", "lockstep", rulesChart}, more...)...)
		return err
	}
	run := func(command string, more ...string) (string, int) {
		stdout, stderr, code := lockstep(t, append([]string{command, "-f", values, "--kubeconfig", s.Kubeconfig}, more...)...)
		return stdout + stderr, code
	}
	s.CreateNamespaces(t, "agents")
	s.Create(t, object(t, gvisor), barePod(t, "agents", "finalizers: [example.com/hold]"))

	mutators := "mutatingadmissionpolicybindings"
	var webhook *registrationv1.MutatingWebhookConfiguration
	if minor < 34 {
		mutators, webhook = "assign", s.provideMutators(t, values, func() error { return install("-f", values) })
	}
	require.NoError(t, install("-f", values))
	s.settle(t, s.engines()[0])
	newPod := barePod(t, "agents", "")
	newPod.SetName("new")
	s.awaitDefaults(t, newPod, 1)

	t.Log("a Deployment with none of the fields gets its Pods")
	s.StartControllers(t, "deployment", "replicaset")
	assert.True(t, s.ask(t, bareDeployment(t, "", "runtimeClassName: runc")).Denied())
	assert.True(t, s.ask(t, bareDeployment(t, `lockstep/pod-defaults: "off"`, "")).Denied())
	s.Create(t, bareDeployment(t, "", ""))
	s.Eventually(t, "the Deployment's Pods", func() error {
		pods, err := s.Typed.CoreV1().Pods("agents").List(t.Context(), metav1.ListOptions{LabelSelector: "app=web"})
		if err != nil || len(pods.Items) != 2 {
			return errors.Join(errors.New("not two Pods"), err)
		}
		return errors.Join(lacksDefaults(&pods.Items[0]), lacksDefaults(&pods.Items[1]))
	})

	t.Log("only the Pod from before the install would change, and it can lose its finalizer")
	output, code := run("check", "--cluster")
	assert.Zero(t, code, output)
	assert.Contains(t, output, "Pod/bare in agents: the Pod defaults would change containerSecurityContext, nodeSelector, runtimeClassName, securityContext, tolerations")
	assert.NotContains(t, output, "Deployment/web")
	s.kubectl(t, "-n", "agents", "delete", "pod", "bare", "--wait=false")
	s.kubectl(t, "-n", "agents", "patch", "pod", "bare", "--type=merge", "-p", `{"metadata": {"finalizers": null}}`)
	assert.Empty(t, s.kubectl(t, "-n", "agents", "get", "pod", "bare", "--ignore-not-found"))

	t.Log("a sidecar that a later webhook injects gets the defaults")
	s.injectSidecars(t)
	if webhook != nil {
		output, _ = run("doctor")
		assert.Contains(t, output, "mutatingWebhookReinvocationPolicy=IfNeeded")
		webhook.Webhooks[0].ReinvocationPolicy = new(registrationv1.IfNeededReinvocationPolicy)
		_, err := s.Typed.AdmissionregistrationV1().MutatingWebhookConfigurations().Update(t.Context(), webhook, metav1.UpdateOptions{})
		require.NoError(t, err)
	}
	s.awaitDefaults(t, newPod, 2)
	output, code = run("doctor")
	assert.Zero(t, code, output)
	assert.Contains(t, output, "ok   a new Pod in agents gets containerSecurityContext, nodeSelector, runtimeClassName, securityContext, tolerations")
	assert.NotContains(t, output, "not proved")
	assert.NotContains(t, output, "injected sidecars")

	t.Log("breaking glass leaves the defaults in place")
	require.NoError(t, install("--reuse-values", "--set", "actionOverride=warn"))
	s.settle(t, s.engines()[0])
	assert.False(t, s.ask(t, bareDeployment(t, "", "runtimeClassName: runc")).Denied())
	s.awaitDefaults(t, newPod, 2)

	t.Log("doctor notices when they are gone")
	s.kubectl(t, "delete", mutators, "--all")
	s.Eventually(t, "Pods without defaults", func() error {
		if v := s.ask(t, newPod); v.Refusal != nil || v.Admitted.Object["spec"].(map[string]any)["runtimeClassName"] != nil {
			return errors.Join(errors.New("still defaulted"), v.Refusal)
		}
		return nil
	})
	output, _ = run("doctor")
	assert.Contains(t, output, "FAILED: no podDefaults: a new Pod in agents did not get the values' ")
	assert.Contains(t, output, "FAILED: different from the values: the podDefaults: ")
}

// provideMutators starts Gatekeeper, and shows on the way that the install refuses each cluster that is not fit.
func (s *site) provideMutators(t *testing.T, values string, install func() error) *registrationv1.MutatingWebhookConfiguration {
	if s.policyVersion != "" {
		require.ErrorContains(t, install(), "neither MutatingAdmissionPolicy nor Gatekeeper's mutators")
	}
	webhook := s.StartMutatingGatekeeper()
	if s.policyVersion == "" {
		templates := slices.DeleteFunc(controlplane.Objects(t, mustLockstep(t, "render", "-f", values, "--engine", "rego")),
			func(o *unstructured.Unstructured) bool { return !isTemplate(o) })
		s.Create(t, templates...)
		s.awaitTemplates(t, "constrainttemplates", "--selector=lockstep/policy")
	}
	require.ErrorContains(t, install(), "Gatekeeper's mutating webhook is off")
	webhook, err := s.Typed.AdmissionregistrationV1().MutatingWebhookConfigurations().Create(t.Context(), webhook, metav1.CreateOptions{})
	require.NoError(t, err)

	// Before 3.23, no version of the kind has applyTo.operations.
	rename := func(from, to string) {
		var steps []string
		for version := range 3 {
			fields := fmt.Sprintf("/spec/versions/%d/schema/openAPIV3Schema/properties/spec/properties/applyTo/items/properties/", version)
			steps = append(steps, fmt.Sprintf(`{"op": "move", "from": "%s", "path": "%s"}`, fields+from, fields+to))
		}
		s.kubectl(t, "patch", "crd", "assign.mutations.gatekeeper.sh", "--type=json", "-p", "["+strings.Join(steps, ",")+"]")
	}
	rename("operations", "absent")
	require.ErrorContains(t, install(), "would also apply podDefaults to updates")
	rename("absent", "operations")
	// Helm validates against the OpenAPI document, which the server publishes a little later.
	s.Eventually(t, "the restored schema", install)
	return webhook
}

// injectSidecars adds a webhook that is called after Gatekeeper's, and gives each new Pod one more container.
func (s *site) injectSidecars(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if !assert.NoError(t, json.NewDecoder(r.Body).Decode(&review)) {
			return
		}
		review.Response = &admissionv1.AdmissionResponse{
			UID: review.Request.UID, Allowed: true, PatchType: new(admissionv1.PatchTypeJSONPatch),
			Patch: []byte(`[{"op": "add", "path": "/spec/containers/-", "value": {"name": "mesh", "image": "example.com/mesh:1"}}]`),
		}
		assert.NoError(t, json.NewEncoder(w).Encode(review))
	}))
	t.Cleanup(server.Close)
	authority, err := json.Marshal(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	require.NoError(t, err)
	s.Create(t, object(t, fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: sidecars}
webhooks:
  - name: sidecars.example.com
    clientConfig: {url: %q, caBundle: %s}
    rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 30`, server.URL, authority)))
}
