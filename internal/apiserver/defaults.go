package apiserver

import (
	"maps"
	"math"
	"reflect"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// setDefaults mirrors the SetDefaults_ functions of Kubernetes for workloads, claims, LimitRanges and a few other core
// kinds. Each runs after those of the type's fields.
func (d *Decoder) setDefaults(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		d.setDefaults(v.Elem())
	case reflect.Slice:
		for i := 0; i < v.Len() && v.Index(i).Kind() == reflect.Struct; i++ {
			d.setDefaults(v.Index(i))
		}
	case reflect.Struct, reflect.Map:
		if !v.CanInterface() {
			return
		}
		for i := 0; v.Kind() == reflect.Struct && i < v.NumField(); i++ {
			d.setDefaults(v.Field(i))
		}
		part := v.Addr().Interface()
		d.defaultPodPart(part)
		d.defaultWorkload(part)
		defaultOther(part)
	}
}

// set gives a field a value unless it has one, and returns what it then has.
func set[T comparable](field *T, value T) T {
	var zero T
	if *field == zero {
		*field = value
	}
	return *field
}

// setOptional is set for a field that tells zero from unset.
func setOptional[T any](field **T, value T) *T {
	if *field == nil {
		*field = new(value)
	}
	return *field
}

// setEntries adds to a map the entries that it lacks.
func setEntries[M ~map[K]V, K comparable, V any](field *M, entries M) {
	if len(entries) > 0 {
		all := maps.Clone(entries)
		maps.Copy(all, *field)
		*field = all
	}
}

func (d *Decoder) defaultPodPart(part any) {
	const fileMode = 0o644
	switch o := part.(type) {
	case *corev1.Pod:
		d.defaultPod(o)
	case *corev1.PodSpec:
		set(&o.DNSPolicy, corev1.DNSClusterFirst)
		set(&o.RestartPolicy, corev1.RestartPolicyAlways)
		set(&o.SchedulerName, corev1.DefaultSchedulerName)
		setOptional(&o.TerminationGracePeriodSeconds, 30)
		setOptional(&o.SecurityContext, corev1.PodSecurityContext{})
		if d.Release.before(28) {
			defaultHostPorts(o)
		}
		o.DeprecatedServiceAccount = set(&o.ServiceAccountName, o.DeprecatedServiceAccount)
	case *corev1.EphemeralContainerCommon:
		d.defaultPodPart((*corev1.Container)(o))
	case *corev1.Container:
		set(&o.ImagePullPolicy, pullPolicy(o.Image))
		set(&o.TerminationMessagePath, corev1.TerminationMessagePathDefault)
		set(&o.TerminationMessagePolicy, corev1.TerminationMessageReadFile)
	case *corev1.ResourceList:
		for name, amount := range *o {
			amount.RoundUp(resource.Milli)
			(*o)[name] = amount
		}
	case *corev1.ContainerPort:
		set(&o.Protocol, corev1.ProtocolTCP)
	case *corev1.Probe:
		set(&o.TimeoutSeconds, 1)
		set(&o.PeriodSeconds, 10)
		set(&o.SuccessThreshold, 1)
		set(&o.FailureThreshold, 3)
	case *corev1.HTTPGetAction:
		set(&o.Path, "/")
		set(&o.Scheme, corev1.URISchemeHTTP)
	case *corev1.GRPCAction:
		setOptional(&o.Service, "")
	case *corev1.ObjectFieldSelector:
		set(&o.APIVersion, "v1")
	case *corev1.Volume:
		set(&o.VolumeSource, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	case *corev1.ImageVolumeSource:
		set(&o.PullPolicy, pullPolicy(o.Reference))
	case *corev1.SecretVolumeSource:
		setOptional(&o.DefaultMode, fileMode)
	case *corev1.ConfigMapVolumeSource:
		setOptional(&o.DefaultMode, fileMode)
	case *corev1.DownwardAPIVolumeSource:
		setOptional(&o.DefaultMode, fileMode)
	case *corev1.ProjectedVolumeSource:
		setOptional(&o.DefaultMode, fileMode)
	case *corev1.HostPathVolumeSource:
		setOptional(&o.Type, corev1.HostPathUnset)
	case *corev1.ServiceAccountTokenProjection:
		setOptional(&o.ExpirationSeconds, 3600)
	}
}

func pullPolicy(image string) corev1.PullPolicy {
	name, _, pinned := strings.Cut(image, "@")
	_, tag, tagged := strings.Cut(name[strings.LastIndexByte(name, '/')+1:], ":")
	if tag == "latest" || !tagged && !pinned && image != "" {
		return corev1.PullAlways
	}
	return corev1.PullIfNotPresent
}

func (d *Decoder) defaultWorkload(part any) {
	switch o := part.(type) {
	case *corev1.ReplicationController:
		setOptional(&o.Spec.Replicas, 1)
		if template := o.Spec.Template; template != nil {
			inherit(&o.Labels, template.Labels)
			inherit(&o.Spec.Selector, template.Labels)
		}
	case *appsv1.ReplicaSetSpec:
		setOptional(&o.Replicas, 1)
	case *appsv1.DeploymentSpec:
		setOptional(&o.Replicas, 1)
		setOptional(&o.RevisionHistoryLimit, 10)
		setOptional(&o.ProgressDeadlineSeconds, 600)
		if set(&o.Strategy.Type, "RollingUpdate") == "RollingUpdate" {
			rolling := setOptional(&o.Strategy.RollingUpdate, appsv1.RollingUpdateDeployment{})
			setOptional(&rolling.MaxUnavailable, intstr.FromString("25%"))
			setOptional(&rolling.MaxSurge, intstr.FromString("25%"))
		}
	case *appsv1.DaemonSetSpec:
		setOptional(&o.RevisionHistoryLimit, 10)
		if set(&o.UpdateStrategy.Type, "RollingUpdate") == "RollingUpdate" {
			rolling := setOptional(&o.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateDaemonSet{})
			setOptional(&rolling.MaxUnavailable, intstr.FromInt32(1))
			setOptional(&rolling.MaxSurge, intstr.FromInt32(0))
		}
	case *appsv1.StatefulSetSpec:
		d.defaultStatefulSet(o)
	case *batchv1.Job:
		d.defaultJob(o)
	case *batchv1.CronJobSpec:
		set(&o.ConcurrencyPolicy, batchv1.AllowConcurrent)
		setOptional(&o.Suspend, false)
		setOptional(&o.SuccessfulJobsHistoryLimit, 3)
		setOptional(&o.FailedJobsHistoryLimit, 1)
	}
}

func inherit(labels *map[string]string, from map[string]string) {
	if len(*labels) == 0 {
		*labels = from
	}
}

func (d *Decoder) defaultStatefulSet(spec *appsv1.StatefulSetSpec) {
	setOptional(&spec.Replicas, 1)
	setOptional(&spec.RevisionHistoryLimit, 10)
	set(&spec.PodManagementPolicy, appsv1.OrderedReadyPodManagement)
	retention := setOptional(&spec.PersistentVolumeClaimRetentionPolicy, appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{})
	set(&retention.WhenDeleted, "Retain")
	set(&retention.WhenScaled, "Retain")
	if strategy := &spec.UpdateStrategy; strategy.Type == "" || strategy.Type == "RollingUpdate" && strategy.RollingUpdate != nil {
		strategy.Type = "RollingUpdate"
		rolling := setOptional(&strategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
		setOptional(&rolling.Partition, 0)
		if !d.Release.before(37) {
			setOptional(&rolling.MaxUnavailable, intstr.FromInt32(1))
		}
	}
	for i := range spec.VolumeClaimTemplates {
		claim := &spec.VolumeClaimTemplates[i]
		claim.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "PersistentVolumeClaim"}
		set(&claim.Status.Phase, corev1.ClaimPending)
	}
}

func (d *Decoder) defaultJob(job *batchv1.Job) {
	spec, labelled := &job.Spec, len(job.Spec.Template.Labels) > 0
	// The registry adds these after defaulting, to the map that the Job may by then share with its template.
	if (spec.ManualSelector == nil || !*spec.ManualSelector) && job.Name != "" {
		setEntries(&spec.Template.Labels, map[string]string{"job-name": job.Name})
		if !d.Release.before(27) {
			setEntries(&spec.Template.Labels, map[string]string{batchv1.JobNameLabel: job.Name})
		}
	}
	if !d.Release.before(29) {
		setOptional(&spec.ManualSelector, false)
	}
	if labelled {
		inherit(&job.Labels, spec.Template.Labels)
	}
	if spec.Parallelism == nil {
		setOptional(&spec.Completions, 1)
	}
	setOptional(&spec.Parallelism, 1)
	if spec.BackoffLimitPerIndex != nil {
		setOptional(&spec.BackoffLimit, math.MaxInt32)
	}
	setOptional(&spec.BackoffLimit, 6)
	setOptional(&spec.CompletionMode, batchv1.NonIndexedCompletion)
	setOptional(&spec.Suspend, false)
	if spec.PodFailurePolicy != nil {
		setOptional(&spec.PodReplacementPolicy, batchv1.Failed)
	}
	setOptional(&spec.PodReplacementPolicy, batchv1.TerminatingOrFailed)
}

func defaultOther(part any) {
	switch o := part.(type) {
	case *corev1.PersistentVolumeClaimSpec:
		setOptional(&o.VolumeMode, corev1.PersistentVolumeFilesystem)
	case *corev1.LimitRangeItem:
		// Bounds double as defaults, which surprises most people who write only `max`.
		if o.Type == corev1.LimitTypeContainer {
			setEntries(&o.Default, o.Max)
			setEntries(&o.DefaultRequest, o.Default)
			setEntries(&o.DefaultRequest, o.Min)
		}
	case *corev1.Secret:
		set(&o.Type, corev1.SecretTypeOpaque)
	case *corev1.Namespace:
		if o.Name != "" {
			metav1.SetMetaDataLabel(&o.ObjectMeta, corev1.LabelMetadataName, o.Name)
		}
	case *corev1.ServicePort:
		set(&o.Protocol, corev1.ProtocolTCP)
		if o.TargetPort.IntVal == 0 && o.TargetPort.StrVal == "" {
			o.TargetPort = intstr.FromInt32(o.Port)
		}
	case *corev1.ServiceSpec:
		set(&o.SessionAffinity, corev1.ServiceAffinityNone)
		if set(&o.Type, "ClusterIP") != "ExternalName" {
			setOptional(&o.InternalTrafficPolicy, "Cluster")
		}
		if o.Type == "NodePort" || o.Type == "LoadBalancer" || o.Type == "ClusterIP" && len(o.ExternalIPs) > 0 {
			set(&o.ExternalTrafficPolicy, "Cluster")
		}
		if o.Type == "LoadBalancer" {
			setOptional(&o.AllocateLoadBalancerNodePorts, true)
		}
	}
}
