package check

import "fmt"

// limitsValues and limitsConstraint say the same.
const (
	limitsValues = `rules:
  bounds: {policy: worker-bounds, params: {limits: {max: {cpu: 4, memory: 8Gi}}}}
`
	limitsConstraint = `apiVersion: constraints.gatekeeper.sh/v1beta1
kind: K8sContainerLimits
metadata: {name: bounds}
spec:
  match: {kinds: [{apiGroups: [""], kinds: [Pod]}]}
  parameters: {cpu: "4", memory: 8Gi}
`
	exampleValues = "../../../policies/bundle.yaml"
)

// benchPod is in scope of three of the example's rules. One in a hundred is over its memory limit.
func benchPod(i int) string {
	memory := 256 + i%4000
	if i%100 == 99 {
		memory += 8192
	}
	return fmt.Sprintf(`apiVersion: v1
kind: Pod
metadata:
  name: game-%d
  namespace: team-a
  labels:
    app.kubernetes.io/name: game
spec:
  nodeSelector:
    example.com/pool: games
  containers:
  - name: game
    image: example.com/game:1.0
    resources:
      requests:
        cpu: %dm
        memory: 256Mi
      limits:
        cpu: "2"
        memory: %dMi
  - name: metrics
    image: example.com/metrics:1.0
    resources:
      requests:
        cpu: 100m
        memory: 128Mi
      limits:
        cpu: %dm
        memory: 256Mi
`, i, 100+i%900, memory, 200+i%700)
}
