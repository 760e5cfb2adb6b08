// Package syncer is `lockstep sync`: it writes the changes that package tenancy plans, in one pass or as a controller.
//
// Three things keep a budget from being exceeded. Only the holder of a Lease grants shares. A plan is made only from a state that
// has every earlier write in it. And room is granted only after the write that frees it has succeeded.
package syncer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/lockstep/lockstep/internal/kube"
	"github.com/lockstep/lockstep/internal/manifest/listing"
	"github.com/lockstep/lockstep/internal/tenancy"
)

// writers is how many namespaces are written at once.
const writers = 16

// Syncer keeps one release's objects in one cluster.
type Syncer struct {
	Client *kube.Client
	tenancy.Planner
	// Namespace is the only one to write, unless it is empty.
	Namespace string
	// Done hears of each change that has been written, one at a time.
	Done func(tenancy.Change)

	lister *listing.Lister
}

// outcome is what came of a pass.
type outcome struct {
	plan *tenancy.Plan
	// written are the objects as the server has them now. One that was deleted has no Owner, and the version that it had.
	written  []tenancy.Object
	failures []error
}

func (s *Syncer) read(ctx context.Context) (state *tenancy.State, err error) {
	if s.lister == nil {
		if s.lister, err = listing.New(s.Client); err != nil {
			return nil, err
		}
	}
	return tenancy.Read(ctx, s.lister, s.Release, "", tenancy.Kinds()...)
}

// Preview gives the plan for the cluster as it is, and writes nothing.
func (s *Syncer) Preview(ctx context.Context) (*tenancy.Plan, error) {
	state, err := s.read(ctx)
	if err != nil {
		return nil, err
	}
	return s.plan(state)
}

// plan keeps to s.Namespace, if that is set. Older namespaces still come first in a budget, though their quotas are not written.
func (s *Syncer) plan(state *tenancy.State) (*tenancy.Plan, error) {
	plan, err := s.Plan(state)
	if err != nil || s.Namespace == "" {
		return plan, err
	}
	if namespace, exists := state.Namespaces[s.Namespace]; !exists || namespace.Ending {
		return nil, fmt.Errorf("the namespace %s does not exist, or is being deleted", s.Namespace)
	}
	for _, release := range plan.Releases {
		if release.New.Namespace != s.Namespace {
			state.Stuck[release.New.Namespace] = true
		}
	}
	if plan, err = s.Plan(state); err != nil {
		return nil, err
	}
	elsewhere := func(k tenancy.Key) bool { return k.Namespace != s.Namespace }
	plan.Changes = slices.DeleteFunc(plan.Changes, func(c tenancy.Change) bool { return elsewhere(c.New.Key) })
	plan.Blocked, plan.Stale = slices.DeleteFunc(plan.Blocked, elsewhere), slices.DeleteFunc(plan.Stale, elsewhere)
	maps.DeleteFunc(plan.Grants, func(name string, _ tenancy.Grant) bool { return name != s.Namespace })
	return plan, nil
}

// pass first gives back what the budgets no longer owe, and then plans again with what that has really freed.
func (s *Syncer) pass(ctx context.Context, state *tenancy.State) (o outcome, err error) {
	if o.plan, err = s.plan(state); err != nil {
		return o, err
	}
	if len(o.plan.Releases) > 0 {
		s.writeAll(ctx, state, o.plan.Releases, &o)
		if o.plan, err = s.plan(state); err != nil {
			return o, err
		}
	}
	s.writeAll(ctx, state, o.plan.Changes, &o)
	return o, context.Cause(ctx)
}

// writeAll goes on after a failure, and brings the state up to date. It writes each namespace's changes in order.
func (s *Syncer) writeAll(ctx context.Context, state *tenancy.State, changes []tenancy.Change, o *outcome) {
	var lock sync.Mutex
	record := func(change tenancy.Change, object tenancy.Object, err error) {
		lock.Lock()
		defer lock.Unlock()
		if err != nil {
			state.Stuck[change.New.Namespace] = true
			if !isGone(err) {
				o.failures = append(o.failures, fmt.Errorf("cannot %s %s: %w", change.Verb, change.New.Key, s.Client.Explain(err)))
			}
			return
		}
		if state.Objects[object.Key] = object; change.Verb == tenancy.Delete {
			delete(state.Objects, object.Key)
		}
		o.written = append(o.written, object)
		s.Done(change)
	}
	var group errgroup.Group
	group.SetLimit(writers)
	for len(changes) > 0 && ctx.Err() == nil {
		end := 1
		for end < len(changes) && changes[end].New.Namespace == changes[0].New.Namespace {
			end++
		}
		own := changes[:end]
		changes = changes[end:]
		group.Go(func() error {
			for _, change := range own {
				object, err := s.write(ctx, change)
				if record(change, object, err); err == nil {
					if err := s.announce(ctx, change, object); err != nil {
						record(change, object, fmt.Errorf("it is written, but its Event is not: %w", err))
					}
				}
			}
			return nil
		})
	}
	_ = group.Wait() // the failures are in the outcome
}

// onlyConflicts reports whether every failure was an object that had changed since it was read.
func (o outcome) onlyConflicts() bool {
	return !slices.ContainsFunc(o.failures, func(err error) bool { return !apierrors.IsConflict(err) })
}

// err names the first few failures.
func (o outcome) err() error {
	const most = 10
	if len(o.failures) > most {
		return errors.Join(append(o.failures[:most:most], fmt.Errorf("and %d more", len(o.failures)-most))...)
	}
	return errors.Join(o.failures...)
}
