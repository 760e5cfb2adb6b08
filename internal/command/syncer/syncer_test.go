package syncer

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic/fake"
	clienttesting "k8s.io/client-go/testing"

	"github.com/lockstep/lockstep/internal/kube"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/tenancy"
)

// The tier has 2 Pods and the budget 4. z holds 3 and a holds 1, so a can be raised only once z is lowered.
func TestRoomIsGrantedOnlyAfterItIsFreed(t *testing.T) {
	pods := func(count int64) corev1.ResourceList {
		return corev1.ResourceList{corev1.ResourcePods: *resource.NewQuantity(count, resource.DecimalSI)}
	}
	const quota = "{apiVersion: v1, kind: ResourceQuota, metadata: {labels: {app.kubernetes.io/name: lockstep}}, spec: {hard: {pods: '%d'}}}"
	tier := render.Tier{Namespaces: []string{"*"}}
	tier.Quota, tier.Objects = pods(2), map[string]string{"ResourceQuota": fmt.Sprintf(quota, 2)}
	values := &render.Resolved{Tiers: map[string]render.Tier{"t": tier}, Budgets: map[string]render.Budget{"b": {Namespaces: []string{"*"}, Quota: pods(4)}}}

	for _, test := range []struct {
		only, refused string
		want          []string
	}{
		{want: []string{"update the ResourceQuota of z: pods 2", "update the ResourceQuota of a: pods 2"}},
		{refused: "z", want: []string{"adopt the ResourceQuota of a: pods 1"}},
		{only: "a", want: []string{"adopt the ResourceQuota of a: pods 1"}},
	} {
		state := tenancy.NewState()
		for name, held := range map[string]int{"a": 1, "z": 3} {
			u, err := render.TenantObject(fmt.Sprintf(quota, held), name, "lockstep")
			require.NoError(t, err)
			object, err := tenancy.Decode(u)
			require.NoError(t, err)
			state.Namespaces[name], state.Objects[object.Key] = tenancy.Namespace{Name: name}, object
		}
		server := fake.NewSimpleDynamicClient(runtime.NewScheme())
		server.PrependReactor("patch", "*", func(action clienttesting.Action) (bool, runtime.Object, error) {
			if action.GetNamespace() == test.refused {
				return true, nil, errors.New("refused")
			}
			stored := &unstructured.Unstructured{}
			return true, stored, stored.UnmarshalJSON(action.(clienttesting.PatchAction).GetPatch())
		})
		var done []string
		s := &Syncer{
			Client: &kube.Client{Dynamic: server}, Planner: tenancy.Planner{Values: values, Release: "lockstep"}, Namespace: test.only,
			Done: func(change tenancy.Change) { done = append(done, change.String()) },
		}
		o, err := s.pass(t.Context(), state)
		require.NoError(t, err)
		assert.Equal(t, test.want, done)
		assert.Equal(t, test.refused != "", o.err() != nil)
	}
}
