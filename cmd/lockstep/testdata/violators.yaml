# These objects get the messages that the policies' pages show.
apiVersion: v1
kind: Pod
metadata: {name: game, namespace: team-a, labels: {example.com/team: blue, example.com/stage: test}}
spec:
  priorityClassName: system-node-critical
  containers:
    - {name: game, image: "busybox:1", ports: [{containerPort: 22, hostPort: 22}], resources: {requests: {cpu: 1}, limits: {memory: 16Gi}}}
  ephemeralContainers: [{name: shell, image: "ubuntu:24.04"}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: game, namespace: team-a}
spec:
  replicas: 10
  selector: {matchLabels: {app: game}}
  template:
    metadata: {labels: {app: game}}
    spec:
      containers: [{name: game, image: "example.com/games/server:1", resources: {requests: {cpu: 2}}}]
---
apiVersion: v1
kind: Service
metadata: {name: game, namespace: team-a}
spec: {type: NodePort, ports: [{port: 80}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: game, namespace: team-a}
spec: {rules: [{host: login.example.com}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: game, namespace: team-a}
spec: {maxUnavailable: 0}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: game, namespace: team-a}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: game, namespace: team-a}
spec: {devices: {requests: [{name: gpus, exactly: {deviceClassName: gpu.example.com, count: 8}}]}}
---
apiVersion: storage.cnrm.cloud.google.com/v1beta1
kind: StorageBucket
metadata: {name: game, namespace: team-a, annotations: {cnrm.cloud.google.com/backoff-max-delay-in-seconds: 5m}}
---
apiVersion: agents.x-k8s.io/v1beta1
kind: Sandbox
metadata: {name: agent, namespace: agents}
spec:
  podTemplate:
    spec:
      containers: [{name: agent, image: "example.com/agent:1"}]
