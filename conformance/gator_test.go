package conformance_test

import (
	"fmt"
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

func TestGatorTestJudgesAManifestWithNoNamespaceOnceForEachRule(t *testing.T) {
	objects, err := renderBoth(shipped(t).charts, []byte(`
tiers: {gold: {namespaceLabels: {tier: gold}}}
rules:
  everywhere: &rule {policy: priority-class, params: {allowed: []}}
  labelled: {<<: *rule, match: {tiers: [gold]}}
  listed: {<<: *rule, match: {namespaces: [default]}}
  pattern: {<<: *rule, match: {namespaces: [default, "pr-*"]}}
  split: *rule
exceptions:
  gold: {rules: [split], tiers: [gold], action: warn, reason: r}`))
	require.NoError(t, err)
	objects = slices.DeleteFunc(objects, func(o *unstructured.Unstructured) bool { return strings.HasPrefix(o.GetKind(), "Validating") })
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: %q}, spec: {priorityClassName: high}}"
	other := parseObject(t, "{apiVersion: v1, kind: Namespace, metadata: {name: other}}")
	for namespace, want := range map[string][]string{"": {"everywhere", "labelled", "listed", "pattern", "split"}, "other": {"everywhere", "split"}} {
		responses, err := gatortest.Test(append(slices.Clip(objects), other, parseObject(t, fmt.Sprintf(pod, namespace))))
		require.NoError(t, err)
		var rules []string
		for _, result := range responses.Results() {
			rule, _, _ := strings.Cut(result.Msg, ":")
			rules = append(rules, rule)
		}
		assert.ElementsMatch(t, want, rules, namespace)
	}
}
