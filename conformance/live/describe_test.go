//go:build live

package live

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

const describedExceptions = `
exceptions:
  world: {rules: [game-bounds], namespaces: [team-a], names: [world], reason: a test, until: 2999-01-01}
  theirs: {rules: [game-bounds], namespaces: [team-b], names: [hidden], reason: a test}
`

// TestDescribe runs describe and explain as a tenant who has the manual's ClusterRole, and the role view in one namespace.
func TestDescribe(t *testing.T) {
	s := start(t, controlplane.Options{})
	s.CreateNamespaces(t, "team-a", "team-b")
	s.CreateCRDs(t, object(t, sandboxCRD))
	s.StartControllers(t, "resourcequota")
	tenant := s.KubeconfigAs(t, "tenant")
	as := func(args ...string) (string, string, int) {
		return lockstep(t, append(args, "--cluster", "--kubeconfig", tenant)...)
	}
	example, err := os.ReadFile(exampleValues)
	require.NoError(t, err)
	sample := strings.SplitN(blocks(t, "docs/describe.md", "`lockstep describe`")[0], "\n", 2)[1]

	if s.policyVersion != "" {
		_, stderr, code := as("describe", "-n", "team-a")
		assert.Equal(t, 2, code)
		assert.Contains(t, stderr, "needs the ClusterRole")
	}
	// No controller aggregates the role view here, so this binds what it is made of.
	s.kubectl(t, "create", "rolebinding", "view", "-n", "team-a", "--user=tenant", "--clusterrole=system:aggregate-to-view")
	s.Apply(t, blocks(t, "docs/describe.md", "Permissions")[0])
	_, err = s.As(t, "tenant").Typed.CoreV1().Secrets("default").List(t.Context(), metav1.ListOptions{})
	require.ErrorContains(t, err, "forbidden")

	for _, engine := range s.engines() {
		s.provide(engine)
		installers := s.installers(t, engine)
		// Gatekeeper takes many seconds over the templates chart. kubectl goes last, since Helm adopts no ConstraintTemplate.
		if installers = append(installers[:1], installers[len(installers)-1]); testing.Short() && engine == "rego" {
			installers = installers[1:]
		}
		for _, i := range installers {
			t.Run(engine+"-"+i.name(), func(t *testing.T) {
				i.install(t, tempFile(t, string(example)+describedExceptions))
				defer i.uninstall(t)
				s.kubectl(t, "wait", "--for=jsonpath={.status.used.pods}=0", "-n", "team-a", "resourcequota/lockstep")
				stdout, stderr, _ := as("describe", "-n", "team-a")
				assert.Equal(t, sample+"\nException world (until 2999-01-01)\n  Waives: game-bounds\n  Only the workloads: world\n", stdout+stderr)

				stdout, _, code := as("describe", "-n", "team-b")
				assert.Zero(t, code)
				assert.Contains(t, stdout, "Not known: resourcequotas could not be listed")

				stdout, stderr, code = as("explain", "-n", "team-a", "../../examples/workloads")
				assert.Equal(t, 1, code, stderr)
				assert.Regexp(t, `game-server.yaml:\d+: .*: fits\n`, stdout)
				assert.Regexp(t, `oversized.yaml:\d+: .*: blocked\n  Rule/game-bounds: `, stdout)
			})
		}
	}

	t.Run("Gatekeeper's mutators", func(t *testing.T) {
		(&kubectlInstaller{site: s, engine: "rego"}).install(t, tempFile(t, `
tiers: {pool: {podDefaults: {nodeSelector: {pool: games}, tolerations: [{key: pool, operator: Exists}]}}}
tenants: {team-a: {tier: pool}}
rules: {drains: {policy: disruption-budget}}`))
		stdout, stderr, _ := as("describe", "-n", "team-a")
		assert.Contains(t, stdout, "    nodeSelector.pool games\n    tolerations [{\"key\":\"pool\",\"operator\":\"Exists\"}]\n", stderr)
	})
}
