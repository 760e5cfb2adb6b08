# A Pod that the example bundle admits.
apiVersion: v1
kind: Pod
metadata:
  name: game-server
  namespace: team-a
  labels: {app.kubernetes.io/name: game}
spec:
  nodeSelector: {example.com/pool: games}
  containers:
    - name: game
      image: example.com/game:1
      resources:
        requests: {cpu: 500m, memory: 1Gi}
        limits: {memory: 2Gi}
