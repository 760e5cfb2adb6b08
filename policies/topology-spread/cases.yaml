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
  selector: $pod.spec.topologySpreadConstraints.0.labelSelector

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

  - name: its selector
    workloads: [Deployment]
    set: {spec.replicas: 3, $spread: [*zone]}
    cases:
      - name: missing
        unset: [$selector]
        expect: deny
        violations: &idle
          - validation: spread
            message: >-
              zones: topologySpreadConstraint on "topology.kubernetes.io/zone" selects none of these Pods, so it spreads nothing;
              give it a labelSelector with their labels
      - {name: empty, set: {$selector: {}}, expect: deny, violations: *idle}
      - {name: of other Pods, set: {$selector.matchLabels.app: chat}, expect: deny, violations: *idle}
      - {name: with a label that they lack, set: {$selector.matchLabels.mode: duel}, expect: deny, violations: *idle}
      - {name: with one that a custom controller may add, workloads: [BatchSandbox], set: {$selector.matchLabels.mode: duel}, expect: allow}
      - {name: by keys alone, offline: older servers drop the field, set: {$selector: {}, $spread.0.matchLabelKeys: [app]}, expect: allow}
      - {name: by keys with no selector, offline: the API server refuses that, unset: [$selector], set: {$spread.0.matchLabelKeys: [app]}, expect: deny, violations: *idle}
      - {name: In, set: {$selector: {matchExpressions: [&in {key: app, operator: In, values: [chat, game]}]}}, expect: allow}
      - {name: In others, set: {$selector: {matchExpressions: [*in, {key: app, operator: In, values: [chat]}]}}, expect: deny, violations: *idle}
      - {name: both forms, set: {$selector.matchExpressions: [*in]}, expect: allow}
      - {name: NotIn, set: {$selector: {matchExpressions: [{key: app, operator: NotIn, values: [chat]}]}}, expect: allow}
      - {name: NotIn its own, set: {$selector: {matchExpressions: [{key: app, operator: NotIn, values: [game]}]}}, expect: deny, violations: *idle}
      - {name: Exists, set: {$selector: {matchExpressions: [{key: app, operator: Exists}]}}, expect: allow}
      - {name: DoesNotExist, set: {$selector: {matchExpressions: [{key: mode, operator: DoesNotExist}]}}, expect: allow}

  - name: what a controller derives
    set: {spec.replicas: 3}
    cases:
      - name: a Deployment's ReplicaSet
        workloads: [ReplicaSet]
        set: {metadata.ownerReferences: [&owner {apiVersion: apps/v1, kind: Deployment, name: server, uid: "1", controller: true}]}
        expect: allow
      - {name: not one that is only owned, workloads: [ReplicaSet], set: {metadata.ownerReferences: [{<<: *owner, controller: false}]}, expect: deny, violations: *unspread}
      - {name: not an operator's Deployment, workloads: [Deployment], set: {metadata.ownerReferences: [*owner]}, expect: deny, violations: *unspread}
      - name: a custom kind from another that the rule judges
        workloads: [BatchSandbox]
        set: {metadata.ownerReferences: [&other {apiVersion: v1, kind: ConfigMap, name: c, uid: "2"}, &parent {<<: *owner, apiVersion: sandbox.opensandbox.io/v1alpha1, kind: BatchSandbox}]}
        expect: allow
      - {name: not from one that it does not, workloads: [BatchSandbox], set: {metadata.ownerReferences: [*owner]}, expect: deny, violations: *unspread}
      - {name: nor one that is only owned, workloads: [BatchSandbox], set: {metadata.ownerReferences: [{<<: *parent, controller: false}]}, expect: deny, violations: *unspread}
      - {name: nor a Deployment from that, workloads: [Deployment], set: {metadata.ownerReferences: [*parent]}, expect: deny, violations: *unspread}
      - {name: a ReplicaSet with two owners, workloads: [ReplicaSet], set: {metadata.ownerReferences: [*other, *owner]}, expect: allow}

  - name: with labels, an old violator
    values: {rules: {zones: {match: {labels: {mode: ranked}}}}}
    workloads: [Deployment]
    old: {set: {spec.replicas: 5, $pod.metadata.labels.mode: ranked}}
    cases:
      - {name: can leave the rule, unset: [$pod.metadata.labels.mode], expect: allow}
      - {name: but not with a loose constraint, unset: [$pod.metadata.labels.mode], set: {$spread: [*loose]}, expect: deny, violations: *skewed}
      - {name: cannot enter it, old: {unset: [$pod.metadata.labels.mode]}, set: {metadata.labels.mode: ranked}, expect: deny, violations: *unspread}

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
            message: 'always: topologySpreadConstraints has none on "kubernetes.io/hostname"; add one with a maxSkew of at most 1'

  - name: an old violator
    workloads: [Deployment]
    old: {set: {spec.replicas: 5}}
    steps:
      - {name: scales down, set: {spec.replicas: 4}, expect: allow}
      - {name: scales up, set: {spec.replicas: 6}, expect: allow}
      - {name: cannot get a new image, set: {$pod.spec.containers.0.image: example.com/game:2}, expect: deny, violations: *unspread}
      - {name: cannot add a loose constraint, set: {$spread: [*loose]}, expect: deny, violations: *skewed}
      - {name: scales to zero, set: {spec.replicas: 0}, expect: allow}
      - {name: and not back up, set: {spec.replicas: 3}, expect: deny, violations: *unspread}

  - name: a template that nothing validates
    workloads: [BatchSandbox]
    set: {spec.replicas: 3}
    cases:
      - {name: a pooled sandbox has none, unset: [spec.template], expect: allow}
      - {name: null constraints, set: {$spread: null}, expect: deny, violations: *unspread}
      - {name: replicas in words, offline: the scale subresource makes the API server check the count, set: {spec.replicas: three}, expect: deny, violations: [{rule: zones, validation: readable, message: 'zones: the Pod template is not well formed: replicas "three" is not a whole number of at least 0'}]}
      - name: no skew
        set: {$spread: [{topologyKey: topology.kubernetes.io/zone, labelSelector: {matchLabels: {app: game}}}]}
        expect: deny
        violations: [{validation: spread, message: 'zones: topologySpreadConstraint on "topology.kubernetes.io/zone" has no maxSkew; set one from 1 to 2'}]
      - {name: a skew in words, set: {$spread: [{<<: *zone, maxSkew: one}]}, expect: deny, violations: [{rule: zones, validation: spread, error: true}]}
      - name: an old violator with nonsense loses its finalizer
        old: {set: {$spread: nonsense, metadata.finalizers: [example.com/cleanup]}}
        unset: [metadata.finalizers]
        expect: allow

  - name: excused as it is
    values: {exceptions: {legacy: {rules: [zones], namespaces: [zones], asIs: true, reason: it was there first}}}
    workloads: [Deployment]
    old: {set: {spec.replicas: 5, $spread: [*loose]}}
    cases:
      - {name: restarts, set: {$pod.metadata.annotations.restartedAt: now}, expect: allow}
      - {name: gets no worse, set: {$spread.0.maxSkew: 9}, expect: deny, violations: [{rule: zones, validation: spread, message: 'zones: topologySpreadConstraint on "topology.kubernetes.io/zone" maxSkew 9 exceeds 2'}]}

equivalentMutants:
  - mutant: 'spread message: skews[0] < 1 => < to <='
    reason: a skew of 1 always passes, and gets no message
