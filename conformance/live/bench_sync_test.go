//go:build live

package live

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

// BenchmarkSync grows one cluster under a controller. At each size it measures a fresh controller: what its start costs, that it
// then writes nothing, and how long a new namespace waits for the last of its three objects. The peer is the request that
// creates the namespace.
func BenchmarkSync(b *testing.B) {
	p, count := pool{start(b, controlplane.Options{}), "bench"}, 0
	args := []string{"sync", "--watch", "--release", p.release, "-f", tempFile(b, p.values(2, 1_000_000))}
	for _, size := range []int{500, 5000} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			p.create(b, count, size)
			count = max(count, size)
			p.run(b, 0, p.values(2, 1_000_000), "sync")

			c := p.controller(b, p.Kubeconfig, args...)
			p.Eventually(b, "the first pass", func() error {
				if c.metric(b, "controller_runtime_reconcile_total", "success") == 0 || c.metric(b, "workqueue_depth")+c.metric(b, "controller_runtime_active_workers") > 0 {
					return fmt.Errorf("%d namespaces are not read yet", count)
				}
				return nil
			})
			startCPU := c.metric(b, "process_cpu_seconds_total")
			time.Sleep(10 * time.Second)
			// The Lease is renewed with PUT, and one POST is the dry run that tests the right to it.
			var idleWrites float64
			for _, method := range []string{`"PATCH"`, `"DELETE"`, `"POST"`} {
				idleWrites += c.metric(b, "rest_client_requests_total", method)
			}
			require.Equal(b, 1.0, idleWrites)
			memory, idleCPU := c.metric(b, "process_resident_memory_bytes"), c.metric(b, "process_cpu_seconds_total")

			waits, creates := p.newcomers(b, &count)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(percentile(waits, 50), "p50-ms")
			b.ReportMetric(percentile(waits, 99), "p99-ms")
			b.ReportMetric(percentile(creates, 99), "create-p99-ms")
			b.ReportMetric(idleWrites-1, "idle-writes")
			b.ReportMetric(startCPU, "start-cpu-s")
			b.ReportMetric(1000*(c.metric(b, "process_cpu_seconds_total")-idleCPU)/float64(len(waits)), "cpu-ms/namespace")
			b.ReportMetric(memory/(1<<20), "resident-MiB")

			c.kill()
			require.NoError(b, p.Typed.CoordinationV1().Leases("kube-system").Delete(b.Context(), "bench-sync", metav1.DeleteOptions{}))
		})
	}
}

// newcomers creates namespaces one after the other. The NetworkPolicy is the last object that sync writes.
func (p pool) newcomers(b *testing.B, count *int) (waits, creates []time.Duration) {
	client, err := kubernetes.NewForConfig(p.WatchConfig())
	require.NoError(b, err)
	options := p.own()
	list, err := client.NetworkingV1().NetworkPolicies("").List(b.Context(), options)
	require.NoError(b, err)
	options.ResourceVersion = list.ResourceVersion
	watcher, err := client.NetworkingV1().NetworkPolicies("").Watch(b.Context(), options)
	require.NoError(b, err)
	defer watcher.Stop()
	for b.Loop() {
		began := time.Now()
		p.create(b, *count, *count+1)
		creates = append(creates, time.Since(began))
		select {
		case event := <-watcher.ResultChan():
			require.Equal(b, p.name(*count), event.Object.(*networkingv1.NetworkPolicy).Namespace)
		case <-time.After(time.Minute):
			b.Fatalf("%s got no NetworkPolicy", p.name(*count))
		}
		waits = append(waits, time.Since(began))
		*count++
	}
	return waits, creates
}

// percentile is in milliseconds, by nearest rank.
func percentile(times []time.Duration, percent int) float64 {
	return float64(slices.Sorted(slices.Values(times))[(len(times)*percent+99)/100-1].Microseconds()) / 1000
}
