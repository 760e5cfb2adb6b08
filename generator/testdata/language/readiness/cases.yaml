# A policy with only its required keys.
values:
  rules:
    ready: {policy: readiness}
  exceptions:
    legacy: {rules: [ready], namespaces: [excused], reason: it has no probe yet, asIs: true}
objects:
  server:
    apiVersion: v1
    kind: Pod
    metadata: {name: server}
    spec:
      schedulingGates: [{name: example.com/wait}]
      containers: [{name: game, image: example.com/game:1}]
paths:
  probe: $pod.spec.containers.0.readinessProbe
cases:
  - {name: no probe, workloads: all, expect: deny, violations: &probe [{validation: probe}]}
  - name: a probe
    workloads: [Deployment]
    steps:
      - {set: {$probe: {tcpSocket: {port: 80}}}, expect: allow}
      - {name: cannot go while the workload stops, unset: [$probe], set: {spec.replicas: 0}, expect: deny, violations: *probe}
  - name: a container with no probe, added to a running Pod
    old: {set: {$probe: {tcpSocket: {port: 80}}}}
    subresource: dynamic
    webhook: widened
    set: {spec.containers.1: {name: more, image: x}}
    expect: deny
    violations: *probe
  - name: an existing violator
    old: {}
    cases:
      - name: of any kind
        workloads: all
        old: {set: {metadata.finalizers: [example.com/hold]}}
        steps:
          - {name: can be relabelled, set: {metadata.labels.other: x}, expect: allow}
          - {name: can lose a finalizer, unset: [metadata.finalizers], expect: allow}
      - name: a Pod
        steps:
          - {name: can lose its gate, unset: [spec.schedulingGates], expect: allow}
      - name: with replicas
        workloads: replicated
        steps:
          - {name: cannot restart, set: {$pod.metadata.annotations.restartedAt: now}, expect: deny, violations: *probe}
          - {name: cannot grow, set: {spec.replicas: 9}, expect: deny, violations: *probe}
          - {name: can stop, set: {spec.replicas: 0}, expect: allow}
      - name: that is excused as it is
        namespace: excused
        workloads: [Deployment, StatefulSet]
        steps:
          - {name: can restart, set: {$pod.spec.containers.0.image: example.com/game:2}, expect: allow}
          - {name: can grow, set: {spec.replicas: 9}, expect: allow}
          - {name: cannot add a container with no probe, set: {$pod.spec.containers.1: {name: more, image: x}}, expect: deny, violations: *probe}
