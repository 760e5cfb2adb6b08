package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/dryrun"
	"github.com/lockstep/lockstep/internal/engine"
)

// provePodDefaults creates a Pod as a dry run, and compares what the cluster makes of it with what the values do.
func (e *exam) provePodDefaults(ctx context.Context, mutator engine.Mutator, namespace string, f *defaultsFindings) error {
	pod, err := e.plainPod(ctx, namespace)
	if err != nil {
		return err
	}
	request := engine.Request{Object: pod, Resource: corev1.SchemeGroupVersion.WithResource("pods")}
	want, err := mutator.Mutate(ctx, request)
	if err != nil {
		return err
	}
	v, err := dryrun.Ask(ctx, e.client, request)
	if err != nil {
		return err
	}
	about := "a new Pod in " + namespace
	if v.Refusal != nil {
		missed, err := e.refusedForLack(ctx, pod, want, v)
		reason, _, _ := strings.Cut(v.Refusal.Error(), "\n")
		if missed || strings.Contains(reason, "RuntimeClass") {
			f.faults = append(f.faults, fmt.Sprintf("no podDefaults: %s that counts on them was refused: %s", about, reason))
		} else {
			f.gaps = append(f.gaps, "not proved: the podDefaults, because "+inTheWay(trial{request: request}, v))
		}
		return err
	}
	// A second pass finds the sidecars that a webhook has added.
	whole, err := mutator.Mutate(ctx, engine.Request{Object: v.Admitted})
	if err != nil {
		return err
	}
	if lacks := apiserver.Lacks(v.Admitted, want); lacks != nil {
		f.faults = append(f.faults, fmt.Sprintf("no podDefaults: %s did not get the values' %s", about, strings.Join(lacks, ", ")))
	} else if apiserver.Lacks(v.Admitted, whole) != nil {
		f.faults = append(f.faults, fmt.Sprintf("no podDefaults: a container that a webhook added to %s did not get the containerSecurityContext", about))
	} else {
		f.checked = append(f.checked, fmt.Sprintf("%s gets %s", about, strings.Join(apiserver.Lacks(pod, want), ", ")))
	}
	return nil
}

// plainPod states no more than the rules need of a template, so that they let the dry run through.
func (e *exam) plainPod(ctx context.Context, namespace string) (*unstructured.Unstructured, error) {
	deployment := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "apps/v1", "kind": "Deployment", "metadata": map[string]any{"name": "lockstep-canary", "namespace": namespace},
		"spec": map[string]any{"replicas": int64(1), "template": map[string]any{
			"spec": map[string]any{"containers": []any{map[string]any{"name": "canary", "image": e.plan.image}}},
		}},
	}}
	trials, err := e.appease(ctx, rule{}, engine.Request{Object: deployment, Resource: appsv1.SchemeGroupVersion.WithResource("deployments")}, false)
	if err != nil {
		return nil, err
	}
	template, _, _ := unstructured.NestedMap(trials[0].request.Object.Object, "spec", "template")
	pod := &unstructured.Unstructured{Object: template}
	pod.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Pod"))
	pod.SetName(deployment.GetName())
	pod.SetNamespace(namespace)
	unstructured.RemoveNestedField(pod.Object, "metadata", "labels", chartmeta.DefaultsLabel)
	return pod, nil
}

// refusedForLack reports whether a rule has refused the Pod for something that its defaults would have put right.
func (e *exam) refusedForLack(ctx context.Context, pod, defaulted *unstructured.Unstructured, v dryrun.Verdict) (bool, error) {
	var messages [2][]string
	for i, object := range []*unstructured.Unstructured{pod, defaulted} {
		violations, err := e.offline.Review(ctx, engine.Request{Object: object})
		if err != nil {
			return false, err
		}
		for _, violation := range violations {
			messages[i] = append(messages[i], violation.Message)
		}
	}
	return slices.ContainsFunc(v.Objections, func(o dryrun.Objection) bool {
		return slices.Contains(messages[0], o.Message) && !slices.Contains(messages[1], o.Message)
	}), nil
}
