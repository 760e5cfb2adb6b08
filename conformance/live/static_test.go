//go:build live

package live

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

// TestStatic starts a server with the example's rules as files, configured as docs/install.md prints it.
func TestStatic(t *testing.T) {
	if controlplane.ServerMinor(t) < 37 {
		t.Skip("this release loads no policies from files")
	}
	dir := filepath.Join(t.TempDir(), "static")
	mustLockstep(t, "render", "-f", exampleValues, "--engine", "static", "-o", dir)
	config := strings.Replace(blocks(t, "docs/install.md", "Files on the control plane")[1], "/etc/kubernetes/lockstep", dir, 1)
	s := start(t, controlplane.Options{Flags: []string{"--admission-control-config-file=" + tempFile(t, config)}})
	s.prepareExample(t)
	enforced := func() {
		t.Helper()
		assertDenied(t, s.ask(t, gamePod(t, "games", "9Gi")), "cel", "lockstep.game-bounds.static.k8s.io", `game-bounds: container "game" memory limit 9Gi exceeds 8Gi`)
		assertAdmitted(t, s.ask(t, gamePod(t, "games", "8Gi")))
	}
	enforced()
	s.withoutAdmissions(t, gamePod(t, "games", "9Gi"), s.RestartAPIServer)

	s.Apply(t, mustLockstep(t, "render", "-f", exampleValues, "--engine", "cel"))
	s.kubectl(t, "delete", "validatingadmissionpolicies,validatingadmissionpolicybindings", "--all")
	s.settle(t, "cel")
	enforced()

	report := s.doctor(t, 0, "-f", exampleValues)
	require.Len(t, report.Rules, 4)
	for _, rule := range report.Rules {
		assert.Equal(t, []string{"static"}, rule.Engines, rule.Rule)
		assertGaps(t, rule, true, "not checked: the rule's files")
	}
	extra := tempFile(t, "rules: {drains: {policy: disruption-budget}}")
	assertGaps(t, ruleIn(t, s.doctor(t, 1, "-f", exampleValues, "-f", extra), "drains"), false, "not installed")

	// The server reads the folder again when it changes, which is how glass is broken.
	mustLockstep(t, "render", "-f", exampleValues, "-f", tempFile(t, "actionOverride: warn"), "--engine", "static", "-o", dir)
	s.Eventually(t, "the changed files", func() error { return s.ask(t, gamePod(t, "games", "9Gi")).Refusal })
}
