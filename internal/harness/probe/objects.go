package probe

import (
	"context"
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

func crdValidationRules(ctx context.Context, p *prober) (Answer, error) {
	const rules = "x-kubernetes-validations"
	crd := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"metadata": map[string]any{"name": "probes.lockstep.example.com"},
		"spec": map[string]any{
			"group": "lockstep.example.com", "scope": "Namespaced",
			"names": map[string]any{"plural": "probes", "kind": "Probe"},
			"versions": []any{map[string]any{
				"name": "v1", "served": true, "storage": true,
				"schema": map[string]any{"openAPIV3Schema": map[string]any{"type": "object", rules: []any{map[string]any{"rule": "true"}}}},
			}},
		},
	}}
	crds := crd.GroupVersionKind().GroupVersion().WithResource("customresourcedefinitions")
	echo, err := p.client.Dynamic.Resource(crds).Create(ctx, crd, dryRun())
	if err != nil {
		return Answer{}, err
	}
	// The managed fields list what was sent, not what was kept.
	echo.SetManagedFields(nil)
	text, err := echo.MarshalJSON()
	return found(strings.Contains(string(text), rules), DryRun), err
}

func unhealthyPodEviction(ctx context.Context, p *prober) (Answer, error) {
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: probeMeta(), Spec: policyv1.PodDisruptionBudgetSpec{
		Selector:                   &metav1.LabelSelector{MatchLabels: probeMeta().Labels},
		MaxUnavailable:             ptr.To(intstr.FromInt32(1)),
		UnhealthyPodEvictionPolicy: ptr.To(policyv1.AlwaysAllow),
	}}
	echo, err := p.client.Typed.PolicyV1().PodDisruptionBudgets(p.client.Namespace).Create(ctx, budget, dryRun())
	if err != nil {
		return Answer{}, err
	}
	return found(echo.Spec.UnhealthyPodEvictionPolicy != nil, DryRun), nil
}

func readWriteOncePod(ctx context.Context, p *prober) (Answer, error) {
	_, err := p.claim(ctx, corev1.PersistentVolumeClaimSpec{AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOncePod}})
	if rejects(err, "accessModes") {
		return found(false, DryRun), nil
	}
	return found(true, DryRun), err
}

func volumePopulators(ctx context.Context, p *prober) (Answer, error) {
	// The mode that every server takes comes first, then the one that a single-writer-claims rule demands.
	var err error
	for _, mode := range []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce, corev1.ReadWriteOncePod} {
		echo, failure := p.claim(ctx, corev1.PersistentVolumeClaimSpec{
			AccessModes:   []corev1.PersistentVolumeAccessMode{mode},
			DataSource:    &corev1.TypedLocalObjectReference{APIGroup: ptr.To("example.com"), Kind: "Probe", Name: "probe"},
			DataSourceRef: &corev1.TypedObjectReference{APIGroup: ptr.To("example.com"), Kind: "Probe", Name: "probe"},
		})
		if failure == nil {
			return found(echo.Spec.DataSource != nil || echo.Spec.DataSourceRef != nil, DryRun), nil
		}
		if err == nil {
			err = failure
		}
		if !apierrors.IsInvalid(failure) && !apierrors.IsForbidden(failure) {
			break
		}
	}
	return Answer{}, err
}

func (p *prober) claim(ctx context.Context, spec corev1.PersistentVolumeClaimSpec) (*corev1.PersistentVolumeClaim, error) {
	spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: probeMeta(), Spec: spec}
	return p.client.Typed.CoreV1().PersistentVolumeClaims(p.client.Namespace).Create(ctx, claim, dryRun())
}

// rejects reports whether the server's own validation, not a policy, found fault with the field.
func rejects(err error, field string) bool {
	var status *apierrors.StatusError
	return errors.As(err, &status) && status.ErrStatus.Details != nil &&
		slices.ContainsFunc(status.ErrStatus.Details.Causes, func(c metav1.StatusCause) bool { return strings.Contains(c.Field, field) })
}
