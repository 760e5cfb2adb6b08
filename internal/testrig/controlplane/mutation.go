package controlplane

import (
	"strings"

	"github.com/stretchr/testify/require"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// MutatingPolicies gives the API server's flags that switch MutatingAdmissionPolicy on, in the releases where it is beta.
func MutatingPolicies(minor int) []string {
	if minor != 34 && minor != 35 {
		return nil
	}
	return []string{"--feature-gates=MutatingAdmissionPolicy=true", "--runtime-config=admissionregistration.k8s.io/v1beta1=true"}
}

// StartMutatingGatekeeper is StartGatekeeper with the operations that mutate. It gives the mutating webhook of
// Gatekeeper's own manifest, for the test to create.
func (c *Cluster) StartMutatingGatekeeper() *admissionregistrationv1.MutatingWebhookConfiguration {
	t := c.t
	t.Helper()
	c.StartGatekeeper("--operation=mutation-webhook", "--operation=mutation-status", "--operation=mutation-controller")
	validating, err := c.Typed.AdmissionregistrationV1().ValidatingWebhookConfigurations().Get(t.Context(), GatekeeperWebhooks, metav1.GetOptions{})
	require.NoError(t, err)
	running := validating.Webhooks[0]
	server, _, _ := strings.Cut(*running.ClientConfig.URL, "/v1/")

	mutating := &admissionregistrationv1.MutatingWebhookConfiguration{}
	for _, object := range Objects(t, string(gatekeeperManifest(t))) {
		if object.GetKind() == "MutatingWebhookConfiguration" {
			require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, mutating))
		}
	}
	hook := &mutating.Webhooks[0]
	hook.ClientConfig = admissionregistrationv1.WebhookClientConfig{URL: new(server + *hook.ClientConfig.Service.Path), CABundle: running.ClientConfig.CABundle}
	hook.TimeoutSeconds = running.TimeoutSeconds
	return mutating
}
