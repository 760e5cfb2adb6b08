package conformance_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/open-policy-agent/gatekeeper/v3/pkg/gator"
	gatortest "github.com/open-policy-agent/gatekeeper/v3/pkg/gator/test"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/gator/verify"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/conformance"
)

// gatorFailures runs `gator verify` on the files, laid out as generate does it, and names the cases that fail.
func gatorFailures(t *testing.T, charts, files map[string][]byte) []string {
	t.Helper()
	tree := fstest.MapFS{}
	for folder, content := range map[string]map[string][]byte{"charts/": charts, "conformance/suites/": files} {
		for name, data := range content {
			tree[folder+name] = &fstest.MapFile{Data: data}
		}
	}
	suites, err := verify.ReadSuites(tree, "conformance", "conformance", true)
	require.NoError(t, err)
	require.Len(t, suites, 1)
	runner, err := verify.NewRunner(tree, func(opts ...gator.Opt) (gator.Client, error) { return gator.NewOPAClient(false, opts...) })
	require.NoError(t, err)
	filter, err := verify.NewFilter("")
	require.NoError(t, err)

	var failed []string
	for _, test := range runner.Run(t.Context(), filter, suites[0]).TestResults {
		require.NoError(t, test.Error)
		for _, result := range test.CaseResults {
			if result.Error != nil {
				failed = append(failed, result.Name)
			}
		}
	}
	return failed
}

func TestGatorSuite(t *testing.T) {
	charts, suite := probe(t)
	files, err := conformance.GatorSuite(charts, suite)
	require.NoError(t, err)
	assert.Equal(t, []string{
		"probe/constraints/keys.yaml", "probe/requests/admitted.yaml", "probe/requests/an-update.yaml", "probe/requests/refused.yaml", "probe/suite.yaml",
	}, slices.Sorted(maps.Keys(files)))
	assert.Contains(t, string(files["probe/requests/an-update.yaml"]), "kind: AdmissionReview")

	assert.Empty(t, gatorFailures(t, charts, files))
	assert.Equal(t, []string{"refused", "an update"}, gatorFailures(t, tamper(t, charts, "lockstep-templates/", "forbidden", "unheard"), files))
	assert.Equal(t, []string{"refused"}, gatorFailures(t, tamper(t, charts, "lockstep-templates/", "drop the key", "drop the keys"), files))
}

// The manual says so, since nothing in a Constraint can mend it.
func TestGatorTestPassesAManifestWithNoNamespaceUnlessTheRuleIsEverywhere(t *testing.T) {
	objects, err := renderBoth(shipped(t).charts, []byte(`rules:
  listed: {policy: priority-class, match: {namespaces: [default]}, params: {allowed: []}}
  everywhere: {policy: priority-class, params: {allowed: []}}`))
	require.NoError(t, err)
	objects = slices.DeleteFunc(objects, func(o *unstructured.Unstructured) bool { return strings.HasPrefix(o.GetKind(), "Validating") })
	pod := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "Pod", "metadata": map[string]any{"name": "a"}, "spec": map[string]any{"priorityClassName": "high"},
	}}
	responses, err := gatortest.Test(append(objects, pod))
	require.NoError(t, err)
	require.Len(t, responses.Results(), 1)
	assert.Contains(t, responses.Results()[0].Msg, "everywhere: ")
}
