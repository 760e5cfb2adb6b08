# The container states nothing, so the sums come from the tier's defaults.
objects:
  shop:
    apiVersion: v1
    kind: Pod
    metadata: {name: shop}
    spec:
      containers:
        - {name: shop, image: "registry.example.com/shop:1"}
cases:
  - name: in team-a
    namespace: team-a
    cases:
      - name: 16 replicas of 1Gi
        workloads: [Deployment]
        set: {spec.replicas: 16}
        expect: allow
      - name: 17 replicas of 1Gi
        workloads: [Deployment]
        set: {spec.replicas: 17}
        expect: deny
        violations: [{rule: fits, validation: compute}]
      - name: 40 small replicas of 100m
        workloads: [Deployment]
        set: {spec.replicas: 40, $pod.spec.containers.0.resources: {limits: {memory: 128Mi}}}
        expect: allow
      - name: 41 small replicas of 100m
        workloads: [Deployment]
        set: {spec.replicas: 41, $pod.spec.containers.0.resources: {limits: {memory: 128Mi}}}
        expect: deny
        violations: [{rule: fits, validation: compute}]
