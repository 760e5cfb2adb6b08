package apiserver

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	resourcehelper "k8s.io/component-helpers/resource"
)

// ClassInfix stands between a StorageClass and what a quota bounds of it.
const ClassInfix = ".storageclass.storage.k8s.io/"

// countedByName are the core resources that a quota may also name without "count/".
func countedByName() []string {
	return []string{"configmaps", "persistentvolumeclaims", "replicationcontrollers", "resourcequotas", "secrets", "services"}
}

// Counts reports whether a quota's entry is the number of a resource's objects.
func Counts(entry corev1.ResourceName, r schema.GroupResource) bool {
	return string(entry) == "count/"+r.String() || string(entry) == r.String() && slices.Contains(countedByName(), r.String())
}

// ChargedTo returns the resource whose objects use up a quota's entry.
func ChargedTo(entry corev1.ResourceName) schema.GroupResource {
	name, isCount := strings.CutPrefix(string(entry), "count/")
	switch {
	case isCount || slices.Contains(countedByName(), name):
		return schema.ParseGroupResource(name)
	case entry == corev1.ResourceRequestsStorage || strings.Contains(name, ClassInfix):
		return schema.GroupResource{Resource: "persistentvolumeclaims"}
	case entry == corev1.ResourceServicesNodePorts || entry == corev1.ResourceServicesLoadBalancers:
		return schema.GroupResource{Resource: "services"}
	default:
		return schema.GroupResource{Resource: "pods"}
	}
}

// Usage mirrors the quota evaluators of Kubernetes 1.34: what a stored object uses, by each name that a quota has for it.
func Usage(u *unstructured.Unstructured, r schema.GroupResource) (corev1.ResourceList, error) {
	usage := corev1.ResourceList{corev1.ResourceName("count/" + r.String()): count(1)}
	if slices.Contains(countedByName(), r.String()) {
		usage[corev1.ResourceName(r.Resource)] = count(1)
	}
	switch r.String() {
	case "pods":
		return usage, charge(u, usage, podUsage)
	case "persistentvolumeclaims":
		return usage, charge(u, usage, claimUsage)
	case "services":
		return usage, charge(u, usage, serviceUsage)
	default:
		return usage, nil
	}
}

func count(n int) resource.Quantity { return *resource.NewQuantity(int64(n), resource.DecimalSI) }

func charge[T any](u *unstructured.Unstructured, usage corev1.ResourceList, add func(*T, corev1.ResourceList)) error {
	var typed T
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &typed); err != nil {
		return err
	}
	add(&typed, usage)
	return nil
}

func podUsage(pod *corev1.Pod, usage corev1.ResourceList) {
	stuck := pod.DeletionTimestamp != nil && pod.DeletionGracePeriodSeconds != nil &&
		time.Since(pod.DeletionTimestamp.Time).Seconds() > float64(*pod.DeletionGracePeriodSeconds)
	if stuck || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		return
	}
	usage[corev1.ResourcePods] = count(1)
	options := resourcehelper.PodResourcesOptions{UseStatusResources: true}
	for name, amount := range resourcehelper.PodRequests(pod, options) {
		if usage["requests."+name] = amount; !IsExtended(name) {
			usage[name] = amount
		}
	}
	for name, amount := range resourcehelper.PodLimits(pod, options) {
		if !IsExtended(name) && !IsHugePages(name) {
			usage["limits."+name] = amount
		}
	}
}

func claimUsage(claim *corev1.PersistentVolumeClaim, usage corev1.ResourceList) {
	size := claim.Spec.Resources.Requests[corev1.ResourceStorage]
	if allocated := claim.Status.AllocatedResources[corev1.ResourceStorage]; allocated.Cmp(size) > 0 {
		size = allocated
	}
	size.RoundUp(0)
	usage[corev1.ResourceRequestsStorage] = size
	class, annotated := claim.Annotations[corev1.BetaStorageClassAnnotation]
	if !annotated && claim.Spec.StorageClassName != nil {
		class = *claim.Spec.StorageClassName
	}
	if prefix := corev1.ResourceName(class + ClassInfix); class != "" {
		usage[prefix+corev1.ResourceRequestsStorage], usage[prefix+corev1.ResourcePersistentVolumeClaims] = size, count(1)
	}
}

func serviceUsage(service *corev1.Service, usage corev1.ResourceList) {
	ports := service.Spec.Ports
	switch service.Spec.Type {
	case corev1.ServiceTypeLoadBalancer:
		usage[corev1.ResourceServicesLoadBalancers] = count(1)
		if allocate := service.Spec.AllocateLoadBalancerNodePorts; allocate != nil && !*allocate {
			ports = slices.DeleteFunc(ports, func(port corev1.ServicePort) bool { return port.NodePort == 0 })
		}
	case corev1.ServiceTypeNodePort:
	default:
		return
	}
	usage[corev1.ResourceServicesNodePorts] = count(len(ports))
}
