//go:build live

package check_test

import (
	"fmt"
	"math/rand"
	"strings"
)

func kinds() []string {
	return []string{"Pod", "Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "ReplicationController", "Job", "CronJob"}
}

// workload wraps a Pod's metadata and spec in a kind. Negative replicas are left out, and POLICY is a fitting restart policy.
func workload(kind, name, namespace string, replicas int, metadata, spec string) string {
	head := fmt.Sprintf("kind: %s, metadata: {name: %s, namespace: %s", kind, name, namespace)
	policy, count := "Always", ""
	if strings.HasSuffix(kind, "Job") {
		policy = "Never"
	}
	if replicas >= 0 {
		count = fmt.Sprintf("replicas: %d,", replicas)
	}
	spec = strings.ReplaceAll(strings.ReplaceAll(spec, "POLICY", policy), "\t", " ")
	template := fmt.Sprintf("template: {metadata: {%s}, spec: {%s}}", metadata, spec)
	selector := fmt.Sprintf("selector: {matchLabels: {app: %s}},", name)
	var fields string
	switch kind {
	case "Pod":
		fields = fmt.Sprintf("apiVersion: v1, %s, %s}, spec: {%s}", head, metadata, spec)
	case "ReplicationController":
		fields = fmt.Sprintf("apiVersion: v1, %s}, spec: {%s %s}", head, count, template)
	case "DaemonSet":
		fields = fmt.Sprintf("apiVersion: apps/v1, %s}, spec: {%s %s}", head, selector, template)
	case "Job":
		fields = fmt.Sprintf("apiVersion: batch/v1, %s}, spec: {%s}", head, template)
	case "CronJob":
		fields = fmt.Sprintf("apiVersion: batch/v1, %s}, spec: {schedule: '@yearly', jobTemplate: {spec: {%s}}}", head, template)
	default:
		fields = fmt.Sprintf("apiVersion: apps/v1, %s}, spec: {%s %s %s}", head, count, selector, template)
	}
	return "---\n{" + fields + "}\n"
}

// randomWorkload is valid, also with the tenant's defaults, and near the bounds of liveValues in many spellings.
func randomWorkload(r *rand.Rand, kind, name string) string {
	pick := func(choices ...string) string { return choices[r.Intn(len(choices))] }
	container := func(name, more string) string {
		cpu := pick("|", "|", "cpu: 0.1,|", "cpu: 100m,|cpu: 3,", "|cpu: 2000m,", "|cpu: 1.5,", "cpu: '.5',|", "cpu: 1,|",
			pick("cpu: 99m,|", "|cpu: 2.0001,", "cpu: 99001u,|"))
		memory := pick("|", "|", "memory: 128Mi|", "memory: 0.125Gi|memory: 2Gi", "|memory: 2147483648", "|memory: 1.5Gi", "|memory: 2e9",
			pick("memory: 128M|", "|memory: 2147483649", "|memory: 2.5Gi"))
		cpuRequest, cpuLimit, _ := strings.Cut(cpu, "|")
		memoryRequest, memoryLimit, _ := strings.Cut(memory, "|")
		return fmt.Sprintf("{name: %s, image: a, %s resources: {requests: {%s %s}, limits: {%s %s}}}", name, more, cpuRequest, memoryRequest, cpuLimit, memoryLimit)
	}
	spec := "restartPolicy: POLICY, containers: [" + container("game", "") + pick("", "", ", "+container("side", "")) + "]" +
		pick("", "", "", ", initContainers: ["+container("setup", pick("", "restartPolicy: Always,"))+"]") +
		pick(", nodeSelector: {example.com/pool: games}", ", nodeSelector: {example.com/pool: games}", pick("", ", nodeSelector: {example.com/pool: games}", ", nodeSelector: {example.com/pool: batch}")) +
		pick("", "", "", "", ", tolerations: [{key: example.com/pool, value: games, effect: NoSchedule}]", pick(", tolerations: [{operator: Exists}]", ", nodeName: node-1", ""))
	labels := fmt.Sprintf("labels: {app: %s, role: %s}", name, pick("game", "game", "game", "other"))
	return workload(kind, name, pick("team-a", "team-a", "plain", "plain", "free"), []int{-1, 1, 2, 3, 3, 21}[r.Intn(6)], labels, spec)
}
