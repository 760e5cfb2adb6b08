package syncer

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/go-logr/logr"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// A holder that cannot renew the Lease stops writing after renewDeadline, well before another may take it.
const (
	leaseDuration = 15 * time.Second
	renewDeadline = 10 * time.Second
	retryPeriod   = time.Second
)

func (s *Syncer) leaseName() string { return s.Release + "-sync" }

// lock gives the release's Lease. Its place comes from the values, so that a run outside the cluster finds the same one.
//
// An election tries for ever, so a dry run first finds out whether this user could ever win.
func (s *Syncer) lock(ctx context.Context) (resourcelock.Interface, error) {
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: s.leaseName(), Namespace: s.Values.SyncNamespace}}
	leases := s.Client.Typed.CoordinationV1()
	if _, err := leases.Leases(lease.Namespace).Create(ctx, lease, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}); err != nil && !apierrors.IsAlreadyExists(err) {
		return nil, fmt.Errorf("cannot take the Lease %s in %s, which the value sync.namespace names: %w", lease.Name, lease.Namespace, s.Client.Explain(err))
	}
	return &resourcelock.LeaseLock{
		LeaseMeta: lease.ObjectMeta, Client: leases, LockConfig: resourcelock.ResourceLockConfig{Identity: host + "_" + string(uuid.NewUUID())},
		Labels: map[string]string{"app.kubernetes.io/name": "lockstep", "app.kubernetes.io/instance": s.Release},
	}, nil
}

// whileLeading does the work under the Lease. It waits long enough for that of a killed run to expire.
func (s *Syncer) whileLeading(ctx context.Context, work func(context.Context) error) error {
	lock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	leading := make(chan context.Context, 1)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: lock, LeaseDuration: leaseDuration, RenewDeadline: renewDeadline, RetryPeriod: retryPeriod, ReleaseOnCancel: true,
		Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(ctx context.Context) { leading <- ctx }, OnStoppedLeading: func() {}},
	})
	if err != nil {
		return err
	}
	// The Lease is given up only once the work has ended, also after an interrupt.
	election, resign := context.WithCancel(logr.NewContext(context.WithoutCancel(ctx), logr.Discard()))
	ended := make(chan struct{})
	go func() {
		elector.Run(election)
		close(ended)
	}()
	defer func() {
		resign()
		<-ended
	}()

	select {
	case term := <-leading:
		working, stop := context.WithCancelCause(ctx)
		defer stop(nil)
		defer context.AfterFunc(term, func() { stop(fmt.Errorf("the Lease %s was lost; run sync again", lock.Describe())) })()
		return work(working)
	case <-time.After(2 * leaseDuration):
		return fmt.Errorf("another sync (%s) holds the Lease %s, and only one may share out the budgets; give that one these values, or stop it", elector.GetLeader(), lock.Describe())
	case <-ctx.Done():
		return ctx.Err()
	}
}
