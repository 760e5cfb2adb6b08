values:
  rules:
    priority:
      policy: priority-class
      match:
        namespaces: [priority]
        kinds: [&sandbox {group: sandbox.opensandbox.io, kind: BatchSandbox, resource: batchsandboxes, podTemplate: [spec, template]}]
      params: {allowed: [game-live, game-batch]}
    required:
      policy: priority-class
      match: {namespaces: [required]}
      params: {allowed: [game-live], required: true}
    none:
      policy: priority-class
      match: {namespaces: [none]}
      params: {allowed: []}

kinds:
  - {<<: *sandbox, version: v1alpha1}

setup:
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: game-live}, value: 1000}
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: game-batch}, value: 10}
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: game}, value: 100000}

objects:
  server:
    apiVersion: v1
    kind: Pod
    metadata: {name: server, namespace: priority, labels: {app: game}}
    spec:
      containers: [{name: game, image: example.com/game:1}]

paths:
  class: $pod.spec.priorityClassName

cases:
  - name: every kind
    workloads: [all, BatchSandbox]
    cases:
      - {name: a listed class, set: {$class: game-batch}, expect: allow}
      - {name: no class, expect: allow}
      - name: another class
        set: {$class: game}
        expect: deny
        violations: &other [{validation: allowed, message: 'priority: priorityClassName "game" is not allowed; use one of game-live, game-batch'}]

  - name: a class is required
    namespace: required
    cases:
      - {name: a Pod with it, set: {$class: game-live}, expect: allow}
      - name: a Pod without
        expect: deny
        violations: &missing [{validation: required, message: "required: priorityClassName is missing; use one of game-live"}]
      - name: a Pod that drops it
        offline: the API server does not let a Pod change its class
        old: {set: {$class: game-live}}
        unset: [$class]
        expect: deny
        violations: [{validation: required, message: "required: priorityClassName is missing; use one of game-live"}]
      - name: a template
        values: {rules: {required: {match: {kinds: [*sandbox]}}}}
        cases:
          - {name: with it, workloads: [Deployment], set: {$class: game-live}, expect: allow}
          - name: without
            workloads: [controllers, BatchSandbox]
            expect: deny
            violations: &notInTemplate
              - validation: required
                message: "required: priorityClassName is missing; use one of game-live, or set templates: false in the rule if a LimitRange or webhook adds it"
          - {name: a pooled sandbox has none, workloads: [BatchSandbox], unset: [spec.template], expect: allow}
          - name: an old CronJob keeps making Jobs
            workloads: [Job]
            set: {metadata.ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: server, uid: "1", controller: true}]}
            expect: allow
          - {name: an old one stops, workloads: [Deployment], old: {}, set: {spec.replicas: 0}, expect: allow}
          - name: an old one cannot restart
            workloads: [Deployment]
            old: {}
            set: {$pod.metadata.annotations.restartedAt: now}
            expect: deny
            violations: *notInTemplate
      - name: of Pods only
        values: {rules: {required: {params: {templates: false}}}}
        cases:
          - {name: a template without, workloads: [controllers], expect: allow}
          - {name: a Pod without, expect: deny, violations: *missing}
      - {name: an old Pod without gets a new image, old: {}, set: {spec.containers.0.image: example.com/game:2}, expect: allow}
      - {name: an old Pod without is relabelled, old: {}, set: {metadata.labels.state: draining}, expect: allow}

  - name: no class is allowed
    namespace: none
    cases:
      - {name: none, expect: allow}
      - name: any
        set: {$class: game-live}
        expect: deny
        violations: [{validation: allowed, message: 'none: priorityClassName "game-live" is not allowed; this namespace allows no class'}]

  - name: an old violator
    workloads: [Deployment]
    old: {set: {$class: game}}
    steps:
      - {name: cannot get a new image, set: {$pod.spec.containers.0.image: example.com/game:2}, expect: deny, violations: *other}
      - {name: cannot stop with another unlisted class, set: {spec.replicas: 0, $class: other}, expect: deny, violations: [{validation: allowed, message: 'priority: priorityClassName "other" is not allowed; use one of game-live, game-batch'}]}
      - {name: scales to zero with a new image, set: {spec.replicas: 0, $pod.spec.containers.0.image: example.com/game:2}, expect: allow}
      - name: cannot take another unlisted class
        set: {$class: system-node-critical}
        expect: deny
        violations: [{validation: allowed, message: 'priority: priorityClassName "system-node-critical" is not allowed; use one of game-live, game-batch'}]
      - {name: takes a listed one, set: {$class: game-live}, expect: allow}
      - {name: and cannot go back, set: {$class: game}, expect: deny, violations: *other}

  - name: a template that nothing validates
    workloads: [BatchSandbox]
    cases:
      - {name: "null", set: {$class: null}, expect: allow}
      - {name: no template, unset: [spec.template], expect: allow}
      - {name: an old one that cannot be read is relabelled, old: {set: {$pod.spec: [game]}}, set: {metadata.labels.state: draining}, expect: allow}
      - name: a number
        set: {$class: 1000}
        expect: deny
        violations: [{validation: allowed, message: 'priority: priorityClassName "1000" is not allowed; use one of game-live, game-batch'}]

  - name: patches
    values: {workloads: [opensandbox]}
    workloads: [BatchSandbox]
    from:
      apiVersion: v1
      kind: Pod
      metadata: {name: arena, namespace: priority}
      spec:
        containers: [{name: game, image: "example.com/games/server:1"}]
    cases:
      - name: with a listed class
        set: {spec.shardPatches: [{spec: {priorityClassName: game-live}}]}
        expect: allow
      - name: with another
        set: {spec.shardPatches: [{spec: {priorityClassName: game-live}}, {spec: {priorityClassName: game}}]}
        expect: deny
        violations: [{rule: priority, validation: allowed, message: 'priority: priorityClassName "game" is not allowed; use one of game-live, game-batch'}]
