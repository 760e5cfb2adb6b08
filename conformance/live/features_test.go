//go:build live

package live

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/conformance"
	"github.com/lockstep/lockstep/internal/feature"
	"github.com/lockstep/lockstep/internal/harness/probe"
	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

// TestStockFeatures holds the version table and the probes against each other.
func TestStockFeatures(t *testing.T) {
	s := &site{Cluster: controlplane.Start(t, controlplane.Options{})}
	want := feature.Defaults(s.Minor)
	addOns := map[string]string{
		"verticalPodAutoscaler": "autoscaling.k8s.io", "gatewayAPI": "gateway.networking.k8s.io",
		"keda": "keda.sh", "cilium": "cilium.io", "kueue": "kueue.x-k8s.io",
	}
	want[feature.Gatekeeper] = false
	for name := range addOns {
		want[name] = false
	}
	s.assertFeatures(t, want)

	for name, group := range addOns {
		crd := object(t, strings.ReplaceAll(sandboxCRD, "sandbox.opensandbox.io", group))
		crd.SetAnnotations(map[string]string{"api-approved.kubernetes.io": "unapproved"})
		s.CreateCRDs(t, crd)
		want[name] = true
	}
	s.Eventually(t, "the list of groups", func() error {
		if support, err := conformance.Detect(t.Context(), s.Config(), ""); err != nil || !maps.Equal(want, support.Features) {
			return fmt.Errorf("%v, %w", support, err)
		}
		return nil
	})

	t.Run("without rights", func(t *testing.T) {
		report := s.doctor(t, 0, "--as", "developer")
		assert.Nil(t, report.Features["sidecarContainers"])
		assert.Nil(t, report.Features["crdValidationRules"])
		assert.Equal(t, probe.Forbidden, report.Evidence["readWriteOncePod"].Source)
		assert.True(t, *report.Features["keda"])
	})
	if !want[feature.AdmissionPolicy] {
		t.Run("auto with no engine", func(t *testing.T) {
			s.CreateNamespaces(t, "team-a", "team-b")
			s.installFails(t, "Gatekeeper", "-f", exampleValues)
			assert.Equal(t, "none", s.doctor(t, 1, "-f", exampleValues).Engine)
		})
	}
}

func (s *site) assertFeatures(t *testing.T, want map[string]bool) {
	t.Helper()
	report := s.doctor(t, 0)
	for name, supported := range want {
		assert.Equal(t, &supported, report.Features[name], name)
		assert.NotEqual(t, probe.Version, report.Evidence[name].Source, "%s: %s", name, report.Evidence[name].Note)
	}
}

// TestSwitchedFeatures turns over each gate that the release lets one turn, so that the version table is wrong.
func TestSwitchedFeatures(t *testing.T) {
	minor := controlplane.ServerMinor(t)
	want := feature.Defaults(minor)
	var gates []string
	for _, g := range []struct {
		feature, gate string
		first, last   int
	}{
		{"sidecarContainers", "SidecarContainers", 28, 32},
		{"podLevelResources", "PodLevelResources", 32, 34},
		{"inPlaceResize", "InPlacePodVerticalScaling", 27, 34},
		{"schedulingGates", "PodSchedulingReadiness", 26, 29},
		{"ephemeralContainers", "EphemeralContainers", 21, 24},
		{"unhealthyPodEviction", "PDBUnhealthyPodEvictionPolicy", 26, 30},
		{"dynamicResourceAllocation", "DynamicResourceAllocation", 34, 34},
		{"readWriteOncePod", "ReadWriteOncePod", 22, 28},
		{"volumePopulators", "AnyVolumeDataSource", 21, 32},
		{"crdValidationRules", "CustomResourceValidationExpressions", 23, 28},
	} {
		if g.first <= minor && minor <= g.last {
			want[g.feature] = !want[g.feature]
			gates = append(gates, fmt.Sprintf("%s=%t", g.gate, want[g.feature]))
		}
	}
	flags := []string{"--feature-gates=" + strings.Join(gates, ",")}
	// Either way, policies are served and stored, but never run.
	s := &site{}
	if want[feature.AdmissionPolicy] = false; minor >= 30 {
		flags = append(flags, "--disable-admission-plugins=ValidatingAdmissionPolicy")
	} else if minor >= 28 {
		flags = append(flags, "--runtime-config=admissionregistration.k8s.io/v1beta1=true")
	}
	s.Cluster = controlplane.Start(t, controlplane.Options{Flags: flags})
	s.assertFeatures(t, want)

	if minor >= 28 {
		s.prepareExample(t)
		_, err := s.Helm("install", "lockstep", rulesChart, "-f", exampleValues)
		require.NoError(t, err, "Helm cannot tell")
		for _, rule := range s.doctor(t, 1, "-f", exampleValues).Rules {
			assertGaps(t, rule, false, "stored and ignored", "canary failed")
		}
	}
}
