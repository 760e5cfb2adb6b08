//go:build live

package live

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

// BenchmarkPodDefaults creates the same Pod in three namespaces of one server: one with no defaults, and one for each engine.
// Gatekeeper is called only for its own namespace, and only to mutate.
func BenchmarkPodDefaults(b *testing.B) {
	minor := controlplane.ServerMinor(b)
	require.GreaterOrEqual(b, minor, 34, "this release has no MutatingAdmissionPolicy")
	c := &contender{site: start(b, controlplane.Options{Flags: controlplane.MutatingPolicies(minor)})}
	c.CreateNamespaces(b, "none", "cel", "rego")
	c.Create(b, object(b, gvisor))

	webhook, registration := c.StartMutatingGatekeeper(), c.Typed.AdmissionregistrationV1()
	webhook.Webhooks[0].NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"kubernetes.io/metadata.name": "rego"}}
	_, err := registration.MutatingWebhookConfigurations().Create(b.Context(), webhook, metav1.CreateOptions{})
	require.NoError(b, err)
	require.NoError(b, registration.ValidatingWebhookConfigurations().Delete(b.Context(), controlplane.GatekeeperWebhooks, metav1.DeleteOptions{}))

	trials := []*trial{c.trial(barePod(b, "none", ""), nil, false)}
	for _, engine := range []string{"cel", "rego"} {
		values := tempFile(b, sandboxTier+"create: {quotas: false}\ntenants: {"+engine+": {tier: sandbox}}")
		c.Create(b, controlplane.Objects(b, mustLockstep(b, "render", "-f", values, "--engine", engine, fmt.Sprint("--mutation-v1beta1=", minor < 36)))...)
		c.awaitDefaults(b, barePod(b, engine, ""), 1)
		trials = append(trials, c.trial(barePod(b, engine, ""), nil, false))
	}
	race(b, trials)
	none := trials[0].median()
	cel, rego := trials[1].median()-none, trials[2].median()-none
	b.ReportMetric(none, "ms-without")
	b.ReportMetric(cel, "ms-added-cel")
	b.ReportMetric(rego, "ms-added-rego")
	b.ReportMetric(cel/rego, "cel/rego")
}
