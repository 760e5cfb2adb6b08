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
      - name: a version from the registry
        workloads: [Pod, Deployment]
        expect: allow
      - name: another registry
        workloads: [Pod, Deployment]
        set: {$pod.spec.containers.0.image: "example.com/shop:1"}
        expect: deny
        violations: [{rule: images, validation: registry}]
      - name: the tag latest
        set: {$pod.spec.containers.0.image: "registry.example.com/shop:latest"}
        expect: deny
        violations: [{rule: images, validation: tag}]
      - name: no tag
        set: {$pod.spec.containers.0.image: registry.example.com/shop}
        expect: deny
        violations: [{rule: images, validation: tag}]
  - {name: in another namespace, namespace: kyverno, set: {$pod.spec.containers.0.image: busybox}, expect: allow}
