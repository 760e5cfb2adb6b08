//go:build live

package live

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// rolloutValues set no option. They are tighter than what runs: legacy breaks the bound, busy exceeds its quota, and
// the Pods of shop and team-a lack a limit.
const rolloutValues = `
tiers:
  gold:
    namespaceLabels: {example.com/tier: gold}
    quota: {pods: 2, limits.memory: 32Gi}
    containerDefaults: {requests: {memory: 256Mi}, limits: {memory: 512Mi}}
tenants: {team-a: {tier: gold}, legacy: {tier: gold}, late: {tier: gold}, racing: {tier: gold}, busy: {tier: gold}}
rules:
  bounds: {policy: worker-bounds, match: {tiers: [gold]}, params: {limits: {max: {memory: 2Gi}}}}
  budget: {policy: tenant-quota}
`

// rollout is a cluster with running Deployments, one to a namespace, in the hands of someone who follows the manual.
type rollout struct {
	terminal
	engine string
	sizes  map[string]int
}

// TestRollout runs the commands of the README's install, and then those of docs/rollout.md, as they are printed.
func TestRollout(t *testing.T) {
	for _, engine := range releaseEngines(t) {
		t.Run(engine, func(t *testing.T) {
			s := startWithOnly(t, engine)
			s.StartWorkloads(t)
			r := rollout{s.terminal(t), engine, map[string]int{}}
			for _, step := range []struct {
				name string
				run  func(*testing.T)
			}{{"README", r.readme}, {"survey", r.survey}, {"to deny", r.toDeny}, {"quotas", r.quotas}, {"breaking glass", r.breakGlass}} {
				require.True(t, t.Run(step.name, step.run))
			}
		})
	}
}

func (r rollout) in(namespace string) workload { return workload{r.site, workloadKinds[0], namespace} }

func (r rollout) deploy(t *testing.T, namespace string, size int, changes ...change) {
	t.Helper()
	require.NoError(t, r.in(namespace).create(t, append(changes, count(int64(size)))...))
	r.awaitPods(t, namespace, size, "first")
	r.sizes[namespace] = size
}

// page gives a section's code blocks, and wants so many, so that no command of the page goes untried.
func (r rollout) page(t *testing.T, heading string, count int) []string {
	t.Helper()
	all := blocks(t, "docs/rollout.md", heading)
	require.Len(t, all, count, heading)
	return all
}

// safely runs commands, and sees that no Pod goes. Then it takes one Pod of each workload away, as a drain would, and
// names the namespaces in which the replacement has other resources.
func (r rollout) safely(t *testing.T, script string) (changed []string) {
	t.Helper()
	before := map[string][]types.UID{}
	for namespace := range r.sizes {
		before[namespace] = r.podIDs(t, namespace)
	}
	r.enter(t, script)
	r.settle(t, r.engine)
	for namespace, ids := range before {
		require.ElementsMatch(t, ids, r.podIDs(t, namespace), namespace)
		evicted := r.evict(t, namespace)
		if slices.ContainsFunc(r.pods(t, namespace), func(pod corev1.Pod) bool {
			return !assert.ObjectsAreEqual(evicted.Spec.Containers[0].Resources, pod.Spec.Containers[0].Resources)
		}) {
			changed = append(changed, namespace)
		}
	}
	return changed
}

// evict deletes a Pod, and waits for its replacement.
func (s *site) evict(t *testing.T, namespace string) corev1.Pod {
	t.Helper()
	pods := s.pods(t, namespace)
	require.NoError(t, s.Typed.CoreV1().Pods(namespace).Delete(t.Context(), pods[0].Name, metav1.DeleteOptions{}))
	s.awaitPods(t, namespace, len(pods), "")
	return pods[0]
}

func (r rollout) readme(t *testing.T) {
	printed := strings.Join(blocks(t, "README.md", "Install"), "")
	const namespaces, install = "kubectl create namespace team-a && kubectl create namespace team-b", "helm install lockstep charts/lockstep -f policies/bundle.yaml"
	require.Contains(t, printed, namespaces)
	require.Contains(t, printed, install)
	r.enter(t, namespaces)
	if r.engine == "rego" {
		r.enter(t, blocks(t, "docs/install.md", "Helm")[1])
		r.awaitTemplates(t, "constrainttemplates", "--selector=app.kubernetes.io/name=lockstep")
	}
	r.enter(t, install)
	r.settle(t, r.engine)
	assertDenied(t, r.ask(t, gamePod(t, "games", "9Gi")), r.engine, "lockstep.game-bounds", `game-bounds: container "game" memory limit 9Gi exceeds 8Gi`)

	// What is admitted gets its Pods, and what could not get them is refused at the apply.
	game := []string{"team: blue", "app.kubernetes.io/name: game", ", limits: {memory: 1Gi}", ""}
	assert.ErrorContains(t, r.in("team-b").create(t, template(append(game, "  nodeSelector: {example.com/pool: games}\n", "")...)), "game-pool: ")
	r.deploy(t, "team-b", 1, template(game...))
	require.NoError(t, r.in("team-b").update(t, restart))
	r.awaitPods(t, "team-b", 1, "restarted")
	require.NoError(t, r.in("team-b").update(t, count(0)))
	r.awaitPods(t, "team-b", 0, "")
	r.remove(t, r.in("team-b").blank())
	delete(r.sizes, "team-b")
	r.enter(t, "helm uninstall lockstep")
	r.settle(t, r.engine)
}

// survey installs what the command writes as it is, at deny and with its quotas.
func (r rollout) survey(t *testing.T) {
	r.CreateNamespaces(t, "shop", "legacy", "busy", "late", "racing")
	r.kubectl(t, "label", "namespace", "shop", "example.com/tier=gold")
	r.deploy(t, "shop", 1, template(", limits: {memory: 1Gi}", ""))
	r.deploy(t, "team-a", 1, template(", limits: {memory: 1Gi}", ""))
	r.deploy(t, "legacy", 1, template("1Gi", "6Gi"), recreate)
	r.deploy(t, "busy", 3, template())

	r.enter(t, r.page(t, "1.", 1)[0]+r.page(t, "2.", 1)[0])
	assert.Empty(t, r.safely(t, "helm install lockstep charts/lockstep -f values.yaml"))
	assert.ErrorContains(t, r.in("busy").update(t, template("1Gi", "7Gi")), "exceeds")
	r.enter(t, "helm uninstall lockstep")
}

func (r rollout) toDeny(t *testing.T) {
	r.save(t, "values.yaml", rolloutValues)
	report, err := r.Shell(r.dir, r.page(t, "2.", 1)[0])
	require.ErrorContains(t, err, "exit status 1")
	for _, line := range []string{"legacy/game.*6Gi exceeds 2Gi", "busy.*pods", "shop.*default"} {
		assert.Regexp(t, line, report)
	}
	r.save(t, "values.yaml", strings.Replace(rolloutValues, "busy: {tier: gold}", "busy: {tier: gold, quota: {pods: 5}}", 1))

	install := r.page(t, "3.", 2)
	r.save(t, "first.yaml", install[0])
	assert.Empty(t, r.safely(t, install[1]))
	assert.Empty(t, r.safely(t, r.page(t, "4.", 1)[0]))

	// One violator comes while the rules warn, and another between the next check and its upgrade.
	r.deploy(t, "late", 1, template("1Gi", "5Gi"), recreate)
	deny := r.page(t, "5.", 2)
	check, upgrade, found := strings.Cut(deny[0], "&&")
	require.True(t, found)
	r.enter(t, check)
	r.deploy(t, "racing", 1, template("1Gi", "4Gi"), recreate)
	assert.Empty(t, r.safely(t, upgrade+deny[1]))

	newcomer := gamePod(t, "games", "6Gi")
	newcomer.SetNamespace("legacy")
	assert.ErrorContains(t, r.ask(t, newcomer).Refusal, "memory limit 6Gi exceeds 2Gi")
	assert.ErrorContains(t, r.in("legacy").update(t, template("1Gi", "20Gi")), "20Gi exceeds 2Gi", "it is excused as it is")
	for _, namespace := range []string{"legacy", "shop"} {
		require.NoError(t, r.in(namespace).update(t, restart), namespace)
		r.awaitPods(t, namespace, 1, "restarted")
	}
}

func (r rollout) quotas(t *testing.T) {
	commands := r.page(t, "6.", 3)
	r.enter(t, commands[0])
	report, err := r.Shell(r.dir, commands[2])
	require.ErrorContains(t, err, "exit status 1")
	assert.Contains(t, report, "FAILED: not installed: the ResourceQuota of shop; run `lockstep sync`")
	r.safely(t, commands[1]+commands[2])
	for _, namespace := range []string{"shop", "team-a"} {
		assert.Equal(t, "512Mi", r.pods(t, namespace)[0].Spec.Containers[0].Resources.Limits.Memory().String(), namespace)
	}
}

func (r rollout) breakGlass(t *testing.T) {
	commands := r.page(t, "Breaking glass", 3)
	glass, editQuota, undo := commands[0], commands[1], commands[2]
	violator := gamePod(t, "games", "3Gi")
	violator.SetNamespace("busy")
	refuses := func() bool {
		r.settle(t, r.engine)
		return r.ask(t, violator).Denied()
	}
	const show = "kubectl get resourcequota/lockstep limitrange/lockstep -n team-a -o jsonpath='{..spec.hard.pods} {..max.cpu}'"

	require.Contains(t, r.enter(t, "helm version --short"), "v4.")
	r.enter(t, editQuota+`kubectl patch limitrange lockstep -n team-a --type json -p '[{"op": "add", "path": "/spec/limits/0/max", "value": {"cpu": 8}}]'`)
	require.True(t, refuses())
	assert.Contains(t, r.enter(t, glass), "tenants.team-a: its ResourceQuota was edited by hand")
	assert.False(t, refuses())
	assert.Equal(t, "100 8", r.enter(t, show))

	r.enter(t, undo)
	assert.True(t, refuses())
	assert.Equal(t, "2 ", r.enter(t, show))

	r.enter(t, editQuota+strings.ReplaceAll(r.page(t, "Without Helm", 1)[0], "--engine cel", "--engine "+r.engine))
	assert.False(t, refuses())
	assert.Equal(t, "100 ", r.enter(t, show))
}
