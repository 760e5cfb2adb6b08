package render

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// TenantObjects gives the ResourceQuota and the LimitRange of a namespace in a tier, as far as Create lets them be made.
// The chart makes the same for a tenant that the values list.
func (r *Resolved) TenantObjects(namespace Namespace, release string) ([]*unstructured.Unstructured, error) {
	meta := metav1.ObjectMeta{
		Name: release, Namespace: namespace.Name,
		Labels: map[string]string{"app.kubernetes.io/name": "lockstep", "app.kubernetes.io/instance": release},
	}
	var typed []runtime.Object
	if r.Create.Quotas {
		typed = append(typed, &corev1.ResourceQuota{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ResourceQuota"}, ObjectMeta: meta, Spec: corev1.ResourceQuotaSpec{Hard: namespace.Quota},
		})
	}
	if defaults := namespace.ContainerDefaults; r.Create.ContainerDefaults && len(defaults.Requests) > 0 {
		typed = append(typed, &corev1.LimitRange{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "LimitRange"}, ObjectMeta: meta,
			Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{{Type: corev1.LimitTypeContainer, Default: defaults.Limits, DefaultRequest: defaults.Requests}}},
		})
	}
	var objects []*unstructured.Unstructured
	for _, object := range typed {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
		if err != nil {
			return nil, err
		}
		delete(fields, "status")
		objects = append(objects, &unstructured.Unstructured{Object: fields})
	}
	return objects, nil
}
