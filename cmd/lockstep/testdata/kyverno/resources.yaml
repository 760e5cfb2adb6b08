objects:
  shop:
    apiVersion: v1
    kind: Pod
    metadata: {name: shop, labels: {app.kubernetes.io/name: shop}}
    spec:
      containers:
        - {name: shop, image: "registry.example.com/shop:1", resources: {requests: {cpu: 10m, memory: 64Mi}, limits: {memory: 1Gi}}}
cases:
  - name: in team-a
    namespace: team-a
    cases:
      - name: all values and the label
        expect: allow
      - name: no CPU request
        workloads: [Pod, Deployment]
        unset: [$pod.spec.containers.0.resources.requests.cpu]
        expect: deny
        violations: [{rule: resources, validation: request-min}]
      - name: no memory limit
        unset: [$pod.spec.containers.0.resources.limits]
        expect: deny
        violations: [{rule: resources, validation: limit-max}]
      - name: no label
        unset: [metadata.labels]
        expect: deny
        violations: [{rule: named, validation: labels}]
      - name: an empty label
        set: {metadata.labels: {app.kubernetes.io/name: ""}}
        expect: deny
        violations: [{rule: named, validation: labels}]
