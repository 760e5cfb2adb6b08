package tenancy

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// The chart's _handover.tpl reads the first two of these annotations.
const (
	// syncedAnnotation has a digest of the spec that sync wrote.
	syncedAnnotation = "lockstep/synced"
	// keepAnnotation stops Helm from deleting an object that has left its release.
	keepAnnotation = "helm.sh/resource-policy"
	// WaitingAnnotation says why a quota is all zeros.
	WaitingAnnotation = "lockstep/waiting"
)

// Kind is one of a namespace's objects.
type Kind string

// The kinds.
const (
	LimitRange    Kind = "LimitRange"
	ResourceQuota Kind = "ResourceQuota"
	NetworkPolicy Kind = "NetworkPolicy"
)

// Kinds are in the order of writing. A quota can refuse a Pod for lacking a value that the defaults supply.
func Kinds() []Kind { return []Kind{LimitRange, ResourceQuota, NetworkPolicy} }

// Resource is where a server keeps the kind.
func (k Kind) Resource() schema.GroupVersionResource {
	switch k {
	case LimitRange:
		return corev1.SchemeGroupVersion.WithResource("limitranges")
	case ResourceQuota:
		return corev1.SchemeGroupVersion.WithResource("resourcequotas")
	default:
		return networkingv1.SchemeGroupVersion.WithResource("networkpolicies")
	}
}

// Typed is an object in its Go type.
type Typed interface {
	metav1.Object
	runtime.Object
}

// New gives an empty object of the kind.
func (k Kind) New() Typed {
	switch k {
	case LimitRange:
		return &corev1.LimitRange{}
	case ResourceQuota:
		return &corev1.ResourceQuota{}
	default:
		return &networkingv1.NetworkPolicy{}
	}
}

// Key names an object. Its name is always the release's.
type Key struct {
	Namespace string
	Kind      Kind
}

func (k Key) String() string { return fmt.Sprintf("the %s of %s", k.Kind, k.Namespace) }

// InTheWay says that another tool's object has the key, and what to do about it.
func (k Key) InTheWay(release string) string {
	return fmt.Sprintf("%s cannot be made, because another tool has one named %s there; delete or rename that one", k, release)
}

// Owner says who may write an object.
type Owner int

// The zero Owner is that of an object that does not exist.
const (
	Nobody Owner = iota
	// Stranger is any tool but lockstep.
	Stranger
	Helm
	// Unclaimed objects were printed by `quotas` or `render`, or Helm has let them go.
	Unclaimed
	Sync
)

// Object is as much of a stored object as a plan needs.
type Object struct {
	Key
	UID     types.UID
	Version string
	Owner   Owner
	// Spec is JSON from the Go type, so that equal specs are equal text.
	Spec string
	// Edited says that the spec is no longer the one that sync wrote.
	Edited bool
	// Waiting is the text of its WaitingAnnotation.
	Waiting string
	// Hard and Used are a quota's.
	Hard, Used corev1.ResourceList
}

// Decode is ObjectOf for an object that has no Go type yet.
func Decode(u *unstructured.Unstructured) (Object, error) {
	typed := Kind(u.GetKind()).New()
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, typed); err != nil {
		return Object{}, err
	}
	return ObjectOf(typed), nil
}

// ObjectOf reads an object of one of the Kinds.
func ObjectOf(typed metav1.Object) Object {
	notes := typed.GetAnnotations()
	o := Object{
		Key: Key{Namespace: typed.GetNamespace()}, UID: typed.GetUID(), Version: typed.GetResourceVersion(),
		Owner: ownerOf(typed), Waiting: notes[WaitingAnnotation],
	}
	switch typed := typed.(type) {
	case *corev1.LimitRange:
		o.Kind, o.Spec = LimitRange, specText(typed.Spec)
	case *corev1.ResourceQuota:
		o.Kind, o.Spec, o.Hard, o.Used = ResourceQuota, specText(typed.Spec), typed.Spec.Hard, typed.Status.Used
	case *networkingv1.NetworkPolicy:
		o.Kind, o.Spec = NetworkPolicy, specText(typed.Spec)
	}
	o.Edited = o.Owner == Sync && notes[syncedAnnotation] != digest(o.Spec)
	return o
}

func ownerOf(o metav1.Object) Owner {
	labels, notes := o.GetLabels(), o.GetAnnotations()
	switch {
	case labels["app.kubernetes.io/name"] != "lockstep":
		return Stranger
	case notes[syncedAnnotation] != "":
		return Sync
	// Argo CD overwrites the instance label of what it installs, and then stands in for Helm.
	case labels["app.kubernetes.io/instance"] != o.GetName(), notes["meta.helm.sh/release-name"] != "" && notes[keepAnnotation] == "":
		return Helm
	default:
		return Unclaimed
	}
}

func specText[Spec corev1.LimitRangeSpec | corev1.ResourceQuotaSpec | networkingv1.NetworkPolicySpec](spec Spec) string {
	text, _ := json.Marshal(spec) // these types hold nothing that JSON lacks
	return string(text)
}

func digest(spec string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(spec))) }
