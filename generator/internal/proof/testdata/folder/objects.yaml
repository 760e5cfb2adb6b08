apiVersion: v1
kind: Pod
metadata: {name: own, namespace: team-a}
spec:
  containers:
    - {name: app, image: example.com/team/app, resources: {limits: {memory: .5Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: foreign, namespace: team-a}
spec:
  template:
    spec:
      containers:
        - {name: app, image: example.com/other/app, resources: {limits: {memory: 1024Mi}}}
        - {name: helper, image: helper}
---
apiVersion: v1
kind: Service
metadata:
  name: pooled
  namespace: team-a
  labels: {app: game}
  annotations: {since: "2026-01-01T00:00:00Z", until: "2026-01-31T00:00:00Z", source: "https://git.example.com/game", version: v1.10}
spec: {externalIPs: [192.0.2.255]}
---
apiVersion: v1
kind: Service
metadata:
  name: outside
  namespace: team-a
  labels: {app: game}
  annotations: {since: "2026-01-01T00:00:00+01:00", until: "2026-01-31T00:00:00Z", source: "https://git.example.com@example.org/", version: 1.2.0-rc.1}
spec: {externalIPs: [192.0.2.1, "2001:DB8:0::1"]}
---
apiVersion: v1
kind: Service
metadata: {name: malformed, namespace: team-a, labels: {app: game}, annotations: {since: today, source: git, version: new}}
spec: {externalIPs: [192.0.2.01]}
---
apiVersion: v1
kind: Service
metadata: {name: unlabelled, namespace: team-a}
spec: {ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: excluded, namespace: kube-system}
spec: {ports: [{port: 53}]}
