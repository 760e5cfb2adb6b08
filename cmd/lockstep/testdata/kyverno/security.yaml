objects:
  shop:
    apiVersion: v1
    kind: Pod
    metadata: {name: shop}
    spec:
      automountServiceAccountToken: false
      containers:
        - {name: shop, image: "registry.example.com/shop:1", ports: [{containerPort: 80, hostPort: 6000}]}
cases:
  - name: in team-a
    namespace: team-a
    cases:
      - name: a host port in the range
        expect: allow
      - name: a host port above it
        set: {$pod.spec.containers.0.ports.0.hostPort: 6001}
        expect: deny
        violations: [{rule: unprivileged, validation: host-ports}]
      - name: a privileged container
        set: {$pod.spec.containers.0.securityContext: {privileged: true}}
        expect: deny
        violations: [{rule: unprivileged, validation: privileged}]
      - name: a mounted token
        unset: [$pod.spec.automountServiceAccountToken]
        expect: deny
        violations: [{rule: no-tokens, validation: automount}]
      - name: a projected token
        set: {$pod.spec.volumes: [{name: token, projected: {sources: [{serviceAccountToken: {path: token}}]}}]}
        expect: deny
        violations: [{rule: no-tokens, validation: projected-tokens}]
