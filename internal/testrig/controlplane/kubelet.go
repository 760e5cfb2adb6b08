package controlplane

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"
)

// StartWorkloads runs the controllers that make and count Pods, and marks each Pod ready as a kubelet would, until the
// test ends. DaemonSets find two nodes. More controllers may be named, such as "garbagecollector".
func (c *Cluster) StartWorkloads(t testing.TB, more ...string) {
	t.Helper()
	c.Create(t, Objects(t, `
{apiVersion: v1, kind: Node, metadata: {name: a, labels: {example.com/pool: games}}}
---
{apiVersion: v1, kind: Node, metadata: {name: b, labels: {example.com/pool: games}}}`)...)
	for _, node := range []string{"a", "b"} {
		// The server taints a new node as not ready.
		_, err := c.Typed.CoreV1().Nodes().Patch(t.Context(), node, types.MergePatchType, []byte(`{"spec": {"taints": null}}`), metav1.PatchOptions{})
		require.NoError(t, err)
	}
	c.StartControllers(t, append(more, "deployment", "replicaset", "replicationcontroller", "statefulset", "daemonset", "job", "cronjob", "resourcequota", "namespace")...)

	factory := informers.NewSharedInformerFactory(c.Typed, 0)
	_, err := factory.Core().V1().Pods().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: func(added any) {
		if pod, isPod := added.(*corev1.Pod); isPod {
			c.markReady(t.Context(), pod)
		}
	}})
	require.NoError(t, err)
	factory.Start(t.Context().Done())
	t.Cleanup(factory.Shutdown)
}

func (c *Cluster) markReady(ctx context.Context, pod *corev1.Pod) {
	const ready = `{"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": "2020-01-01T00:00:00Z"}]}}`
	// It fails for a Pod that is gone again. Any other failure shows as a rollout that never ends.
	_, _ = c.Typed.CoreV1().Pods(pod.Namespace).Patch(ctx, pod.Name, types.MergePatchType, []byte(ready), metav1.PatchOptions{}, "status")
}
