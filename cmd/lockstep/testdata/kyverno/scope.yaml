namespaces:
  live: {example.com/stage: production}
  trial: {example.com/stage: test}
objects:
  vpn:
    apiVersion: v1
    kind: Pod
    metadata: {name: vpn}
    spec:
      containers:
        - {name: tunnel, image: "example.com/vpn:1", securityContext: {capabilities: {add: [NET_ADMIN]}}}
cases:
  - name: in live
    namespace: live
    cases:
      - name: the excused container
        expect: allow
      - name: another container
        set: {$pod.spec.containers.0.name: other}
        expect: deny
        violations: [{rule: baseline, validation: capabilities}]
      - name: another workload
        set: {metadata.name: shop}
        expect: deny
        violations: [{rule: baseline, validation: capabilities}]
      - name: another validation
        set: {$pod.spec.containers.0.securityContext.privileged: true}
        expect: deny
        violations: [{rule: baseline, validation: privileged}]
      - name: after the date
        now: 2040-02-01T00:00:00Z
        expect: deny
        violations: [{rule: baseline, validation: capabilities}]
  - {name: in a namespace with another label, namespace: trial, set: {metadata.name: shop}, expect: allow}
