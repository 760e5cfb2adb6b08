//go:build live

package live

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/testrig/controlplane"
	"github.com/lockstep/lockstep/internal/testrig/lastrelease"
	"github.com/lockstep/lockstep/internal/version"
)

// otherPolicies has the last release's policies that its examples leave out.
const otherPolicies = `
rules:
  zones:
    policy: topology-spread
    match: {namespaces: [studio-a]}
    params: {topologyKey: topology.kubernetes.io/zone, maxSkew: 1, minReplicas: 3}
  debugging: {policy: debug-containers, params: {images: [example.com/debug/]}}
`

// upgrade is a Helm release of the last release's charts, with a rule for each of its policies.
type upgrade struct {
	*helmInstaller
	from   lastrelease.Tree
	values []string
	// Today's charts, as `helm package` gives them to a chart repository.
	rulesArchive, templatesArchive string
}

// TestUpgrade follows docs/upgrading.md from the last release to today's charts, and back.
func TestUpgrade(t *testing.T) {
	released := lastrelease.Extract(t)
	s := start(t, controlplane.Options{})
	s.prepareExample(t)
	s.CreateNamespaces(t, "studio-a", "studio-b", "studio-c")
	values := []string{"-f", tempFile(t, otherPolicies)}
	for _, file := range []string{"examples/config-connector.yaml", "examples/game-hosting.yaml", "policies/bundle.yaml"} {
		values = append(values, "-f", released.Path(file))
	}

	for _, name := range s.engines() {
		s.provide(name)
		for _, program := range controlplane.Programs(t, "helm") {
			u := upgrade{helmInstaller: s.helm(t, program, name), from: released, values: append(slices.Clone(values), "--set", "engine="+name)}
			u.rulesArchive, u.templatesArchive = u.pack(t, rulesChart), u.pack(t, templatesChart)
			require.True(t, t.Run(name+"/"+u.name(), u.thereAndBack))
		}
	}
	t.Run("doctor", func(t *testing.T) {
		s.helm(t, controlplane.Programs(t, "helm")[0], s.engines()[0]).keepsDoctorsFields(t, released)
	})
}

// Until Gatekeeper has loaded a changed template, its CRD is the old one. The server would drop the new parameters from
// a Constraint, and Helm 3 would report success.
func TestRulesWaitForGatekeeperToLoadTheTemplates(t *testing.T) {
	released := lastrelease.Extract(t)
	s := start(t, controlplane.Options{})
	s.prepareExample(t)
	s.provide("rego")
	helms := controlplane.Programs(t, "helm")
	u := upgrade{helmInstaller: s.helm(t, helms[0], "rego")}
	u.run(t, "install", "lockstep-templates", released.Path("charts/lockstep-templates"))
	u.awaitTemplates(t, "constrainttemplates", "--selector=app.kubernetes.io/name=lockstep")
	u.caughtUp(t)

	s.StopGatekeeper()
	u.run(t, "upgrade", "lockstep-templates", templatesChart)
	install := []string{"upgrade", "--install", "lockstep", rulesChart, "-f", exampleValues, "--set", "engine=rego"}
	for _, helm := range helms {
		_, err := s.Run(helm, "", append([]string{"--kubeconfig", s.Kubeconfig}, install...)...)
		assert.ErrorContains(t, err, "Gatekeeper has not loaded the changed ConstraintTemplate", helm)
	}
	assert.Empty(t, u.kubectl(t, "get", "lockstepworkerbounds", "-o", "jsonpath={.items[*].spec.parameters}"))
}

func (h *helmInstaller) pack(t *testing.T, chart string) string {
	dir := t.TempDir()
	h.run(t, "package", chart, "--destination", dir)
	archives, err := filepath.Glob(filepath.Join(dir, filepath.Base(chart)+"-"+version.Series+".*.tgz"))
	require.NoError(t, err)
	require.Len(t, archives, 1)
	return archives[0]
}

func (u upgrade) thereAndBack(t *testing.T) {
	templates := func(name string, args ...string) {
		if u.engine == "rego" {
			u.step(t, name, args...)
		}
	}
	if u.engine == "rego" && !u.templates {
		// The rollback below leaves these for the next Helm.
		u.run(t, "install", "lockstep-templates", u.from.Path("charts/lockstep-templates"))
		u.awaitTemplates(t, "constrainttemplates", "--selector=app.kubernetes.io/name=lockstep")
		u.templates = true
	}
	u.run(t, append([]string{"install", "lockstep", u.from.Path("charts/lockstep")}, u.values...)...)
	u.enforced(t)
	rules := []string{"upgrade", "lockstep", u.rulesArchive, "--reuse-values"}

	if u.engine == "rego" {
		_, err := u.Run(u.program, "", append([]string{"--kubeconfig", u.Kubeconfig}, rules...)...)
		require.ErrorContains(t, err, "Run `helm upgrade --install lockstep-templates charts/lockstep-templates` first")
	}
	templates("upgrade the templates", "upgrade", "lockstep-templates", u.templatesArchive)
	u.awaitSchemas(t, rules)
	u.step(t, "upgrade the rules", rules...)
	assert.Contains(t, u.stored(t), "lockstep/description")

	u.step(t, "roll the rules back", "rollback", "lockstep")
	assert.NotContains(t, u.stored(t), "lockstep/description")
	templates("roll the templates back", "rollback", "lockstep-templates")

	if u.engine == "rego" {
		u.wrongOrder(t, rules)
	}
	u.uninstall(t)
}

// wrongOrder rolls the templates back first. Good objects may then be refused, but no rule may go off.
func (u upgrade) wrongOrder(t *testing.T, rules []string) {
	u.run(t, "upgrade", "lockstep-templates", u.templatesArchive)
	u.awaitGenerations(t)
	u.awaitSchemas(t, rules)
	u.run(t, rules...)
	u.caughtUp(t)
	u.run(t, "rollback", "lockstep-templates")
	u.caughtUp(t)
	assert.True(t, u.ask(t, gamePod(t, "games", "9Gi")).Denied())
	assert.True(t, u.ask(t, gamePod(t, "batch", "1Gi")).Denied())
	assert.True(t, u.ask(t, gameDeployment(t, 4)).Denied())
	assert.True(t, u.repoint(t, "b").Denied())
	t.Logf("today's Constraints on the last release's templates, of a good Pod: %v", u.ask(t, gamePod(t, "games", "1Gi")).Refusal)
	u.step(t, "roll the rules back after the templates", "rollback", "lockstep")
}

// step runs Helm. No bad Pod may get in meanwhile, and afterwards each rule must decide as before.
func (u upgrade) step(t *testing.T, name string, args ...string) {
	t.Helper()
	t.Log(name)
	u.withoutAdmissions(t, gamePod(t, "games", "9Gi"), func() {
		u.run(t, args...)
		u.caughtUp(t)
	})
	u.enforced(t)
}

func (u upgrade) enforced(t *testing.T) {
	t.Helper()
	u.caughtUp(t)
	assertAdmitted(t, u.ask(t, gamePod(t, "games", "8Gi")))
	assertAdmitted(t, u.ask(t, gameDeployment(t, 3)))
	assertAdmitted(t, u.repoint(t, ""))
	assertDenied(t, u.ask(t, gamePod(t, "games", "9Gi")), u.engine, "lockstep.game-bounds", `game-bounds: container "game" memory limit 9Gi exceeds 8Gi`)
	assertDenied(t, u.ask(t, gamePod(t, "batch", "1Gi")), u.engine, "lockstep.game-pool", `game-pool: nodeSelector "example.com/pool" is "batch"; set it to "games"`)
	assertDenied(t, u.ask(t, gameDeployment(t, 4)), u.engine, "lockstep.budget", `budget: 4 replicas need 16 of requests.cpu, which exceeds the quota of 12`)
	assertDenied(t, u.repoint(t, "b"), u.engine, "lockstep.pool-ref", `pool-ref: spec.poolRef cannot change from "a" to "b"; clear it first`)
}

func (u upgrade) stored(t *testing.T) string {
	kind := map[string]string{"cel": "validatingadmissionpolicy", "rego": "lockstepworkerbounds"}[u.engine]
	return u.kubectl(t, "get", kind+"/lockstep.game-bounds", "-o", "jsonpath={.metadata.annotations}")
}

// caughtUp also waits for changed templates, whose `created` stays true while Gatekeeper still runs the earlier Rego.
func (u upgrade) caughtUp(t *testing.T) {
	t.Helper()
	if u.engine == "rego" {
		u.Eventually(t, "Gatekeeper to load the templates", func() error { return u.templatesLoaded(t) })
	}
	u.settle(t, u.engine)
}

// awaitGenerations waits as docs/upgrading.md does.
func (u upgrade) awaitGenerations(t *testing.T) {
	t.Helper()
	rows := u.kubectl(t, "get", "constrainttemplates", "-l", "app.kubernetes.io/name=lockstep", "--no-headers", "-o", "custom-columns=:metadata.name,:metadata.generation")
	for row := range strings.Lines(rows) {
		fields := strings.Fields(row)
		u.kubectl(t, "wait", "constrainttemplate/"+fields[0], "--for=jsonpath={.status.byPod[0].observedGeneration}="+fields[1])
	}
}

// awaitSchemas is for servers before 1.25. There Helm validates by the published OpenAPI document, which trails the CRDs.
func (u upgrade) awaitSchemas(t *testing.T, rules []string) {
	t.Helper()
	if u.Minor < 25 {
		u.Eventually(t, "the new schemas to be published", func() error {
			_, err := u.Run(u.program, "", append([]string{"--kubeconfig", u.Kubeconfig, "--dry-run=server"}, rules...)...)
			return err
		})
	}
}

func (s *site) templatesLoaded(t testing.TB) error {
	templates, err := s.List(t.Context(), schema.GroupVersionResource{Group: "templates.gatekeeper.sh", Version: "v1", Resource: "constrainttemplates"}, "", "")
	if err != nil {
		return err
	}
	for _, template := range templates {
		pods, _, _ := unstructured.NestedSlice(template.Object, "status", "byPod")
		if len(pods) == 0 || pods[0].(map[string]any)["observedGeneration"] != template.GetGeneration() || pods[0].(map[string]any)["errors"] != nil {
			return fmt.Errorf("%s is behind: %v", template.GetName(), pods)
		}
	}
	return nil
}

// keepsDoctorsFields has each release's doctor examine its own install of the same values.
func (h *helmInstaller) keepsDoctorsFields(t *testing.T, released lastrelease.Tree) {
	values := released.Path("policies/bundle.yaml")
	args := []string{"doctor", "--kubeconfig", h.Kubeconfig, "-f", values, "-o", "json"}
	h.run(t, "install", "lockstep", released.Path("charts/lockstep"), "-f", values)
	h.settle(t, h.engine)
	earlier, code := released.Build(t).Run(t, args...)
	require.Zero(t, code, earlier)

	u, rules := upgrade{helmInstaller: h}, []string{"upgrade", "lockstep", rulesChart, "-f", values}
	if h.engine == "rego" {
		h.run(t, "upgrade", "lockstep-templates", templatesChart)
		u.awaitGenerations(t)
		u.awaitSchemas(t, rules)
	}
	h.run(t, rules...)
	u.caughtUp(t)
	assert.Empty(t, lastrelease.Lost(t, earlier, mustLockstep(t, args...), "checked", "gaps", "note"))
}
