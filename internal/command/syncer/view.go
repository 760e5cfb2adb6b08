package syncer

import (
	"cmp"
	"context"
	"maps"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/lockstep/lockstep/internal/tenancy"
)

// view is the cluster as the watches have reported it. It can be behind the server.
type view struct {
	lock  sync.Mutex
	state *tenancy.State
	// deleted has the version of each kind's last deletion, with "" for the namespaces. A watch reports in order, so an object that
	// is missing, and older than that, has come and gone.
	deleted map[tenancy.Kind]string
}

func newView() *view { return &view{state: tenancy.NewState(), deleted: map[tenancy.Kind]string{}} }

// handler keeps the view up to date, and asks for a pass. There is only one request, so a burst of events makes few passes.
func (v *view) handler() handler.EventHandler {
	type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]
	put := func(o client.Object, q queue) {
		if v.put(o) {
			q.Add(reconcile.Request{})
		}
	}
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { put(e.Object, q) },
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) { put(e.ObjectNew, q) },
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) {
			v.remove(e.Object)
			q.Add(reconcile.Request{})
		},
	}
}

// put reports whether the change can matter to a plan. A quota's status, which changes with every Pod, does not.
func (v *view) put(o client.Object) bool {
	v.lock.Lock()
	defer v.lock.Unlock()
	if _, isNamespace := o.(*corev1.Namespace); isNamespace {
		now, before := tenancy.NamespaceOf(o), v.state.Namespaces[o.GetName()]
		v.state.Namespaces[now.Name] = now
		return now.UID != before.UID || now.Ending != before.Ending || !maps.Equal(now.Labels, before.Labels)
	}
	now := tenancy.ObjectOf(o)
	before := v.state.Objects[now.Key]
	v.state.Objects[now.Key] = now
	return now.Spec != before.Spec || now.Owner != before.Owner || now.Edited != before.Edited || now.Waiting != before.Waiting
}

func (v *view) remove(o client.Object) {
	v.lock.Lock()
	defer v.lock.Unlock()
	if _, isNamespace := o.(*corev1.Namespace); isNamespace {
		delete(v.state.Namespaces, o.GetName())
		v.deleted[""] = o.GetResourceVersion()
		return
	}
	key := tenancy.ObjectOf(o).Key
	delete(v.state.Objects, key)
	v.deleted[key.Kind] = o.GetResourceVersion()
}

// since gives a copy of the view if that has all that is known, and otherwise nil. A known object with no Owner has been deleted.
func (v *view) since(known *tenancy.State) *tenancy.State {
	v.lock.Lock()
	defer v.lock.Unlock()
	for name, namespace := range known.Namespaces {
		if isOlder(cmp.Or(v.state.Namespaces[name].Version, v.deleted[""]), namespace.Version) {
			return nil
		}
	}
	for key, object := range known.Objects {
		seen, exists := v.state.Objects[key]
		behind := isOlder(cmp.Or(seen.Version, v.deleted[key.Kind]), object.Version)
		if object.Owner == tenancy.Nobody {
			behind = exists && !isOlder(object.Version, seen.Version)
		}
		if behind {
			return nil
		}
	}
	return v.state.Clone()
}

// isOlder takes a missing version for the oldest.
func isOlder(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err != nil || order < 0
}
