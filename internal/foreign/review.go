package foreign

import (
	"errors"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/engine"
)

// IsReview reports whether the object is an AdmissionReview, which is how Gatekeeper's test suites write an update or a user.
func IsReview(object *unstructured.Unstructured) bool {
	return object.GroupVersionKind().GroupKind() == schema.GroupKind{Group: admissionv1.GroupName, Kind: "AdmissionReview"}
}

// RequestIn gives the request of an AdmissionReview. An UPDATE without an old object changes nothing.
func RequestIn(object *unstructured.Unstructured) (engine.Request, error) {
	var review admissionv1.AdmissionReview
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &review); err != nil {
		return engine.Request{}, err
	}
	part := func(name string) *unstructured.Unstructured {
		if fields, found, _ := unstructured.NestedMap(object.Object, "request", name); found {
			return &unstructured.Unstructured{Object: fields}
		}
		return nil
	}
	request := engine.Request{Object: part("object"), OldObject: part("oldObject")}
	if request.Object == nil {
		return request, errors.New("the AdmissionReview has no request.object")
	}
	given := review.Request
	request.Operation, request.SubResource, request.User = given.Operation, given.SubResource, given.UserInfo
	request.Resource, request.Namespace, request.Name = schema.GroupVersionResource(given.Resource), given.Namespace, given.Name
	if request.Operation == engine.Update && request.OldObject == nil {
		request.OldObject = request.Object
	}
	return request, nil
}
