//go:build live

package live

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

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

		// As chart 0.1.0 installed it.
		require.NoError(t, upgrade(own))
		s.kubectl(t, "annotate", "constrainttemplate/locksteppinned", "lockstep/origin-", "helm.sh/resource-policy-")
		require.ErrorContains(t, upgrade(stock), "policy pinned is not in this chart")
		require.True(t, s.ask(t, pod).Denied())

		h.uninstall(t)
		require.NoError(t, upgrade(stock), "no rule needs it any more")
		h.run(t, "uninstall", "lockstep-templates")
	}
}
