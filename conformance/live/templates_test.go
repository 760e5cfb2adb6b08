//go:build live

package live

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/filetree"
	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

const pinnedImages = `
description: Images carry a digest.
kinds: workloads
validations:
  - {id: digest, expression: "variables.containers.all(c, c.image.contains('@sha256:'))", message: pin each image by its digest}`

// chartsWithOwn writes the charts with own policies of these names. Of the templates it has theirs and
// disruption-budget's, since Gatekeeper takes seconds for each.
func chartsWithOwn(t *testing.T, names ...string) (rules, templates string) {
	sources, out := t.TempDir(), t.TempDir()
	for _, name := range append(names, "unused") {
		require.NoError(t, os.Mkdir(filepath.Join(sources, name), 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(sources, name, "policy.yaml"), []byte(pinnedImages), 0o666))
	}
	set, err := generator.Load(sources)
	require.NoError(t, err)
	charts, err := set.ChartsWithTemplates(append(names, "disruption-budget")...)
	require.NoError(t, err)
	plan, err := filetree.Compare(out, filetree.Tree{Files: charts})
	require.NoError(t, err)
	require.NoError(t, plan.Apply(t.Context()))
	return filepath.Join(out, "lockstep"), filepath.Join(out, "lockstep-templates")
}

func TestOwnTemplatesOutliveTheStockChart(t *testing.T) {
	s := start(t, controlplane.Options{})
	s.provide("rego")
	s.CreateNamespaces(t, "legacy")
	_, stock := chartsWithOwn(t)
	// The second takes the place of a shipped policy.
	rules, own := chartsWithOwn(t, "pinned", "disruption-budget")
	pod := object(t, `{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: legacy}, spec: {containers: [{name: c, image: example.com/c:1}]}}`)

	for _, program := range controlplane.Programs(t, "helm") {
		h := s.helm(t, program, "rego")
		upgrade := func(chart string) error {
			_, err := s.Run(program, "", "--kubeconfig", s.Kubeconfig, "upgrade", "--install", "lockstep-templates", chart)
			return err
		}
		use := func(policy string) {
			h.run(t, "upgrade", "--install", "lockstep", rules, "-f", tempFile(t, "engine: rego\nrules: {digests: {policy: "+policy+", match: {namespaces: [legacy]}}}"))
			s.settle(t, "rego")
		}
		require.NoError(t, upgrade(stock))
		require.NoError(t, upgrade(own))
		s.awaitTemplates(t, "constrainttemplates", "--selector=app.kubernetes.io/name=lockstep")

		use("disruption-budget")
		require.ErrorContains(t, upgrade(stock), "policy disruption-budget is your own, and this chart has a shipped policy of that name, but is in use by lockstep.digests")
		use("pinned")
		require.ErrorContains(t, upgrade(stock), "policy pinned is not in this chart, but is in use by lockstep.digests")
		require.NoError(t, upgrade(own))

		h.run(t, "rollback", "lockstep-templates", "1")
		require.Empty(t, s.kubectl(t, "get", "constrainttemplate/locksteppinned", "-o", "jsonpath={.metadata.deletionTimestamp}"))
		require.True(t, s.ask(t, pod).Denied(), "a rollback keeps the template")

		require.NoError(t, upgrade(own))
		s.kubectl(t, "annotate", "constrainttemplate/locksteppinned", "lockstep/origin-")
		require.ErrorContains(t, upgrade(own), "this release is from lockstep 0.1. Upgrade it and the rules to lockstep 0.2 first")
		s.kubectl(t, "annotate", "constrainttemplate/locksteppinned", "lockstep/origin=own")

		h.uninstall(t)
		require.NoError(t, upgrade(stock), "no rule needs it any more")
		h.run(t, "uninstall", "lockstep-templates")
	}
}

// TestHundredOwnPolicies stops Gatekeeper, since only Helm's Secret is at stake.
func TestHundredOwnPolicies(t *testing.T) {
	sources, out := t.TempDir(), t.TempDir()
	tests := []string{
		"variables.containers.all(c, !c.image.startsWith('example.com/%d/'))",
		"variables.containers.all(c, quantity(c.resources.?limits.?memory.orValue('0')).isLessThan(quantity('%dGi')))",
		"variables.podSpec.?volumes.orValue([]).all(v, !has(v.hostPath) || v.hostPath.path.matches('^/srv/%d(/|$)'))",
		"variables.containers.all(c, c.?env.orValue([]).all(e, e.name.lowerAscii() != 'secret_%d' || has(e.valueFrom)))",
	}
	for i := range 100 {
		dir := filepath.Join(sources, fmt.Sprint("own-", i))
		require.NoError(t, os.Mkdir(dir, 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "policy.yaml"), fmt.Appendf(nil, `
description: House rule %d.
kinds: workloads
validations:
  - {id: first, expression: %q, message: keep the first half of house rule %[1]d}
  - {id: second, expression: %[3]q, message: keep the second half of house rule %[1]d}`, i, fmt.Sprintf(tests[i%4], i+1), fmt.Sprintf(tests[i/4%4], i+200)), 0o666))
	}
	mustLockstep(t, "generate", "--policies", sources, "-o", out)

	s := start(t, controlplane.Options{})
	s.provide("rego")
	s.StopGatekeeper()
	s.kubectl(t, "delete", "validatingwebhookconfiguration", controlplane.GatekeeperWebhooks)
	for _, program := range controlplane.Programs(t, "helm") {
		s.helm(t, program, "rego").run(t, "upgrade", "--install", "lockstep-templates", filepath.Join(out, "charts/lockstep-templates"))
	}
	secret, err := s.Typed.CoreV1().Secrets("default").Get(t.Context(), "sh.helm.release.v1.lockstep-templates.v1", metav1.GetOptions{})
	require.NoError(t, err)
	t.Logf("the release takes %d KiB", len(secret.Data["release"])>>10)
	require.Len(t, strings.Fields(s.kubectl(t, "get", "constrainttemplates", "-o", "name")), 100+len(policyNames(t)))
}
