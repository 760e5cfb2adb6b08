package cases

import (
	"context"
	"fmt"
	"time"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/engine"
)

// clock reads `now`, or gives the time that holds without it.
func (l *loader) clock(node *yaml.Node, outer time.Time) time.Time {
	if node == nil {
		return outer
	}
	now, err := time.Parse(time.RFC3339, node.Value)
	// Rego counts nanoseconds in 64 bits, and an object's times have whole seconds.
	if err != nil || !time.Unix(0, now.UnixNano()).Equal(now) || now.Nanosecond() != 0 {
		l.problems.Add(l.file.Pos(node), fmt.Sprintf("now cannot be %q", node.Value), "write a time from 1678 to 2261, in whole seconds, such as 2027-03-01T23:59:59Z")
	}
	return now
}

// Arrival gives the context and the request with which an engine in process must be asked. Where a verdict may depend
// on the time, the objects have the times that an API server writes before validation.
func (s Step) Arrival(ctx context.Context) (context.Context, engine.Request) {
	request, now := s.Request, s.Now
	if now.IsZero() && !s.timed {
		return ctx, request
	}
	if now.IsZero() {
		now = time.Now().Truncate(time.Second)
	}
	born := s.born
	if born.IsZero() {
		born = now
	}
	switch {
	case request.Operation == engine.Create && request.SubResource == "":
		request.Object = stamped(request.Object, now, now)
		request.Object.SetCreationTimestamp(metav1.NewTime(now))
	case request.SubResource == "scale", request.Operation == engine.Create:
		// A Scale, a Binding and an Eviction have no time of the request.
	default:
		request.Object, request.OldObject = stamped(request.Object, born, now), stamped(request.OldObject, born, born)
	}
	return engine.At(ctx, now), request
}

// stamped keeps the times that the case wrote, as a client can forge them or an old object has them.
func stamped(object *unstructured.Unstructured, created, written time.Time) *unstructured.Unstructured {
	if object == nil {
		return nil
	}
	object = object.DeepCopy()
	if own := object.GetCreationTimestamp(); own.IsZero() {
		object.SetCreationTimestamp(metav1.NewTime(created))
	}
	if _, own, _ := unstructured.NestedFieldNoCopy(object.Object, "metadata", "managedFields"); !own {
		object.SetManagedFields([]metav1.ManagedFieldsEntry{{
			Manager: "kubectl", Operation: metav1.ManagedFieldsOperationUpdate, APIVersion: object.GetAPIVersion(), Time: &metav1.Time{Time: written},
		}})
	}
	return object
}
