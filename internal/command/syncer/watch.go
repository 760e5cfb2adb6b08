package syncer

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/lockstep/lockstep/internal/tenancy"
)

// catchUp is how long a pass waits for the watches to report the last pass's writes, before it lists the cluster instead.
const catchUp = 500 * time.Millisecond

// WatchOptions are the controller's. It opens no port for an address that is empty.
type WatchOptions struct {
	MetricsAddress, HealthAddress string
	Log                           logr.Logger
}

// Watch keeps the cluster in step until the context ends, or the Lease is lost.
func (s *Syncer) Watch(ctx context.Context, o WatchOptions) error {
	// What could never work ends the program now, and not once this replica comes to lead.
	if _, err := s.Preview(ctx); err != nil {
		return err
	}
	lock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	watched, named := []client.Object{&corev1.Namespace{}}, map[client.Object]cache.ByObject{}
	for _, kind := range tenancy.Kinds() {
		watched = append(watched, kind.New())
		named[kind.New()] = cache.ByObject{Field: fields.OneTermEqualSelector("metadata.name", s.Release)}
	}
	ctrllog.SetLogger(o.Log)
	m, err := manager.New(s.Client.WatchConfig(), manager.Options{
		Logger:                 o.Log,
		Cache:                  cache.Options{ByObject: named, DefaultTransform: cache.TransformStripManagedFields()},
		Metrics:                server.Options{BindAddress: cmp.Or(o.MetricsAddress, "0")},
		HealthProbeBindAddress: o.HealthAddress,

		LeaderElection: true, LeaderElectionID: s.leaseName(), LeaderElectionResourceLockInterface: lock, LeaderElectionReleaseOnCancel: true,
		LeaseDuration: new(leaseDuration), RenewDeadline: new(renewDeadline), RetryPeriod: new(retryPeriod),
	})
	if err != nil {
		return err
	}
	r := &reconciler{Syncer: s, view: newView(), metrics: newMetrics(), log: o.Log}
	unregister, err := r.metrics.register()
	if err != nil {
		return err
	}
	defer unregister()
	s.Done = func(change tenancy.Change) {
		o.Log.Info(change.String())
		r.metrics.writes.WithLabelValues(string(change.New.Kind), string(change.Verb)).Inc()
	}
	c, err := controller.New("sync", m, controller.Options{
		Reconciler: r, SkipNameValidation: new(true),
		RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](50*time.Millisecond, 15*time.Second),
	})
	if err != nil {
		return err
	}
	for _, object := range watched {
		err = errors.Join(err, c.Watch(source.Kind(m.GetCache(), object, r.view.handler())))
	}
	if err := errors.Join(err, m.AddHealthzCheck("ping", healthz.Ping), m.AddReadyzCheck("ping", healthz.Ping)); err != nil {
		return err
	}
	return m.Start(ctx)
}

// reconciler makes a pass over the whole cluster for every request, because a budget ties its namespaces together.
type reconciler struct {
	*Syncer
	view    *view
	metrics *metrics
	log     logr.Logger

	// known is what the view must have before it is trusted. It is nil where the server may have writes that nobody here has
	// seen: at first, since another replica may have led until now, and after a write that got no clear answer.
	known   *tenancy.State
	shares  map[types.UID]corev1.ResourceList
	blocked []tenancy.Key
}

func (r *reconciler) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	state, err := r.current(ctx)
	if err != nil {
		return reconcile.Result{}, err
	}
	state.Shares = r.shares
	o, err := r.pass(ctx, state)
	for _, object := range o.written {
		r.known.Objects[object.Key] = object
	}
	if err != nil || slices.ContainsFunc(o.failures, isUnanswered) {
		r.known = nil
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	r.remember(state)
	r.metrics.record(r.Values, o)
	if !slices.Equal(r.blocked, o.plan.Blocked) {
		r.blocked = o.plan.Blocked
		for _, key := range r.blocked {
			r.log.Error(nil, key.InTheWay(r.Release))
		}
	}
	return reconcile.Result{}, o.err()
}

// current gives a state that has every earlier write.
func (r *reconciler) current(ctx context.Context) (state *tenancy.State, err error) {
	if r.known != nil {
		// A timeout leaves the state nil.
		_ = wait.PollUntilContextTimeout(ctx, 2*time.Millisecond, catchUp, true, func(context.Context) (bool, error) {
			state = r.view.since(r.known)
			return state != nil, nil
		})
	}
	if state != nil {
		r.known = tenancy.NewState()
		return state, nil
	}
	if state, err = r.read(ctx); err != nil {
		return nil, err
	}
	r.known = state.Clone()
	return state, nil
}

// remember notes each namespace's quota, so that deleting or editing that does not cost the namespace its share.
func (r *reconciler) remember(state *tenancy.State) {
	shares := make(map[types.UID]corev1.ResourceList, len(r.shares))
	for name, namespace := range state.Namespaces {
		if quota := state.Objects[tenancy.Key{Namespace: name, Kind: tenancy.ResourceQuota}]; quota.Owner == tenancy.Sync && !quota.Edited {
			shares[namespace.UID] = quota.Hard
		} else if share, known := r.shares[namespace.UID]; known && quota.Edited {
			shares[namespace.UID] = share
		}
	}
	r.shares = shares
}

// isUnanswered reports whether a write that failed may have been stored all the same.
func isUnanswered(err error) bool {
	var status apierrors.APIStatus
	return !errors.As(err, &status) || status.Status().Code >= http.StatusInternalServerError
}
