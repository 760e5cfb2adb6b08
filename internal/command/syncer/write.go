package syncer

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/lockstep/lockstep/internal/tenancy"
)

// fieldManager is also known to the chart, which does not take its writes for edits by hand.
const fieldManager = "lockstep"

// write makes one change, and only if the object is still as it was read.
func (s *Syncer) write(ctx context.Context, change tenancy.Change) (tenancy.Object, error) {
	if change.Verb == tenancy.Delete {
		unchanged := &metav1.Preconditions{UID: &change.Old.UID, ResourceVersion: &change.Old.Version}
		err := s.Client.Dynamic.Resource(change.Old.Kind.Resource()).Namespace(change.Old.Namespace).Delete(ctx, s.Release, metav1.DeleteOptions{Preconditions: unchanged})
		if apierrors.IsNotFound(err) {
			err = nil
		}
		return tenancy.Object{Key: change.Old.Key, Version: change.Old.Version}, err
	}
	manifest, err := change.Manifest(s.Release)
	if err != nil {
		return tenancy.Object{}, err
	}
	object, err := s.patch(ctx, change.New.Key, types.ApplyPatchType, manifest, new(true))
	if err != nil || object.Spec == change.New.Spec {
		return object, err
	}
	// An apply cannot remove a field that kubectl or Helm has written, such as an entry that the tier's quota no longer has.
	replacement := fmt.Appendf(nil, `[{"op": "replace", "path": "/metadata/resourceVersion", "value": %q}, {"op": "replace", "path": "/spec", "value": %s}]`,
		object.Version, change.New.Spec)
	if object, err = s.patch(ctx, change.New.Key, types.JSONPatchType, replacement, nil); err == nil && object.Spec != change.New.Spec {
		err = errors.New("the API server stores a different spec from the one that it is given; look for a webhook or a policy that mutates it")
	}
	return object, err
}

func (s *Syncer) patch(ctx context.Context, key tenancy.Key, how types.PatchType, body []byte, force *bool) (tenancy.Object, error) {
	stored, err := s.Client.Dynamic.Resource(key.Kind.Resource()).Namespace(key.Namespace).
		Patch(ctx, s.Release, how, body, metav1.PatchOptions{FieldManager: fieldManager, Force: force})
	if err != nil {
		return tenancy.Object{}, err
	}
	return tenancy.Decode(stored)
}

// announce makes an Event when a namespace starts to wait for a budget, and when it is served.
func (s *Syncer) announce(ctx context.Context, change tenancy.Change, quota tenancy.Object) error {
	if change.Verb == tenancy.Delete || (change.New.Waiting == "") == (change.Old.Waiting == "") {
		return nil
	}
	now := metav1.Now()
	event := &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{GenerateName: s.Release + "-"},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: "v1", Kind: string(quota.Kind), Namespace: quota.Namespace, Name: s.Release, UID: quota.UID,
		},
		Source: corev1.EventSource{Component: s.leaseName()}, FirstTimestamp: now, LastTimestamp: now, Count: 1,
		Type: corev1.EventTypeWarning, Reason: "WaitingForBudget",
		Message: fmt.Sprintf("The quota is 0, because %s. Waiting namespaces are served oldest first.", change.New.Waiting),
	}
	if change.New.Waiting == "" {
		event.Type, event.Reason, event.Message = corev1.EventTypeNormal, "QuotaGranted", "The namespace no longer waits for a budget."
	}
	_, err := s.Client.Typed.CoreV1().Events(quota.Namespace).Create(ctx, event, metav1.CreateOptions{})
	return err
}

// isGone reports whether a write failed because its namespace has been deleted since it was read.
func isGone(err error) bool {
	var status *apierrors.StatusError
	missing := errors.As(err, &status) && apierrors.IsNotFound(err) && status.ErrStatus.Details != nil && status.ErrStatus.Details.Kind == "namespaces"
	return missing || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause)
}
