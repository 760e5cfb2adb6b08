values:
  rules:
    pool:
      policy: worker-placement
      match:
        namespaces: [pool]
        kinds:
          - &sandbox {group: sandbox.opensandbox.io, kind: BatchSandbox, resource: batchsandboxes, podTemplate: [spec, template], replicas: [spec, replicas]}
          - {group: example.com, kind: Pod, resource: pods, podTemplate: [spec, template]}
      exempt: {users: [oncall], groups: [operators]}
      params: {label: example.com/pool, value: games}
    gpu:
      policy: worker-placement
      match: {namespaces: [gpu], labels: {app: game}}
      params: {label: example.com/pool, value: games, tolerations: [example.com/gpu, example.com/pool]}
    machines:
      policy: worker-placement
      match: {namespaces: [machines]}
      params: {label: node.kubernetes.io/instance-type, value: small}
    advice:
      policy: worker-placement
      action: warn
      match: {namespaces: [advice]}
      params: {label: example.com/pool, value: games}

kinds:
  - {<<: *sandbox, version: v1alpha1}
  - {group: example.com, version: v1, kind: Pod}

objects:
  server:
    apiVersion: v1
    kind: Pod
    metadata: {name: server, namespace: pool, labels: {app: game}}
    spec:
      nodeSelector: {example.com/pool: games}
      containers: [{name: game, image: example.com/game:1}]

paths:
  pool: $pod.spec.nodeSelector."example.com/pool"
  tolerations: $pod.spec.tolerations

cases:
  - name: every kind
    workloads: [all, BatchSandbox]
    cases:
      - name: on the pool, tolerating its taint
        set: {$tolerations: [&own {key: example.com/pool, operator: Equal, value: games, effect: NoSchedule}]}
        expect: allow
      - name: on another pool
        set: {$pool: batch}
        expect: deny
        violations: [&offPool {validation: node-selector, message: 'pool: nodeSelector "example.com/pool" is "batch"; set it to "games"'}]
      - name: on a named node
        set: {$pod.spec.nodeName: node-1}
        expect: deny
        violations: [&named {validation: node-name, message: 'pool: nodeName bypasses the scheduler; remove it'}]
      - name: tolerating everything
        set: {$tolerations: [{operator: Exists}]}
        expect: deny
        violations:
          - &blanket
            validation: tolerations
            message: 'pool: a toleration with no key (operator Exists) is not allowed; tolerate only example.com/pool=games:NoSchedule'

  - name: node selector
    cases:
      - name: missing from a Pod
        unset: [spec.nodeSelector]
        expect: deny
        violations: &noPool [{validation: node-selector, message: 'pool: nodeSelector "example.com/pool" is missing; set it to "games"'}]
      - {name: with other keys only, set: {spec.nodeSelector: {kubernetes.io/os: linux}}, expect: deny, violations: *noPool}
      - {name: with other keys too, set: {spec.nodeSelector."kubernetes.io/os": linux}, expect: allow}
      - name: missing from a template
        workloads: [controllers, BatchSandbox]
        unset: [$pod.spec.nodeSelector]
        expect: deny
        violations: &omitted
          - validation: node-selector
            message: 'pool: nodeSelector "example.com/pool" is missing; set it to "games", or set templates: false in the rule if a LimitRange or webhook adds it'
      - name: missing from a custom kind that is also called Pod
        from: {apiVersion: example.com/v1, kind: Pod, metadata: {name: server, namespace: pool}, spec: {template: {spec: {}}}}
        expect: deny
        violations: *omitted
      - name: empty in a template
        workloads: [Deployment]
        set: {$pool: ""}
        expect: deny
        violations: [{validation: node-selector, message: 'pool: nodeSelector "example.com/pool" is ""; set it to "games"'}]
      - name: in another case
        set: {$pool: Games}
        expect: deny
        violations: [{validation: node-selector, message: 'pool: nodeSelector "example.com/pool" is "Games"; set it to "games"'}]
      - name: affinity is no substitute
        unset: [spec.nodeSelector]
        set:
          spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms:
            - matchExpressions: [{key: example.com/pool, operator: In, values: [games]}]
        expect: deny
        violations: *noPool
      - {name: a generated name, unset: [metadata.name], set: {metadata.generateName: server-, $pool: batch}, expect: deny, violations: [*offPool]}
      - name: every failing validation is reported
        set: {$pool: batch, spec.nodeName: node-1, $tolerations: [{operator: Exists}]}
        expect: deny
        violations: [*offPool, *named, *blanket]

  - name: node name
    cases:
      - {name: an empty one, set: {spec.nodeName: ""}, expect: allow}
      - {name: a UID does not make a request an audit, set: {spec.nodeName: node-1, metadata.uid: 11111111-1111-1111-1111-111111111111}, expect: deny, violations: [*named]}
      - name: set by the scheduler
        steps:
          - {name: create, expect: allow}
          - {name: bind, subresource: binding, set: {spec.nodeName: node-1}, expect: allow}
          - {name: relabel, set: {metadata.labels.state: running}, expect: allow}
      - name: a running Pod can be brought into scope
        namespace: gpu
        old: {unset: [metadata.labels.app], set: {spec.nodeName: node-1}}
        set: {metadata.labels.app: game}
        expect: allow
      - {name: added to a template, workloads: [Deployment], old: {}, set: {$pod.spec.nodeName: node-1}, expect: deny, violations: [*named]}
      - {name: an audit of a running Pod, operation: AUDIT, set: {spec.nodeName: node-1}, expect: allow}
      - {name: a manifest is no running Pod, operation: MANIFEST, set: {spec.nodeName: node-1}, expect: deny, violations: [*named]}
      - {name: an audit of a template, workloads: [Deployment], operation: AUDIT, set: {$pod.spec.nodeName: node-1}, expect: deny, violations: [*named]}
      - {name: an audit of a Pod off its pool, operation: AUDIT, set: {spec.nodeName: node-1, $pool: batch}, expect: deny, violations: [*offPool]}

  - name: tolerations
    workloads: [Pod, Deployment]
    cases:
      - {name: a key beside those listed, namespace: gpu, set: {$tolerations: [{key: example.com/tpu, operator: Exists}]}, expect: deny, violations: [{validation: tolerations, message: 'gpu: toleration "example.com/tpu" (operator Exists) is not allowed; tolerate only example.com/pool=games:NoSchedule, example.com/gpu'}]}
      - {name: the operator left out, set: {$tolerations: [{key: example.com/pool, value: games, effect: NoSchedule}]}, expect: allow}
      - name: those that Kubernetes adds
        set:
          $tolerations:
            - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 300}
            - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 300}
            - {key: node.kubernetes.io/memory-pressure, operator: Exists, effect: NoSchedule}
            - {key: node.kubernetes.io/unschedulable, operator: Exists, effect: NoSchedule}
        expect: allow
      - name: another pool's value
        set: {$tolerations: [*own, &batch {<<: *own, value: batch}]}
        expect: deny
        violations:
          - &otherPool
            validation: tolerations
            message: 'pool: toleration "example.com/pool=batch:NoSchedule" is not allowed; tolerate only example.com/pool=games:NoSchedule'
      - name: any pool's value
        set: {$tolerations: [{key: example.com/pool, operator: Exists, effect: NoSchedule}]}
        expect: deny
        violations:
          - &anyPool
            validation: tolerations
            message: 'pool: toleration "example.com/pool:NoSchedule" (operator Exists) is not allowed; tolerate only example.com/pool=games:NoSchedule'
      - name: any pool's value, with the pool's beside it
        workloads: [BatchSandbox]
        set: {$tolerations: [{<<: *own, operator: Exists}]}
        expect: deny
        violations: [*anyPool]
      - name: the pool's NoExecute
        set: {$tolerations: [{<<: *own, effect: NoExecute}]}
        expect: deny
        violations:
          - validation: tolerations
            message: 'pool: toleration "example.com/pool=games:NoExecute" is not allowed; tolerate only example.com/pool=games:NoSchedule'
      - name: every effect of the pool's taint
        set: {$tolerations: [{key: example.com/pool, value: games}]}
        expect: deny
        violations:
          - validation: tolerations
            message: 'pool: toleration "example.com/pool=games" is not allowed; tolerate only example.com/pool=games:NoSchedule'
      - {name: every key with one effect, set: {$tolerations: [{operator: Exists, effect: NoSchedule}]}, expect: deny, violations: [*blanket]}
      - name: the control plane
        set: {$tolerations: [{key: node-role.kubernetes.io/control-plane, operator: Exists}]}
        expect: deny
        violations:
          - validation: tolerations
            message: 'pool: toleration "node-role.kubernetes.io/control-plane" (operator Exists) is not allowed; tolerate only example.com/pool=games:NoSchedule'
      - name: a key that only starts like Kubernetes' own
        set: {$tolerations: [{key: node.kubernetes.io.example.com/x, value: a}]}
        expect: deny
        violations:
          - validation: tolerations
            message: 'pool: toleration "node.kubernetes.io.example.com/x=a" is not allowed; tolerate only example.com/pool=games:NoSchedule'
      - name: a key that only ends like Kubernetes' own
        set: {$tolerations: [{key: my.node.kubernetes.io/x, value: a}]}
        expect: deny
        violations:
          - validation: tolerations
            message: 'pool: toleration "my.node.kubernetes.io/x=a" is not allowed; tolerate only example.com/pool=games:NoSchedule'
      - name: a listed key, for a GPU
        namespace: gpu
        set:
          $tolerations: [*own, {key: example.com/gpu, operator: Exists}]
          $pod.spec.containers.0.resources.limits: {example.com/gpu: 1}
        expect: allow
      - name: listing the pool's key opens no other pool
        namespace: gpu
        set: {$tolerations: [*batch]}
        expect: deny
        violations:
          - validation: tolerations
            message: 'gpu: toleration "example.com/pool=batch:NoSchedule" is not allowed; tolerate only example.com/pool=games:NoSchedule, example.com/gpu'
      - name: a pool named by one of Kubernetes' keys opens no other
        namespace: machines
        set:
          $pod.spec.nodeSelector: {node.kubernetes.io/instance-type: small}
          $tolerations: [{key: node.kubernetes.io/instance-type, value: large, effect: NoSchedule}]
        expect: deny
        violations:
          - validation: tolerations
            message: 'machines: toleration "node.kubernetes.io/instance-type=large:NoSchedule" is not allowed; tolerate only node.kubernetes.io/instance-type=small:NoSchedule'
      - {name: added later, old: {}, set: {$tolerations.0: *batch}, offline: the API server has put tolerations of its own first, offlineKinds: [Pod], expect: deny, violations: [*otherPool]}

  - name: old violators
    old: {set: {$pool: batch, $tolerations: [*batch]}}
    cases:
      - name: can be deleted
        workloads: [all, BatchSandbox]
        old: {set: {metadata.finalizers: [example.com/hold], $pod.spec.nodeName: node-1}}
        steps:
          - {name: relabel, set: {metadata.labels.state: draining}, expect: allow}
          - {name: delete, operation: DELETE, expect: allow}
          - {name: remove the finalizer, unset: [metadata.finalizers], expect: allow}
      - {name: scale to zero, workloads: [replicated, BatchSandbox], set: {spec.replicas: 0}, expect: allow}
      - {name: an autoscaler scales to zero, workloads: replicated, subresource: scale, set: {spec.replicas: 0}, expect: allow}
      - {name: can be evicted, subresource: eviction, expect: allow}
      - {name: with no selector can be relabelled, old: {unset: [spec.nodeSelector]}, set: {metadata.labels.state: draining}, expect: allow}
      - name: have a scheduling gate lifted
        features: [schedulingGates]
        old: {set: {spec.schedulingGates: [{name: example.com/queue}]}}
        unset: [spec.schedulingGates]
        expect: allow
      - name: get a debug container
        features: [ephemeralContainers]
        subresource: ephemeralcontainers
        set: {spec.ephemeralContainers: [{name: debugger, image: example.com/tools:1}]}
        expect: allow
      - name: are resized
        features: [inPlaceResize]
        old: {set: {spec.containers.0.resources.requests.cpu: 1}}
        subresource: resize
        set: {spec.containers.0.resources.requests.cpu: 2}
        expect: allow
      - {name: cannot restart, workloads: [Deployment], set: &image {$pod.spec.containers.0.image: example.com/game:2}, expect: deny, violations: [*offPool, *otherPool]}
      - {name: cannot stop on a third pool, workloads: [Deployment], set: {spec.replicas: 0, $pool: system}, expect: deny, violations: [{rule: pool, validation: node-selector, message: 'pool: nodeSelector "example.com/pool" is "system"; set it to "games"'}, *otherPool]}
      - name: stop on a named node
        workloads: [Deployment]
        old: {set: {$pod.spec.nodeName: node-0}}
        cases:
          - {name: the same one, set: {spec.replicas: 0, $pod.spec.containers.0.image: example.com/game:2}, expect: allow}
          - {name: another, set: {spec.replicas: 0, $pod.spec.nodeName: node-1}, expect: deny, violations: [*offPool, *named, *otherPool]}
      - {name: are mended, workloads: [Deployment], set: {$pool: games, $tolerations: [*own]}, expect: allow}
      - name: cannot move to a third pool
        workloads: [Deployment]
        old: {unset: [$tolerations]}
        set: {$pool: system}
        expect: deny
        violations: [{validation: node-selector, message: 'pool: nodeSelector "example.com/pool" is "system"; set it to "games"'}]
      - {name: cannot tolerate more, offline: "a server adds tolerations, which take this index", set: {$tolerations.1: {operator: Exists}}, expect: deny, violations: [*offPool, *otherPool]}
      - name: cannot pick another node
        workloads: [Deployment]
        old: {unset: [$tolerations], set: {$pool: games, $pod.spec.nodeName: node-0}}
        set: {$pod.spec.nodeName: node-1}
        expect: deny
        violations: [*named]
      - name: cannot be brought into scope
        namespace: gpu
        workloads: [Pod, Deployment]
        old: {unset: [$pod.metadata.labels.app, $tolerations]}
        set: {$pod.metadata.labels.app: game}
        expect: deny
        violations: [{validation: node-selector, message: 'gpu: nodeSelector "example.com/pool" is "batch"; set it to "games"'}]

  - name: a template that omits the selector
    old: {unset: [$pod.spec.nodeSelector]}
    workloads: [Deployment]
    cases:
      - {name: cannot restart, set: *image, expect: deny, violations: *omitted}
      - {name: can stop, set: {spec.replicas: 0}, expect: allow}
      - {name: restarts with templates off, values: &lenient {rules: {pool: {params: {templates: false}}}}, set: *image, expect: allow}
  - {name: a Pod needs it with templates off too, values: *lenient, unset: [spec.nodeSelector], expect: deny, violations: *noPool}

  - name: queues
    cases:
      - name: a gated Pod gets a narrower selector, and is let go
        features: [schedulingGates]
        steps:
          - {set: {spec.schedulingGates: [{name: example.com/queue}]}, expect: allow}
          - {unset: [spec.schedulingGates], set: {spec.nodeSelector."topology.kubernetes.io/zone": a}, expect: allow}
      - name: a suspended Job is given its pool
        values: *lenient
        workloads: [Job]
        offline: which fields of a suspended Job may change depends on the release
        steps:
          - {unset: [$pod.spec.nodeSelector], set: {spec.suspend: true}, expect: allow}
          - {name: not another, set: {spec.suspend: false, $pool: batch}, expect: deny, violations: [*offPool]}
          - {set: {spec.suspend: false, $pool: games, $tolerations: [*own]}, expect: allow}

  - name: unvalidated templates
    workloads: [BatchSandbox]
    cases:
      - {name: a pooled sandbox has none, unset: [spec.template], set: {spec.poolRef: warm}, expect: allow}
      - {name: nulls, set: {$pod.spec.nodeName: null, $tolerations: null}, expect: allow}
      - {name: a null selector, set: {$pod.spec.nodeSelector: null}, expect: deny, violations: *omitted}
      - {name: a number for the pool, set: {$pool: 7}, expect: deny, violations: [{rule: pool, validation: node-selector, message: 'pool: nodeSelector "example.com/pool" is "7"; set it to "games"'}]}
      - name: a number for the node
        set: {$pod.spec.nodeName: 1000000}
        expect: deny
        violations: [{validation: node-name, message: 'pool: nodeName bypasses the scheduler; remove it'}]
      - name: an empty toleration
        set: {$tolerations: [{}]}
        expect: deny
        violations: [{validation: tolerations, message: 'pool: a toleration with no key is not allowed; tolerate only example.com/pool=games:NoSchedule'}]
      - {name: tolerations that are no list, set: {$tolerations: all}, expect: deny, violations: [{rule: pool, validation: tolerations, error: true}]}
      - {name: an old one that cannot be read scales to zero, old: {set: {$tolerations: all}}, set: {spec.replicas: 0}, expect: allow}

  - name: scope
    set: {$pool: batch}
    cases:
      - {name: another namespace, namespace: elsewhere, expect: allow}
      - {name: an exempt user, user: oncall, expect: allow}
      - {name: an exempt group, groups: [operators], expect: allow}
      - name: a rule that warns
        namespace: advice
        expect: warn
        violations: [{validation: node-selector, message: 'advice: nodeSelector "example.com/pool" is "batch"; set it to "games"'}]

  - name: Pod defaults
    workloads: [Deployment]
    values:
      create: {podDefaults: external}
      tiers:
        games: {podDefaults: {nodeSelector: {example.com/pool: games}}}
        spot: {podDefaults: {tolerations: [{key: example.com/spot, operator: Exists}]}}
      tenants: {pool: {tier: games}, advice: {tier: spot}}
    cases:
      - {name: a template counts on them, unset: [$pod.spec.nodeSelector], expect: allow}
      - {name: a wrong pool stays wrong, set: {$pool: batch}, expect: deny, violations: [{rule: pool, validation: node-selector, message: 'pool: nodeSelector "example.com/pool" is "batch"; set it to "games"'}]}
      - {name: a toleration that the Pods will get is judged, namespace: advice, expect: warn, violations: [{rule: advice, validation: tolerations, message: 'advice: toleration "example.com/spot" (operator Exists) is not allowed; tolerate only example.com/pool=games:NoSchedule'}]}

  - name: patches
    values: {workloads: [opensandbox]}
    workloads: [BatchSandbox]
    from:
      apiVersion: v1
      kind: Pod
      metadata: {name: arena, namespace: pool}
      spec:
        nodeSelector: {example.com/pool: games}
        containers: [{name: game, image: "example.com/games/server:1"}]
    cases:
      - name: of another label
        set: {spec.shardPatches: [{spec: {nodeSelector: {zone: a}}}]}
        expect: allow
      - name: of the pool
        set: {spec.shardPatches: [{spec: {nodeSelector: {example.com/pool: other}}}]}
        expect: deny
        violations: [{rule: pool, validation: node-selector, message: 'pool: nodeSelector "example.com/pool" is "other"; set it to "games"'}]

equivalentMutants:
  - mutant: 'tolerations: size(params.tolerations) > 0 => true'
    reason: nothing is in an empty list; the test only lets a rule without one lose this code
  - mutant: 'tolerations: size(params.tolerations) > 0 => > to >='
    reason: nothing is in an empty list; the test only lets a rule without one lose this code
  - mutant: 'lib/finalTolerations(): size(params.rule.podDefaults) == 0 => false'
    reason: &shortens the test only leaves out of a VAP what its rule does not use
