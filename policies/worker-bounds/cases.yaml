# Each rule has a namespace of its own, so that a case meets one rule.
values:
  tiers:
    gold: {quota: {pods: 1000}}
    vacant: {quota: {pods: 1000}}
  tenants:
    gold-a: {tier: gold}
  rules:
    game:
      policy: worker-bounds
      match:
        namespaces: [game]
        labels: {app: game, env: live}
        kinds:
          - &sandbox {group: sandbox.opensandbox.io, kind: BatchSandbox, resource: batchsandboxes, podTemplate: [spec, template], replicas: [spec, replicas]}
      exempt: {users: [oncall, "system:serviceaccount:ci:*", "robot:*"], groups: [operators]}
      params:
        requests: {min: {cpu: 100m, memory: 128Mi}, max: {cpu: 4}}
        limits: {max: {memory: 8Gi}}
    cap:
      policy: worker-bounds
      match: {namespaces: [cap], kinds: [*sandbox]}
      params: {limits: {max: {cpu: 4, memory: 1536Mi}}}
    tiny:
      policy: worker-bounds
      match: {namespaces: [tiny]}
      params: {requests: {min: {cpu: 100u}, max: {cpu: 200u}}}
    named:
      policy: worker-bounds
      match: {namespaces: [named]}
      params: {containers: [game, proxy], limits: {max: {memory: 1Gi}}}
    whole:
      policy: worker-bounds
      match: {namespaces: [whole], kinds: [*sandbox]}
      params: {podRequests: {max: {cpu: 2, memory: 1Gi}}}
    devices:
      policy: worker-bounds
      match: {namespaces: [devices]}
      params:
        requests: {max: {ephemeral-storage: 1Gi, hugepages-2Mi: 64Mi}}
        limits: {max: {example.com/gpu: 2}}
    everywhere:
      policy: worker-bounds
      match: {labels: {scope: everywhere}}
      exempt: {namespaces: [sandpit]}
      params: &small {limits: {max: {memory: 512Mi}}}
    tiered:
      policy: worker-bounds
      match: {tiers: [gold], namespaces: [guest]}
      params: *small
    nobody:
      policy: worker-bounds
      match: {tiers: [vacant]}
      params: *small
    ratio:
      policy: worker-bounds
      match: {namespaces: [ratio], kinds: [*sandbox]}
      params: {limits: {maxRatio: {cpu: 1.5}}}
    warned:
      policy: worker-bounds
      action: warn
      match: {namespaces: [warned, layered]}
      params: *small
    audited:
      policy: worker-bounds
      action: audit
      match: {namespaces: [audited, layered]}
      params: *small
    enforced:
      policy: worker-bounds
      match: {namespaces: [layered]}
      params: {limits: {max: {memory: 2Gi}}}

kinds:
  - {group: agones.dev, version: v1, kind: Fleet, podTemplate: [spec, template, spec, template], replicas: [spec, replicas]}
  - {group: argoproj.io, version: v1alpha1, kind: Rollout, podTemplate: [spec, template], replicas: [spec, replicas]}
  - {group: example.com, version: v1, kind: Shard, podTemplate: [spec, game, template], replicas: [spec, replicas]}
  - {group: game.kruise.io, version: v1alpha1, kind: GameServerSet, podTemplate: [spec, gameServerTemplate], replicas: [spec, replicas]}
  - {group: example.com, version: v1, kind: Realm, podTemplate: [spec, template]}
  - {<<: *sandbox, version: v1alpha1}

namespaces:
  by-label: {example.com/tier: silver}
  pr-labelled: {example.com/tier: silver}
  listed: {example.com/tier: silver}
  other-label: {example.com/tier: bronze}

objects:
  server:
    apiVersion: v1
    kind: Pod
    metadata: {name: server, namespace: game, labels: {app: game, env: live}}
    spec:
      containers:
        - name: game
          image: example.com/game:1
          resources: &fitting {requests: {cpu: 500m, memory: 256Mi}, limits: {memory: 1Gi}}
  bare:
    apiVersion: v1
    kind: Pod
    metadata: {name: server}
    spec:
      containers: [{name: game, image: example.com/game:1}]

paths:
  game: $pod.spec.containers.0
  requests: $pod.spec.containers.0.resources.requests
  limits: $pod.spec.containers.0.resources.limits
  second: $pod.spec.containers.1
  init: $pod.spec.initContainers.0
  podLevel: $pod.spec.resources
  scratch: $pod.spec.volumes.0

cases:
  - name: bounds
    workloads: [all, BatchSandbox]
    cases:
      - {name: limit below its maximum, set: {$limits.memory: 8191Mi}, expect: allow}
      - {name: limit at its maximum, set: {$limits.memory: 8Gi}, expect: allow}
      - name: limit above its maximum
        set: {$limits.memory: 8193Mi}
        expect: deny
        violations: [{validation: limit-max, message: 'game: container "game" memory limit 8193Mi exceeds 8Gi'}]
      - {name: request below its maximum, set: {$requests.cpu: 3999m}, expect: allow}
      - {name: request at its maximum, set: {$requests.cpu: "4"}, expect: allow}
      - name: request above its maximum
        set: {$requests.cpu: 4001m}
        expect: deny
        violations: &cpuTooHigh [{validation: request-max, message: 'game: container "game" cpu request 4001m exceeds 4'}]
      - name: request below its minimum
        set: {$requests.cpu: 99m}
        expect: deny
        violations: &cpuTooLow [{validation: request-min, message: 'game: container "game" cpu request 99m is below 100m'}]
      - {name: request at its minimum, set: {$requests.cpu: 100m, $requests.memory: 128Mi}, expect: allow}
      - {name: request above its minimum, set: {$requests.cpu: 101m, $requests.memory: 129Mi}, expect: allow}

  - name: fields
    workloads: [Pod, Deployment]
    cases:
      - name: one byte below the second resource's minimum
        set: {$requests.memory: "134217727"}
        expect: deny
        violations: [{validation: request-min, message: 'game: container "game" memory request 134217727 is below 128Mi'}]
      - name: a request of zero
        set: {$requests.cpu: "0"}
        expect: deny
        violations: [{validation: request-min, message: 'game: container "game" cpu request 0 is below 100m'}]
      - name: every failing validation is reported
        set: {$requests: {cpu: 5, memory: 64Mi}, $limits.memory: 10Gi}
        expect: deny
        violations:
          - &tenGi {validation: limit-max, message: 'game: container "game" memory limit 10Gi exceeds 8Gi'}
          - {validation: request-max, message: 'game: container "game" cpu request 5 exceeds 4'}
          - {validation: request-min, message: 'game: container "game" memory request 64Mi is below 128Mi'}
      - {name: a resource left out is free to burst, set: {$limits.cpu: "64"}, expect: allow}
      - {name: a limit stands in for a missing request, set: {$game.resources: {limits: {cpu: 1, memory: 1Gi}}}, expect: allow}
      - name: a limit that stands in is bounded as a request
        set: {$game.resources: {limits: {cpu: 4001m, memory: 1Gi}}}
        expect: deny
        violations: *cpuTooHigh
      - name: the second container
        set: {$second: {name: chat, image: example.com/chat:1, resources: {requests: {cpu: 99m}, limits: {memory: 1Gi}}}}
        expect: deny
        violations: [{validation: request-min, message: 'game: container "chat" cpu request 99m is below 100m'}]
      - name: the second container's request
        set: {$second: {name: chat, image: example.com/chat:1, resources: {requests: {cpu: 4001m}, limits: {memory: 1Gi}}}}
        expect: deny
        violations: [{validation: request-max, message: 'game: container "chat" cpu request 4001m exceeds 4'}]
      - {name: both requests too low, set: {$requests: {cpu: 99m, memory: 64Mi}}, expect: deny, violations: *cpuTooLow}
      - name: of several offenders the first is named
        set:
          $limits.memory: 10Gi
          $second: {name: chat, image: example.com/chat:1, resources: {requests: {cpu: 1}, limits: {memory: 9Gi}}}
        expect: deny
        violations: [*tenGi]
      - name: a generated name
        unset: [metadata.name]
        set: {metadata.generateName: server-, $limits.memory: 10Gi}
        expect: deny
        violations: [*tenGi]

  - name: init containers
    workloads: all
    set: {$init: {name: setup, image: example.com/setup:1, resources: *fitting}}
    cases:
      - {name: within bounds, expect: allow}
      - name: too large
        set: {$init.resources.limits.memory: 9Gi}
        expect: deny
        violations: &setupTooLarge [{validation: limit-max, message: 'game: container "setup" memory limit 9Gi exceeds 8Gi'}]
      - name: a sidecar too large
        features: [sidecarContainers]
        set: {$init.restartPolicy: Always, $init.resources.limits.memory: 9Gi}
        expect: deny
        violations: *setupTooLarge

  - name: missing values
    cases:
      - name: a Pod needs the limit
        unset: [$limits]
        expect: deny
        violations: [&noLimit {validation: limit-max, message: 'game: container "game" memory limit is missing; set at most 8Gi'}]
      - name: a Pod needs the request
        unset: [$requests.cpu]
        expect: deny
        violations: [&noRequest {validation: request-min, message: 'game: container "game" cpu request is missing; set at least 100m'}]
      - {name: a Pod with no resources, unset: [$game.resources], expect: deny, violations: [*noLimit, *noRequest]}
      - name: a template needs them too
        workloads: [controllers, BatchSandbox]
        unset: [$game.resources]
        expect: deny
        violations: &templateLacksBoth
          - {validation: limit-max, message: 'game: container "game" memory limit is missing; set at most 8Gi, or set templates: false in the rule if a LimitRange or webhook adds it'}
          - {validation: request-min, message: 'game: container "game" cpu request is missing; set at least 100m, or set templates: false in the rule if a LimitRange or webhook adds it'}
      - name: with templates off
        values: &lenient {rules: {game: {params: {templates: false}}, cap: {params: {templates: false}}, named: {params: {templates: false}}, ratio: {params: {templates: false}}}}
        cases:
          - {name: a template is still to be filled in, workloads: [controllers, BatchSandbox], unset: [$game.resources], expect: allow}
          - {name: a Pod is not, unset: [$game.resources], expect: deny, violations: [*noLimit, *noRequest]}
          - name: a wrong value beside a missing one
            workloads: controllers
            set: {$game.resources: {}, $second: {name: chat, image: example.com/chat:1, resources: {limits: {memory: 9Gi}}}}
            expect: deny
            violations: [{validation: limit-max, message: 'game: container "chat" memory limit 9Gi exceeds 8Gi'}]
          - {name: a named container may be injected, namespace: named, workloads: controllers, expect: allow}
          - {name: a ratio needs no limit, namespace: ratio, workloads: [Deployment], expect: allow}
      - name: a limit of zero is no limit
        workloads: [Pod, Deployment]
        from: bare
        namespace: cap
        set: {$limits: {cpu: "0", memory: 1Gi}}
        expect: deny
        violations: [{validation: limit-max, message: 'cap: container "game" cpu limit 0 means no limit; set at most 4'}]

  - name: spellings
    from: bare
    namespace: cap
    set: {$limits: {cpu: 1, memory: 1Gi}}
    cases:
      - {name: 1.5Gi, set: {$limits.memory: 1.5Gi}, expect: allow}
      - {name: .5Gi, set: {$limits.memory: .5Gi}, expect: allow}
      - {name: 1572864Ki, set: {$limits.memory: 1572864Ki}, expect: allow}
      - {name: 1.610612736G, set: {$limits.memory: 1.610612736G}, expect: allow}
      - {name: 129e6 as text, set: {$limits.memory: "129e6"}, expect: allow}
      - {name: 129e6 as a number, set: {$limits.memory: 129e6}, expect: allow}
      - {name: bytes as a number, set: {$limits.memory: 1610612736}, expect: allow}
      - {name: a trailing point, set: {$limits.cpu: "1."}, expect: allow}
      - {name: a plus sign, set: {$limits.cpu: "+1"}, expect: allow}
      - {name: leading zeros, set: {$limits.cpu: "004"}, expect: allow}
      - {name: 100u, set: {$limits.cpu: 100u}, expect: allow}
      - {name: 4000m, set: {$limits.cpu: 4000m}, expect: allow}
      - {name: 4000000000n, set: {$limits.cpu: 4000000000n}, expect: allow}
      - {name: a negative exponent, set: {$limits.cpu: "40e-1"}, expect: allow}
      - {name: a fraction as a number, set: {$limits.cpu: 0.5}, expect: allow}
      - name: one byte over
        set: {$limits.memory: "1610612737"}
        expect: deny
        violations: &oneByteOver [{validation: limit-max, message: 'cap: container "game" memory limit 1610612737 exceeds 1536Mi'}]
      - {name: one byte over as a number, set: {$limits.memory: 1610612737}, expect: deny, violations: *oneByteOver}
      - name: 1.75Gi
        set: {$limits.memory: 1.75Gi}
        expect: deny
        violations:
          - validation: limit-max
            message: 'cap: container "game" memory limit 1.75Gi exceeds 1536Mi'
            serverMessage: 'cap: container "game" memory limit 1792Mi exceeds 1536Mi'
      - name: 1611M
        set: {$limits.memory: 1611M}
        expect: deny
        violations: [{validation: limit-max, message: 'cap: container "game" memory limit 1611M exceeds 1536Mi'}]
      - name: 2e9
        set: {$limits.memory: "2e9"}
        expect: deny
        violations: [{validation: limit-max, message: 'cap: container "game" memory limit 2e9 exceeds 1536Mi'}]
      - name: 1E is exa
        set: {$limits.memory: 1E}
        expect: deny
        violations: [{validation: limit-max, message: 'cap: container "game" memory limit 1E exceeds 1536Mi'}]
      - name: 7Ei
        set: {$limits.memory: 7Ei}
        expect: deny
        violations: [{validation: limit-max, message: 'cap: container "game" memory limit 7Ei exceeds 1536Mi'}]
      - name: 40000m
        set: {$limits.cpu: 40000m}
        expect: deny
        violations:
          - validation: limit-max
            message: 'cap: container "game" cpu limit 40000m exceeds 4'
            serverMessage: 'cap: container "game" cpu limit 40 exceeds 4'
      - name: one nano over
        set: {$limits.cpu: 4000000001n}
        expect: deny
        violations:
          - validation: limit-max
            message: 'cap: container "game" cpu limit 4000000001n exceeds 4'
            serverMessage: 'cap: container "game" cpu limit 4001m exceeds 4'
      - name: over, with a trailing point
        set: {$limits.cpu: "10.0"}
        expect: deny
        violations:
          - validation: limit-max
            message: 'cap: container "game" cpu limit 10.0 exceeds 4'
            serverMessage: 'cap: container "game" cpu limit 10 exceeds 4'
      - name: over, as a fraction
        set: {$limits.cpu: 4.5}
        expect: deny
        violations:
          - validation: limit-max
            message: 'cap: container "game" cpu limit 4.5 exceeds 4'
            serverMessage: 'cap: container "game" cpu limit 4500m exceeds 4'
      - name: under a thousandth
        namespace: tiny
        offline: the API server rounds up to a thousandth
        cases:
          - name: below
            set: {$requests.cpu: 99999n}
            expect: deny
            violations: [{validation: request-min, message: 'tiny: container "game" cpu request 99999n is below 100u'}]
          - {name: at the minimum, set: {$requests.cpu: 100u}, expect: allow}
          - {name: at the maximum, set: {$requests.cpu: 0.2m}, expect: allow}
          - name: above
            set: {$requests.cpu: 201u}
            expect: deny
            violations: [{validation: request-max, message: 'tiny: container "game" cpu request 201u exceeds 200u'}]

  - name: other resources
    from: bare
    namespace: devices
    set: {$limits: {example.com/gpu: 2, memory: 1Gi}}
    cases:
      - {name: GPUs below the bound, set: {$limits."example.com/gpu": 1}, expect: allow}
      - {name: all at their bounds, set: {$requests.ephemeral-storage: 1Gi, $limits.hugepages-2Mi: 64Mi}, expect: allow}
      - name: GPUs above the bound
        set: {$limits."example.com/gpu": 3}
        expect: deny
        violations: [{validation: limit-max, message: 'devices: container "game" example.com/gpu limit 3 exceeds 2'}]
      - name: huge pages above the bound
        set: {$requests: {ephemeral-storage: 1Gi, hugepages-2Mi: 66Mi}, $limits.hugepages-2Mi: 66Mi}
        expect: deny
        violations: [{validation: request-max, message: 'devices: container "game" hugepages-2Mi request 66Mi exceeds 64Mi'}]

  - name: named containers
    namespace: named
    workloads: [Pod, Deployment]
    set: {$second: {name: proxy, image: example.com/proxy:1, resources: *fitting}}
    cases:
      - name: another container is free
        set: {$pod.spec.containers.2: {name: logs, image: example.com/logs:1, resources: {limits: {memory: 64Gi}}}}
        expect: allow
      - name: a named one is bounded
        set: {$second.resources.limits.memory: 1025Mi}
        expect: deny
        violations: [{validation: limit-max, message: 'named: container "proxy" memory limit 1025Mi exceeds 1Gi'}]
      - name: a named one may be a sidecar
        features: [sidecarContainers]
        unset: [$second]
        set: {$init: {name: proxy, image: example.com/proxy:1, restartPolicy: Always, resources: *fitting}}
        expect: allow
      - name: renaming it is no way out
        workloads: [Pod]
        set: {$second.name: proxy2}
        expect: deny
        violations: &noProxy [{validation: named-containers, message: 'named: container "proxy" is missing; the Pod must have it'}]
      - {name: a template needs it too, workloads: controllers, unset: [$second], expect: deny, violations: [{validation: named-containers, message: 'named: container "proxy" is missing; the Pod must have it, or set templates: false in the rule if a LimitRange or webhook adds it'}]}
      - {name: an old Pod without it can be relabelled, workloads: [Pod], old: {unset: [$second]}, set: {metadata.labels.state: draining}, expect: allow}
      - {name: or get a new image, workloads: [Pod], old: {unset: [$second]}, set: {$game.image: example.com/game:2}, expect: allow}
      - name: a Pod cannot drop it
        workloads: [Pod]
        offline: the API server does not let a Pod drop a container
        old: {}
        unset: [$second]
        expect: deny
        violations: *noProxy

  - name: Pod-level resources
    features: [podLevelResources]
    workloads: [Pod, Deployment]
    set: {$game.resources: {}, $podLevel: {requests: {cpu: 1, memory: 1Gi}, limits: {memory: 8Gi}}}
    cases:
      - {name: stand in for missing values, workloads: all, expect: allow}
      - name: a limit that stands in is bounded
        workloads: all
        set: {$podLevel.limits.memory: 10Gi}
        expect: deny
        violations: [*tenGi]
      - {name: a request that stands in is bounded above, set: {$podLevel.requests.cpu: 4001m}, expect: deny, violations: *cpuTooHigh}
      - {name: a request that stands in is bounded below, set: {$podLevel.requests.cpu: 99m}, expect: deny, violations: *cpuTooLow}
      - {name: a limit stands in for the request too, set: {$podLevel: {limits: {cpu: 1, memory: 1Gi}}}, expect: allow}
      - name: a limit does not for a limit of zero
        workloads: [Deployment]
        set: {$limits.memory: "0", $requests.memory: "0"}
        expect: deny
        violations: [{validation: limit-max, message: 'game: container "game" memory limit 0 means no limit; set at most 8Gi'}, {rule: game, validation: request-min, message: 'game: container "game" memory request 0 is below 128Mi'}]
      - name: a request does not for a request of zero
        set: {$requests.cpu: "0"}
        expect: deny
        violations: [{validation: request-min, message: 'game: container "game" cpu request 0 is below 100m'}]
      - name: a container's own values come first
        set: {$game.resources: *fitting, $podLevel: {requests: {cpu: 16, memory: 16Gi}, limits: {memory: 64Gi}}}
        expect: allow
      - name: however they are spelt
        set: {$game.resources: {requests: {cpu: 0.5, memory: .5Gi}, limits: {memory: 1.5Gi}}, $podLevel: {requests: {cpu: 16, memory: 16Gi}, limits: {memory: 64Gi}}}
        expect: allow
      - {name: and are still bounded, set: {$requests.cpu: 99m}, expect: deny, violations: *cpuTooLow}

  - name: the whole Pod's request
    from: bare
    namespace: whole
    workloads: [Pod, Deployment]
    set:
      $requests: {cpu: 1, memory: 512Mi}
      $second: {name: chat, image: example.com/chat:1, resources: {requests: {cpu: 500m}}}
    cases:
      - {name: below, workloads: all, set: {$second.resources.requests.cpu: 999m}, expect: allow}
      - {name: at, workloads: all, set: {$second.resources.requests: {cpu: 1, memory: 512Mi}}, expect: allow}
      - name: above
        workloads: [all, BatchSandbox]
        set: {$second.resources.requests.cpu: 1001m}
        expect: deny
        violations: &podOver [{validation: pod-request-max, message: 'whole: Pod cpu request 2001m exceeds 2'}]
      - name: sums of fractions stay exact
        set: {$requests.memory: .5Gi, $second.resources.requests.memory: 0.75Gi}
        expect: deny
        violations: [{validation: pod-request-max, message: 'whole: Pod memory request 1280Mi exceeds 1Gi'}]
      - name: one byte above
        set: {$second.resources.requests.memory: 536870913}
        expect: deny
        violations: [{validation: pod-request-max, message: 'whole: Pod memory request 1073741825 exceeds 1Gi'}]
      - name: more than can be counted
        workloads: [Deployment]
        set: {$requests.memory: 7Ei}
        expect: deny
        violations: [{rule: whole, validation: pod-request-max, error: true}]
      - {name: nothing is required, unset: [$game.resources, $second.resources], expect: allow}
      - {name: a limit stands in, set: {$second.resources: {limits: {cpu: 1001m}}}, expect: deny, violations: *podOver}
      - {name: a limit beside a request does not count, set: {$limits.cpu: 8}, expect: allow}
      - name: with an init container
        set: {$init: {name: setup, image: example.com/setup:1, resources: {requests: {cpu: 2}}}}
        cases:
          - {name: it is not added to the apps, expect: allow}
          - {name: nor to the next one, set: {$pod.spec.initContainers.1: {name: warm, image: example.com/warm:1, resources: {requests: {cpu: 2}}}}, expect: allow}
          - {name: but counts by itself, set: {$init.resources.requests.cpu: 2001m}, expect: deny, violations: *podOver}
      - name: with a sidecar
        features: [sidecarContainers]
        set: {$init: &sidecar {name: proxy, image: example.com/proxy:1, restartPolicy: Always, resources: {requests: {cpu: 500m}}}}
        cases:
          - {name: at the bound, expect: allow}
          - {name: it is added to the apps, set: {$init.resources.requests.cpu: 501m}, expect: deny, violations: *podOver}
          - name: and to a later init container
            set: {$pod.spec.initContainers.1: &later {name: setup, image: example.com/setup:1, resources: {requests: {cpu: 1501m}}}}
            expect: deny
            violations: *podOver
          - {name: but not to an earlier one, set: {$pod.spec.initContainers: [*later, *sidecar]}, expect: allow}
      - name: with Pod-level values
        features: [podLevelResources]
        cases:
          - {name: at the bound, set: {$podLevel.requests.cpu: 2}, expect: allow}
          - {name: the request overrides, set: {$podLevel.requests.cpu: 2001m}, expect: deny, violations: *podOver}
          - {name: only for its resource, set: {$podLevel.requests.memory: 1Gi, $second.resources.requests.cpu: 1001m}, expect: deny, violations: *podOver}
          - {name: the limit does not where containers request, set: {$podLevel.limits.cpu: 8}, expect: allow}
          - {name: the limit does not where one container requests, unset: [$second.resources], set: {$podLevel.limits.cpu: 8}, expect: allow}
          - {name: nor where one has a limit, unset: [$second.resources], set: {$game.resources: {limits: {cpu: 1}}, $podLevel.limits.cpu: 8}, expect: allow}
          - {name: the limit does where none does, unset: [$requests.cpu, $second.resources], set: {$podLevel.limits.cpu: 2001m}, expect: deny, violations: *podOver}
          - name: a request below the containers' sum lowers nothing
            workloads: [BatchSandbox]
            set: {$podLevel.requests.cpu: 1m, $second.resources.requests.cpu: 1001m}
            expect: deny
            violations: *podOver
      - name: overhead counts
        workloads: [Pod]
        offline: only a RuntimeClass can set overhead
        set: {spec.overhead.cpu: 501m}
        expect: deny
        violations: *podOver
      - {name: also where nothing is requested, workloads: [BatchSandbox], unset: [$game.resources, $second.resources], set: {$pod.spec.overhead.cpu: 2001m}, expect: deny, violations: *podOver}
      - name: an old violator
        workloads: [Deployment]
        old: {set: {$requests.cpu: 3}}
        steps:
          - {name: cannot get a new image, set: {$game.image: example.com/game:2}, expect: deny, violations: [{validation: pod-request-max, message: 'whole: Pod cpu request 3500m exceeds 2'}]}
          - {name: scales to zero, set: {spec.replicas: 0}, expect: allow}
          - name: cannot grow
            set: {$requests.cpu: 3500m}
            expect: deny
            violations: [{validation: pod-request-max, message: 'whole: Pod cpu request 4 exceeds 2'}]
          - {name: is mended, set: {$requests.cpu: 1}, expect: allow}
      - name: an old one with nonsense gets no other as it stops
        workloads: [BatchSandbox]
        old: {set: {$requests.cpu: lots}}
        set: {$requests.cpu: heaps, spec.replicas: 0}
        expect: deny
        violations: [{validation: readable, message: 'whole: the Pod template is not well formed: each request and limit of container "game" must be a quantity, such as 500m or 2Gi'}]

  - name: resize
    features: [inPlaceResize]
    old: {}
    cases:
      - {name: by an autoscaler to the bounds, user: "system:serviceaccount:kube-system:vpa-updater", subresource: resize, set: {$requests.cpu: 4, $limits.memory: 8Gi}, expect: allow}
      - {name: past the limit, subresource: resize, set: {$limits.memory: 10Gi}, expect: deny, violations: [*tenGi]}
      - {name: past the request, subresource: resize, set: {$requests.cpu: 4001m}, expect: deny, violations: *cpuTooHigh}
      - {name: under the request, subresource: resize, set: {$requests.cpu: 99m}, expect: deny, violations: *cpuTooLow}
      - {name: past the whole Pod's request, namespace: whole, subresource: resize, set: {$requests.cpu: 2001m}, expect: deny, violations: *podOver}
      - name: of an old violator
        old: {set: {$limits.memory: 10Gi}}
        steps:
          - {name: another resource, subresource: resize, set: {$requests.cpu: 1}, expect: deny, violations: [*tenGi]}
          - name: further out
            subresource: resize
            set: {$limits.memory: 100Gi}
            expect: deny
            violations: [&hundredGi {validation: limit-max, message: 'game: container "game" memory limit 100Gi exceeds 8Gi'}]

  - name: a Pod-level resize
    since: 1.36
    old: {set: {$game.resources: {}, $podLevel: {requests: {cpu: 1, memory: 1Gi}, limits: {memory: 2Gi}}}}
    cases:
      - {name: below the limit, subresource: resize, set: {$podLevel.limits.memory: 8191Mi}, expect: allow}
      - {name: to the limit, subresource: resize, set: {$podLevel.limits.memory: 8Gi}, expect: allow}
      - {name: past the limit, subresource: resize, set: {$podLevel.limits.memory: 10Gi}, expect: deny, violations: [*tenGi]}
      - {name: to the whole Pod's request, namespace: whole, subresource: resize, set: {$podLevel.requests.cpu: 2}, expect: allow}
      - {name: past it, namespace: whole, subresource: resize, set: {$podLevel.requests.cpu: 2001m}, expect: deny, violations: *podOver}

  - name: an init container's resize
    since: 1.36
    old: {set: {$pod.spec.initContainers: [{name: setup, image: example.com/setup:1, resources: *fitting}]}}
    cases:
      - {name: below the limit, subresource: resize, set: {$init.resources.limits.memory: 8191Mi}, expect: allow}
      - {name: to the limit, subresource: resize, set: {$init.resources.limits.memory: 8Gi}, expect: allow}
      - name: past the limit
        subresource: resize
        set: {$init.resources.limits.memory: 8193Mi}
        expect: deny
        violations: [{validation: limit-max, message: 'game: container "setup" memory limit 8193Mi exceeds 8Gi'}]
      - {name: past the whole Pod's request, namespace: whole, subresource: resize, set: {$init.resources.requests.cpu: 2001m}, expect: deny, violations: *podOver}

  - name: a suspended Job's resources
    since: 1.36
    workloads: [Job]
    old: {set: {spec.suspend: true}}
    cases:
      - {name: go to the limit, set: {$limits.memory: 8Gi}, expect: allow}
      - {name: not past it, set: {$limits.memory: 10Gi}, expect: deny, violations: [*tenGi]}
      - {name: nor as it starts, set: {$limits.memory: 10Gi, spec.suspend: false}, expect: deny, violations: [*tenGi]}
      - name: of an old violator
        old: {set: {$limits.memory: 10Gi}}
        steps:
          - {name: keep it from starting, set: {spec.suspend: false}, expect: deny, violations: [*tenGi]}
          - {name: are mended, set: {$limits.memory: 8Gi}, expect: allow}
          - {name: and it starts, set: {spec.suspend: false}, expect: allow}

  - name: a running Pod, through pods/dynamic
    offline: it is an alpha feature of Kubernetes 1.38
    old: {}
    cases:
      - {name: gets a container within the bounds, subresource: dynamic, set: {$second: {name: chat, image: a, resources: *fitting}}, expect: allow}
      - {name: is not resized past them, subresource: dynamic, webhook: widened, set: {$limits.memory: 10Gi}, expect: deny, violations: [*tenGi]}

  - name: updates
    workloads: [Deployment, ReplicaSet, StatefulSet, DaemonSet, ReplicationController, CronJob, BatchSandbox]
    steps:
      - {name: create, expect: allow}
      - {name: grow to the bound, set: {$limits.memory: 8Gi}, expect: allow}
      - {name: grow past it, set: {$limits.memory: 10Gi}, expect: deny, violations: [*tenGi]}

  - name: old violators
    old: {set: {$requests: {cpu: 5, memory: 64Mi}, $limits.memory: 10Gi}}
    cases:
      - name: can be deleted
        workloads: [all, BatchSandbox]
        old: {set: {metadata.finalizers: [example.com/hold]}}
        steps:
          - {name: relabel, set: {metadata.labels.state: draining}, expect: allow}
          - {name: delete, operation: DELETE, expect: allow}
          - {name: remove the finalizer, unset: [metadata.finalizers], expect: allow}
      - {name: scale to zero, workloads: [replicated, BatchSandbox], set: {spec.replicas: 0}, expect: allow}
      - {name: an autoscaler scales to zero, workloads: [replicated, BatchSandbox], subresource: scale, set: {spec.replicas: 0}, expect: allow}
      - {name: can be suspended, workloads: [CronJob], set: {spec.suspend: true}, expect: allow}
      - {name: can be evicted, subresource: eviction, expect: allow}
      - {name: report their status, subresource: status, set: {status.phase: Failed}, expect: allow}
      - {name: get a new image in place, set: {$game.image: example.com/game:2}, expect: allow}
      - name: cannot restart, since their Pods would be refused
        workloads: [Deployment, ReplicaSet, StatefulSet, DaemonSet, ReplicationController, CronJob, BatchSandbox]
        set: &restart {$pod.metadata.annotations."kubectl.kubernetes.io/restartedAt": "2027-01-01T00:00:00Z"}
        expect: deny
        violations: &allThree
          - *tenGi
          - &fiveCPUs {validation: request-max, message: 'game: container "game" cpu request 5 exceeds 4'}
          - &tooLittle {validation: request-min, message: 'game: container "game" memory request 64Mi is below 128Mi'}
      - {name: stop with a change to the template, workloads: [Deployment, BatchSandbox], set: {<<: *restart, spec.replicas: 0}, expect: allow}
      - {name: a custom kind's suspend is not known to stop it, workloads: [BatchSandbox], set: {<<: *restart, spec.suspend: true}, expect: deny, violations: *allThree}
      - {name: cannot restart while stopped, workloads: [Deployment], old: {set: {spec.replicas: 0}}, set: *restart, expect: deny, violations: *allThree}
      - {name: scale down, workloads: [Deployment, BatchSandbox], old: {set: {spec.replicas: 3}}, set: {spec.replicas: 2}, expect: allow}
      - {name: cannot scale up, workloads: [replicated, BatchSandbox], set: {spec.replicas: 2}, expect: deny, violations: *allThree}
      - {name: cannot run more of a Job at once, workloads: [Job], set: {spec.parallelism: 2}, expect: deny, violations: *allThree}
      - {name: cannot resume, workloads: [CronJob], old: {set: {spec.suspend: true}}, set: {spec.suspend: false}, expect: deny, violations: *allThree}
      - {name: can be paused, workloads: [Deployment], set: {spec.paused: true}, expect: allow}
      - name: are scaled up by their controller, on its way to a rollout
        workloads: [ReplicaSet]
        old: {set: {metadata.ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: server, uid: "1", controller: true}]}}
        set: {spec.replicas: 2}
        expect: allow
      - name: but do not restart under it, where the rule has no custom kind
        namespace: guest
        workloads: [ReplicaSet]
        old: {set: {metadata.ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: server, uid: "1", controller: true}]}}
        set: *restart
        expect: deny
        violations: [{validation: limit-max, message: 'tiered: container "game" memory limit 10Gi exceeds 512Mi'}]
      - {name: lose the rule's label, workloads: [Pod, Deployment], unset: [$pod.metadata.labels.app], expect: allow}
      - {name: are not mended one value at a time, workloads: [Deployment], set: {$limits.memory: 8Gi}, expect: deny, violations: [*fiveCPUs, *tooLittle]}
      - {name: are mended, workloads: [Deployment], set: {$game.resources: *fitting}, expect: allow}
      - name: have a scheduling gate lifted
        features: [schedulingGates]
        old: {set: {spec.schedulingGates: [{name: example.com/queue}]}}
        unset: [spec.schedulingGates]
        expect: allow
      - name: get a debug container
        features: [ephemeralContainers]
        subresource: ephemeralcontainers
        set: &debugger {spec.ephemeralContainers: [{name: debugger, image: example.com/tools:1}]}
        expect: allow
      - name: cannot go from 10Gi to 100Gi
        workloads: all
        offline: the API server does not let these change their resources
        offlineKinds: [Pod, Job]
        old: {set: {$requests: {cpu: 1, memory: 1Gi}}}
        set: {$limits.memory: 100Gi}
        expect: deny
        violations: [*hundredGi]
      - name: cannot move a request further out
        workloads: [Deployment]
        old: {set: {$limits.memory: 1Gi}}
        set: {$requests: {cpu: 6, memory: 32Mi}}
        expect: deny
        violations:
          - {validation: request-max, message: 'game: container "game" cpu request 6 exceeds 4'}
          - {validation: request-min, message: 'game: container "game" memory request 32Mi is below 128Mi'}
      - name: cannot grow while dropping the label
        workloads: [Deployment]
        unset: [$pod.metadata.labels.app]
        set: {$limits.memory: 100Gi}
        expect: deny
        violations: [*hundredGi, *fiveCPUs, *tooLittle]
      - name: cannot add a second violating container
        workloads: [Deployment]
        set: {$second: {name: chat, image: example.com/chat:1, resources: {requests: {cpu: 1}, limits: {memory: 10Gi}}}}
        old: {set: {$requests: {cpu: 1, memory: 1Gi}}}
        expect: deny
        violations: [*tenGi]
      - name: cannot be brought into scope
        workloads: [Pod, Deployment, CronJob]
        old: {unset: [$pod.metadata.labels.app], set: {$requests: {cpu: 1, memory: 1Gi}}}
        set: {$pod.metadata.labels.app: game}
        expect: deny
        violations: [*tenGi]
      - name: cannot be replaced
        old: {set: {$requests: {cpu: 1, memory: 1Gi}}}
        steps:
          - {operation: DELETE, expect: allow}
          - {operation: CREATE, expect: deny, violations: [*tenGi]}
      - {name: with missing values can be relabelled, old: {unset: [$game.resources]}, set: {metadata.labels.state: draining}, expect: allow}

  - name: a template that only omits a value
    namespace: cap
    from: bare
    cases:
      - name: cannot restart
        workloads: [Deployment, BatchSandbox]
        old: {}
        set: *restart
        expect: deny
        violations: &omitted [{validation: limit-max, message: 'cap: container "game" cpu limit is missing; set at most 4, or set templates: false in the rule if a LimitRange or webhook adds it'}]
      - {name: restarts with templates off, values: *lenient, workloads: [Deployment], old: {}, set: *restart, expect: allow}
      - {name: cannot be scaled up by an apply, workloads: [Deployment], old: {}, set: {spec.replicas: 2}, expect: deny, violations: *omitted}
      - {name: is scaled up by an autoscaler, workloads: [Deployment], old: {}, subresource: scale, set: {spec.replicas: 2}, expect: allow}
      - {name: or by a custom kind's own, workloads: [BatchSandbox], old: {}, set: {spec.replicas: 2}, expect: allow}
      - {name: can stop, workloads: [Deployment], old: {}, set: {spec.replicas: 0}, expect: allow}
      - {name: a custom kind can stop half mended, workloads: [BatchSandbox], old: {}, set: {$limits.memory: 1Gi, spec.replicas: 0}, expect: allow}
      - {name: a pooled sandbox has none, workloads: [BatchSandbox], unset: [spec.template], expect: allow}
      - {name: is refused with no replicas yet, workloads: [Deployment, BatchSandbox], set: {spec.replicas: 0}, expect: deny, violations: *omitted}
      - name: that a controller owns
        workloads: [Job, ReplicaSet, StatefulSet, BatchSandbox]
        set: &owned {metadata.ownerReferences: [{apiVersion: example.com/v1, kind: Operator, name: server, uid: "1", controller: true}]}
        expect: allow
      - {name: unless an update replaces its Pods, workloads: [StatefulSet], old: {set: *owned}, set: *restart, expect: deny, violations: *omitted}
      - {name: whose Pod is still judged, set: *owned, expect: deny, violations: [{rule: cap, validation: limit-max, message: 'cap: container "game" cpu limit is missing; set at most 4'}]}

  - name: container defaults
    from: bare
    namespace: gold-a
    workloads: [Deployment]
    values:
      tiers: {gold: {containerDefaults: {limits: {memory: 256Mi}, requests: {cpu: 100m}}}}
      tenants: {cap: {tier: gold}}
      rules: {tiered: {params: {requests: {min: {cpu: 100m, memory: 1Mi}}, podRequests: {max: {cpu: 150m}}}}}
    cases:
      - {name: stand in for what a template omits, workloads: controllers, expect: allow}
      - {name: not in another namespace of the rule, namespace: guest, expect: deny, violations: &neither [{rule: tiered, validation: limit-max, message: 'tiered: container "game" memory limit is missing; set at most 512Mi, or set templates: false in the rule if a LimitRange or webhook adds it'}, {rule: tiered, validation: request-min, message: 'tiered: container "game" cpu request is missing; set at least 100m, or set templates: false in the rule if a LimitRange or webhook adds it'}]}
      - {name: nor while they are held back, values: {create: {containerDefaults: false}}, expect: deny, violations: *neither}
      - {name: nor in a Pod that did not get them, workloads: [Pod], offline: the LimitRange would fill it in, expect: deny, violations: [{rule: tiered, validation: limit-max, message: 'tiered: container "game" memory limit is missing; set at most 512Mi'}, {rule: tiered, validation: request-min, message: 'tiered: container "game" cpu request is missing; set at least 100m'}]}
      - {name: a request at the default limit, set: {$requests.memory: 256Mi}, expect: allow}
      - name: a request above it, which Kubernetes refuses in the Pod
        set: {$requests.memory: 257Mi}
        expect: deny
        violations: [{validation: limit-max, message: 'tiered: container "game" memory limit 256Mi, the default, is below its request; set at most 512Mi'}]
      - {name: unless it has a limit of its own, set: {$requests.memory: 257Mi, $limits.memory: 512Mi}, expect: allow}
      - {name: a request above that is left to Kubernetes, namespace: cap, workloads: [BatchSandbox], set: {$requests.memory: 2Gi, $limits: {cpu: 1, memory: 1Gi}}, expect: allow}
      - {name: in a rule whose namespaces all have them, namespace: cap, workloads: [BatchSandbox], set: {$limits.cpu: 1}, expect: allow}
      - name: count towards the Pod's request
        set: {$second: {name: chat, image: example.com/chat:1}}
        expect: deny
        violations: [{validation: pod-request-max, message: 'tiered: Pod cpu request 200m exceeds 150m'}]

  - name: a workload that is excused as it is
    namespace: cap
    from: bare
    workloads: [Deployment]
    values:
      exceptions:
        world: {rules: [cap], namespaces: [cap], names: [server], asIs: true, reason: it was there first}
        proxy: {rules: [cap], namespaces: [cap], names: [other], containers: [game], asIs: true, reason: so was this}
    cases:
      - {name: can be restored, set: &large {$limits: {cpu: 1, memory: 16Gi}}, expect: allow}
      - name: as a whole
        old: {set: *large}
        steps: &asItIs
          - {name: restarts, set: *restart, expect: allow}
          - {name: scales, set: {spec.replicas: 3}, expect: allow}
          - {name: changes what the rule does not read, set: {$limits.ephemeral-storage: 1Gi}, expect: allow}
          - {name: cannot grow, set: {$limits.memory: 40Gi}, expect: deny, violations: [{rule: cap, validation: limit-max, message: 'cap: container "game" memory limit 40Gi exceeds 1536Mi'}]}
          - {name: nor shrink to another bad value, set: {$limits.memory: 12Gi}, expect: deny, violations: [{rule: cap, validation: limit-max, message: 'cap: container "game" memory limit 12Gi exceeds 1536Mi'}]}
          - {name: can be mended, set: {$limits.memory: 1Gi}, expect: allow}
      - name: in one container
        old: {set: {<<: *large, metadata.name: other}}
        steps: *asItIs

  - name: a refusal mentions the ended exception that was for it
    namespace: cap
    from: bare
    workloads: [Deployment]
    set: *large
    values:
      rules: {cap: {help: ask the platform team}}
      exceptions:
        world: {rules: [cap], namespaces: [cap], names: [server], asIs: true, until: 2020-03-01, reason: it was there first}
        game: {rules: [cap], namespaces: [cap], names: [one], containers: [game, chat], until: "2020-03-01T18:00:00+02:00", reason: too large}
        proxy: {rules: [cap], namespaces: [cap], names: [two], containers: [proxy], until: 2020-03-01, reason: injected}
        requests: {rules: [cap], namespaces: [cap], names: [three], validations: [request-max], until: 2020-03-01, reason: busy}
        larger: {rules: [cap], namespaces: [cap], names: [four], params: {limits: {max: {memory: 16Gi}}}, until: 2020-03-01, reason: one shard}
        frozen: {rules: [cap], namespaces: [cap], names: [five], containers: [game], asIs: true, until: 2020-03-01, reason: so was this}
    cases:
      - name: as it is
        old: {}
        set: *restart
        expect: deny
        violations: [{rule: cap, validation: limit-max, message: 'cap: container "game" memory limit 16Gi exceeds 1536Mi; the exception "world" ended at 2020-03-02T00:00:00Z; ask the platform team'}]
      - name: not once it has changed
        old: {set: {$limits.memory: 12Gi}}
        set: {$limits.memory: 16Gi}
        expect: deny
        violations: &unexcused [{rule: cap, validation: limit-max, message: 'cap: container "game" memory limit 16Gi exceeds 1536Mi; ask the platform team'}]
      - name: for the container
        set: {metadata.name: one}
        expect: deny
        violations: [{rule: cap, validation: limit-max, message: 'cap: container "game" memory limit 16Gi exceeds 1536Mi; the exception "game" ended at 2020-03-01T16:00:00Z; ask the platform team'}]
      - {name: not for another container, set: {metadata.name: two}, expect: deny, violations: *unexcused}
      - {name: nor for another validation, set: {metadata.name: three}, expect: deny, violations: *unexcused}
      - {name: nor for another workload, set: {metadata.name: six}, expect: deny, violations: *unexcused}
      - name: with other params
        set: {metadata.name: four}
        expect: deny
        violations: [{rule: cap, validation: limit-max, message: 'cap: container "game" memory limit 16Gi exceeds 1536Mi; the exception "larger" ended at 2020-03-02T00:00:00Z; ask the platform team'}]
      - name: for the container as it is
        set: {metadata.name: five}
        expect: deny
        violations: [{rule: cap, validation: limit-max, message: 'cap: container "game" memory limit 16Gi exceeds 1536Mi; the exception "frozen" ended at 2020-03-02T00:00:00Z; ask the platform team'}]
      - {name: not once that has changed, old: {set: {metadata.name: five, $limits.memory: 12Gi}}, set: {$limits.memory: 16Gi}, expect: deny, violations: *unexcused}

  - name: modern features
    cases:
      - name: a debug container on a bounded Pod
        features: [ephemeralContainers]
        steps:
          - {expect: allow}
          - {subresource: ephemeralcontainers, set: *debugger, expect: allow}
          - {name: it does not count afterwards, set: {metadata.labels.state: debugged}, expect: allow}
          - {name: nor is it hidden by the label, unset: [metadata.labels.app], expect: allow}
          - {name: nor when the label returns, set: {metadata.labels.app: game}, expect: allow}
      - {name: a GPU limit, set: {$limits."example.com/gpu": 8}, expect: allow}
      - name: a resource claim
        features: [dynamicResourceAllocation]
        workloads: [Pod, Deployment]
        set: {$pod.spec.resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}], $game.resources.claims: [{name: gpu}]}
        expect: allow
      - name: a queued Job
        workloads: [Job]
        steps:
          - {name: is created suspended, set: {spec.suspend: true, metadata.labels."kueue.x-k8s.io/queue-name": games}, expect: allow}
          - {name: is started, set: {spec.suspend: false}, expect: allow}

  - name: unvalidated templates
    workloads: [BatchSandbox]
    cases:
      - {name: a pooled sandbox has none, unset: [spec.template], set: {metadata.labels: {app: game, env: live}, spec.poolRef: warm}, expect: allow}
      - {name: no spec, unset: [spec], set: {metadata.labels: {app: game, env: live}}, expect: allow}
      - {name: a null template, set: {spec.template: null, metadata.labels: {app: game, env: live}}, expect: allow}
      - {name: null containers, set: {$pod.spec.containers: null, $pod.spec.initContainers: null}, expect: allow}
      - {name: null resources, set: {$game.resources: null}, expect: deny, violations: *templateLacksBoth}
      - {name: resources under a key that a container does not have, unset: [$game.resources], set: {$game.base.resources: *fitting}, expect: deny, violations: *templateLacksBoth}
      - {name: numbers, set: {$requests: {cpu: 0.1, memory: 134217728}, $limits.memory: 8589934592}, expect: allow}
      - name: a number out of bounds
        set: {$limits.memory: 8589934593}
        expect: deny
        violations: [{validation: limit-max, message: 'game: container "game" memory limit 8589934593 exceeds 8Gi'}]
      - name: a container with no name
        unset: [$game.name]
        set: {$limits.memory: 10Gi}
        expect: deny
        violations: [{validation: limit-max, message: 'game: container "" memory limit 10Gi exceeds 8Gi'}]
      - name: no quantity
        cases:
          - {name: 8GB, set: {$limits.memory: 8GB}, expect: deny, violations: &noQuantity [{validation: readable, message: 'game: the Pod template is not well formed: each request and limit of container "game" must be a quantity, such as 500m or 2Gi'}]}
          - {name: empty text, set: {$limits.memory: ""}, expect: deny, violations: *noQuantity}
          - {name: "null", set: {$limits.memory: null}, expect: deny, violations: *noQuantity}
          - {name: a negative one, set: {$limits.memory: -1Gi}, expect: deny, violations: *noQuantity}
          - {name: a boolean, set: {$limits.memory: true}, expect: deny, violations: *noQuantity}
          - {name: a list, set: {$limits.memory: [1Gi]}, expect: deny, violations: *noQuantity}
          - {name: a mapping, set: {$limits.memory: {value: 1Gi}}, expect: deny, violations: *noQuantity}
          - {name: in a request, set: {$requests.cpu: lots}, expect: deny, violations: *noQuantity}
          - {name: limits that are a list, set: {$limits: [1Gi]}, expect: deny, violations: *noQuantity}
          - {name: resources that are text, set: {$game.resources: some}, expect: deny, violations: *noQuantity}
          - name: at the Pod level
            set: {$podLevel.limits.cpu: lots}
            expect: deny
            violations: &inPod [{validation: readable, message: 'game: the Pod template is not well formed: each request and limit of the Pod must be a quantity, such as 500m or 2Gi'}]
          - {name: in the overhead, set: {$pod.spec.overhead.cpu: lots}, expect: deny, violations: *inPod}
      - {name: a request of zero is a quantity, set: {$requests.ephemeral-storage: 0}, expect: allow}
      - {name: a request above the Pod's limit is left to Kubernetes, unset: [$limits], set: {$podLevel.limits.memory: 128Mi}, expect: allow}
      - name: containers that are no list
        namespace: cap
        set: {$pod.spec.containers: game}
        expect: deny
        violations: &noList [{validation: readable, message: 'cap: the Pod template is not well formed: containers must be a list of containers'}]
      - {name: or a list of names, namespace: cap, set: {$pod.spec.containers: [game]}, expect: deny, violations: *noList}
      - {name: or with a name among them, namespace: cap, set: {$second: chat}, expect: deny, violations: *noList}
      - name: an exception for that alone excuses nothing else
        values: {exceptions: {odd: {rules: [game], namespaces: [game], validations: [readable], reason: the operator mends it}}}
        set: {$limits.cpu: lots, $limits.memory: 10Gi}
        expect: deny
        violations: [*tenGi]
      - name: an old one with nonsense
        old: {set: {$limits.memory: 8GB}}
        steps:
          - {name: scales to zero, set: {spec.replicas: 0}, expect: allow}
          - name: gets no other nonsense
            set: {$limits.memory: 9GB}
            expect: deny
            violations: *noQuantity
      - {name: labels that are a list match nothing, set: {$pod.metadata.labels: [app, game], $limits.memory: 10Gi}, expect: allow}
      - name: a template that is a list
        namespace: cap
        set: {spec.template: [game]}
        expect: deny
        violations: &noMapping [{validation: readable, message: 'cap: the Pod template is not well formed: it and its spec must be mappings'}]
      - {name: a spec that is text, namespace: cap, set: {$pod.spec: game}, expect: deny, violations: *noMapping}
      - {name: a template that is text, namespace: cap, set: {spec.template: game}, expect: deny, violations: *noMapping}
      - name: an old one with a list for a mapping scales to zero
        cases:
          - {name: its labels, old: {set: {$pod.metadata.labels: [app, game]}}, set: {spec.replicas: 0}, expect: allow}
          - {name: its metadata, old: {set: {$pod.metadata: [game]}}, set: {spec.replicas: 0}, expect: allow}
          - {name: its template, namespace: cap, old: {set: {spec.template: [game]}}, set: {spec.replicas: 0}, expect: allow}
      - name: an old one that cannot be read at all scales to zero
        old: {set: {$pod.spec.containers: game}}
        set: {spec.replicas: 0}
        expect: allow
      - name: an old violator with a count that is no number is relabelled
        offline: the scale subresource makes the API server check the replica count
        old: {set: {spec.replicas: many, $limits.memory: 10Gi}}
        set: {metadata.labels.state: draining}
        expect: allow
      - name: and is written back with an empty mapping
        namespace: cap
        from: bare
        old: {set: {$pod.spec.containers: game}, unset: [$pod.metadata]}
        set: {$pod.metadata: {}}
        expect: allow
      - {name: a good one is not spoilt as it stops, namespace: cap, old: {}, set: {$pod.spec.containers: game, spec.replicas: 0}, expect: deny, violations: *noList}

  - name: scope
    set: {$limits.memory: 10Gi}
    cases:
      - {name: another namespace, namespace: elsewhere, expect: allow}
      - {name: no labels, workloads: [Pod, Deployment], unset: [$pod.metadata.labels.app, $pod.metadata.labels.env], expect: allow}
      - {name: one label of two, workloads: [Pod, Deployment, BatchSandbox], set: {$pod.metadata.labels.env: test}, expect: allow}
      - name: labels on the controller alone
        workloads: [Deployment, CronJob]
        unset: [$pod.metadata.labels.app]
        set: {metadata.labels.app: game, metadata.labels.env: live}
        expect: deny
        violations: [*tenGi]
      - {name: a custom kind that the rule does not name, namespace: named, workloads: [BatchSandbox], expect: allow}
      - {name: an exempt user, user: oncall, expect: allow}
      - {name: a user with an exempt prefix, user: "system:serviceaccount:ci:deployer", expect: allow}
      - {name: not one with a longer word there, user: "system:serviceaccount:cid:deployer", expect: deny, violations: [*tenGi]}
      - {name: nor one that has it further on, user: "oidc:system:serviceaccount:ci:deployer", expect: deny, violations: [*tenGi]}
      - {name: an exempt group, groups: [developers, operators], expect: allow}
      - {name: another group, groups: [developers], expect: deny, violations: [*tenGi]}
      - {name: a user named as the group, user: operators, groups: [oncall], expect: deny, violations: [*tenGi]}
      - {name: an audit knows no user and exempts none, workloads: [Pod, Deployment], operation: AUDIT, expect: deny, violations: [*tenGi]}
      - {name: an audit passes what fits, operation: AUDIT, set: {$limits.memory: 8Gi}, expect: allow}
      - name: a tier's tenant
        namespace: gold-a
        expect: deny
        violations: &tiered [{validation: limit-max, message: 'tiered: container "game" memory limit 10Gi exceeds 512Mi'}]
      - {name: a namespace listed beside the tier, namespace: guest, expect: deny, violations: *tiered}
      - name: with no namespaces listed
        set: {metadata.labels.scope: everywhere}
        cases:
          - name: any namespace
            namespace: elsewhere
            expect: deny
            violations: [{validation: limit-max, message: 'everywhere: container "game" memory limit 10Gi exceeds 512Mi'}]
          - {name: but kube-system, namespace: kube-system, expect: allow}
          - {name: and gatekeeper-system, namespace: gatekeeper-system, expect: allow}
          - {name: and an exempt one, namespace: sandpit, expect: allow}

  - name: actions
    cases:
      - name: warn
        namespace: warned
        expect: warn
        violations: [&warning {validation: limit-max, action: warn, message: 'warned: container "game" memory limit 1Gi exceeds 512Mi'}]
      - name: audit
        namespace: audited
        expect: audit
        violations: [&record {validation: limit-max, action: audit, message: 'audited: container "game" memory limit 1Gi exceeds 512Mi'}]
      - {name: a warning rule passes what fits, namespace: warned, set: {$limits.memory: 512Mi}, expect: allow}
      - {name: warn and audit together, namespace: layered, expect: warn, violations: [*warning, *record]}
      - name: all three
        namespace: layered
        set: &threeGi {$limits.memory: 3Gi}
        expect: deny
        violations:
          - &enforced3 {validation: limit-max, message: 'enforced: container "game" memory limit 3Gi exceeds 2Gi'}
          - &warned3 {validation: limit-max, action: warn, message: 'warned: container "game" memory limit 3Gi exceeds 512Mi'}
          - &audited3 {validation: limit-max, action: audit, message: 'audited: container "game" memory limit 3Gi exceeds 512Mi'}
      - name: overridden to warn, which raises no audit rule
        values: {actionOverride: warn}
        namespace: layered
        set: *threeGi
        expect: warn
        violations: [*enforced3, *warned3, *audited3]
      - name: overridden to audit
        values: {actionOverride: audit}
        namespace: layered
        set: *threeGi
        expect: audit
        violations: [*enforced3, {<<: *warned3, action: audit}, *audited3]

  - name: a limit and its request
    namespace: ratio
    from: bare
    cases:
      - {name: at the ratio, set: {$game.resources: {requests: {cpu: 1001m}, limits: {cpu: 1501m}}}, expect: allow}
      - {name: where the thousandths decide, set: {$game.resources: {requests: {cpu: 1002m}, limits: {cpu: 1503m}}}, expect: allow}
      - {name: exactly, set: {$game.resources: {requests: {cpu: 2}, limits: {cpu: 3}}}, expect: allow}
      - {name: a whole step below, workloads: [BatchSandbox], set: {$game.resources: {requests: {cpu: 2}, limits: {cpu: 1999m}}}, expect: allow}
      - {name: a limit alone, set: {$limits.cpu: 9}, expect: allow}
      - name: above it
        set: {$game.resources: {requests: {cpu: 1001m}, limits: {cpu: 1502m}}}
        expect: deny
        violations: [{validation: limit-ratio, message: 'ratio: container "game" cpu limit 1502m exceeds 1.5 times its request of 1001m'}]
      - name: a whole step above
        set: {$game.resources: {requests: {cpu: 1}, limits: {cpu: 2}}}
        expect: deny
        violations: [{validation: limit-ratio, message: 'ratio: container "game" cpu limit 2 exceeds 1.5 times its request of 1'}]
      - {name: at the largest, set: {$game.resources: {requests: {cpu: 6P}, limits: {cpu: 9P}}}, expect: allow}
      - name: just past that
        set: {$game.resources: {requests: {cpu: 5999999999999999999m}, limits: {cpu: 9P}}}
        expect: deny
        violations: [{validation: limit-ratio, message: 'ratio: container "game" cpu limit 9P exceeds 1.5 times its request of 5999999999999999999m'}]
      - name: a request of zero
        set: {$game.resources: {requests: {cpu: 0}, limits: {cpu: 1}}}
        expect: deny
        violations: [{validation: limit-ratio, message: 'ratio: container "game" cpu limit 1 exceeds 1.5 times its request of 0'}]
      - name: a limit of zero
        set: {$game.resources: {requests: {cpu: 0}, limits: {cpu: 0}}}
        expect: deny
        violations: [{validation: limit-ratio, message: 'ratio: container "game" cpu limit "0" is no limit; set at most 1.5 times its request'}]
      - name: a limit of zero beside a request
        workloads: [BatchSandbox]
        set: {$game.resources: {requests: {cpu: 1}, limits: {cpu: 0}}}
        expect: deny
        violations: [{validation: limit-ratio, message: 'ratio: container "game" cpu limit "0" is no limit; set at most 1.5 times its request'}]
      - name: no limit
        set: {$requests.cpu: 1}
        expect: deny
        violations: [{validation: limit-ratio, message: 'ratio: container "game" cpu limit is missing; set at most 1.5 times its request'}]
      - name: none in a template
        workloads: [Deployment]
        set: {$requests.cpu: 1}
        expect: deny
        violations: [{validation: limit-ratio, message: 'ratio: container "game" cpu limit is missing; set at most 1.5 times its request, or set templates: false in the rule if a LimitRange or webhook adds it'}]
      - {name: "the Pod's limit, with no request", workloads: [BatchSandbox], set: {$podLevel.limits.cpu: 1}, expect: allow}
      - {name: an old violator gets a new image in place, old: {set: {$game.resources: {requests: {cpu: 1}, limits: {cpu: 2}}}}, set: {$game.image: example.com/game:2}, expect: allow}
      - name: but no larger limit
        features: [inPlaceResize]
        old: {set: {$game.resources: {requests: {cpu: 1}, limits: {cpu: 2}}}}
        subresource: resize
        set: {$limits.cpu: 3}
        expect: deny
        violations: [{validation: limit-ratio, message: 'ratio: container "game" cpu limit 3 exceeds 1.5 times its request of 1'}]

  - name: tiers by pattern and label
    from: bare
    set: {$limits.memory: 1Gi}
    values:
      tiers: {gold: null, vacant: null, canary: {namespaces: ["*-canary"]}, preview: {namespaces: ["pr-*"]}, silver: {namespaceLabels: {example.com/tier: silver}}}
      tenants: {gold-a: null, listed: {tier: canary}, pr-listed: {tier: canary}}
      rules: {game: null, cap: null, tiny: null, named: null, whole: null, devices: null, everywhere: null, tiered: null, nobody: null, ratio: null, warned: null, audited: null, enforced: null,
        previews: {policy: worker-bounds, match: {tiers: [preview], namespaces: ["*-demo"]}, exempt: {namespaces: ["pr-infra-*"]}, params: *small},
        silver: {policy: worker-bounds, match: {tiers: [silver]}, params: *small, help: "see https://example.com/limits"}}
    cases:
      - name: by pattern
        namespace: pr-1
        expect: deny
        violations: [{validation: limit-max, message: 'previews: container "game" memory limit 1Gi exceeds 512Mi'}]
      - name: by the rule's own pattern
        namespace: a-demo
        expect: deny
        violations: [{validation: limit-max, message: 'previews: container "game" memory limit 1Gi exceeds 512Mi'}]
      - name: by both, once
        namespace: pr-demo
        expect: deny
        violations: [{validation: limit-max, message: 'previews: container "game" memory limit 1Gi exceeds 512Mi'}]
      - {name: not one that only holds it, namespace: a-pr-1, expect: allow}
      - {name: an exempt pattern, namespace: pr-infra-1, expect: allow}
      - {name: the first tier by name wins, namespace: pr-canary, expect: allow}
      - {name: a tenant wins over a pattern, namespace: pr-listed, expect: allow}
      - name: by label, with help
        namespace: by-label
        expect: deny
        violations: [{validation: limit-max, message: 'silver: container "game" memory limit 1Gi exceeds 512Mi; see https://example.com/limits'}]
      - {name: another value, namespace: other-label, expect: allow}
      - name: a pattern wins over labels
        namespace: pr-labelled
        expect: deny
        violations: [{validation: limit-max, message: 'previews: container "game" memory limit 1Gi exceeds 512Mi'}]
      - {name: a tenant wins over labels, namespace: listed, expect: allow}

  - name: exceptions
    from: bare
    namespace: excepted
    values:
      tiers: {gold: null, vacant: null, silver: {namespaceLabels: {example.com/tier: silver}}}
      tenants: {gold-a: null}
      rules: {game: null, cap: null, tiny: null, named: null, whole: null, devices: null, everywhere: null, tiered: null, nobody: null, ratio: null, warned: null, audited: null, enforced: null,
        small: {policy: worker-bounds, match: {namespaces: [excepted, "except-*", by-label, other-label], kinds: [*sandbox]}, params: {limits: {max: {memory: 512Mi}}, requests: {max: {cpu: 1}}}}}
      exceptions:
        legacy: {rules: [small], namespaces: [excepted], names: [other, legacy], reason: too large}
        acme: {rules: [small], namespaces: [excepted], labels: {acme: "true", tier: old}, reason: bought}
        proxy: {rules: [small], namespaces: [excepted], containers: [proxy], reason: injected}
        busy: {rules: [small], namespaces: [except-cpu], validations: [request-max], reason: busy}
        trials: {rules: [small], namespaces: ["except-trial-*"], reason: short-lived}
        ended: {rules: [small], namespaces: [except-ended], until: 2020-03-01, reason: was moving}
        running: {rules: [small], namespaces: [except-running], until: 2200-03-01, reason: is moving}
        worlds: {rules: [small], namespaces: [except-worlds], params: {limits: {max: {memory: 2Gi}}}, reason: one shard each}
        small-world: {rules: [small], namespaces: [except-worlds, except-both], names: [free], reason: a waiver wins}
        sidecar: {rules: [small], namespaces: [except-sidecar], containers: [proxy], params: {limits: {max: {memory: 2Gi}}}, reason: injected}
        named-pilot: {rules: [small], namespaces: [except-pilot], names: [server], action: warn, reason: not announced}
        long: {rules: [small], namespaces: [except-long], names: [a-fleet-with-a-name-of-fifty-two-characters-in-total, xa-fleet-with-a-name-of-fifty-two-characters-in-total-or-more], reason: cut short}
        short: {rules: [small], namespaces: [except-long], names: [short], reason: not cut}
        cpu: {rules: [small], namespaces: [except-both], params: {requests: {max: {cpu: 4}}}, reason: busy}
        memory: {rules: [small], namespaces: [except-both], names: [server], params: {limits: {max: {memory: 2Gi}}}, until: 2200-03-01, reason: large}
        tight: {rules: [small], namespaces: [except-tight], params: {limits: {max: {memory: 2Gi}}, requests: {max: {cpu: 100m}}}, reason: a trade}
        half: {rules: [small], namespaces: [except-half], validations: [limit-max], params: {limits: {max: {memory: 2Gi}}}, reason: large}
        pilot: {rules: [small], tiers: [silver], action: warn, reason: not announced}
    cases:
      - {name: a workload by name, workloads: all, set: {$limits.memory: 1Gi, metadata.name: legacy}, expect: allow}
      - name: not a longer name
        workloads: [Pod, Deployment]
        set: {$limits.memory: 1Gi, metadata.name: legacy-miner}
        expect: deny
        violations: [{validation: limit-max, message: 'small: container "game" memory limit 1Gi exceeds 512Mi'}]
      - name: nor in another namespace
        namespace: except-other
        set: {$limits.memory: 1Gi, metadata.name: legacy}
        expect: deny
        violations: [{validation: limit-max, message: 'small: container "game" memory limit 1Gi exceeds 512Mi'}]
      - {name: namespaces by pattern, namespace: except-trial-1, set: {$limits.memory: 1Gi}, expect: allow}
      - {name: its ReplicaSet, workloads: [ReplicaSet], set: {$limits.memory: 1Gi, metadata.ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: legacy, uid: "1", controller: true}]}, expect: allow}
      - {name: its ReplicaSet's Pod, set: {$limits.memory: 1Gi, metadata.ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: legacy-abc, uid: "1", controller: true}], metadata.labels.pod-template-hash: abc}, expect: allow}
      - {name: the same without the label, set: {$limits.memory: 1Gi, metadata.ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: legacy-7d9c5b6f4, uid: "1", controller: true}]}, expect: allow}
      - {name: a CronJob's Pod, set: {$limits.memory: 1Gi, metadata.ownerReferences: [{apiVersion: batch/v1, kind: Job, name: legacy-29000000, uid: "1", controller: true}]}, expect: allow}
      - {name: a Fleet's Pod, set: {$limits.memory: 1Gi, metadata.ownerReferences: [{apiVersion: agones.dev/v1, kind: GameServer, name: legacy-x7k2p-b9zqw, uid: "1", controller: true}]}, expect: allow}
      - {name: a CronJob's Job, workloads: [Job], set: {$limits.memory: 1Gi, metadata.name: legacy-29000000, metadata.ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: legacy, uid: "1", controller: true}]}, expect: allow}
      - name: not one started by hand, whose Pods would be refused
        workloads: [Job]
        set: {$limits.memory: 1Gi, metadata.name: legacy-manual, metadata.ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: legacy, uid: "1", controller: true}]}
        expect: deny
        violations: [{validation: limit-max, message: 'small: container "game" memory limit 1Gi exceeds 512Mi'}]
      - name: names that are cut at 58 characters
        namespace: except-long
        set: {$limits.memory: 1Gi}
        cases:
          - {name: in a suffix, set: {metadata.ownerReferences: [{apiVersion: agones.dev/v1, kind: GameServer, name: a-fleet-with-a-name-of-fifty-two-characters-in-total-x7k2pb9zqw, uid: "1", controller: true}]}, expect: allow}
          - {name: in the workload's own name, set: {metadata.ownerReferences: [{apiVersion: agones.dev/v1, kind: GameServer, name: xa-fleet-with-a-name-of-fifty-two-characters-in-total-or-mb9zqw, uid: "1", controller: true}]}, expect: allow}
          - name: not another workload's that starts alike
            set: {metadata.ownerReferences: [{apiVersion: agones.dev/v1, kind: GameServer, name: a-fleet-with-a-name-of-fifty-two-characters-in-total-minerb9zqw, uid: "1", controller: true}]}
            expect: deny
            violations: [{validation: limit-max, message: 'small: container "game" memory limit 1Gi exceeds 512Mi'}]
          - name: nor a Pod that nothing controls
            expect: deny
            violations: [{validation: limit-max, message: 'small: container "game" memory limit 1Gi exceeds 512Mi'}]
      - name: not another ReplicaSet's Pod
        set: {$limits.memory: 1Gi, metadata.ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: legacy-miner, uid: "1", controller: true}], metadata.labels.pod-template-hash: mine}
        expect: deny
        violations: [{validation: limit-max, message: 'small: container "game" memory limit 1Gi exceeds 512Mi'}]
      - name: nor another kind's with such a label
        set: {$limits.memory: 1Gi, metadata.ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: legacy-abc, uid: "1", controller: true}], metadata.labels.pod-template-hash: abc}
        expect: deny
        violations: [{validation: limit-max, message: 'small: container "game" memory limit 1Gi exceeds 512Mi'}]
      - name: nor one that is only owned
        set: {$limits.memory: 1Gi, metadata.ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: legacy, uid: "1", controller: false}]}
        expect: deny
        violations: [{validation: limit-max, message: 'small: container "game" memory limit 1Gi exceeds 512Mi'}]
      - {name: by labels, workloads: [Pod, Deployment], set: {$limits.memory: 1Gi, $pod.metadata.labels.acme: "true", $pod.metadata.labels.tier: old}, expect: allow}
      - name: not by one of two
        set: {$limits.memory: 1Gi, metadata.labels.acme: "true"}
        expect: deny
        violations: [{validation: limit-max, message: 'small: container "game" memory limit 1Gi exceeds 512Mi'}]
      - name: nor by labels that are a list
        workloads: [BatchSandbox]
        set: {$limits.memory: 1Gi, $pod.metadata.labels: [acme, tier]}
        expect: deny
        violations: [{validation: limit-max, message: 'small: container "game" memory limit 1Gi exceeds 512Mi'}]
      - {name: a container, set: {$limits.memory: 512Mi, $second: &proxy {name: proxy, image: a, resources: {limits: {memory: 1Gi}}}}, expect: allow}
      - name: not its neighbour
        set: {$limits.memory: 1Gi, $second: *proxy}
        expect: deny
        violations: [{validation: limit-max, message: 'small: container "game" memory limit 1Gi exceeds 512Mi'}]
      - {name: a validation, namespace: except-cpu, set: {$limits.memory: 512Mi, $requests.cpu: 2}, expect: allow}
      - name: not another
        namespace: except-cpu
        set: {$limits.memory: 1Gi}
        expect: deny
        violations: [{validation: limit-max, message: 'small: container "game" memory limit 1Gi exceeds 512Mi'}]
      - name: one that has ended
        namespace: except-ended
        workloads: [Pod, Deployment]
        set: {$limits.memory: 1Gi}
        expect: deny
        violations: [{validation: limit-max, message: 'small: container "game" memory limit 1Gi exceeds 512Mi; the exception "ended" ended at 2020-03-02T00:00:00Z'}]
      - {name: one that has not, namespace: except-running, workloads: [Pod, Deployment], set: {$limits.memory: 1Gi}, expect: allow}
      - name: no client can backdate a Pod
        namespace: except-ended
        set: {$limits.memory: 1Gi, metadata.creationTimestamp: "2020-01-01T00:00:00Z"}
        expect: deny
        violations: [{validation: limit-max, message: 'small: container "game" memory limit 1Gi exceeds 512Mi; the exception "ended" ended at 2020-03-02T00:00:00Z'}]
      - {name: a template's update has a time, namespace: except-running, workloads: [Deployment], old: {}, set: {$limits.memory: 1Gi}, expect: allow}
      - name: after the end too
        namespace: except-ended
        workloads: [Deployment]
        old: {}
        set: {$limits.memory: 1Gi}
        expect: deny
        violations: [{validation: limit-max, message: 'small: container "game" memory limit 1Gi exceeds 512Mi; the exception "ended" ended at 2020-03-02T00:00:00Z'}]
      - name: a Pod's update has none
        namespace: except-running
        offline: the API server refuses it
        old: {}
        set: {$limits.memory: 1Gi}
        expect: deny
        violations: [{validation: limit-max, message: 'small: container "game" memory limit 1Gi exceeds 512Mi'}]
      - name: nor has its resize
        namespace: except-running
        features: [inPlaceResize]
        old: {set: {$limits.memory: 512Mi, $requests.memory: 1Mi}}
        subresource: resize
        set: {$limits.memory: 1Gi}
        expect: deny
        violations: [{validation: limit-max, message: 'small: container "game" memory limit 1Gi exceeds 512Mi'}]
      - name: whose refusal therefore mentions no end
        namespace: except-ended
        features: [inPlaceResize]
        old: {set: {$limits.memory: 512Mi, $requests.memory: 1Mi}}
        subresource: resize
        set: {$limits.memory: 1Gi}
        expect: deny
        violations: [{validation: limit-max, message: 'small: container "game" memory limit 1Gi exceeds 512Mi'}]
      - {name: afterwards the workload can stop, namespace: except-ended, workloads: [Deployment], old: {set: {$limits.memory: 1Gi}}, set: {spec.replicas: 0}, expect: allow}
      - {name: its last second, namespace: except-running, now: "2200-03-01T23:59:59Z", set: {$limits.memory: 1Gi}, expect: allow}
      - name: the next
        namespace: except-running
        now: "2200-03-02T00:00:00Z"
        set: {$limits.memory: 1Gi}
        expect: deny
        violations: [{validation: limit-max, message: 'small: container "game" memory limit 1Gi exceeds 512Mi; the exception "running" ended at 2200-03-02T00:00:00Z'}]
      - {name: other params, namespace: except-worlds, set: {$limits.memory: 2Gi}, expect: allow}
      - name: which bound too
        namespace: except-worlds
        set: {$limits.memory: 3Gi}
        expect: deny
        violations: [{validation: limit-max, message: 'small: container "game" memory limit 3Gi exceeds 2Gi'}]
      - name: merged over the rule's
        namespace: except-worlds
        set: {$limits.memory: 1Gi, $requests.cpu: 2}
        expect: deny
        violations: [{validation: request-max, message: 'small: container "game" cpu request 2 exceeds 1'}]
      - {name: tighter params refuse nothing that the rule admits, namespace: except-tight, set: {$limits.memory: 512Mi, $requests.cpu: 1}, expect: allow}
      - name: but hold together with the looser ones
        namespace: except-tight
        set: {$limits.memory: 1Gi, $requests.cpu: 1}
        expect: deny
        violations: [{validation: request-max, message: 'small: container "game" cpu request 1 exceeds 100m'}]
      - name: params for one validation leave the others to the rule
        namespace: except-half
        set: {$limits.memory: 1Gi, $requests.cpu: 2}
        expect: deny
        violations: [{validation: request-max, message: 'small: container "game" cpu request 2 exceeds 1'}]
      - name: two sets of params
        namespace: except-both
        cases:
          - {name: the first admits, set: {$limits.memory: 512Mi, $requests.cpu: 2}, expect: allow}
          - {name: the second admits, set: {$limits.memory: 1Gi}, expect: allow}
          - name: but only the workload that it names
            set: {$limits.memory: 1Gi, metadata.name: other}
            expect: deny
            violations: [{validation: limit-max, message: 'small: container "game" memory limit 1Gi exceeds 512Mi'}]
          - name: they are not mixed
            set: {$limits.memory: 1Gi, $requests.cpu: 2}
            expect: deny
            violations:
              - {validation: limit-max, message: 'small: container "game" memory limit 1Gi exceeds 512Mi'}
              - {validation: request-max, message: 'small: container "game" cpu request 2 exceeds 1'}
          - {name: a waiver wins over both, set: {$limits.memory: 3Gi, $requests.cpu: 8, metadata.name: free}, expect: allow}
      - {name: a waiver wins over them, namespace: except-worlds, set: {$limits.memory: 3Gi, metadata.name: free}, expect: allow}
      - {name: other params for a container, namespace: except-sidecar, set: {$limits.memory: 512Mi, $second: *proxy}, expect: allow}
      - name: not for its neighbour
        namespace: except-sidecar
        set: {$limits.memory: 3Gi, $second: *proxy}
        expect: deny
        violations: [{validation: limit-max, message: 'small: container "game" memory limit 3Gi exceeds 512Mi'}]
      - name: which bound it
        namespace: except-sidecar
        set: {$limits.memory: 512Mi, $second: {name: proxy, image: a, resources: {limits: {memory: 3Gi}}}}
        expect: deny
        violations: [{validation: limit-max, message: 'small: container "proxy" memory limit 3Gi exceeds 2Gi'}]
      - name: another action
        namespace: except-pilot
        set: {$limits.memory: 1Gi}
        expect: warn
        violations: [{validation: limit-max, message: 'small: container "game" memory limit 1Gi exceeds 512Mi'}]
      - name: not for others
        namespace: except-pilot
        set: {$limits.memory: 1Gi, metadata.name: other}
        expect: deny
        violations: [{validation: limit-max, message: 'small: container "game" memory limit 1Gi exceeds 512Mi'}]
      - name: in a labelled tier
        namespace: by-label
        set: {$limits.memory: 1Gi}
        expect: warn
        violations: [{validation: limit-max, message: 'small: container "game" memory limit 1Gi exceeds 512Mi'}]
      - name: not outside it
        namespace: other-label
        set: {$limits.memory: 1Gi}
        expect: deny
        violations: [{validation: limit-max, message: 'small: container "game" memory limit 1Gi exceeds 512Mi'}]

  - name: other projects' kinds
    values:
      workloads:
        - agones
        - opensandbox
        - argo-rollouts
        - kruise-game
        - {group: example.com, kind: Shard, resource: shards, podTemplate: [spec, game, template], replicas: [spec, replicas],
           rollsOn: [[spec, game]], stopped: {path: [spec, mode], value: Asleep}}
        - {group: example.com, kind: Realm, resource: realms, podTemplate: [spec, template], rollsOn: [[spec, template, spec, hostname]]}
      rules:
        arena: {policy: worker-bounds, match: {namespaces: [arena]}, params: {requests: {max: {cpu: 1}}, limits: {max: {memory: 8Gi}}}}
        titled: {policy: worker-bounds, match: {namespaces: [titled], labels: {title: x}}, params: {limits: {max: {memory: 8Gi}}}}
        servers:
          policy: worker-bounds
          match: {namespaces: [servers], labels: {agones.dev/role: gameserver}}
          params: {limits: {max: {memory: 8Gi}}}
    from:
      apiVersion: v1
      kind: Pod
      metadata: {name: arena, namespace: arena}
      spec:
        containers: [{name: game, image: "example.com/game:1", resources: {requests: {cpu: "0.5"}, limits: {memory: 16Gi}}}]
        volumes: [{name: scratch, emptyDir: {medium: Memory, sizeLimit: 0.5Gi}}]
    cases:
      - name: an existing Fleet
        workloads: [Fleet]
        old: {set: {spec.replicas: 10}}
        cases:
          - {name: is relabelled, set: {metadata.labels.state: draining}, expect: allow}
          - {name: cannot roll by its outer template, set: {spec.template.metadata.annotations.at: now}, expect: deny, violations: &big [{rule: arena, validation: limit-max, message: 'arena: container "game" memory limit 16Gi exceeds 8Gi'}]}
          - {name: cannot roll by its ports, set: {spec.template.spec.ports: [{name: g, containerPort: 1}]}, expect: deny, violations: *big}
          - {name: cannot roll by its Pods' annotations, set: {$pod.metadata.annotations.at: now}, expect: deny, violations: *big}
          - {name: cannot roll by its Pods' spec, set: {$pod.spec.hostname: other}, expect: deny, violations: *big}
          - {name: cannot roll by its image, set: {$pod.spec.containers.0.image: "example.com/game:2"}, expect: deny, violations: *big}
          - {name: cannot roll by a request, set: {$pod.spec.containers.0.resources.requests.cpu: 501m}, expect: deny, violations: *big}
          - {name: cannot roll by a new request, set: {$pod.spec.containers.0.resources.requests.memory: 1Gi}, expect: deny, violations: *big}
          - {name: cannot roll by losing a request, unset: [$pod.spec.containers.0.resources.requests.cpu], expect: deny, violations: *big}
          - {name: cannot roll by trading it for another, set: {$requests: {memory: "0.5"}}, expect: deny, violations: *big}
          - {name: cannot roll by a null for its requests, set: {$requests: null}, expect: deny, violations: *big}
          - {name: cannot roll by requests for a null, old: {set: {$requests: null}}, set: {$requests: {cpu: 1}}, expect: deny, violations: *big}
          - {name: cannot roll by a resource claim, set: {$game.resources.claims: [{name: gpu}]}, expect: deny, violations: *big}
          - name: cannot roll by resources that are text
            set: {$podLevel: some}
            expect: deny
            violations: [{validation: readable, message: 'arena: the Pod template is not well formed: each request and limit of the Pod must be a quantity, such as 500m or 2Gi'}]
          - {name: cannot roll by a volume's size, set: {$pod.spec.volumes.0.emptyDir.sizeLimit: 1Gi}, expect: deny, violations: *big}
          - {name: cannot roll by a size that is no quantity, set: {$scratch.emptyDir.sizeLimit: lots}, expect: deny, violations: *big}
          - {name: cannot roll by mending one, old: {set: {$scratch.emptyDir.sizeLimit: lots}}, set: {$scratch.emptyDir.sizeLimit: 1Gi}, expect: deny, violations: *big}
          - {name: cannot roll by a volume's type, set: {$scratch: {name: scratch, configMap: {name: maps}}}, expect: deny, violations: *big}
          - {name: cannot roll by a second type, set: {$scratch.configMap.name: maps}, expect: deny, violations: *big}
          - {name: cannot roll by losing a volume, unset: [$pod.spec.volumes], expect: deny, violations: *big}
          - name: scales down and is respelt
            set:
              spec.replicas: 5
              spec.template.metadata: {}
              spec.template.spec.health: {}
              $pod.spec.containers.0.resources.requests.cpu: 500m
              $pod.spec.containers.0.resources.limits.memory: 16384Mi
              $pod.spec.containers.0.env: []
              $pod.spec.volumes.0.emptyDir.sizeLimit: 512Mi
            expect: allow
          - {name: is respelt in a volume alone, set: {$scratch.emptyDir.sizeLimit: 512Mi}, expect: allow}
          - {name: is respelt beside a null, old: {set: {$requests: null}}, set: {$limits.memory: 16384Mi}, expect: allow}
          - name: is respelt in two containers
            old: {set: {$second: {name: chat, image: "example.com/chat:1", resources: {limits: {memory: 0.5Gi}}}}}
            set: {$requests.cpu: 500m, $second.resources.limits.memory: 512Mi}
            expect: allow
          - name: that uses a name twice
            cases:
              - {name: is respelt, old: {set: {$second: &twin {name: game, resources: {limits: {memory: 16Gi}}}}}, set: {$requests.cpu: 500m}, expect: allow}
              - {name: cannot roll by one container, old: {set: {$pod.spec.containers: [*twin, *twin]}}, set: {$second.image: a}, expect: deny, violations: *big}
              - name: cannot roll by one volume
                old: {set: {$pod.spec.volumes: [{name: tmp, emptyDir: {}}, {name: tmp, emptyDir: {}}]}}
                set: {$scratch.emptyDir.medium: Memory}
                expect: deny
                violations: *big
          - name: cannot roll while it is respelt
            set: {spec.template.metadata.annotations.at: now, $pod.spec.containers.0.resources.requests.cpu: 500m}
            expect: deny
            violations: *big
          - name: is written back by its controller
            user: system:serviceaccount:agones-system:agones-controller
            offline: the controller's service account does not exist
            cases:
              - {name: with fewer replicas, set: {spec.replicas: 5, $pod.spec.containers.0.stdin: false}, expect: allow}
              - {name: respelt as well, set: {$requests.cpu: 500m, $game.stdin: false}, expect: allow}
              - {name: with an annotation in its template, set: {spec.template.metadata.annotations.at: now}, expect: allow}
              - {name: but not with more, set: {spec.replicas: 11}, expect: deny, violations: *big}

      - name: labels that a controller gives
        workloads: [Fleet]
        cases:
          - {name: copied, namespace: titled, set: {spec.template.metadata.labels.title: x}, expect: deny, violations: [{rule: titled, validation: limit-max, message: 'titled: container "game" memory limit 16Gi exceeds 8Gi'}]}
          - {name: others copied, namespace: titled, set: {spec.template.metadata.labels.title: z}, expect: allow}
          - {name: a list copied, namespace: titled, set: {spec.template.metadata.labels: [title]}, expect: allow}
          - {name: added, namespace: servers, expect: deny, violations: [{rule: servers, validation: limit-max, message: 'servers: container "game" memory limit 16Gi exceeds 8Gi'}]}
          - {name: not added by another kind, namespace: servers, workloads: [Rollout], expect: allow}

      - name: an existing Rollout
        workloads: [Rollout]
        old: {set: {spec.replicas: 4}}
        cases:
          - {name: is paused, set: {spec.paused: true}, expect: allow}
          - {name: cannot evict its Pods, set: {spec.restartAt: "2030-01-01T00:00:00Z"}, expect: deny, violations: *big}
          - {name: nor clear the time of that, old: {set: {spec.restartAt: "2030-01-01T00:00:00Z"}}, unset: [spec.restartAt], expect: deny, violations: *big}

      - name: an existing GameServerSet of OpenKruise Game
        workloads: [GameServerSet]
        old: {set: {spec.replicas: 4}}
        cases:
          - {name: gives up a server, set: {spec.replicas: 3, spec.reserveGameServerIds: [1]}, expect: allow}
          - {name: changes its reclaim policy, set: {spec.gameServerTemplate.reclaimPolicy: Delete}, expect: allow}
          - {name: cannot roll by its network, set: {spec.network.networkType: Kubernetes-HostPort}, expect: deny, violations: *big}
          - {name: cannot roll by its template, set: {$pod.metadata.annotations.at: now}, expect: deny, violations: *big}

      - name: an existing ReplicaSet's template is relabelled
        workloads: [ReplicaSet]
        cases:
          - name: under a Rollout
            old: {set: {metadata.ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: web, uid: u, controller: true}]}}
            set: {$pod.metadata.labels.role: stable}
            expect: allow
          - {name: under nothing, old: {set: {spec.replicas: 1}}, set: {$pod.metadata.labels.role: stable}, expect: deny, violations: *big}

      - name: an existing Shard
        workloads: [Shard]
        old: {set: {spec.replicas: 2}}
        steps:
          - {name: changes outside rollsOn, set: {spec.motto: hello}, expect: allow}
          - {name: cannot change inside it, set: {spec.game.map: desert}, expect: deny, violations: *big}
          - {name: falls asleep with such a change, set: {spec.game.map: desert, spec.mode: Asleep}, expect: allow}
          - {name: cannot wake, set: {spec.mode: Awake}, expect: deny, violations: *big}

      - name: an existing Shard's template is changed
        workloads: [Shard]
        cases:
          - {name: under a Realm, old: {set: {metadata.ownerReferences: [&realm {apiVersion: example.com/v1, kind: Realm, name: north, uid: u, controller: true}]}}, set: {spec.game.map: desert}, expect: allow}
          - {name: under a kind that is not listed, old: {set: {metadata.ownerReferences: [{<<: *realm, kind: Operator}]}}, set: {spec.game.map: desert}, expect: deny, violations: *big}

      - name: an existing Realm
        workloads: [Realm]
        old: {}
        cases:
          - {name: changes its Pods' spec outside rollsOn, set: {$pod.spec.subdomain: realms}, expect: allow}
          - {name: cannot change it inside, set: {$pod.spec.hostname: other}, expect: deny, violations: *big}

      - name: a missing limit
        cases:
          - name: keeps a Shard from waking
            workloads: [Shard]
            old: {set: {spec.mode: Asleep}, unset: [$pod.spec.containers.0.resources.limits]}
            set: {spec.mode: Awake}
            expect: deny
            violations: &unlimited [{rule: arena, validation: limit-max, message: 'arena: container "game" memory limit is missing; set at most 8Gi, or set templates: false in the rule if a LimitRange or webhook adds it'}]
          - name: is refused in an update that rolls nothing
            workloads: [Realm]
            old: {set: {$pod.spec.containers.0.resources.limits.memory: 1Gi}}
            unset: [$pod.spec.containers.0.resources.limits]
            expect: deny
            violations: *unlimited

      - name: patches
        workloads: [BatchSandbox]
        old: {set: {$pod.spec.containers.0.resources.limits.memory: 1Gi}}
        cases:
          - {name: at the bound, set: {spec.shardPatches: [{spec: {containers: [{name: game, resources: {limits: {memory: 8Gi}}}]}}]}, expect: allow}
          - {name: of other fields, set: {spec.shardPatches: [{metadata: {}}, {spec: {containers: [{name: game, args: [a]}]}}]}, expect: allow}
          - {name: of a limit above the template's request, set: {spec.shardPatches: [{spec: {containers: [{name: game, resources: {limits: {cpu: 4}}}]}}]}, expect: allow}
          - name: above the bound
            set: {spec.shardPatches: [{}, {spec: {containers: [{name: game, resources: {limits: {memory: 64Gi}}}]}}]}
            expect: deny
            violations: [{validation: limit-max, message: 'arena: container "game" memory limit 64Gi exceeds 8Gi'}]
          - name: beside a container that names a base of its own
            set:
              spec.shardPatches: [{spec: {containers: [{name: game}]}}]
              $pod.spec.initContainers: [{name: fetch, image: "example.com/fetch:1", base: {resources: {limits: {memory: 1Gi}}}}]
            expect: deny
            violations: [{rule: arena, validation: limit-max, message: 'arena: container "fetch" memory limit is missing; set at most 8Gi, or set templates: false in the rule if a LimitRange or webhook adds it'}]
          - name: that add a container with no limit
            set: {spec.shardPatches: [{spec: {containers: [{name: game}], initContainers: [{name: fetch, image: "example.com/fetch:1"}]}}]}
            expect: deny
            violations: [{rule: arena, validation: limit-max, message: 'arena: container "fetch" memory limit is missing; set at most 8Gi, or set templates: false in the rule if a LimitRange or webhook adds it'}]

equivalentMutants:
  - mutant: 'lib/namedExceptions: !("names" in params.rule.exceptionKeys) => false'
    reason: &shortens the test only leaves out of a VAP what its rule does not use
  - {mutant: 'lib/labelledExceptions: !("labels" in params.rule.exceptionKeys) => false', reason: *shortens}
  - {mutant: 'lib/exceptions: !("ends" in params.rule.exceptionKeys) => false', reason: *shortens}
  - {mutant: 'lib/isExcused(): size(params.rule.exceptions) > 0 => true', reason: *shortens}
  - {mutant: 'lib/isExcused(): size(params.rule.exceptions) > 0 => > to >=', reason: *shortens}
  - {mutant: 'lib/isExemptUser(): size(params.rule.exemptUsers) > 0 => true', reason: *shortens}
  - {mutant: 'lib/isExemptUser(): size(params.rule.exemptUsers) > 0 => > to >=', reason: *shortens}
  - {mutant: 'lib/isInExemptGroup(): size(params.rule.exemptGroups) > 0 => true', reason: *shortens}
  - {mutant: 'lib/isInExemptGroup(): size(params.rule.exemptGroups) > 0 => > to >=', reason: *shortens}
  - mutant: 'lib/keepsPods: podTemplate != null => true'
    reason: of the shipped policies only tenant-quota judges what grows without a template, and it refuses that growth either way
  - mutant: 'lib/hasClock: request.?subResource.orValue("") == "" => true'
    reason: no shipped policy judges a subresource that is created, or one that has a Pod template
  - mutant: 'lib/hasClock: request.operation == "UPDATE" => true'
    reason: no shipped policy judges a DELETE or a CONNECT
  - mutant: 'lib/excused: e.when.exists(w, w in params.rule.passing) => exists to all'
    reason: the chart puts one text in the list
  - {mutant: 'lib/containersWithPatches: !isCustom() => false', reason: *shortens}
  - {mutant: 'lib/containersWithPatches: size(podPatches) == 0 => false', reason: *shortens}
  - {mutant: 'lib/containersWithPatches: !isCustom() || size(podPatches) == 0 => false', reason: *shortens}
  - {mutant: 'lib/containersWithPatches: !isCustom() || size(podPatches) == 0 => || to &&', reason: *shortens}
  - {mutant: 'lib/baseOf(): isCustom() => true', reason: *shortens}
