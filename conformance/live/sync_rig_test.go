//go:build live

package live

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"

	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

// pool is a release of its own on a shared cluster. Its namespaces start with its name and a dash.
type pool struct {
	*site
	release string
}

// values give each namespace some CPUs of the budget.
func (p pool) values(cpu, budget int) string {
	return fmt.Sprintf(`
tiers:
  preview:
    namespaces: ["%[1]s-*"]
    quota: {requests.cpu: %[2]d, pods: 5}
    containerDefaults: {limits: {cpu: 100m}}
    networkPolicy: {podSelector: {}, ingress: [{from: [{podSelector: {}}], ports: [{port: 80}]}]}
budgets:
  previews: {namespaces: ["%[1]s-*"], quota: {requests.cpu: %[3]d}}
`, p.release, cpu, budget)
}

// run runs a command for the release, in this process.
func (p pool) run(t testing.TB, wantCode int, values string, args ...string) string {
	t.Helper()
	stdout, stderr, code := lockstep(t, append([]string{args[0], "-f", tempFile(t, values), "--release", p.release, "--kubeconfig", p.Kubeconfig}, args[1:]...)...)
	require.Equal(t, wantCode, code, "%s%s", stdout, stderr)
	return stdout + stderr
}

// create makes the namespaces with these numbers, many at once.
func (p pool) create(t testing.TB, from, to int) {
	t.Helper()
	var group errgroup.Group
	group.SetLimit(50)
	for i := from; i < to; i++ {
		group.Go(func() error {
			_, err := p.Typed.CoreV1().Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: p.name(i)}}, metav1.CreateOptions{})
			return err
		})
	}
	require.NoError(t, group.Wait())
}

func (p pool) name(i int) string { return fmt.Sprintf("%s-%04d", p.release, i) }

// end deletes a namespace, and then does the work of the namespace controller.
func (p pool) end(t testing.TB, name string) {
	t.Helper()
	namespaces := p.Typed.CoreV1().Namespaces()
	require.NoError(t, namespaces.Delete(t.Context(), name, metav1.DeleteOptions{}))
	require.NoError(t, p.Typed.CoreV1().ResourceQuotas(name).Delete(t.Context(), p.release, metav1.DeleteOptions{}))
	_, err := namespaces.Finalize(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.UpdateOptions{})
	require.NoError(t, err)
}

func (p pool) own() metav1.ListOptions {
	return metav1.ListOptions{FieldSelector: "metadata.name=" + p.release}
}

// byCPU lists the namespaces by their quota of CPUs.
func (p pool) byCPU(t testing.TB) map[int64][]string {
	t.Helper()
	list, err := p.Typed.CoreV1().ResourceQuotas("").List(t.Context(), p.own())
	require.NoError(t, err)
	found := map[int64][]string{}
	for _, quota := range list.Items {
		found[cpuOf(&quota)] = append(found[cpuOf(&quota)], quota.Namespace)
	}
	return found
}

func cpuOf(quota *corev1.ResourceQuota) int64 {
	return quota.Spec.Hard.Name(corev1.ResourceRequestsCPU, "").Value()
}

// await waits until so many namespaces have each quota.
func (p pool) await(t testing.TB, want map[int64]int) {
	t.Helper()
	p.Eventually(t, "the quotas", func() error {
		got := map[int64]int{}
		for cpu, names := range p.byCPU(t) {
			got[cpu] = len(names)
		}
		if !assert.ObjectsAreEqual(want, got) {
			return fmt.Errorf("by CPUs there are %v, not %v", got, want)
		}
		return nil
	})
}

// history sees every write to the release's quotas, in the server's order.
type history struct {
	pool
	lock sync.Mutex
	cpus map[string]int64
	// most is the highest that their sum has been. lost has the namespaces whose quota was deleted, or went back to 0.
	most int64
	lost []string
}

func (p pool) record(t testing.TB) *history {
	t.Helper()
	client, err := kubernetes.NewForConfig(p.WatchConfig())
	require.NoError(t, err)
	list, err := client.CoreV1().ResourceQuotas("").List(t.Context(), p.own())
	require.NoError(t, err)
	require.Empty(t, list.Items)
	// A plain watch ends without a word if its reader falls behind.
	watcher, err := watchtools.NewRetryWatcherWithContext(t.Context(), list.ResourceVersion, &cache.ListWatch{WatchFunc: func(o metav1.ListOptions) (watch.Interface, error) {
		o.FieldSelector = p.own().FieldSelector
		return client.CoreV1().ResourceQuotas("").Watch(t.Context(), o)
	}})
	require.NoError(t, err)
	h := &history{pool: p, cpus: map[string]int64{}}
	go func() {
		for event := range watcher.ResultChan() {
			if quota, isQuota := event.Object.(*corev1.ResourceQuota); isQuota {
				h.add(event.Type, quota)
			}
		}
	}()
	return h
}

func (h *history) add(change watch.EventType, quota *corev1.ResourceQuota) {
	h.lock.Lock()
	defer h.lock.Unlock()
	if change == watch.Deleted || h.cpus[quota.Namespace] > 0 && cpuOf(quota) == 0 {
		h.lost = append(h.lost, quota.Namespace)
	}
	if h.cpus[quota.Namespace] = cpuOf(quota); change == watch.Deleted {
		delete(h.cpus, quota.Namespace)
	}
	var sum int64
	for _, cpu := range h.cpus {
		sum += cpu
	}
	h.most = max(h.most, sum)
}

// check waits until the history has come up to the present.
func (h *history) check(t testing.TB, most int64, lost ...string) {
	t.Helper()
	h.Eventually(t, "the watch", func() error {
		now := map[string]int64{}
		for cpu, names := range h.byCPU(t) {
			for _, name := range names {
				now[name] = cpu
			}
		}
		h.lock.Lock()
		defer h.lock.Unlock()
		if !assert.ObjectsAreEqual(now, h.cpus) {
			return fmt.Errorf("it has %v", h.cpus)
		}
		return nil
	})
	h.lock.Lock()
	defer h.lock.Unlock()
	assert.Equal(t, most, h.most, "the highest sum of the quotas")
	assert.ElementsMatch(t, lost, h.lost, "the namespaces that lost their quota")
}

// program is lockstep in a process of its own, so that it can be killed.
type program struct {
	*exec.Cmd
	stdout          *bufio.Reader
	metrics, health string
}

func (s *site) spawn(t testing.TB, kubeconfig string, args ...string) *program {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	p := &program{Cmd: s.Command(self, append(args, "--kubeconfig", kubeconfig)...)}
	p.Args[0], p.Stderr = "lockstep", log
	stdout, err := p.StdoutPipe()
	require.NoError(t, err)
	p.stdout = bufio.NewReader(stdout)
	require.NoError(t, p.Start())
	t.Cleanup(func() {
		p.kill()
		require.NoError(t, log.Close())
		if text, err := os.ReadFile(log.Name()); err == nil && t.Failed() {
			t.Logf("%s ended with:\n%s", args, text[max(0, len(text)-3000):])
		}
	})
	return p
}

// controller starts `sync --watch` with its ports on loopback, and waits until it is ready.
func (s *site) controller(t testing.TB, kubeconfig string, args ...string) *program {
	t.Helper()
	metrics, health := loopbackAddress(t), loopbackAddress(t)
	p := s.spawn(t, kubeconfig, append(args, "--metrics-address", metrics, "--health-address", health)...)
	p.metrics, p.health = "http://"+metrics+"/metrics", "http://"+health
	for _, url := range []string{p.health + "/healthz", p.health + "/readyz", p.metrics} {
		s.Eventually(t, url, func() error {
			_, err := httpGet(t, url)
			return err
		})
	}
	return p
}

func (p *program) kill() {
	// Both fail only if it has ended already.
	_ = p.Process.Kill()
	_ = p.Wait()
}

// ports counts the TCP ports on which it listens, as Linux shows them.
func (p *program) ports(t testing.TB) (count int) {
	t.Helper()
	files, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.Process.Pid))
	require.NoError(t, err)
	open := map[string]bool{}
	for _, file := range files {
		if target, err := os.Readlink(file); err == nil {
			open[target] = true
		}
	}
	tables, err := filepath.Glob(fmt.Sprintf("/proc/%d/net/tcp*", p.Process.Pid))
	require.NoError(t, err)
	require.NotEmpty(t, tables)
	for _, name := range tables {
		table, err := os.ReadFile(name)
		require.NoError(t, err)
		for line := range strings.Lines(string(table)) {
			const state, inode, listening = 3, 9, "0A"
			if fields := strings.Fields(line); fields[state] == listening && open["socket:["+fields[inode]+"]"] {
				count++
			}
		}
	}
	return count
}

// metric adds up the series that start so, and have all the parts.
func (p *program) metric(t testing.TB, name string, parts ...string) (sum float64) {
	t.Helper()
	text, err := httpGet(t, p.metrics)
	require.NoError(t, err)
	for line := range strings.Lines(text) {
		fits := strings.HasPrefix(line, name)
		for _, part := range parts {
			fits = fits && strings.Contains(line, part)
		}
		if fields := strings.Fields(line); fits {
			value, err := strconv.ParseFloat(fields[len(fields)-1], 64)
			require.NoError(t, err)
			sum += value
		}
	}
	return sum
}

func httpGet(t testing.TB, url string) (string, error) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s", response.Status, body)
	}
	return string(body), err
}

func loopbackAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().String()
}

// limitedTo gives the kubeconfig of a new user, who may do anything to the resources but list one of them.
func (s *site) limitedTo(t testing.TB, unlisted string, resources ...string) string {
	t.Helper()
	user := "lists-no-" + unlisted
	s.Create(t, controlplane.Objects(t, fmt.Sprintf(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: %[1]s}
rules:
  - {apiGroups: ["*"], resources: ["*"], verbs: [get, create, update, patch, delete]}
  - {apiGroups: ["*"], resources: [%[2]s], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %[1]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[1]s}
subjects: [{kind: User, name: %[1]s}]
`, user, strings.Replace(strings.Join(resources, ", "), unlisted, "leases", 1)))...)
	return s.KubeconfigAs(t, user)
}
