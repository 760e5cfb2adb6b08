# A Pod that the example bundle refuses.
apiVersion: v1
kind: Pod
metadata:
  name: oversized
  namespace: team-a
  labels: {app.kubernetes.io/name: game}
spec:
  nodeSelector: {example.com/pool: games}
  containers:
    - name: game
      image: example.com/game:1
      resources:
        requests: {cpu: 500m, memory: 1Gi}
        limits: {memory: 16Gi}
