package apiserver

import (
	"math"
	"reflect"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
)

// defaulters mirrors the SetDefaults_ functions of Kubernetes 1.34 for workloads, claims, LimitRanges and a few other
// core kinds. Each runs after those of the type's fields.
func defaulters() map[reflect.Type]func(object) {
	fileMode := constants(object{"defaultMode": int64(0o644)})
	return map[reflect.Type]func(object){
		reflect.TypeFor[corev1.Pod]():                           defaultPod,
		reflect.TypeFor[corev1.PodSpec]():                       defaultPodSpec,
		reflect.TypeFor[corev1.Container]():                     defaultContainer,
		reflect.TypeFor[corev1.EphemeralContainer]():            defaultContainer,
		reflect.TypeFor[corev1.ContainerPort]():                 constants(object{"protocol": "TCP"}),
		reflect.TypeFor[corev1.HTTPGetAction]():                 constants(object{"path": "/", "scheme": "HTTP"}),
		reflect.TypeFor[corev1.GRPCAction]():                    func(o object) { fill(o, "service", "") },
		reflect.TypeFor[corev1.ObjectFieldSelector]():           constants(object{"apiVersion": "v1"}),
		reflect.TypeFor[corev1.Volume]():                        defaultVolume,
		reflect.TypeFor[corev1.SecretVolumeSource]():            fileMode,
		reflect.TypeFor[corev1.ConfigMapVolumeSource]():         fileMode,
		reflect.TypeFor[corev1.DownwardAPIVolumeSource]():       fileMode,
		reflect.TypeFor[corev1.ProjectedVolumeSource]():         fileMode,
		reflect.TypeFor[corev1.HostPathVolumeSource]():          constants(object{"type": ""}),
		reflect.TypeFor[corev1.ServiceAccountTokenProjection](): constants(object{"expirationSeconds": int64(3600)}),
		reflect.TypeFor[corev1.PersistentVolumeClaimSpec]():     constants(object{"volumeMode": "Filesystem"}),
		reflect.TypeFor[corev1.LimitRangeItem]():                defaultLimitRangeItem,
		reflect.TypeFor[corev1.Secret]():                        constants(object{"type": "Opaque"}),
		reflect.TypeFor[corev1.ServiceSpec]():                   defaultServiceSpec,
		reflect.TypeFor[corev1.Namespace]():                     defaultNamespace,
		reflect.TypeFor[corev1.ReplicationController]():         defaultReplicationController,
		reflect.TypeFor[appsv1.ReplicaSetSpec]():                constants(object{"replicas": int64(1)}),
		reflect.TypeFor[appsv1.DeploymentSpec]():                defaultDeploymentSpec,
		reflect.TypeFor[appsv1.DaemonSetSpec]():                 defaultDaemonSetSpec,
		reflect.TypeFor[appsv1.StatefulSetSpec]():               defaultStatefulSetSpec,
		reflect.TypeFor[batchv1.Job]():                          defaultJob,
		reflect.TypeFor[corev1.Probe](): constants(object{
			"timeoutSeconds": int64(1), "periodSeconds": int64(10), "successThreshold": int64(1), "failureThreshold": int64(3),
		}),
		reflect.TypeFor[batchv1.CronJobSpec](): constants(object{
			"concurrencyPolicy": "Allow", "suspend": false, "successfulJobsHistoryLimit": int64(3), "failedJobsHistoryLimit": int64(1),
		}),
	}
}

func constants(values object) func(object) {
	return func(o object) {
		for key, value := range values {
			fill(o, key, value)
		}
	}
}

func defaultPodSpec(spec object) {
	fill(spec, "dnsPolicy", "ClusterFirst")
	fill(spec, "restartPolicy", "Always")
	fill(spec, "schedulerName", "default-scheduler")
	fill(spec, "terminationGracePeriodSeconds", int64(30))
	ensure(spec, "securityContext")
	if old, set := spec["serviceAccount"]; set {
		fill(spec, "serviceAccountName", old)
	}
	if name, set := spec["serviceAccountName"]; set {
		spec["serviceAccount"] = name
	}
}

func defaultContainer(container object) {
	image, _ := container["image"].(string)
	name, _, pinned := strings.Cut(image, "@")
	_, tag, tagged := strings.Cut(name[strings.LastIndexByte(name, '/')+1:], ":")
	if tag == "latest" || !tagged && !pinned && image != "" {
		fill(container, "imagePullPolicy", "Always")
	} else {
		fill(container, "imagePullPolicy", "IfNotPresent")
	}
	fill(container, "terminationMessagePath", "/dev/termination-log")
	fill(container, "terminationMessagePolicy", "File")
}

func defaultVolume(volume object) {
	if onlyName := len(volume) == 1; onlyName {
		ensure(volume, "emptyDir")
	}
}

// defaultLimitRangeItem makes bounds double as defaults, which surprises most people who write only `max`.
func defaultLimitRangeItem(item object) {
	if item["type"] == string(corev1.LimitTypeContainer) {
		fillFrom(item, "default", at(item, "max"))
		fillFrom(item, "defaultRequest", at(item, "default"))
		fillFrom(item, "defaultRequest", at(item, "min"))
	}
}

func defaultServiceSpec(spec object) {
	fill(spec, "sessionAffinity", "None")
	kind := fill(spec, "type", "ClusterIP")
	if kind != "ExternalName" {
		fill(spec, "internalTrafficPolicy", "Cluster")
	}
	if kind == "NodePort" || kind == "LoadBalancer" || kind == "ClusterIP" && spec["externalIPs"] != nil {
		fill(spec, "externalTrafficPolicy", "Cluster")
	}
	if kind == "LoadBalancer" {
		fill(spec, "allocateLoadBalancerNodePorts", true)
	}
	for port := range each(spec, "ports") {
		fill(port, "protocol", "TCP")
		if isEmpty(port["targetPort"]) {
			port["targetPort"] = port["port"]
		}
	}
}

func defaultNamespace(namespace object) {
	if name, set := at(namespace, "metadata")["name"]; set {
		ensure(namespace, "metadata", "labels")[corev1.LabelMetadataName] = name
	}
}

// inheritLabels gives an unlabelled Job or ReplicationController its template's labels.
func inheritLabels(o object) {
	if metadata := at(o, "metadata"); metadata["labels"] == nil {
		fillFrom(metadata, "labels", at(o, "spec", "template", "metadata", "labels"))
	}
}

func defaultReplicationController(controller object) {
	inheritLabels(controller)
	spec := at(controller, "spec")
	fill(spec, "replicas", int64(1))
	if spec["selector"] == nil {
		fillFrom(spec, "selector", at(spec, "template", "metadata", "labels"))
	}
}

func defaultDeploymentSpec(spec object) {
	fill(spec, "replicas", int64(1))
	fill(spec, "revisionHistoryLimit", int64(10))
	fill(spec, "progressDeadlineSeconds", int64(600))
	if strategy := at(spec, "strategy"); fill(strategy, "type", "RollingUpdate") == "RollingUpdate" {
		fillFrom(strategy, "rollingUpdate", object{"maxUnavailable": "25%", "maxSurge": "25%"})
	}
}

func defaultDaemonSetSpec(spec object) {
	fill(spec, "revisionHistoryLimit", int64(10))
	if strategy := at(spec, "updateStrategy"); fill(strategy, "type", "RollingUpdate") == "RollingUpdate" {
		fillFrom(strategy, "rollingUpdate", object{"maxUnavailable": int64(1), "maxSurge": int64(0)})
	}
}

func defaultStatefulSetSpec(spec object) {
	fill(spec, "replicas", int64(1))
	fill(spec, "revisionHistoryLimit", int64(10))
	fill(spec, "podManagementPolicy", "OrderedReady")
	fillFrom(spec, "persistentVolumeClaimRetentionPolicy", object{"whenDeleted": "Retain", "whenScaled": "Retain"})
	strategy := at(spec, "updateStrategy")
	if strategy["type"] == nil || strategy["type"] == "RollingUpdate" && strategy["rollingUpdate"] != nil {
		fill(strategy, "type", "RollingUpdate")
		fill(ensure(strategy, "rollingUpdate"), "partition", int64(0))
	}
	for claim := range each(spec, "volumeClaimTemplates") {
		claim["apiVersion"], claim["kind"] = "v1", "PersistentVolumeClaim"
		fill(at(claim, "status"), "phase", "Pending")
	}
}

func jobLabels(name any) object {
	return object{"job-name": name, batchv1.JobNameLabel: name}
}

func defaultJob(job object) {
	spec := at(job, "spec")
	labelled := at(spec, "template", "metadata", "labels") != nil
	// The registry adds these after defaulting, to the map that the Job may by then share with its template.
	if name := at(job, "metadata")["name"]; name != nil && spec["manualSelector"] != true {
		fillFrom(at(spec, "template", "metadata"), "labels", jobLabels(name))
	}
	if labelled {
		inheritLabels(job)
	}
	if spec["parallelism"] == nil {
		fill(spec, "completions", int64(1))
	}
	fill(spec, "parallelism", int64(1))
	if spec["backoffLimitPerIndex"] != nil {
		fill(spec, "backoffLimit", int64(math.MaxInt32))
	}
	fill(spec, "backoffLimit", int64(6))
	fill(spec, "completionMode", "NonIndexed")
	fill(spec, "suspend", false)
	fill(spec, "manualSelector", false)
	if spec["podFailurePolicy"] != nil {
		fill(spec, "podReplacementPolicy", "Failed")
	}
	fill(spec, "podReplacementPolicy", "TerminatingOrFailed")
}
