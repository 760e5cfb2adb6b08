objects:
  shop:
    apiVersion: v1
    kind: Pod
    metadata: {name: shop}
    spec:
      priorityClassName: low
      containers:
        - {name: shop, image: "registry.example.com/shop@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
  claim:
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: shop}
    spec: {accessModes: [ReadWriteOncePod], resources: {requests: {storage: 1Gi}}}
cases:
  - name: in team-a
    namespace: team-a
    cases:
      - name: a digest and a listed class
        expect: allow
      - name: a tag
        set: {$pod.spec.containers.0.image: "registry.example.com/shop:1"}
        expect: deny
        violations: [{rule: digests, validation: tag}]
      - name: another class
        set: {spec.priorityClassName: high}
        expect: deny
        violations: [{rule: priority, validation: allowed}]
      - name: an ephemeral container
        old: {}
        subresource: ephemeralcontainers
        set: {spec.ephemeralContainers: [{name: debug, image: "registry.example.com/shop@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}]}
        expect: deny
        violations: [{rule: debugging, validation: image}]
      - name: a claim for one Pod
        from: claim
        expect: allow
      - name: a claim for one node
        from: claim
        set: {spec.accessModes: [ReadWriteOnce]}
        expect: deny
        violations: [{rule: claims, validation: access-modes}]
