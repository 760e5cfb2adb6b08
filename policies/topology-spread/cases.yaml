values:
  rules:
    zones:
      policy: topology-spread
      match:
        namespaces: [zones]
        kinds:
          - &sandbox {group: sandbox.opensandbox.io, kind: BatchSandbox, resource: batchsandboxes, podTemplate: [spec, template], replicas: [spec, replicas]}
      params: {topologyKey: topology.kubernetes.io/zone, maxSkew: 2, minReplicas: 3}
    always:
      policy: topology-spread
      match: {namespaces: [always]}
      params: {topologyKey: kubernetes.io/hostname, minReplicas: 1}

kinds:
  - {<<: *sandbox, version: v1alpha1}

objects:
  server:
    apiVersion: v1
    kind: Pod
    metadata: {name: server, namespace: zones, labels: {app: game}}
    spec:
      containers: [{name: game, image: example.com/game:1}]

paths:
  spread: $pod.spec.topologySpreadConstraints

cases:
  - name: every kind with replicas
    workloads: [Deployment, ReplicaSet, StatefulSet, ReplicationController, BatchSandbox]
    cases:
      - {name: below minReplicas, set: {spec.replicas: 2}, expect: allow}
      - name: at minReplicas
        set: {spec.replicas: 3}
        expect: deny
        violations: &unspread
          - validation: spread
            message: 'zones: topologySpreadConstraints has none on "topology.kubernetes.io/zone"; from 3 replicas, add one with a maxSkew of at most 2'
      - {name: above minReplicas, set: {spec.replicas: 4}, expect: deny, violations: *unspread}
      - name: spread
        set:
          spec.replicas: 3
          $spread: [&zone {topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: game}}}]
        expect: allow

  - name: the constraint
    workloads: [Deployment]
    set: {spec.replicas: 3}
    cases:
      - {name: at maxSkew, set: {$spread: [{<<: *zone, maxSkew: 2}]}, expect: allow}
      - name: above maxSkew
        set: {$spread: [&loose {<<: *zone, maxSkew: 3}]}
        expect: deny
        violations: &skewed [{validation: spread, message: 'zones: topologySpreadConstraint on "topology.kubernetes.io/zone" maxSkew 3 exceeds 2'}]
      - {name: on another key, set: {$spread: [&node {<<: *zone, topologyKey: kubernetes.io/hostname}]}, expect: deny, violations: *unspread}
      - {name: beside one on another key, set: {$spread: [*node, *zone]}, expect: allow}
      - {name: beside a looser one, set: {$spread: [*loose, {<<: *zone, whenUnsatisfiable: ScheduleAnyway}]}, expect: allow}

  - name: from one replica
    namespace: always
    cases:
      - {name: kinds with no replica count, workloads: [Pod, DaemonSet, Job, CronJob], expect: allow}
      - {name: scaled to zero, workloads: [Deployment], set: {spec.replicas: 0}, expect: allow}
      - name: the default count
        workloads: [Deployment]
        unset: [spec.replicas]
        expect: deny
        violations:
          - validation: spread
            message: 'always: topologySpreadConstraints has none on "kubernetes.io/hostname"; from 1 replicas, add one with a maxSkew of at most 1'

  - name: an old violator
    workloads: [Deployment]
    old: {set: {spec.replicas: 5}}
    steps:
      - {name: scales down, set: {spec.replicas: 4}, expect: allow}
      - {name: gets a new image, set: {$pod.spec.containers: [{name: game, image: example.com/game:2}]}, expect: allow}
      - {name: cannot add a loose constraint, set: {$spread: [*loose]}, expect: deny, violations: *skewed}
      - {name: scales to zero, set: {spec.replicas: 0}, expect: allow}
      - {name: and not back up, set: {spec.replicas: 3}, expect: deny, violations: *unspread}

  - name: a template that nothing validates
    workloads: [BatchSandbox]
    set: {spec.replicas: 3}
    cases:
      - {name: a pooled sandbox has none, unset: [spec.template], expect: allow}
      - {name: null constraints, set: {$spread: null}, expect: deny, violations: *unspread}
      - {name: replicas in words, offline: the scale subresource makes the API server check the count, set: {spec.replicas: three}, expect: deny, violations: *unspread}
      - name: a skew in words
        set: {$spread: [{<<: *zone, maxSkew: one}]}
        expect: deny
        violations: [{validation: spread, message: 'zones: topologySpreadConstraint on "topology.kubernetes.io/zone" maxSkew "one" is not a whole number from 1 to 2'}]
      - name: an old violator with nonsense loses its finalizer
        old: {set: {$spread: nonsense, metadata.finalizers: [example.com/cleanup]}}
        unset: [metadata.finalizers]
        expect: allow
