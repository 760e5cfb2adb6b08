package conformance_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	helpers "k8s.io/component-helpers/resource"
	"pgregory.net/rapid"

	"github.com/lockstep/lockstep/internal/engine"
)

// Each namespace bounds one amount. At zero, the denial always states the amount; at 13, a fast path has a say.
const demandValues = `
tiers:
  none: {quota: {services: 0}}
tenants:
  requests-cpu: {tier: none, quota: {requests.cpu: 0}}
  requests-memory: {tier: none, quota: {requests.memory: 0}}
  limits-cpu: {tier: none, quota: {limits.cpu: 0}}
  limits-memory: {tier: none, quota: {limits.memory: 0}}
  requests-cpu-13: {tier: none, quota: {requests.cpu: 13}}
  limits-memory-13: {tier: none, quota: {limits.memory: 13}}
rules:
  budget: {policy: tenant-quota, match: {tiers: [none]}, params: {templates: false}}
  cpu: {policy: worker-bounds, match: {namespaces: [requests-cpu]}, params: {podRequests: {max: {cpu: 0}}}}
  memory: {policy: worker-bounds, match: {namespaces: [requests-memory]}, params: {podRequests: {max: {memory: 0}}}}
`

var statedAmount = regexp.MustCompile(` (?:request|needs?) (\S+) `)

func TestPropertyDemandIsKubernetesOwn(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	objects, err := renderBoth(shipped(t).charts, []byte(demandValues))
	require.NoError(t, err)
	cel, err := engine.NewCEL(objects)
	require.NoError(t, err)
	rego, err := engine.NewRego(ctx, objects)
	require.NoError(t, err)

	rapid.Check(t, func(t *rapid.T) {
		for range requestsPerCheck {
			spec, replicas := drawPodSpec(t), pick(t, []int32{1, 1, 1, 2, 3, 100})
			side, name := pick(t, []string{"requests", "requests", "limits"}), pick(t, resourceNames())
			namespace, bound := side+"-"+string(name), int64(0)
			if (namespace == "requests-cpu" || namespace == "limits-memory") && oneIn(t, 2) {
				namespace, bound = namespace+"-13", 13_000
			}
			meta := metav1.ObjectMeta{Name: "server", Namespace: namespace}
			var workload runtime.Object = &appsv1.Deployment{
				TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}, ObjectMeta: meta,
				Spec: appsv1.DeploymentSpec{Replicas: &replicas, Template: corev1.PodTemplateSpec{Spec: spec}},
			}
			if replicas == 1 {
				workload = &corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: meta, Spec: spec}
			}

			pod := asAdmitted(spec)
			each := helpers.PodRequests(pod, helpers.PodResourcesOptions{})[name]
			if side == "limits" {
				each = helpers.PodLimits(pod, helpers.PodResourcesOptions{})[name]
			}
			want := map[string]int64{}
			if total := each.MilliValue() * int64(replicas); total > bound {
				want["budget"] = total
				if side == "requests" && bound == 0 {
					want[string(name)] = each.MilliValue()
				}
			}

			fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(workload)
			require.NoError(t, err)
			for _, e := range []engine.Engine{cel, rego} {
				violations, err := e.Review(ctx, engine.Request{Object: &unstructured.Unstructured{Object: fields}})
				require.NoError(t, err)
				got := map[string]int64{}
				for _, violation := range violations {
					match := statedAmount.FindStringSubmatch(violation.Message)
					require.NotNil(t, match, violation.Message)
					got[violation.Rule] = new(resource.MustParse(match[1])).MilliValue()
				}
				require.Equal(t, want, got, "%T, %s of %s in %v", e, side, name, fields)
			}
		}
	})
}

func resourceNames() []corev1.ResourceName {
	return []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory}
}

// drawResources stays under a hundred Gi, so that a hundred replicas fit in an int64 of thousandths.
func drawResources(t *rapid.T) corev1.ResourceList {
	list := corev1.ResourceList{}
	for _, name := range resourceNames() {
		if oneIn(t, 2) {
			number := pick(t, []string{"0", "1", "2", "3", "5", "8", "13", "99", "1.5", ".25", "0.0001"})
			value := resource.MustParse(number + pick(t, []string{"", "", "", "u", "m", "Ki", "Mi", "Gi", "M", "e3"}))
			// A server does this before admission.
			value.RoundUp(resource.Milli)
			list[name] = value
		}
	}
	return list
}

// drawPodSpec gives a Pod whose Pod-level values, if it has any, a server would take as far as the sums go.
func drawPodSpec(t *rapid.T) corev1.PodSpec {
	var spec corev1.PodSpec
	container := func(name string) corev1.Container {
		return corev1.Container{Name: name, Resources: corev1.ResourceRequirements{Requests: drawResources(t), Limits: drawResources(t)}}
	}
	for i := range pick(t, []int{1, 1, 2, 3}) {
		spec.Containers = append(spec.Containers, container([]string{"game", "proxy", "logs"}[i]))
	}
	for i := range pick(t, []int{0, 1, 2, 4}) {
		init := container(fmt.Sprint("init-", i))
		if oneIn(t, 2) {
			init.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		}
		spec.InitContainers = append(spec.InitContainers, init)
	}
	if oneIn(t, 3) {
		floor := helpers.PodRequests(asAdmitted(spec), helpers.PodResourcesOptions{})
		spec.Resources = &corev1.ResourceRequirements{Requests: drawResources(t), Limits: drawResources(t)}
		for _, list := range []corev1.ResourceList{spec.Resources.Requests, spec.Resources.Limits} {
			for name, value := range list {
				value.Add(floor[name])
				value.Add(resource.MustParse("1m"))
				list[name] = value
			}
		}
	}
	if oneIn(t, 4) {
		spec.Overhead = drawResources(t)
	}
	return spec
}

// asAdmitted mirrors SetDefaults_Pod, defaultPodRequests and SetDefaults_ResourceList (1.34), which are in
// k8s.io/kubernetes and cannot be imported.
func asAdmitted(spec corev1.PodSpec) *corev1.Pod {
	pod := &corev1.Pod{Spec: *spec.DeepCopy()}
	lists := []corev1.ResourceList{pod.Spec.Overhead}
	standIn := func(r corev1.ResourceRequirements, unless corev1.ResourceList) {
		for name, limit := range r.Limits {
			_, stated := r.Requests[name]
			if _, requested := unless[name]; !stated && !requested {
				r.Requests[name] = limit
			}
		}
		lists = append(lists, r.Requests, r.Limits)
	}
	for _, c := range append(pod.Spec.InitContainers, pod.Spec.Containers...) {
		standIn(c.Resources, nil)
	}
	if pod.Spec.Resources != nil {
		standIn(*pod.Spec.Resources, helpers.AggregateContainerRequests(pod, helpers.PodResourcesOptions{}))
	}
	for _, list := range lists {
		for name, value := range list {
			value.RoundUp(resource.Milli)
			list[name] = value
		}
	}
	return pod
}
