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
