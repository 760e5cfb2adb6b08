package controlplane

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
)

// GatekeeperWebhooks names Gatekeeper's ValidatingWebhookConfiguration.
const GatekeeperWebhooks = "gatekeeper-validating-webhook-configuration"

// Gatekeeper reports its status under its Pod's name, so the Pod must exist, though it runs nowhere.
const gatekeeperPod = `
apiVersion: v1
kind: Pod
metadata: {name: gatekeeper, namespace: gatekeeper-system}
spec:
  containers: [{name: manager, image: example.com/gatekeeper, args: %s}]
`

// StartGatekeeper installs Gatekeeper's CRDs and validating webhooks from its own manifest, gatekeeper.yaml beside
// the program, and runs it until the cluster ends. Which requests it sees, and that it fails open, are as shipped.
// The flags are added to its own, and its Pod shows them.
func (c *Cluster) StartGatekeeper(flags ...string) {
	t := c.t
	t.Helper()
	program := Programs(t, "gatekeeper")[0]
	manifest := gatekeeperManifest(t)

	var webhooks admissionregistrationv1.ValidatingWebhookConfiguration
	var crds []*unstructured.Unstructured
	for _, object := range Objects(t, string(manifest)) {
		switch object.GetKind() {
		case "Namespace":
			c.CreateNamespaces(t, object.GetName())
		case "CustomResourceDefinition":
			crds = append(crds, object)
		case "ValidatingWebhookConfiguration":
			require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &webhooks))
		}
	}
	c.CreateCRDs(t, crds...)
	if c.options.ServiceAccounts {
		c.Create(t, Objects(t, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: gatekeeper-system}}")...)
	}
	args, err := json.Marshal(flags)
	require.NoError(t, err)
	c.Create(t, Objects(t, fmt.Sprintf(gatekeeperPod, args))...)

	// The default metrics exporter listens on every interface. This one only dials, once a day, a socket of ours.
	sink := listen(t)
	t.Cleanup(func() { _ = sink.Close() })
	port, health := freePort(t), fmt.Sprintf("%s:%d", loopback, freePort(t))
	c.runGatekeeper = func() {
		c.gatekeeper = c.spawn(t, program, []string{"POD_NAME=gatekeeper", "POD_NAMESPACE=gatekeeper-system"},
			append(slices.Concat(gatekeeperOperations(manifest), flags), "--kubeconfig="+c.Kubeconfig, "--exempt-namespace=gatekeeper-system",
				"--host="+loopback, fmt.Sprintf("--port=%d", port), "--health-addr="+health, "--cert-dir="+c.dir, "--disable-cert-rotation",
				"--metrics-backend=opentelemetry", "--otlp-metric-interval=24h", "--otlp-endpoint="+sink.Addr().String())...)
		c.gatekeeper.await(t, &rest.Config{Host: "http://" + health}, "/readyz")
	}
	c.runGatekeeper()

	for i := range webhooks.Webhooks {
		hook := &webhooks.Webhooks[i]
		hook.ClientConfig = admissionregistrationv1.WebhookClientConfig{
			URL:      ptr.To(fmt.Sprintf("https://%s:%d%s", loopback, port, *hook.ClientConfig.Service.Path)),
			CABundle: c.config.CAData,
		}
		// On a busy machine the stock three seconds can pass, and the request would be admitted unjudged.
		hook.TimeoutSeconds = ptr.To[int32](30)
	}
	_, err = c.Typed.AdmissionregistrationV1().ValidatingWebhookConfigurations().Create(t.Context(), &webhooks, metav1.CreateOptions{})
	require.NoError(t, err)
	c.Eventually(t, "the API server to call Gatekeeper", func() error {
		// Gatekeeper lets only the namespaces that it was told of carry this label.
		ignored := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "ignored", Labels: map[string]string{"admission.gatekeeper.sh/ignore": "yes"}}}
		_, err := c.Typed.CoreV1().Namespaces().Create(t.Context(), ignored, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		if apierrors.IsForbidden(err) {
			return nil
		}
		return errors.Join(errors.New("not refused"), err)
	})
}

func gatekeeperManifest(t testing.TB) []byte {
	t.Helper()
	manifest, err := os.ReadFile(filepath.Join(filepath.Dir(Programs(t, "gatekeeper")[0]), "gatekeeper.yaml"))
	require.NoError(t, err)
	return manifest
}

// GatekeeperMinor is 23 if StartGatekeeper would run Gatekeeper 3.23.
func GatekeeperMinor(t testing.TB) int {
	t.Helper()
	image := regexp.MustCompile(`image: \S+/gatekeeper:(\S+)`).FindSubmatch(gatekeeperManifest(t))
	require.NotNil(t, image, "Gatekeeper's manifest names no image")
	return int(version.MustParseGeneric(string(image[1])).Minor())
}

// StopGatekeeper kills Gatekeeper, and leaves its objects in place.
func (c *Cluster) StopGatekeeper() { c.gatekeeper.stop() }

// gatekeeperOperations adds the operation that creates the Constraints' CRDs, in the releases that have it.
func gatekeeperOperations(manifest []byte) []string {
	const generate = "--operation=generate"
	flags := []string{"--operation=webhook", "--operation=status"}
	if bytes.Contains(manifest, []byte(generate)) {
		flags = append(flags, generate)
	}
	return flags
}

// RestartGatekeeper replaces its process, as a rollout of its Deployment does.
func (c *Cluster) RestartGatekeeper() {
	c.StopGatekeeper()
	c.runGatekeeper()
}
