package doctor

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestOnlyARefusalThatStillHarmsIsListed(t *testing.T) {
	const (
		byPolicy     = `Error creating: pods "game-x" is forbidden: ValidatingAdmissionPolicy 'guard.memory' with binding 'guard.memory' denied request: memory: too much`
		byGatekeeper = "Error creating: admission webhook \"validation.gatekeeper.sh\" denied the request: [other] no\n[guard.memory] memory: too much\n[guard.pool] pool: wrong"
		byQuota      = `Error creating: pods "game-x" is forbidden: exceeded quota: lockstep`
	)
	now := time.Now()
	set := corev1.ObjectReference{APIVersion: "apps/v1", Kind: "ReplicaSet", Namespace: "a", Name: "game"}
	event := func(age time.Duration, message string) *corev1.Event {
		return &corev1.Event{InvolvedObject: set, Reason: "FailedCreate", Message: message, LastTimestamp: metav1.NewTime(now.Add(-age))}
	}
	having := func(pods int64) stored {
		return stored{object: &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": set.APIVersion, "kind": set.Kind, "metadata": map[string]any{"namespace": set.Namespace, "name": set.Name},
			"spec": map[string]any{"replicas": int64(2)}, "status": map[string]any{"replicas": pods},
		}}}
	}
	apply := event(0, byGatekeeper)
	apply.InvolvedObject.Kind, apply.Reason = "Kustomization", "ReconciliationFailed"
	series := event(time.Hour, byPolicy)
	series.Series = &corev1.EventSeries{LastObservedTime: metav1.NewMicroTime(now)}

	for name, test := range map[string]struct {
		events []*corev1.Event
		set    stored
		want   []string
	}{
		"at the longest wait":      {[]*corev1.Event{event(1000*time.Second, byPolicy)}, having(1), []string{"memory"}},
		"many times":               {[]*corev1.Event{event(0, byPolicy), event(0, byPolicy), event(time.Minute, byPolicy)}, having(1), []string{"memory"}},
		"in a series":              {[]*corev1.Event{series}, having(1), []string{"memory"}},
		"by several Constraints":   {[]*corev1.Event{event(0, byGatekeeper)}, having(1), []string{"memory", "pool"}},
		"after a quota":            {[]*corev1.Event{event(time.Minute, byQuota), event(0, byPolicy)}, having(1), []string{"memory"}},
		"of an unreadable object":  {[]*corev1.Event{event(0, byPolicy)}, stored{}, []string{"memory"}},
		"long ago":                 {[]*corev1.Event{event(21*time.Minute, byPolicy)}, having(1), nil},
		"before a quota":           {[]*corev1.Event{event(time.Minute, byPolicy), event(0, byQuota)}, having(1), nil},
		"with all its Pods":        {[]*corev1.Event{event(0, byPolicy)}, having(2), nil},
		"of a deleted object":      {[]*corev1.Event{event(0, byPolicy)}, stored{gone: true}, nil},
		"of a GitOps tool's apply": {[]*corev1.Event{apply}, having(1), nil},
	} {
		w := newWorkloads(nil, nil)
		w.read[set] = test.set
		found, err := w.refusals(t.Context(), test.events, map[string]string{"guard.memory": "memory", "guard.pool": "pool"}, now)
		require.NoError(t, err, name)
		var rules []string
		for _, refusal := range found {
			rules = append(rules, refusal.Rule)
			assert.Equal(t, "ReplicaSet a/game", refusal.String(), name)
		}
		assert.Equal(t, test.want, rules, name)
	}
}
