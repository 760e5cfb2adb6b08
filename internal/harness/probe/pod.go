package probe

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/lockstep/lockstep/internal/kube"
)

const (
	image   = "example.com/probe"
	sidecar = "lockstep-sidecar"
)

func probeMeta() metav1.ObjectMeta {
	return metav1.ObjectMeta{GenerateName: "lockstep-probe-", Labels: map[string]string{"lockstep/probe": "true"}}
}

// podField sends a Pod spec with a field set, and sees whether the field comes back.
func podField(set func(*corev1.PodSpec), kept func(*corev1.PodSpec) bool) method {
	return func(ctx context.Context, p *prober) (Answer, error) {
		spec := corev1.PodSpec{Containers: []corev1.Container{{Name: "probe", Image: image}}}
		set(&spec)
		var failure error
		for _, send := range []carrier{asPodTemplate, asDeployment, asPod} {
			echo, err := send(ctx, p.client, corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: probeMeta().Labels}, Spec: spec})
			if err == nil {
				return found(kept(echo), DryRun), nil
			}
			if kube.IsUnavailable(p.client.Explain(err)) {
				return Answer{}, err
			}
			// The answer is "forbidden" only if every carrier is.
			if failure == nil || kube.Unauthorized(failure) != "" {
				failure = err
			}
		}
		return Answer{}, failure
	}
}

// A carrier dry-runs a Pod spec. The server drops the same fields from each. A PodTemplate meets the fewest quotas
// and policies, and a Pod the most, but few roles may create the first.
type carrier func(context.Context, *kube.Client, corev1.PodTemplateSpec) (*corev1.PodSpec, error)

func asPodTemplate(ctx context.Context, c *kube.Client, pod corev1.PodTemplateSpec) (*corev1.PodSpec, error) {
	echo, err := c.Typed.CoreV1().PodTemplates(c.Namespace).Create(ctx, &corev1.PodTemplate{ObjectMeta: probeMeta(), Template: pod}, dryRun())
	if err != nil {
		return nil, err
	}
	return &echo.Template.Spec, nil
}

func asDeployment(ctx context.Context, c *kube.Client, pod corev1.PodTemplateSpec) (*corev1.PodSpec, error) {
	spec := appsv1.DeploymentSpec{Replicas: ptr.To[int32](0), Selector: &metav1.LabelSelector{MatchLabels: pod.Labels}, Template: pod}
	echo, err := c.Typed.AppsV1().Deployments(c.Namespace).Create(ctx, &appsv1.Deployment{ObjectMeta: probeMeta(), Spec: spec}, dryRun())
	if err != nil {
		return nil, err
	}
	return &echo.Spec.Template.Spec, nil
}

func asPod(ctx context.Context, c *kube.Client, pod corev1.PodTemplateSpec) (*corev1.PodSpec, error) {
	echo, err := c.Typed.CoreV1().Pods(c.Namespace).Create(ctx, &corev1.Pod{ObjectMeta: probeMeta(), Spec: pod.Spec}, dryRun())
	if err != nil {
		return nil, err
	}
	return &echo.Spec, nil
}

func addSidecar(s *corev1.PodSpec) {
	s.InitContainers = []corev1.Container{{Name: sidecar, Image: image, RestartPolicy: ptr.To(corev1.ContainerRestartPolicyAlways)}}
}

func addPodResources(s *corev1.PodSpec) {
	s.Resources = &corev1.ResourceRequirements{Limits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("1Gi")}}
}

func addSchedulingGate(s *corev1.PodSpec) {
	s.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/probe"}}
}

func addTopologySpread(s *corev1.PodSpec) {
	s.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
		MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.ScheduleAnyway,
		LabelSelector: &metav1.LabelSelector{MatchLabels: probeMeta().Labels},
	}}
}

// inPlaceResize had no subresource before 1.32: a resize was a plain update, behind the gate that guards resizePolicy.
func inPlaceResize(ctx context.Context, p *prober) (Answer, error) {
	if answer, err := podSubresource("resize")(ctx, p); err != nil || answer.Yes() || p.minor >= 32 {
		return answer, err
	}
	return podField(
		func(s *corev1.PodSpec) {
			s.Containers[0].ResizePolicy = []corev1.ContainerResizePolicy{{ResourceName: corev1.ResourceCPU, RestartPolicy: corev1.NotRequired}}
		},
		func(s *corev1.PodSpec) bool {
			return slices.ContainsFunc(s.Containers, func(c corev1.Container) bool { return len(c.ResizePolicy) > 0 })
		},
	)(ctx, p)
}

// dynamicResourceAllocation needs both its API and its gate, which are switched apart.
func dynamicResourceAllocation(ctx context.Context, p *prober) (Answer, error) {
	if answer, err := group("resource.k8s.io")(ctx, p); err != nil || answer.No() {
		return answer, err
	}
	answer, err := podField(
		func(s *corev1.PodSpec) {
			s.ResourceClaims = []corev1.PodResourceClaim{{Name: "probe", ResourceClaimName: ptr.To("probe")}}
		},
		func(s *corev1.PodSpec) bool { return len(s.ResourceClaims) > 0 },
	)(ctx, p)
	// Before 1.31 a claim was named by another field. Only a server with the gate on misses it.
	if rejects(err, "resourceClaims") {
		return found(true, DryRun), nil
	}
	return answer, err
}
