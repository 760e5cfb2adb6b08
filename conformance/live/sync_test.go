//go:build live

package live

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

// Each test has a release of its own, so that all share one cluster and their waits for a Lease overlap.
func TestSync(t *testing.T) {
	s := start(t, controlplane.Options{})
	s.provide(s.engines()[0])
	tests := map[string]func(pool, *testing.T){"once": pool.once, "faults": pool.faults, "outside": pool.outside, "lockstep": pool.installed}
	for i, helm := range controlplane.Programs(t, "helm") {
		tests[fmt.Sprint("moves", i)] = func(p pool, t *testing.T) { p.moves(t, helm) }
	}
	for release, test := range tests {
		t.Run(release, func(t *testing.T) {
			test(pool{s, release}, t)
		})
	}
}

func (p pool) hard(t *testing.T, namespace, name string) string {
	t.Helper()
	out, err := p.Kubectl("", "get", "resourcequota", name, "-n", namespace, "-o", "jsonpath={.spec.hard}")
	require.NoError(t, err)
	return out
}

func (p pool) once(t *testing.T) {
	p.create(t, 0, 1)
	printed, _, _ := lockstep(t, "quotas", "--cluster", "--release", p.release, "--kubeconfig", p.Kubeconfig,
		"-f", tempFile(t, strings.Replace(p.values(2, 4), "pods: 5", "pods: 1, secrets: 1", 1)))
	p.Apply(t, printed)
	p.create(t, 1, 2)
	p.create(t, 2, 3)
	p.Apply(t, "{apiVersion: v1, kind: ResourceQuota, metadata: {name: theirs, namespace: once-0001}, spec: {hard: {pods: 3}}}")
	p.Apply(t, "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: once, namespace: once-0001}, spec: {podSelector: {}}}")

	values := p.values(2, 4)
	preview := p.run(t, 1, values, "sync", "--dry-run")
	assert.Len(t, p.byCPU(t)[2], 1, "a dry run writes nothing")
	done := p.run(t, 1, values, "sync")
	assert.ElementsMatch(t, strings.Split(strings.Replace(preview, "to write; this was a dry run", "written", 1), "\n"), strings.Split(done, "\n"))
	assert.Contains(t, done, "the NetworkPolicy of once-0001 cannot be made, because another tool has one named once there")
	assert.JSONEq(t, `{"pods": "5", "requests.cpu": "2"}`, p.hard(t, "once-0000", "once"), "an adopted quota loses the entry that the tier lacks")
	assert.JSONEq(t, `{"pods": "0", "requests.cpu": "0"}`, p.hard(t, "once-0002", "once"))
	assert.Contains(t, p.run(t, 1, values, "sync"), "0 changes written")

	report := p.run(t, 1, values, "doctor")
	for _, line := range []string{
		"budget previews: requests.cpu 4 granted of 4, 0 used; 1 waiting", "waiting for the budget previews: once-0002",
		"the ResourceQuota theirs in once-0001 overrides the values: it caps pods at 3, below 5",
		"FAILED: different from the values: the NetworkPolicy of once-0001; run `lockstep sync`",
	} {
		assert.Contains(t, report, line)
	}
	assert.Equal(t, 1, strings.Count(report, "FAILED"), "a quota of zeros is right for a namespace that waits")

	assert.Contains(t, p.run(t, 0, values+"create: {networkPolicies: false}", "sync"), "2 changes written")
	p.run(t, 0, "tiers: {other: {}}", "sync")
	left, err := p.Kubectl("", "get", "resourcequotas,limitranges,networkpolicies", "-A", "-o", `jsonpath={range .items[*]}{.metadata.namespace}/{.kind}/{.metadata.name}{"\n"}{end}`)
	require.NoError(t, err)
	assert.Equal(t, []string{"once-0001/ResourceQuota/theirs", "once-0001/NetworkPolicy/once"},
		slices.DeleteFunc(strings.Fields(left), func(name string) bool { return !strings.HasPrefix(name, "once-") }))
}

func (p pool) faults(t *testing.T) {
	history := p.record(t)
	p.create(t, 0, 60)
	p.run(t, 0, p.values(2, 80), "sync")
	p.await(t, map[int64]int{2: 40, 0: 20})

	for values, want := range map[string]string{
		"": "hold no tier", "{}": "hold no tier", "tiers:": "hold no tier", "tiers: [": "input.yaml", "tiers: {preview: {qouta: {}}}": "unknown key",
	} {
		assert.Contains(t, p.run(t, 2, values, "sync"), want)
	}
	assert.Contains(t, p.run(t, 2, "{}", "sync", "--watch"), "hold no tier")

	// These values would lower 40 quotas, and give the room to the 20 that wait.
	smaller := p.values(1, 60)
	resources := []string{"namespaces", "resourcequotas", "limitranges", "networkpolicies"}
	for _, resource := range resources {
		assert.Regexp(t, resource+`\S* could not be listed`, p.run(t, 2, smaller, "sync", "--kubeconfig", p.limitedTo(t, resource, resources...)))
	}
	p.await(t, map[int64]int{2: 40, 0: 20})

	killed := p.spawn(t, p.Kubeconfig, "sync", "-f", tempFile(t, smaller), "--release", p.release)
	_, err := killed.stdout.ReadString('\n')
	require.NoError(t, err)
	killed.kill()
	require.NotEmpty(t, p.byCPU(t)[0], "it was killed in the middle")
	p.run(t, 0, smaller, "sync")
	p.await(t, map[int64]int{1: 60})
	history.check(t, 80)
}

// outside runs a controller with no flag for a port, and stops it as a kubelet would.
func (p pool) outside(t *testing.T) {
	c := p.spawn(t, p.Kubeconfig, "sync", "--watch", "-f", tempFile(t, p.values(2, 2)), "--release", p.release)
	p.create(t, 0, 2)
	p.await(t, map[int64]int{2: 1, 0: 1})
	assert.Zero(t, c.ports(t))
	if !testing.Short() {
		assert.Contains(t, p.run(t, 2, p.values(2, 4), "sync"), "holds the Lease kube-system/outside-sync")
	}
	require.NoError(t, c.Process.Signal(syscall.SIGTERM))
	require.NoError(t, c.Wait())
	lease, err := p.Typed.CoordinationV1().Leases("kube-system").Get(t.Context(), "outside-sync", metav1.GetOptions{})
	require.NoError(t, err)
	assert.Empty(t, *lease.Spec.HolderIdentity, "the next replica need not wait")
}

// installed runs two replicas with the chart's arguments and rights, and ends with the manual's uninstall.
func (p pool) installed(t *testing.T) {
	history, reader := p.record(t), p.terminal(t)
	reader.save(t, "values.yaml", p.values(2, 100)+"sync: {image: example.com/lockstep:0.3}")
	reader.enter(t, "helm install lockstep charts/lockstep -f values.yaml")
	deployment, err := p.Typed.AppsV1().Deployments("kube-system").Get(t.Context(), "lockstep-sync", metav1.GetOptions{})
	require.NoError(t, err)
	pod := deployment.Spec.Template.Spec
	p.Apply(t, "{apiVersion: v1, kind: Namespace, metadata: {name: restricted, labels: {pod-security.kubernetes.io/enforce: restricted}}}")
	_, err = p.Typed.CoreV1().Pods("restricted").Create(t.Context(), &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "sync"}, Spec: pod}, metav1.CreateOptions{})
	require.NoError(t, err, "the Pod meets the restricted standard")
	mounted, err := p.Typed.CoreV1().ConfigMaps("kube-system").Get(t.Context(), pod.Volumes[0].ConfigMap.Name, metav1.GetOptions{})
	require.NoError(t, err)
	reader.save(t, "mounted.yaml", mounted.Data["values.yaml"])
	args := strings.Fields(strings.Replace(strings.Join(pod.Containers[0].Args, " "), pod.Containers[0].VolumeMounts[0].MountPath+"/values.yaml", reader.dir+"/mounted.yaml", 1))
	account := "system:serviceaccount:kube-system:" + pod.ServiceAccountName
	kubeconfig := p.KubeconfigAs(t, account)
	_, err = p.As(t, account).Typed.CoreV1().ResourceQuotas("default").Create(t.Context(), &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Name: "other"}}, metav1.CreateOptions{})
	require.True(t, apierrors.IsForbidden(err), "it may write only objects with the release's name: %v", err)

	leader := p.controller(t, kubeconfig, args...)
	p.Eventually(t, "a leader", func() error {
		_, err := p.Typed.CoordinationV1().Leases("kube-system").Get(t.Context(), "lockstep-sync", metav1.GetOptions{})
		return err
	})
	standby := p.controller(t, kubeconfig, args...)
	assert.Equal(t, 2, standby.ports(t))
	p.create(t, 0, 200)
	p.await(t, map[int64]int{2: 50, 0: 150})
	p.Eventually(t, "the end of the pass", func() error {
		if writes := leader.metric(t, "lockstep_sync_writes_total"); writes != 600 || leader.metric(t, "lockstep_budget_waiting_namespaces") != 150 {
			return fmt.Errorf("%v writes", writes)
		}
		return nil
	})
	assert.Equal(t, 100.0, leader.metric(t, "lockstep_budget_granted"))
	assert.Zero(t, standby.metric(t, "lockstep_sync_writes_total"))
	quotas := p.byCPU(t)
	events, err := p.Typed.CoreV1().Events(quotas[0][0]).List(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	require.Len(t, events.Items, 1)
	assert.Contains(t, events.Items[0].Message, "the budget previews has no room for requests.cpu 2 within its 100")

	deleted, ended := quotas[2][0], quotas[2][1]
	require.NoError(t, p.Typed.CoreV1().ResourceQuotas(deleted).Delete(t.Context(), p.release, metav1.DeleteOptions{}))
	p.await(t, map[int64]int{2: 50, 0: 150})
	assert.Contains(t, p.byCPU(t)[2], deleted, "a deleted quota comes back with its share")

	leader.kill()
	p.end(t, ended)
	p.await(t, map[int64]int{2: 50, 0: 149})
	namespaces, err := p.Typed.CoreV1().Namespaces().List(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	waited := slices.DeleteFunc(namespaces.Items, func(n corev1.Namespace) bool { return !slices.Contains(quotas[0], n.Name) })
	oldest := slices.MinFunc(waited, func(a, b corev1.Namespace) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	assert.Contains(t, p.byCPU(t)[2], oldest.Name)
	history.check(t, 100, deleted, ended)

	// Nothing here runs the Deployment, so the test stops its Pod.
	standby.kill()
	reader.enter(t, blocks(t, "docs/sync.md", "Uninstalling")[0])
	left := reader.enter(t, "kubectl get resourcequotas,limitranges,networkpolicies,leases,deployments,configmaps,serviceaccounts,roles,rolebindings,clusterroles,clusterrolebindings -A -o name")
	assert.NotContains(t, left, "/lockstep")
}

// moves takes one namespace from a pattern to `tenants` and another the other way, and then both back.
func (p pool) moves(t *testing.T, helm string) {
	history := p.record(t)
	p.create(t, 0, 3)
	values := func(tenants ...int) string {
		text := p.values(2, 100) + "sync: {external: true}\ntenants:\n"
		for _, i := range tenants {
			text += fmt.Sprintf("  %s: {tier: preview, quota: {requests.cpu: %d}}\n", p.name(i), 10+i)
		}
		return text
	}
	upgrade := func(values string) {
		_, err := p.Run(helm, "", "upgrade", "--install", p.release, rulesChart, "-f", tempFile(t, values))
		require.NoError(t, err)
	}
	upgrade(values(0))
	p.run(t, 0, values(0), "sync", "-n", p.name(1))
	printed, _, _ := lockstep(t, "quotas", "--cluster", "-n", p.name(2), "--release", p.release, "--kubeconfig", p.Kubeconfig, "-f", tempFile(t, values(0)))
	p.Apply(t, printed)
	assert.Equal(t, map[int64][]string{10: {p.name(0)}, 2: {p.name(1), p.name(2)}}, p.byCPU(t))

	upgrade(values(1, 2))
	p.run(t, 0, values(1, 2), "sync")
	assert.Equal(t, map[int64][]string{2: {p.name(0)}, 11: {p.name(1)}, 12: {p.name(2)}}, p.byCPU(t))
	if !testing.Short() {
		upgrade(values(1, 2))
	}
	upgrade(values(0))
	assert.Contains(t, p.run(t, 0, values(0), "sync"), "ResourceQuota")
	assert.Equal(t, map[int64][]string{10: {p.name(0)}, 2: {p.name(1), p.name(2)}}, p.byCPU(t))
	assert.Contains(t, p.run(t, 0, values(0), "sync", "--dry-run"), "0 changes")
	history.check(t, 25)
}
