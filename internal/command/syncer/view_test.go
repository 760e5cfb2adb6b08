package syncer

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lockstep/lockstep/internal/tenancy"
)

func TestAViewIsTrustedOnlyWithEveryKnownWrite(t *testing.T) {
	quota := func(namespace, version string) *corev1.ResourceQuota {
		return &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, ResourceVersion: version}}
	}
	v, known := newView(), tenancy.NewState()
	written := tenancy.ObjectOf(quota("a", "10"))
	known.Objects[written.Key] = written
	assert.Nil(t, v.since(known), "it lacks the object")
	v.remove(quota("b", "8"))
	assert.Nil(t, v.since(known), "an earlier deletion says nothing")
	v.put(quota("a", "9"))
	assert.Nil(t, v.since(known), "it has an earlier version")
	v.put(quota("a", "10"))
	assert.NotNil(t, v.since(known))

	deleted := tenancy.NewState()
	deleted.Objects[written.Key] = tenancy.Object{Key: written.Key, Version: "10"}
	assert.Nil(t, v.since(deleted), "it still has what was deleted")
	v.remove(quota("a", "11"))
	assert.NotNil(t, v.since(deleted))
	assert.NotNil(t, v.since(known), "the object has come and gone")

	known.Namespaces["a"] = tenancy.Namespace{Name: "a", Version: "12"}
	assert.Nil(t, v.since(known), "it lacks a namespace, whose quota would not be counted")
	v.put(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "a", ResourceVersion: "12"}})
	assert.NotNil(t, v.since(known))
}
