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
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/testrig/controlplane"
	"github.com/lockstep/lockstep/internal/testrig/lastrelease"
	"github.com/lockstep/lockstep/internal/version"
)

// otherPolicies has some of the last release's policies that its examples leave out, and the rules of the survivors.
const otherPolicies = `
rules:
  zones:
    policy: topology-spread
    match: {namespaces: [studio-a]}
    params: {topologyKey: topology.kubernetes.io/zone, maxSkew: 1, minReplicas: 3}
  debugging: {policy: debug-containers, params: {images: [example.com/debug/]}}
  memory: {policy: worker-bounds, match: {namespaces: ["own-*"]}, params: {limits: {max: {memory: 2Gi}}}}
  class: {policy: runtime-class, match: {namespaces: ["own-*"]}, params: {allowed: [gvisor]}}
`

// upgrade is a Helm release of the last release's charts, with a rule for each of its policies.
type upgrade struct {
	*helmInstaller
	from   lastrelease.Tree
	values []string
	// survivors run through every step.
	survivors []workload
	// Today's charts, as `helm package` gives them to a chart repository.
	rulesArchive, templatesArchive string
}

// TestUpgrade follows docs/upgrading.md from the last release to today's charts, and back.
func TestUpgrade(t *testing.T) {
	released := lastrelease.Extract(t)
	s := start(t, controlplane.Options{})
	s.prepareExample(t)
	s.CreateNamespaces(t, "studio-a", "studio-b", "studio-c")
	s.StartWorkloads(t)
	survivors := s.startSurvivors(t)
	values := []string{"-f", tempFile(t, otherPolicies)}
	for _, file := range []string{"examples/config-connector.yaml", "examples/game-hosting.yaml", "policies/bundle.yaml"} {
		values = append(values, "-f", released.Path(file))
	}

	for _, name := range s.engines() {
		s.provide(name)
		for _, program := range controlplane.Programs(t, "helm") {
			u := upgrade{helmInstaller: s.helm(t, program, name), from: released, survivors: survivors, values: append(slices.Clone(values), "--set", "engine="+name)}
			u.rulesArchive, u.templatesArchive = u.pack(t, rulesChart), u.pack(t, templatesChart)
			require.True(t, t.Run(name+"/"+u.name(), u.thereAndBack))
		}
	}
	t.Run("doctor/fields", func(t *testing.T) {
		s.helm(t, controlplane.Programs(t, "helm")[0], s.engines()[0]).keepsDoctorsFields(t, released)
	})
	t.Run("rego/behind", func(t *testing.T) { s.rulesWaitForTemplates(t, released) })
}

// startSurvivors runs workloads that name no runtime class, and leave their limits to their namespace's own LimitRange.
func (s *site) startSurvivors(t *testing.T) (all []workload) {
	for _, kind := range workloadKinds {
		if kind.kind != "Deployment" && kind.kind != "CronJob" {
			continue
		}
		w := workload{s, kind, "own-" + strings.ToLower(kind.kind)}
		s.CreateNamespaces(t, w.namespace)
		s.Create(t, object(t, `{apiVersion: v1, kind: LimitRange, metadata: {name: own, namespace: `+w.namespace+`},
  spec: {limits: [{type: Container, default: {memory: 1Gi}}]}}`))
		require.NoError(t, w.create(t, template(", limits: {memory: 1Gi}", ""), count(1)))
		w.await(t, 1, "first")
		all = append(all, w)
	}
	return all
}

// survive has the CronJob start its next run, and the Deployment replace a Pod, grow as under an autoscaler, and shrink.
func (u upgrade) survive(t *testing.T) {
	t.Helper()
	for _, w := range u.survivors {
		if w.kind == "CronJob" {
			require.NoError(t, w.runNow(t, nil))
		} else {
			u.evict(t, w.namespace)
			require.NoError(t, w.scale(t, 2))
			w.await(t, 2, "first")
			require.NoError(t, w.scale(t, 1))
		}
		w.await(t, 1, "first")
	}
}

// Until Gatekeeper has loaded a changed template, its CRD is the old one. The server would drop the new parameters from
// a Constraint, and Helm 3 would report success.
func (s *site) rulesWaitForTemplates(t *testing.T, released lastrelease.Tree) {
	helms := controlplane.Programs(t, "helm")
	u := upgrade{helmInstaller: s.helm(t, helms[0], "rego")}
	u.run(t, "upgrade", "--install", "lockstep-templates", released.Path("charts/lockstep-templates"))
	u.awaitTemplates(t, "constrainttemplates", "--selector=app.kubernetes.io/name=lockstep")
	u.caughtUp(t)

	s.StopGatekeeper()
	u.run(t, "upgrade", "lockstep-templates", templatesChart)
	for _, helm := range helms {
		s.helm(t, helm, "rego").fails(t, "Gatekeeper has not loaded the changed ConstraintTemplate", "install", "lockstep", rulesChart, "-f", exampleValues, "--set", "engine=rego")
	}
	assert.Empty(t, u.kubectl(t, "get", "lockstepworkerbounds", "-o", "jsonpath={.items[*].spec.parameters}"))
}

func (h *helmInstaller) fails(t *testing.T, text string, args ...string) {
	t.Helper()
	_, err := h.Run(h.program, "", append([]string{"--kubeconfig", h.Kubeconfig}, args...)...)
	require.ErrorContains(t, err, text)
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
	if u.engine == "rego" && !u.templates {
		// The rollback below leaves these for the next Helm.
		u.run(t, "install", "lockstep-templates", u.from.Path("charts/lockstep-templates"))
		u.awaitTemplates(t, "constrainttemplates", "--selector=app.kubernetes.io/name=lockstep")
		u.templates = true
	}
	u.run(t, append([]string{"install", "lockstep", u.from.Path("charts/lockstep")}, u.values...)...)
	u.enforced(t)
	// The server has both engines, so `auto` keeps Gatekeeper only because it is installed.
	unstated := []string{"upgrade", "lockstep", u.rulesArchive, "--reuse-values", "--set", "engine=auto"}
	rules := append(slices.Clone(unstated), "--set", "rules.class.params.required=false")

	report, _, code := lockstep(t, "check", "--cluster", "--kubeconfig", u.Kubeconfig, "-f", tempFile(t, otherPolicies))
	assert.Equal(t, 1, code)
	for _, w := range u.survivors {
		assert.Regexp(t, w.kind+" "+w.namespace+"/game.*memory: .*limit is missing", report, "the check before the upgrade")
		assert.Regexp(t, w.kind+" "+w.namespace+"/game.*class: ", report, "the check before the upgrade")
	}

	if u.engine == "rego" {
		u.fails(t, "Run `helm upgrade --install lockstep-templates charts/lockstep-templates` first", rules...)
		u.step(t, "upgrade the templates", "upgrade", "lockstep-templates", u.templatesArchive)
		u.survive(t)
		assertAdmitted(t, u.ask(t, u.newcomer(t)))
	}
	u.awaitSchemas(t, rules)
	u.fails(t, "rules.class.params.required: missing, and the installed rule admits Pods that name no runtime class", unstated...)
	assert.Contains(t, u.run(t, append(unstated, "--set", "actionOverride=warn", "--dry-run=server")...), "STATUS: ", "breaking glass does not wait for that")
	u.step(t, "upgrade the rules", rules...)
	u.survive(t)
	assert.ErrorContains(t, u.ask(t, u.newcomer(t)).Refusal, "templates: false")
	u.guards(t)

	u.step(t, "roll the rules back", "rollback", "lockstep")
	assertAdmitted(t, u.ask(t, u.newcomer(t)))
	if u.engine == "rego" {
		u.step(t, "roll the templates back", "rollback", "lockstep-templates")
		// That has deleted the new policies' templates, after which Gatekeeper can miss changes to Constraints.
		u.RestartGatekeeper()
		u.enforced(t)
		if !testing.Short() {
			u.wrongOrder(t, rules)
		}
	}
	u.uninstall(t)
}

// newcomer is a new Deployment like the surviving one.
func (u upgrade) newcomer(t *testing.T) *unstructured.Unstructured {
	w := u.survivors[0]
	stored, err := u.Resource(t, w.blank()).Get(t.Context(), "game", metav1.GetOptions{})
	require.NoError(t, err)
	o := w.blank()
	o.SetName("newcomer")
	o.Object["spec"] = stored.Object["spec"]
	return o
}

// guards tries the other upgrades that must fail.
func (u upgrade) guards(t *testing.T) {
	onlySet := []string{"upgrade", "lockstep", u.rulesArchive, "--set", "actionOverride=warn"}
	u.fails(t, "these values hold no rule, so the upgrade would remove all of the release's (", onlySet...)
	assert.Contains(t, u.run(t, append(onlySet, "--set", "allowEmpty=true", "--dry-run=server")...), "No rule is installed")

	// Only lockstep 0.1 wrote this annotation.
	rule := map[string]string{"cel": "validatingadmissionpolicy", "rego": "lockstepworkerbounds"}[u.engine] + "/lockstep.game-bounds"
	u.kubectl(t, "annotate", rule, "lockstep/resources=/pods")
	u.fails(t, "this release is from lockstep 0.1. Upgrade it to lockstep 0.2 first", "upgrade", "lockstep", u.rulesArchive, "--reuse-values")
	u.kubectl(t, "annotate", rule, "lockstep/resources-")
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

// step runs Helm. No bad Pod may get in meanwhile, no running one may go, and afterwards each rule must decide as before.
func (u upgrade) step(t *testing.T, name string, args ...string) {
	t.Helper()
	t.Log(name)
	running := u.podIDs(t, u.survivors[0].namespace)
	u.withoutAdmissions(t, gamePod(t, "games", "9Gi"), func() {
		u.run(t, args...)
		u.caughtUp(t)
	})
	assert.Equal(t, running, u.podIDs(t, u.survivors[0].namespace))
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
	_, wait, found := strings.Cut(blocks(t, "docs/upgrading.md", "Upgrade\n")[1], "charts/lockstep-templates\n")
	require.True(t, found)
	_, err := u.Shell(t.TempDir(), wait)
	require.NoError(t, err)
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
	h.uninstall(t)
}
