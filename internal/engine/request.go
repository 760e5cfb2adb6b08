package engine

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/authentication/user"
)

// Operation is what a request does.
type Operation = admissionv1.Operation

// The operations.
const (
	Create  = admissionv1.Create
	Update  = admissionv1.Update
	Delete  = admissionv1.Delete
	Connect = admissionv1.Connect
)

// Request is one admission request. Objects hold JSON's types, with int64 for integers.
type Request struct {
	// Operation defaults to what the objects imply: CREATE with Object, UPDATE with both, DELETE with OldObject.
	Operation         Operation
	Object, OldObject *unstructured.Unstructured
	// Resource defaults to ResourceFor the object's kind. A subresource with a kind of its own, such as scale,
	// needs its parent's here, as does a custom kind with an irregular plural.
	Resource    schema.GroupVersionResource
	SubResource string
	// Namespace and Name default to the object's.
	Namespace, Name string
	User            authenticationv1.UserInfo
}

// ResourceFor gives a kind's resource by the rules of English, which hold for every built-in kind.
// apimachinery's own guess gives "gatewaies" and "batchsandboxs", and a wrong resource matches no policy.
func ResourceFor(kind schema.GroupVersionKind) schema.GroupVersionResource {
	name := strings.ToLower(kind.Kind)
	endsIn := func(suffixes ...string) bool {
		for _, suffix := range suffixes {
			if strings.HasSuffix(name, suffix) {
				return true
			}
		}
		return false
	}
	switch {
	case endsIn("endpoints"):
	case endsIn("s", "x", "z", "ch", "sh"):
		name += "es"
	case endsIn("y") && !endsIn("ay", "ey", "oy", "uy"):
		name = strings.TrimSuffix(name, "y") + "ies"
	default:
		name += "s"
	}
	return kind.GroupVersion().WithResource(name)
}

// subject is the object that the request is about.
func (r Request) subject() *unstructured.Unstructured {
	return cmp.Or(r.Object, r.OldObject)
}

// complete fills in the defaults, and refuses a request that no API server would make.
func (r Request) complete(asAudit bool) (Request, error) {
	subject := r.subject()
	if subject == nil {
		return r, errors.New("the request has no object")
	}
	kind := subject.GroupVersionKind()
	if kind.Kind == "" || kind.Version == "" {
		return r, errors.New("the request's object lacks its apiVersion or kind")
	}
	if asAudit {
		r.Operation, r.Object, r.OldObject = Create, subject, nil
		r.SubResource, r.User = "", authenticationv1.UserInfo{}
	}

	implied := Create
	switch {
	case r.Object == nil:
		implied = Delete
	case r.OldObject != nil:
		implied = Update
	}
	r.Operation = cmp.Or(r.Operation, implied)
	if r.Operation != implied && (r.Operation != Connect || implied != Create) {
		return r, fmt.Errorf("the request is a %s, but has the objects of a %s", r.Operation, implied)
	}

	if r.Resource.Empty() {
		r.Resource = ResourceFor(kind)
	}
	r.Name = cmp.Or(r.Name, subject.GetName())
	r.Namespace = cmp.Or(r.Namespace, subject.GetNamespace())
	if isNamespace(kind) {
		r.Namespace = r.Name // as handlers.createHandler has it, and an update's URL
	} else {
		r.Object, r.OldObject = inNamespace(r.Object, r.Namespace), inNamespace(r.OldObject, r.Namespace)
	}
	return r, nil
}

// inNamespace mirrors rest.EnsureObjectNamespaceMatchesRequestNamespace, copying no more than it changes.
func inNamespace(object *unstructured.Unstructured, namespace string) *unstructured.Unstructured {
	if object == nil || namespace == "" || object.GetNamespace() != "" {
		return object
	}
	moved := &unstructured.Unstructured{Object: maps.Clone(object.Object)}
	if metadata, ok := moved.Object["metadata"].(map[string]any); ok && metadata != nil {
		moved.Object["metadata"] = maps.Clone(metadata)
	} else {
		delete(moved.Object, "metadata")
	}
	moved.SetNamespace(namespace)
	return moved
}

// attributes gives a complete request in the API server's form.
func (r Request) attributes(withOptions bool) admission.Attributes {
	// A nil pointer in an interface is not the nil that the admission code tests for.
	var object, oldObject, options runtime.Object
	if r.Object != nil {
		object = r.Object
	}
	if r.OldObject != nil {
		oldObject = r.OldObject
	}
	if withOptions {
		options = r.options()
	}
	who := &user.DefaultInfo{Name: r.User.Username, UID: r.User.UID, Groups: r.User.Groups}
	if len(r.User.Extra) > 0 {
		who.Extra = make(map[string][]string, len(r.User.Extra))
		for key, values := range r.User.Extra {
			who.Extra[key] = values
		}
	}
	return admission.NewAttributesRecord(object, oldObject, r.subject().GroupVersionKind(), r.Namespace, r.Name,
		r.Resource, r.SubResource, admission.Operation(r.Operation), options, false, who)
}

func (r Request) options() runtime.Object {
	of := func(kind string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: metav1.SchemeGroupVersion.String(), Kind: kind}
	}
	switch r.Operation {
	case Create:
		return &metav1.CreateOptions{TypeMeta: of("CreateOptions")}
	case Update:
		return &metav1.UpdateOptions{TypeMeta: of("UpdateOptions")}
	case Delete:
		return &metav1.DeleteOptions{TypeMeta: of("DeleteOptions")}
	default:
		return nil
	}
}

// AdmissionRequest gives the request as the API server sends it to a webhook, but for its UID.
func (r Request) AdmissionRequest() (*admissionv1.AdmissionRequest, error) {
	r, err := r.complete(false)
	if err != nil {
		return nil, err
	}
	attributes := r.attributes(true)
	request := plugincel.CreateAdmissionRequest(attributes,
		metav1.GroupVersionResource(r.Resource), metav1.GroupVersionKind(attributes.GetKind()))
	if request.Object.Raw, err = rawJSON(r.Object); err != nil {
		return nil, err
	}
	if request.OldObject.Raw, err = rawJSON(r.OldObject); err != nil {
		return nil, err
	}
	return request, nil
}

func rawJSON(object *unstructured.Unstructured) ([]byte, error) {
	if object == nil {
		return nil, nil
	}
	data, err := json.Marshal(object.Object)
	if err != nil {
		return nil, fmt.Errorf("%s %q is not JSON: %w", object.GetKind(), object.GetName(), err)
	}
	return data, nil
}
