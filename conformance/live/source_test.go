//go:build live

package live

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

const cachedPods = `
apiVersion: config.gatekeeper.sh/v1alpha1
kind: Config
metadata: {name: config, namespace: gatekeeper-system}
spec: {sync: {syncOnly: [{version: v1, kind: Pod}, {version: v1, kind: Namespace}]}}`

// TestAuditFromCache runs Gatekeeper's audit in the mode in which objects have no source.
func TestAuditFromCache(t *testing.T) {
	s := start(t, controlplane.Options{})
	s.StartGatekeeper("--operation=audit", "--audit-from-cache=true", "--audit-interval=1", "--api-cache-dir="+t.TempDir())
	s.CreateNamespaces(t, "team-a")
	good, large := gamePod(t, "games", "1Gi"), gamePod(t, "games", "9Gi")
	large.SetName("large")
	s.Create(t, object(t, cachedPods), good, large)
	awaitAudit := func(field, want string) {
		s.Eventually(t, "the audit", func() error {
			if got := s.kubectl(t, "get", "lockstepworkerbounds/lockstep.memory", "-o", "jsonpath={.status."+field+"}"); !strings.Contains(got, want) {
				return fmt.Errorf("it says %q", got)
			}
			return nil
		})
	}

	h := s.helm(t, controlplane.Programs(t, "helm")[0], "rego")
	values := tempFile(t, "rules: {memory: {policy: worker-bounds, action: audit, match: {namespaces: [team-a]}, params: {limits: {max: {memory: 2Gi}}}}}")
	h.install(t, values)
	awaitAudit("violations[*].message", "9Gi exceeds 2Gi")
	awaitAudit("totalViolations", "1")
	assertGaps(t, ruleIn(t, s.doctor(t, 0, "-f", values), "memory"), true, "not proved", "not blocking")

	h.run(t, "upgrade", "lockstep", rulesChart, "--reuse-values", "--set", "gatekeeper.auditFromCache=false")
	awaitAudit("violations[*].message", "source field not specified")
	rule := ruleIn(t, s.doctor(t, 1, "-f", values), "memory")
	require.NotEmpty(t, rule.Gaps)
	assert.Contains(t, rule.Gaps[0], "audit from the cache")
}
