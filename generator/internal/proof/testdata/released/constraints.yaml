apiVersion: constraints.gatekeeper.sh/v1beta1
kind: LockstepAllowedImages
metadata:
  name: "lockstep.images"
  labels:
    app.kubernetes.io/name: lockstep
    app.kubernetes.io/instance: "lockstep"
    lockstep/rule: "images"
    lockstep/policy: "allowed-images"
  annotations:
    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true
    argocd.argoproj.io/sync-wave: "1"
    lockstep/description: >-
      Allows only images from the listed registries, and with the listed kind of tag (registries: example.com/games; tags:
      any).
spec:
  enforcementAction: deny
  match:
    source: Original
    kinds:
      - {apiGroups: [""], kinds: ["Pod","ReplicationController"]}
      - {apiGroups: ["apps"], kinds: ["DaemonSet","Deployment","ReplicaSet","StatefulSet"]}
      - {apiGroups: ["batch"], kinds: ["CronJob","Job"]}
    excludedNamespaces: ["gatekeeper-system","kube-system"]
  parameters:
    "registries": ["example.com/games"]
    "rule_exemptGroups": []
    "rule_exemptUsers": []
    "rule_labels": []
    "rule_name": "images"
    "rule_podTemplates": {}
    "rule_replicas": {"/ReplicationController":["spec","replicas"],"apps/Deployment":["spec","replicas"],"apps/ReplicaSet":["spec","replicas"],"apps/StatefulSet":["spec","replicas"]}
    "rule_requests": {"CREATE":"/Pod /ReplicationController apps/DaemonSet apps/Deployment apps/ReplicaSet apps/StatefulSet batch/CronJob batch/Job","UPDATE":"/Pod /ReplicationController apps/DaemonSet apps/Deployment apps/ReplicaSet apps/StatefulSet batch/CronJob batch/Job /pods/ephemeralcontainers"}
    "tags": "any"
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: LockstepAnnotationRange
metadata:
  name: "lockstep.backoff"
  labels:
    app.kubernetes.io/name: lockstep
    app.kubernetes.io/instance: "lockstep"
    lockstep/rule: "backoff"
    lockstep/policy: "annotation-range"
  annotations:
    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true
    argocd.argoproj.io/sync-wave: "1"
    lockstep/description: >-
      Holds an annotation to an integer within a range (key: cnrm.cloud.google.com/backoff-max-delay-in-seconds; min: 1; max:
      2147483647).
spec:
  enforcementAction: warn
  match:
    source: Original
    kinds:
      - {apiGroups: ["storage.cnrm.cloud.google.com"], kinds: ["StorageBucket"]}
    excludedNamespaces: ["gatekeeper-system","kube-system"]
  parameters:
    "key": "cnrm.cloud.google.com/backoff-max-delay-in-seconds"
    "max": 2147483647
    "min": 1
    "rule_exemptGroups": []
    "rule_exemptUsers": []
    "rule_labels": []
    "rule_name": "backoff"
    "rule_podTemplates": {}
    "rule_requests": {"CREATE":"storage.cnrm.cloud.google.com/StorageBucket","UPDATE":"storage.cnrm.cloud.google.com/StorageBucket"}
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: LockstepDebugContainers
metadata:
  name: "lockstep.debugging"
  labels:
    app.kubernetes.io/name: lockstep
    app.kubernetes.io/instance: "lockstep"
    lockstep/rule: "debugging"
    lockstep/policy: "debug-containers"
  annotations:
    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true
    argocd.argoproj.io/sync-wave: "1"
    lockstep/description: >-
      Allows `kubectl debug` only with the listed images (images: example.com/debug/).
    lockstep/features: "ephemeralContainers"
spec:
  enforcementAction: deny
  match:
    source: Original
    kinds:
      - {apiGroups: [""], kinds: ["Pod"]}
    excludedNamespaces: ["gatekeeper-system","kube-system"]
  parameters:
    "images": ["example.com/debug/"]
    "rule_exemptGroups": ["platform-oncall"]
    "rule_exemptUsers": []
    "rule_labels": []
    "rule_name": "debugging"
    "rule_podTemplates": {}
    "rule_requests": {"CREATE":"/Pod","UPDATE":"/pods/ephemeralcontainers"}
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: LockstepDisruptionBudget
metadata:
  name: "lockstep.drains"
  labels:
    app.kubernetes.io/name: lockstep
    app.kubernetes.io/instance: "lockstep"
    lockstep/rule: "drains"
    lockstep/policy: "disruption-budget"
  annotations:
    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true
    argocd.argoproj.io/sync-wave: "1"
    lockstep/description: >-
      Refuses a PodDisruptionBudget that would block every node drain.
spec:
  enforcementAction: deny
  match:
    source: Original
    kinds:
      - {apiGroups: ["policy"], kinds: ["PodDisruptionBudget"]}
    excludedNamespaces: ["gatekeeper-system","kube-system"]
  parameters:
    "requireUnhealthyEviction": false
    "rule_exemptGroups": []
    "rule_exemptUsers": []
    "rule_labels": []
    "rule_name": "drains"
    "rule_podTemplates": {}
    "rule_requests": {"CREATE":"policy/PodDisruptionBudget","UPDATE":"policy/PodDisruptionBudget"}
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: LockstepPodSecurity
metadata:
  name: "lockstep.security"
  labels:
    app.kubernetes.io/name: lockstep
    app.kubernetes.io/instance: "lockstep"
    lockstep/rule: "security"
    lockstep/policy: "pod-security"
  annotations:
    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true
    argocd.argoproj.io/sync-wave: "1"
    lockstep/description: >-
      Enforces a level of the Pod Security Standards (level: restricted; version: latest).
spec:
  enforcementAction: deny
  match:
    source: Original
    kinds:
      - {apiGroups: [""], kinds: ["Pod","ReplicationController"]}
      - {apiGroups: ["apps"], kinds: ["DaemonSet","Deployment","ReplicaSet","StatefulSet"]}
      - {apiGroups: ["batch"], kinds: ["CronJob","Job"]}
    excludedNamespaces: ["gatekeeper-system","kube-system"]
  parameters:
    "allow_hostPaths": []
    "allow_hostPorts": []
    "level": "restricted"
    "rule_exemptGroups": []
    "rule_exemptUsers": []
    "rule_labels": []
    "rule_name": "security"
    "rule_podTemplates": {}
    "rule_replicas": {"/ReplicationController":["spec","replicas"],"apps/Deployment":["spec","replicas"],"apps/ReplicaSet":["spec","replicas"],"apps/StatefulSet":["spec","replicas"]}
    "rule_requests": {"CREATE":"/Pod /ReplicationController apps/DaemonSet apps/Deployment apps/ReplicaSet apps/StatefulSet batch/CronJob batch/Job","UPDATE":"/Pod /ReplicationController apps/DaemonSet apps/Deployment apps/ReplicaSet apps/StatefulSet batch/CronJob batch/Job /pods/ephemeralcontainers"}
    "version": "latest"
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: LockstepPriorityClass
metadata:
  name: "lockstep.priority"
  labels:
    app.kubernetes.io/name: lockstep
    app.kubernetes.io/instance: "lockstep"
    lockstep/rule: "priority"
    lockstep/policy: "priority-class"
  annotations:
    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true
    argocd.argoproj.io/sync-wave: "1"
    lockstep/description: >-
      Allows only the listed priority classes, so that no tenant can preempt another's Pods (allowed: game-live, game-batch).
    lockstep/features: "priorityClasses"
spec:
  enforcementAction: deny
  match:
    source: Original
    kinds:
      - {apiGroups: [""], kinds: ["Pod","ReplicationController"]}
      - {apiGroups: ["apps"], kinds: ["DaemonSet","Deployment","ReplicaSet","StatefulSet"]}
      - {apiGroups: ["batch"], kinds: ["CronJob","Job"]}
    excludedNamespaces: ["gatekeeper-system","kube-system"]
  parameters:
    "allowed": ["game-live","game-batch"]
    "required": false
    "rule_exemptGroups": []
    "rule_exemptUsers": []
    "rule_labels": []
    "rule_name": "priority"
    "rule_podTemplates": {}
    "rule_replicas": {"/ReplicationController":["spec","replicas"],"apps/Deployment":["spec","replicas"],"apps/ReplicaSet":["spec","replicas"],"apps/StatefulSet":["spec","replicas"]}
    "rule_requests": {"CREATE":"/Pod /ReplicationController apps/DaemonSet apps/Deployment apps/ReplicaSet apps/StatefulSet batch/CronJob batch/Job","UPDATE":"/Pod /ReplicationController apps/DaemonSet apps/Deployment apps/ReplicaSet apps/StatefulSet batch/CronJob batch/Job"}
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: LockstepRuntimeClass
metadata:
  name: "lockstep.runtime"
  labels:
    app.kubernetes.io/name: lockstep
    app.kubernetes.io/instance: "lockstep"
    lockstep/rule: "runtime"
    lockstep/policy: "runtime-class"
  annotations:
    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true
    argocd.argoproj.io/sync-wave: "1"
    lockstep/description: >-
      Allows only the listed RuntimeClasses, so that strangers' code runs in a sandbox (allowed: gvisor).
spec:
  enforcementAction: deny
  match:
    source: Original
    kinds:
      - {apiGroups: [""], kinds: ["Pod","ReplicationController"]}
      - {apiGroups: ["apps"], kinds: ["DaemonSet","Deployment","ReplicaSet","StatefulSet"]}
      - {apiGroups: ["batch"], kinds: ["CronJob","Job"]}
    excludedNamespaces: ["gatekeeper-system","kube-system"]
  parameters:
    "allowed": ["gvisor"]
    "required": false
    "rule_exemptGroups": []
    "rule_exemptUsers": []
    "rule_labels": []
    "rule_name": "runtime"
    "rule_podTemplates": {}
    "rule_replicas": {"/ReplicationController":["spec","replicas"],"apps/Deployment":["spec","replicas"],"apps/ReplicaSet":["spec","replicas"],"apps/StatefulSet":["spec","replicas"]}
    "rule_requests": {"CREATE":"/Pod /ReplicationController apps/DaemonSet apps/Deployment apps/ReplicaSet apps/StatefulSet batch/CronJob batch/Job","UPDATE":"/Pod /ReplicationController apps/DaemonSet apps/Deployment apps/ReplicaSet apps/StatefulSet batch/CronJob batch/Job"}
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: LockstepSingleWriterClaims
metadata:
  name: "lockstep.saves"
  labels:
    app.kubernetes.io/name: lockstep
    app.kubernetes.io/instance: "lockstep"
    lockstep/rule: "saves"
    lockstep/policy: "single-writer-claims"
  annotations:
    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true
    argocd.argoproj.io/sync-wave: "1"
    lockstep/description: >-
      Makes claims `ReadWriteOncePod`, so that two Pods on one node cannot write to the same volume.
    lockstep/features: "readWriteOncePod"
spec:
  enforcementAction: deny
  match:
    source: Original
    kinds:
      - {apiGroups: [""], kinds: ["Pod","ReplicationController","PersistentVolumeClaim"]}
      - {apiGroups: ["apps"], kinds: ["DaemonSet","Deployment","ReplicaSet","StatefulSet"]}
      - {apiGroups: ["batch"], kinds: ["CronJob","Job"]}
    excludedNamespaces: ["gatekeeper-system","kube-system"]
  parameters:
    "rule_exemptGroups": []
    "rule_exemptUsers": []
    "rule_labels": []
    "rule_name": "saves"
    "rule_podTemplates": {}
    "rule_replicas": {"/ReplicationController":["spec","replicas"],"apps/Deployment":["spec","replicas"],"apps/ReplicaSet":["spec","replicas"],"apps/StatefulSet":["spec","replicas"]}
    "rule_requests": {"CREATE":"/Pod /ReplicationController apps/DaemonSet apps/Deployment apps/ReplicaSet apps/StatefulSet batch/CronJob batch/Job /PersistentVolumeClaim","UPDATE":"/Pod /ReplicationController apps/DaemonSet apps/Deployment apps/ReplicaSet apps/StatefulSet batch/CronJob batch/Job /PersistentVolumeClaim"}
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: LockstepTenantQuota
metadata:
  name: "lockstep.budget"
  labels:
    app.kubernetes.io/name: lockstep
    app.kubernetes.io/instance: "lockstep"
    lockstep/rule: "budget"
    lockstep/policy: "tenant-quota"
  annotations:
    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true
    argocd.argoproj.io/sync-wave: "1"
    lockstep/description: >-
      Refuses, when it is applied, a workload that can never fit its tenant's hard quota.
spec:
  enforcementAction: deny
  match:
    source: Original
    kinds:
      - {apiGroups: [""], kinds: ["Pod","ReplicationController"]}
      - {apiGroups: ["apps"], kinds: ["DaemonSet","Deployment","ReplicaSet","StatefulSet"]}
      - {apiGroups: ["autoscaling"], kinds: ["Scale"]}
      - {apiGroups: ["batch"], kinds: ["CronJob","Job"]}
      - {apiGroups: ["sandbox.opensandbox.io"], kinds: ["BatchSandbox"]}
    namespaces: ["team-a","team-b"]
  parameters:
    "rule_exemptGroups": []
    "rule_exemptUsers": []
    "rule_labels": []
    "rule_name": "budget"
    "rule_podTemplates": {"sandbox.opensandbox.io/BatchSandbox":["spec","template"]}
    "rule_quotaKeys": ["limits.memory","persistentvolumeclaims","pods","requests.cpu","requests.storage"]
    "rule_replicas": {"/ReplicationController":["spec","replicas"],"apps/Deployment":["spec","replicas"],"apps/ReplicaSet":["spec","replicas"],"apps/StatefulSet":["spec","replicas"],"sandbox.opensandbox.io/BatchSandbox":["spec","replicas"]}
    "rule_requests": {"CREATE":"/Pod /ReplicationController apps/DaemonSet apps/Deployment apps/ReplicaSet apps/StatefulSet batch/CronJob batch/Job sandbox.opensandbox.io/BatchSandbox","UPDATE":"/Pod /ReplicationController /replicationcontrollers/scale apps/DaemonSet apps/Deployment apps/deployments/scale apps/ReplicaSet apps/replicasets/scale apps/StatefulSet apps/statefulsets/scale batch/CronJob batch/Job sandbox.opensandbox.io/BatchSandbox sandbox.opensandbox.io/batchsandboxes/scale /pods/resize"}
    "rule_tenantKey": ".*"
    "rule_tenants": {"team-a":{"pods":"10"}}
    "rule_tiers": {"standard":{"limits.memory":"32Gi","persistentvolumeclaims":"12","pods":"24","requests.cpu":"12","requests.storage":"200Gi"}}
    "rule_usualTier": "standard"
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: LockstepTopologySpread
metadata:
  name: "lockstep.zones"
  labels:
    app.kubernetes.io/name: lockstep
    app.kubernetes.io/instance: "lockstep"
    lockstep/rule: "zones"
    lockstep/policy: "topology-spread"
  annotations:
    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true
    argocd.argoproj.io/sync-wave: "1"
    lockstep/description: >-
      Makes a workload with enough replicas spread them over zones, nodes or any other topology (topologyKey:
      topology.kubernetes.io/zone; maxSkew: 1; minReplicas: 2).
    lockstep/features: "topologySpread"
spec:
  enforcementAction: deny
  match:
    source: Original
    kinds:
      - {apiGroups: [""], kinds: ["Pod","ReplicationController"]}
      - {apiGroups: ["apps"], kinds: ["DaemonSet","Deployment","ReplicaSet","StatefulSet"]}
      - {apiGroups: ["batch"], kinds: ["CronJob","Job"]}
    excludedNamespaces: ["gatekeeper-system","kube-system"]
  parameters:
    "maxSkew": 1
    "minReplicas": 2
    "rule_exemptGroups": []
    "rule_exemptUsers": []
    "rule_labels": []
    "rule_name": "zones"
    "rule_podTemplates": {}
    "rule_replicas": {"/ReplicationController":["spec","replicas"],"apps/Deployment":["spec","replicas"],"apps/ReplicaSet":["spec","replicas"],"apps/StatefulSet":["spec","replicas"]}
    "rule_requests": {"CREATE":"/Pod /ReplicationController apps/DaemonSet apps/Deployment apps/ReplicaSet apps/StatefulSet batch/CronJob batch/Job","UPDATE":"/Pod /ReplicationController apps/DaemonSet apps/Deployment apps/ReplicaSet apps/StatefulSet batch/CronJob batch/Job"}
    "topologyKey": "topology.kubernetes.io/zone"

---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: LockstepTransitionGuard
metadata:
  name: "lockstep.pool-ref"
  labels:
    app.kubernetes.io/name: lockstep
    app.kubernetes.io/instance: "lockstep"
    lockstep/rule: "pool-ref"
    lockstep/policy: "transition-guard"
  annotations:
    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true
    argocd.argoproj.io/sync-wave: "1"
    lockstep/description: >-
      Lets a field change only from, or to, the listed values (path: spec, poolRef; from: "", *; to: "").
spec:
  enforcementAction: deny
  match:
    source: Original
    kinds:
      - {apiGroups: ["sandbox.opensandbox.io"], kinds: ["BatchSandbox"]}
    excludedNamespaces: ["gatekeeper-system","kube-system"]
  parameters:
    "from": ["","*"]
    "path": ["spec","poolRef"]
    "rule_exemptGroups": []
    "rule_exemptUsers": []
    "rule_labels": []
    "rule_name": "pool-ref"
    "rule_podTemplates": {"sandbox.opensandbox.io/BatchSandbox":["spec","template"]}
    "rule_requests": {"UPDATE":"sandbox.opensandbox.io/BatchSandbox"}
    "to": [""]
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: LockstepWorkerBounds
metadata:
  name: "lockstep.bounds"
  labels:
    app.kubernetes.io/name: lockstep
    app.kubernetes.io/instance: "lockstep"
    lockstep/rule: "bounds"
    lockstep/policy: "worker-bounds"
  annotations:
    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true
    argocd.argoproj.io/sync-wave: "1"
    lockstep/description: >-
      Keeps each container's requests and limits, and the whole Pod's request, within inclusive bounds (requests.min: cpu
      100m; requests.max: cpu 4; limits.max: memory 8Gi; podRequests.max: cpu 12).
spec:
  enforcementAction: deny
  match:
    source: Original
    kinds:
      - {apiGroups: [""], kinds: ["Pod","ReplicationController"]}
      - {apiGroups: ["apps"], kinds: ["DaemonSet","Deployment","ReplicaSet","StatefulSet"]}
      - {apiGroups: ["batch"], kinds: ["CronJob","Job"]}
      - {apiGroups: ["sandbox.opensandbox.io"], kinds: ["BatchSandbox"]}
    namespaces: ["team-a","team-b"]
  parameters:
    "containers": []
    "limits_max": [{"key":"memory","value":"8Gi"}]
    "podRequests_max": [{"key":"cpu","value":"12"}]
    "requests_max": [{"key":"cpu","value":"4"}]
    "requests_min": [{"key":"cpu","value":"100m"}]
    "rule_exceptionKeys": ["containers","names"]
    "rule_exceptions": [{"name":["legacy"],"names":["legacy"],"namespaces":["^(team-a)$"]},{"excuses":["limit-max/proxy"],"name":["proxy"],"namespaces":["^(team-a)$"]}]
    "rule_exemptGroups": []
    "rule_exemptUsers": []
    "rule_labels": []
    "rule_name": "bounds"
    "rule_nameSuffixes": {"GameServer":"(-[bcdfghj-np-tv-xz24-9]{5}){1,2}$","GameServerSet":"-[bcdfghj-np-tv-xz24-9]{5}$","Job":"-[0-9]{8,10}$","ReplicaSet":"-[bcdfghj-np-tv-xz24-9]{6,10}$"}
    "rule_podTemplates": {"sandbox.opensandbox.io/BatchSandbox":["spec","template"]}
    "rule_replicas": {"/ReplicationController":["spec","replicas"],"apps/Deployment":["spec","replicas"],"apps/ReplicaSet":["spec","replicas"],"apps/StatefulSet":["spec","replicas"],"sandbox.opensandbox.io/BatchSandbox":["spec","replicas"]}
    "rule_requests": {"CREATE":"/Pod /ReplicationController apps/DaemonSet apps/Deployment apps/ReplicaSet apps/StatefulSet batch/CronJob batch/Job sandbox.opensandbox.io/BatchSandbox","UPDATE":"/Pod /ReplicationController apps/DaemonSet apps/Deployment apps/ReplicaSet apps/StatefulSet batch/CronJob batch/Job sandbox.opensandbox.io/BatchSandbox /pods/resize"}
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: LockstepWorkerPlacement
metadata:
  name: "lockstep.pool"
  labels:
    app.kubernetes.io/name: lockstep
    app.kubernetes.io/instance: "lockstep"
    lockstep/rule: "pool"
    lockstep/policy: "worker-placement"
  annotations:
    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true
    argocd.argoproj.io/sync-wave: "1"
    lockstep/description: >-
      Keeps Pods on one node pool, and off the other pools (label: example.com/pool; value: games).
spec:
  enforcementAction: deny
  match:
    source: Original
    kinds:
      - {apiGroups: [""], kinds: ["Pod","ReplicationController"]}
      - {apiGroups: ["apps"], kinds: ["DaemonSet","Deployment","ReplicaSet","StatefulSet"]}
      - {apiGroups: ["batch"], kinds: ["CronJob","Job"]}
      - {apiGroups: ["sandbox.opensandbox.io"], kinds: ["BatchSandbox"]}
    namespaces: ["team-a","team-b"]
  parameters:
    "label": "example.com/pool"
    "rule_exceptionKeys": ["names"]
    "rule_exceptions": [{"name":["legacy"],"names":["legacy"],"namespaces":["^(team-a)$"]}]
    "rule_exemptGroups": []
    "rule_exemptUsers": []
    "rule_labels": []
    "rule_name": "pool"
    "rule_nameSuffixes": {"GameServer":"(-[bcdfghj-np-tv-xz24-9]{5}){1,2}$","GameServerSet":"-[bcdfghj-np-tv-xz24-9]{5}$","Job":"-[0-9]{8,10}$","ReplicaSet":"-[bcdfghj-np-tv-xz24-9]{6,10}$"}
    "rule_podTemplates": {"sandbox.opensandbox.io/BatchSandbox":["spec","template"]}
    "rule_replicas": {"/ReplicationController":["spec","replicas"],"apps/Deployment":["spec","replicas"],"apps/ReplicaSet":["spec","replicas"],"apps/StatefulSet":["spec","replicas"],"sandbox.opensandbox.io/BatchSandbox":["spec","replicas"]}
    "rule_requests": {"CREATE":"/Pod /ReplicationController apps/DaemonSet apps/Deployment apps/ReplicaSet apps/StatefulSet batch/CronJob batch/Job sandbox.opensandbox.io/BatchSandbox","UPDATE":"/Pod /ReplicationController apps/DaemonSet apps/Deployment apps/ReplicaSet apps/StatefulSet batch/CronJob batch/Job sandbox.opensandbox.io/BatchSandbox"}
    "tolerations": []
    "value": "games"
