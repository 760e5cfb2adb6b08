values:
  tiers:
    standard:
      quota: {requests.cpu: "12", requests.memory: 24Gi, limits.memory: 32Gi, pods: 24, persistentvolumeclaims: 12, requests.storage: 200Gi}
    # The other names that a quota has for its resources.
    special:
      quota:
        cpu: "2"
        memory: 2G
        ephemeral-storage: 1Ti
        limits.cpu: "4"
        hugepages-2Mi: 64Mi
        requests.example.com/gpu: 4
        count/pods: 8
        count/persistentvolumeclaims: 6
        fast.storageclass.storage.k8s.io/requests.storage: 20Gi
        fast.storageclass.storage.k8s.io/persistentvolumeclaims: 4
        claims.storageclass.storage.k8s.io/requests.storage: 10Gi
        requests.limits.example.com/slots: 1
        services: 0
    trial:
      quota: {pods: 2}
    simple:
      quota: {requests.cpu: "12"}
    unguarded:
      quota: {pods: 100, requests.cpu: "100"}
    small:
      quota: {pods: 4, requests.cpu: "2"}
  tenants:
    team-a: {tier: standard}
    team-b: {tier: standard, quota: {pods: 48, limits.cpu: "6"}}
    team-c: {tier: standard}
    frozen: {tier: standard, quota: {pods: 0}}
    plain: {tier: simple}
    lab: {tier: special}
    trial: {tier: trial}
    free: {tier: unguarded}
    solo: {tier: small}
    closed: {tier: small, quota: {pods: 0}}
  rules:
    budget:
      policy: tenant-quota
      match:
        tiers: [standard, special, simple]
        kinds:
          - &sandbox {group: sandbox.opensandbox.io, kind: BatchSandbox, resource: batchsandboxes, podTemplate: [spec, template], replicas: [spec, replicas]}
          - &fleet {group: example.com, kind: Fleet, resource: fleets, podTemplate: [spec, template], replicas: [spec, replicas]}
          - &realm {group: example.com, kind: Realm, resource: realms, podTemplate: [spec, template]}
          - &scale {group: example.com, kind: Scale, resource: scales, podTemplate: [spec, template]}
      # The cases about sums state only the values that they need.
      params: {templates: false}
      exempt: {users: [oncall], groups: [operators], namespaces: [team-c]}
    labelled:
      policy: tenant-quota
      match: {tiers: [trial], labels: {app: game}}
    built-in:
      policy: tenant-quota
      match: {tiers: [small]}

kinds:
  - {group: sandbox.opensandbox.io, version: v1alpha1, kind: Pool, podTemplate: [spec, template]}
  - {<<: *sandbox, version: v1alpha1}
  - {<<: *fleet, version: v1, clusterScoped: true}
  - {<<: *realm, version: v1}
  - {<<: *scale, version: v1}
  - {group: example.com, version: v1, kind: StatefulSet}

namespaces:
  by-label: {example.com/tier: silver}

objects:
  server:
    apiVersion: v1
    kind: Pod
    metadata: {name: server, namespace: team-a, labels: {app: game}}
    spec:
      containers:
        - name: game
          image: example.com/game:1
          resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 256Mi}}

paths:
  game: $pod.spec.containers.0
  requests: $pod.spec.containers.0.resources.requests
  limits: $pod.spec.containers.0.resources.limits
  second: $pod.spec.containers.1
  init: $pod.spec.initContainers.0
  podLevel: $pod.spec.resources
  claim: spec.volumeClaimTemplates.0

cases:
  - name: one Pod's request
    workloads: [all, BatchSandbox]
    cases:
      - {name: below the quota, set: {$requests.cpu: 11999m}, expect: allow}
      - {name: at the quota, set: {$requests.cpu: 12}, expect: allow}
      - name: above the quota
        set: {$requests.cpu: 12001m}
        expect: deny
        violations: &podOver [{validation: compute, message: 'budget: 1 Pod needs 12001m of requests.cpu, which exceeds the quota of 12'}]

  - name: a Pod above the quota
    set: {$requests.cpu: "1"}
    cases:
      - name: by its second container
        set: {$second: {name: chat, image: example.com/chat:1, resources: {requests: {cpu: 11001m}, limits: {memory: 1Gi}}}}
        expect: deny
        violations: *podOver
      - name: by three small containers
        set:
          $requests.cpu: 4001m
          $second: &third {name: chat, image: example.com/chat:1, resources: {requests: {cpu: 4000m}, limits: {memory: 1Gi}}}
          $pod.spec.containers.2: {<<: *third, name: logs}
        expect: deny
        violations: *podOver
      - name: by an init container
        set: {$init: {name: setup, image: example.com/setup:1, resources: {requests: {cpu: 12001m}, limits: {memory: 1Gi}}}}
        expect: deny
        violations: *podOver
      - {name: by a limit that stands in, unset: [$requests.cpu], set: {$limits.cpu: 12001m}, expect: deny, violations: *podOver}
      - {name: by a Pod-level request, features: [podLevelResources], set: {$podLevel.requests.cpu: 12001m}, expect: deny, violations: *podOver}
      - {name: by overhead, offline: only a RuntimeClass can set overhead, set: {spec.overhead.cpu: 11001m}, expect: deny, violations: *podOver}
      - {name: where that is the only quota, namespace: plain, set: {$requests.cpu: 12001m}, expect: deny, violations: *podOver}
      - name: by its limit
        set: {$limits.memory: 33Gi}
        expect: deny
        violations: [{validation: compute, message: 'budget: 1 Pod needs 33Gi of limits.memory, which exceeds the quota of 32Gi'}]
      - name: by a number
        set: {$requests.cpu: 13}
        expect: deny
        violations: [{validation: compute, message: 'budget: 1 Pod needs 13 of requests.cpu, which exceeds the quota of 12'}]
      - name: under a key with no side
        namespace: lab
        cases:
          - name: cpu
            set: {$requests.cpu: "3"}
            expect: deny
            violations: [{validation: compute, message: 'budget: 1 Pod needs 3 of cpu, which exceeds the quota of 2'}]
          - name: huge pages
            set: {$limits.hugepages-2Mi: 66Mi}
            expect: deny
            violations: [{validation: compute, message: 'budget: 1 Pod needs 66Mi of hugepages-2Mi, which exceeds the quota of 64Mi'}]
          - name: a resource whose name starts like a side
            set: {$limits."limits.example.com/slots": "2"}
            expect: deny
            violations: [{validation: compute, message: 'budget: 1 Pod needs 2 of requests.limits.example.com/slots, which exceeds the quota of 1'}]

  - name: replicas times the Pod
    workloads: [replicated, BatchSandbox]
    set: {spec.replicas: 4}
    cases:
      - {name: request below, set: {$requests.cpu: 2999m}, expect: allow}
      - {name: request at, set: {$requests.cpu: 3}, expect: allow}
      - name: request above
        set: {$requests.cpu: 3001m}
        expect: deny
        violations: &fourOver [{validation: compute, message: 'budget: 4 replicas need 12004m of requests.cpu, which exceeds the quota of 12'}]
      - {name: limit below, set: {$limits.memory: 8191Mi}, expect: allow}
      - {name: limit at, set: {$limits.memory: 8Gi}, expect: allow}
      - name: limit above
        set: {$limits.memory: 8193Mi}
        expect: deny
        violations: &limitsOver [{validation: compute, message: 'budget: 4 replicas need 32772Mi of limits.memory, which exceeds the quota of 32Gi'}]
      - {name: no replicas need nothing, set: {spec.replicas: 0, $requests.cpu: 100}, expect: allow}
      - {name: replicas left out are one, unset: [spec.replicas], set: {$requests.cpu: 12001m}, expect: deny, violations: *podOver}

  - name: the Pod count
    workloads: [replicated, BatchSandbox]
    cases:
      - {name: below, set: {spec.replicas: 23}, expect: allow}
      - {name: at, set: {spec.replicas: 24}, expect: allow}
      - name: above
        set: {spec.replicas: 25}
        expect: deny
        violations: &tooMany [{validation: pods, message: 'budget: 25 replicas exceed the pods quota of 24'}]
      - name: on scale
        workloads: replicated
        old: {}
        steps:
          - {name: to the quota, subresource: scale, set: {spec.replicas: 24}, expect: allow}
          - {name: past it, subresource: scale, set: {spec.replicas: 25}, expect: deny, violations: *tooMany}
          - {name: to zero, subresource: scale, set: {spec.replicas: 0}, expect: allow}
          - {name: from zero past it, subresource: scale, set: {spec.replicas: 25}, expect: deny, violations: *tooMany}
      - name: on a custom kind's scale
        workloads: [BatchSandbox]
        old: {}
        steps:
          - {name: to the quota, subresource: scale, set: {spec.replicas: 24}, expect: allow}
          - {name: past it, subresource: scale, set: {spec.replicas: 25}, webhook: widened, expect: deny, violations: *tooMany}
      - name: a quota of none
        namespace: frozen
        workloads: all
        expect: deny
        violations: [{validation: pods, message: 'budget: 1 Pod exceeds the pods quota of 0'}]
      - {name: a quota of none takes no replicas, namespace: frozen, workloads: [Deployment], set: {spec.replicas: 0}, expect: allow}
      - name: nor one on a scale from zero
        namespace: frozen
        workloads: [Deployment]
        old: {set: {spec.replicas: 0}}
        subresource: scale
        set: {spec.replicas: 1}
        expect: deny
        violations: [{validation: pods, message: 'budget: 1 Pod exceeds the pods quota of 0'}]

  # Such a rule has a shorter VAP, in which each tenant's quota is written out.
  - name: with only built-in kinds and one tier
    namespace: solo
    workloads: [Deployment]
    cases:
      - {name: at the quota, set: {spec.replicas: 4, $requests.cpu: 500m}, expect: allow}
      - name: a Pod above it
        workloads: [Pod, Job, Deployment]
        set: {$requests.cpu: 2001m}
        expect: deny
        violations: [{validation: compute, message: 'built-in: 1 Pod needs 2001m of requests.cpu, which exceeds the quota of 2'}]
      - name: a template with no resources
        unset: [$game.resources]
        expect: deny
        violations:
          - validation: required-values
            message: 'built-in: container "game" has no requests.cpu, which the quota requires; set it, or set templates: false in the rule if a LimitRange or webhook adds it'
      - name: more than can be counted, even with no replicas
        set: {spec.replicas: 0, $requests.cpu: 7E}
        expect: deny
        violations: [{rule: built-in, validation: required-values, error: true}]
      - name: a tenant's own quota of none
        namespace: closed
        old: {set: {spec.replicas: 2}}
        steps:
          - {name: takes a scale to zero, subresource: scale, set: {spec.replicas: 0}, expect: allow}
          - {name: but not back, subresource: scale, set: {spec.replicas: 1}, expect: deny, violations: [{validation: pods, message: 'built-in: 1 Pod exceeds the pods quota of 0'}]}

  - name: the effective demand
    workloads: [Deployment]
    set: {spec.replicas: 4}
    cases:
      - name: containers add up
        set: {$requests.cpu: 2, $second: {name: chat, image: example.com/chat:1, resources: {requests: {cpu: 1001m}}}}
        expect: deny
        violations: *fourOver
      - {name: a limit stands in for a missing request, unset: [$requests.cpu], set: {$limits.cpu: 3001m}, expect: deny, violations: *fourOver}
      - {name: a limit beside a request does not, set: {$limits.cpu: 64}, expect: allow}
      - {name: a request of zero is a request, set: {$requests.cpu: 0, $limits.cpu: 64}, expect: allow}
      - {name: a request does not stand in for a limit, namespace: team-b, set: {$requests.cpu: 3}, expect: allow}
      - {name: nothing stated could fit, unset: [$game.resources], expect: allow}
      - name: with an init container
        set: {$requests.cpu: 3, $init: {name: setup, image: example.com/setup:1, resources: {requests: {cpu: 3}}}}
        cases:
          - {name: it is not added, expect: allow}
          - {name: it counts by itself, set: {$init.resources.requests.cpu: 3001m}, expect: deny, violations: *fourOver}
          - {name: its limit too, set: {$init.resources: {requests: {memory: 1Gi}, limits: {memory: 8193Mi}}}, expect: deny, violations: *limitsOver}
      - name: with a sidecar
        features: [sidecarContainers]
        set:
          $requests.cpu: 1
          $init: &sidecar {name: proxy, image: example.com/proxy:1, restartPolicy: Always, resources: {requests: {cpu: 2}}}
        cases:
          - {name: at the quota, expect: allow}
          - {name: it is added to the apps, set: {$requests.cpu: 1001m}, expect: deny, violations: *fourOver}
          - name: and to a later init container
            set: {$pod.spec.initContainers.1: &later {name: setup, image: example.com/setup:1, resources: {requests: {cpu: 1001m}}}}
            expect: deny
            violations: *fourOver
          - {name: but not to an earlier one, set: {$pod.spec.initContainers: [*later, *sidecar]}, expect: allow}
      - name: with Pod-level values
        features: [podLevelResources]
        cases:
          - {name: at the quota, set: {$podLevel: {requests: {cpu: 3}, limits: {memory: 8Gi}}}, expect: allow}
          - {name: the request overrides, set: {$podLevel.requests.cpu: 3001m}, expect: deny, violations: *fourOver}
          - {name: the limit overrides, set: {$podLevel.limits.memory: 8193Mi}, expect: deny, violations: *limitsOver}
          - {name: a limit that equals its container's, set: {$limits.memory: 8193Mi, $podLevel.limits.memory: 8193Mi}, expect: deny, violations: *limitsOver}
          - name: a limit below its containers' sum could fit
            set:
              $limits.memory: 8Gi
              $second: {name: chat, image: example.com/chat:1, resources: {requests: {memory: 1Gi}, limits: {memory: 8Gi}}}
              $podLevel.limits.memory: 8Gi
            expect: allow
          - {name: the limit is no request where a container has one, set: {$podLevel.limits.cpu: 64}, expect: allow}
          - {name: the limit is the request where none has, unset: [$requests.cpu], set: {$podLevel.limits.cpu: 3001m}, expect: deny, violations: *fourOver}
          - name: a request below its containers' sum lowers nothing
            workloads: [BatchSandbox]
            set: {$requests.cpu: 3001m, $podLevel.requests.cpu: 1m}
            expect: deny
            violations: *fourOver
      - name: with overhead
        workloads: [BatchSandbox]
        cases:
          - {name: on the request, set: {$requests.cpu: 3, $pod.spec.overhead.cpu: 1m}, expect: deny, violations: *fourOver}
          - {name: on the limit, set: {$limits.memory: 8Gi, $pod.spec.overhead.memory: 1Mi}, expect: deny, violations: *limitsOver}
          - {name: on a Pod-level limit, set: {$podLevel.limits.memory: 8Gi, $pod.spec.overhead.memory: 1Mi}, expect: deny, violations: *limitsOver}
          - {name: not where there is no limit, namespace: team-b, set: {$pod.spec.overhead.cpu: 2}, expect: allow}

  - name: spellings
    workloads: [Deployment]
    set: {spec.replicas: 16}
    cases:
      - {name: 1.5Gi at the quota, set: {$requests.memory: 1.5Gi, $limits.memory: 2Gi}, expect: allow}
      - {name: .5Gi and 129e6, set: {$requests.memory: "129e6", $limits.memory: .5Gi}, expect: allow}
      - {name: a fraction as a number, set: {$requests.cpu: 0.75}, expect: allow}
      - {name: 100u, set: {$requests.cpu: 100u}, expect: allow}
      - name: one byte over, each
        set: {$requests.memory: 1610612737, $limits.memory: 2Gi}
        expect: deny
        violations: [{validation: compute, message: 'budget: 16 replicas need 25769803792 of requests.memory, which exceeds the quota of 24Gi'}]
      - name: a plus sign and a trailing point
        set: {$requests.cpu: "+1."}
        expect: deny
        violations: [{validation: compute, message: 'budget: 16 replicas need 16 of requests.cpu, which exceeds the quota of 12'}]
      - name: 40000m
        set: {$requests.cpu: 40000m}
        expect: deny
        violations: [{validation: compute, message: 'budget: 16 replicas need 640 of requests.cpu, which exceeds the quota of 12'}]
      - name: in Gi
        set: {$limits.memory: 2.5Gi}
        expect: deny
        violations: [{validation: compute, message: 'budget: 16 replicas need 40Gi of limits.memory, which exceeds the quota of 32Gi'}]
      - name: as much as a float holds exactly
        set: {$limits.memory: "70000000000001"}
        expect: deny
        violations: [{validation: compute, message: 'budget: 16 replicas need 1120000000000016 of limits.memory, which exceeds the quota of 32Gi'}]
      - name: a product past int64
        set: {$limits.memory: 1Pi}
        expect: deny
        violations: &vast [{rule: budget, validation: compute, error: true}]
      - {name: a value past int64, set: {$limits.memory: 7Ei}, expect: deny, violations: *vast}
      - name: finer than a thousandth, which only a custom kind can be
        workloads: [BatchSandbox]
        cases:
          - {name: a half is dropped, set: {$requests.cpu: 750500u}, expect: allow}
          - {name: also by itself, set: {$requests.cpu: 750m, $pod.spec.overhead.cpu: 500u}, expect: allow}
          - name: more is rounded up
            set: {$requests.cpu: 750501u}
            expect: deny
            violations: [{validation: compute, message: 'budget: 16 replicas need 12016m of requests.cpu, which exceeds the quota of 12'}]

  - name: other quota keys
    namespace: lab
    workloads: [Deployment]
    set: {spec.replicas: 2}
    cases:
      - name: all at their quotas
        set:
          $requests: {cpu: 1, memory: 1G, ephemeral-storage: 512Gi}
          $limits: {cpu: 2, hugepages-2Mi: 32Mi, example.com/gpu: 2}
        expect: allow
      - name: cpu
        set: {$requests.cpu: 1001m}
        expect: deny
        violations: [{validation: compute, message: 'budget: 2 replicas need 2002m of cpu, which exceeds the quota of 2'}]
      - name: memory in M
        set: {$game.resources: {requests: {memory: 1001M}}}
        expect: deny
        violations: [{validation: compute, message: 'budget: 2 replicas need 2002M of memory, which exceeds the quota of 2G'}]
      - name: memory in Gi is given without binary units, as the quota is
        set: {$game.resources: {requests: {memory: 1Gi}}}
        expect: deny
        violations: [{validation: compute, message: 'budget: 2 replicas need 2147483648 of memory, which exceeds the quota of 2G'}]
      - name: ephemeral-storage
        set: {$requests.ephemeral-storage: 1Ti}
        expect: deny
        violations: [{validation: compute, message: 'budget: 2 replicas need 2048Gi of ephemeral-storage, which exceeds the quota of 1Ti'}]
      - name: limits.cpu
        set: {$limits.cpu: 2001m}
        expect: deny
        violations: [{validation: compute, message: 'budget: 2 replicas need 4002m of limits.cpu, which exceeds the quota of 4'}]
      - name: huge pages
        set: {$limits.hugepages-2Mi: 34Mi}
        expect: deny
        violations: [{validation: compute, message: 'budget: 2 replicas need 68Mi of hugepages-2Mi, which exceeds the quota of 64Mi'}]
      - name: GPUs
        set: {$limits."example.com/gpu": 3}
        expect: deny
        violations: [{validation: compute, message: 'budget: 2 replicas need 6 of requests.example.com/gpu, which exceeds the quota of 4'}]
      - name: a resource whose name starts like a side
        set: {$limits."limits.example.com/slots": 1}
        expect: deny
        violations: [{validation: compute, message: 'budget: 2 replicas need 2 of requests.limits.example.com/slots, which exceeds the quota of 1'}]
      - name: count/pods
        set: {spec.replicas: 9}
        expect: deny
        violations: [{validation: pods, message: 'budget: 9 replicas exceed the count/pods quota of 8'}]
      - name: a resource claim is not counted
        features: [dynamicResourceAllocation]
        set: {$pod.spec.resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}], $game.resources.claims: [{name: gpu}]}
        expect: allow

  - name: claims
    workloads: [StatefulSet]
    set:
      spec.replicas: 4
      $claim: &claim {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
    cases:
      - {name: storage below, set: {$claim.spec.resources.requests.storage: 51199Mi}, expect: allow}
      - {name: storage at, set: {$claim.spec.resources.requests.storage: 50Gi}, expect: allow}
      - name: storage above
        set: {$claim.spec.resources.requests.storage: 51201Mi}
        expect: deny
        violations: [{validation: claims, message: 'budget: 4 replicas need 204804Mi of requests.storage, which exceeds the quota of 200Gi'}]
      - {name: count below, set: {spec.replicas: 11}, expect: allow}
      - {name: count at, set: {spec.replicas: 12}, expect: allow}
      - name: count above
        set: {spec.replicas: 13}
        expect: deny
        violations: &thirteen [{validation: claims, message: 'budget: 13 replicas need 13 of persistentvolumeclaims, which exceeds the quota of 12'}]
      - name: two templates
        set: {spec.replicas: 7, spec.volumeClaimTemplates.1: {<<: *claim, metadata: {name: logs}}}
        expect: deny
        violations: [{validation: claims, message: 'budget: 7 replicas need 14 of persistentvolumeclaims, which exceeds the quota of 12'}]
      - name: restored from a snapshot
        set: {$claim.spec.dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: nightly}}
        expect: allow
      - name: by storage class
        namespace: lab
        set: {$claim.spec.storageClassName: fast}
        cases:
          - {name: at, set: {$claim.spec.resources.requests.storage: 5Gi}, expect: allow}
          - name: too large
            set: {$claim.spec.resources.requests.storage: 6Gi}
            expect: deny
            violations: &fastOver
              - {validation: claims, message: 'budget: 4 replicas need 24Gi of fast.storageclass.storage.k8s.io/requests.storage, which exceeds the quota of 20Gi'}
          - name: too many
            set: {spec.replicas: 5}
            expect: deny
            violations:
              - {validation: claims, message: 'budget: 5 replicas need 5 of fast.storageclass.storage.k8s.io/persistentvolumeclaims, which exceeds the quota of 4'}
          - {name: another class, set: {$claim.spec.storageClassName: fas, $claim.spec.resources.requests.storage: 6Gi}, expect: allow}
          - {name: the default class could be any, unset: [$claim.spec.storageClassName], set: {$claim.spec.resources.requests.storage: 6Gi}, expect: allow}
          - name: named by the old annotation
            set:
              $claim.metadata.annotations: {volume.beta.kubernetes.io/storage-class: fast}
              $claim.spec.resources.requests.storage: 6Gi
            unset: [$claim.spec.storageClassName]
            expect: deny
            violations: *fastOver
          - name: a class named like a count
            set: {$claim.spec.storageClassName: claims, $claim.spec.resources.requests.storage: 3Gi}
            expect: deny
            violations:
              - {validation: claims, message: 'budget: 4 replicas need 12Gi of claims.storageclass.storage.k8s.io/requests.storage, which exceeds the quota of 10Gi'}
          - name: all classes together
            set: {spec.replicas: 7, $claim.spec.storageClassName: slow}
            expect: deny
            violations: [{validation: claims, message: 'budget: 7 replicas need 7 of count/persistentvolumeclaims, which exceeds the quota of 6'}]
      - {name: a restart makes none, old: {set: {spec.replicas: 13}}, set: {$game.image: example.com/game:2}, expect: allow}
      - name: an existing violator cannot make them larger
        offline: the API server does not let claim templates change
        old: {set: {spec.replicas: 13}}
        set: {$claim.spec.resources.requests.storage: 16Gi}
        expect: deny
        violations: [{validation: claims, message: 'budget: 13 replicas need 13 of persistentvolumeclaims, which exceeds the quota of 12'}]
      - name: of an old violator
        old: {set: {spec.replicas: 14}}
        steps:
          - {name: fewer, set: {spec.replicas: 13}, expect: allow}
          - {name: as many, set: {metadata.labels.state: draining}, expect: allow}
          - {name: none, set: {spec.replicas: 0}, expect: allow}
          - {name: more, set: {spec.replicas: 13}, expect: deny, violations: *thirteen}

  - name: Jobs
    cases:
      - {name: run fewer Pods at once and still complete, workloads: [Job], set: {spec.parallelism: 100, spec.completions: 100, $requests.cpu: 12}, expect: allow}
      - {name: as do a CronJob's, workloads: [CronJob], set: {spec.jobTemplate.spec.parallelism: 100, $requests.cpu: 12}, expect: allow}
      - name: too large
        set: {$requests.cpu: 12001m}
        cases:
          - name: wait in a queue, but cannot start
            workloads: [Job, CronJob]
            steps:
              - {set: {spec.suspend: true}, expect: allow}
              - {set: {spec.suspend: false}, expect: deny, violations: *podOver}
          - {name: wait in a queue when a CronJob makes them, workloads: [CronJob], set: {spec.jobTemplate.spec.suspend: true}, expect: allow}
          - {name: with no parallelism run nothing, workloads: [Job], set: {spec.parallelism: 0}, expect: allow}
          - {name: with no completions run nothing, workloads: [Job], set: {spec.completions: 0}, expect: allow}
          - {name: with some of each run one, workloads: [Job], set: {spec.parallelism: 1, spec.completions: 1}, expect: deny, violations: *podOver}

  - name: updates
    cases:
      - name: that raise the demand
        workloads: [replicated, BatchSandbox]
        steps:
          - {name: create, set: {spec.replicas: 3, $requests.cpu: 3001m}, expect: allow}
          - {name: one more replica, set: {spec.replicas: 4}, expect: deny, violations: *fourOver}
      - name: a resize
        features: [inPlaceResize]
        old: {}
        steps:
          - {name: to the quota, subresource: resize, set: {$requests.cpu: 12}, expect: allow}
          - {name: past it, subresource: resize, set: {$requests.cpu: 12001m}, expect: deny, violations: *podOver}
      - name: a Pod-level resize
        since: 1.36
        old: {set: {$podLevel: {requests: {cpu: 1, memory: 256Mi}, limits: {memory: 512Mi}}}}
        steps:
          - {name: to the quota, subresource: resize, set: {$podLevel.requests.cpu: 12}, expect: allow}
          - {name: past it, subresource: resize, set: {$podLevel.requests.cpu: 12001m}, expect: deny, violations: *podOver}
      - name: an init container's resize
        since: 1.36
        old: {set: {$pod.spec.initContainers: [{name: setup, image: a, resources: {requests: {cpu: 1, memory: 128Mi}, limits: {memory: 256Mi}}}]}}
        steps:
          - {name: to the quota, subresource: resize, set: {$init.resources.requests.cpu: 12}, expect: allow}
          - {name: past it, subresource: resize, set: {$init.resources.requests.cpu: 12001m}, expect: deny, violations: *podOver}
      - name: a suspended Job
        since: 1.36
        workloads: [Job]
        old: {set: {spec.suspend: true}}
        steps:
          - {name: may ask for more while it waits, set: {$requests.cpu: 12001m}, expect: allow}
          - {name: but cannot start so, set: {spec.suspend: false}, expect: deny, violations: *podOver}
          - {name: starts at the quota, set: {spec.suspend: false, $requests.cpu: 12}, expect: allow}
      - name: a container that is added to a running Pod
        offline: pods/dynamic is an alpha feature of Kubernetes 1.38
        old: {}
        subresource: dynamic
        webhook: widened
        set: {$second: {name: chat, image: a, resources: {requests: {cpu: 11901m}}}}
        expect: deny
        violations: *podOver
      - {name: a generated name, unset: [metadata.name], set: {metadata.generateName: server-, $requests.cpu: 12001m}, expect: deny, violations: *podOver}

  - {name: an old Pod under a quota of none gets a new image, namespace: frozen, old: {}, set: {$game.image: example.com/game:2}, expect: allow}
  - name: claims are counted only in Kubernetes' own StatefulSet
    set: {spec.replicas: 13, spec.volumeClaimTemplates: [*claim]}
    cases:
      - {name: not in a Deployment, workloads: [Deployment], offline: the API server drops the field, expect: allow}
      - name: nor in another project's
        from: {apiVersion: example.com/v1, kind: StatefulSet, metadata: {name: server, namespace: team-a}, spec: {template: {spec: {containers: [{name: game}]}}}}
        values: {rules: {budget: {match: {kinds: [{group: example.com, kind: StatefulSet, resource: statefulsets, podTemplate: [spec, template], replicas: [spec, replicas]}]}}}}
        expect: allow

  - {name: a null for suspend, workloads: [Job], offline: the API server drops a null, set: {spec.suspend: null}, expect: allow}

  - name: claims that come into the rule's scope
    workloads: [StatefulSet]
    namespace: trial
    values: {tiers: {trial: {quota: {persistentvolumeclaims: 1}}}}
    old:
      unset: [$pod.metadata.labels.app]
      set: {spec.replicas: 2, $claim: {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}
    set: {$pod.metadata.labels.app: game}
    expect: deny
    violations: [{validation: claims, message: 'labelled: 2 replicas need 2 of persistentvolumeclaims, which exceeds the quota of 1'}]

  - name: old violators
    cases:
      - name: can be deleted
        workloads: [controllers, BatchSandbox]
        old: {set: {metadata.finalizers: [example.com/hold], $requests.cpu: 13}}
        steps: &deletion
          - {name: relabel, set: {metadata.labels.state: draining}, expect: allow}
          - {name: delete, operation: DELETE, expect: allow}
          - {name: remove the finalizer, unset: [metadata.finalizers], expect: allow}
      - name: a Pod can be deleted
        old: {set: {metadata.finalizers: [example.com/hold], $requests.cpu: 13}}
        steps: *deletion
      - name: can shrink but not grow
        workloads: [replicated, BatchSandbox]
        old: {set: {spec.replicas: 30, $requests.cpu: 1}}
        steps:
          - name: more replicas
            set: {spec.replicas: 31}
            expect: deny
            violations:
              - &thirtyOne {validation: pods, message: 'budget: 31 replicas exceed the pods quota of 24'}
              - {validation: compute, message: 'budget: 31 replicas need 31 of requests.cpu, which exceeds the quota of 12'}
          - {name: fewer but still too many, set: {spec.replicas: 29}, expect: allow}
          - name: a restart, since its new Pods would be refused
            set: {$requests.cpu: 900m}
            expect: deny
            violations:
              - {validation: pods, message: 'budget: 29 replicas exceed the pods quota of 24'}
              - {validation: compute, message: 'budget: 29 replicas need 26100m of requests.cpu, which exceeds the quota of 12'}
          - {name: none, set: {spec.replicas: 0}, expect: allow}
      - name: on scale
        workloads: replicated
        old: {set: {spec.replicas: 30}}
        steps:
          - {name: more, subresource: scale, set: {spec.replicas: 31}, expect: deny, violations: [*thirtyOne]}
          - {name: as many, subresource: scale, expect: allow}
          - {name: fewer, subresource: scale, set: {spec.replicas: 29}, expect: allow}
          - {name: none, subresource: scale, set: {spec.replicas: 0}, expect: allow}
      - name: cannot break a second quota
        workloads: [Deployment]
        old: {set: {spec.replicas: 4, $requests: {cpu: 1, memory: 7Gi}, $limits.memory: 8Gi}}
        set: {$requests.cpu: 3001m}
        expect: deny
        violations: *fourOver
      - name: cannot raise one of two
        workloads: [Deployment]
        old: {set: {spec.replicas: 4, $requests.cpu: 3, $limits.memory: 9Gi}}
        set: {$requests.cpu: 3001m}
        expect: deny
        violations: *fourOver
      - name: past int64 scale to zero
        workloads: [Deployment]
        old: {set: {$limits.memory: 7Ei, $second: {name: chat, image: example.com/chat:1, resources: {limits: {memory: 7Ei}}}}}
        steps:
          - {set: {metadata.labels.state: draining}, expect: allow}
          - {set: {spec.replicas: 0}, expect: allow}
      - name: cannot be brought into scope
        namespace: trial
        workloads: [Deployment]
        old: {unset: [$pod.metadata.labels.app], set: {spec.replicas: 3}}
        set: {$pod.metadata.labels.app: game}
        expect: deny
        violations: [{validation: pods, message: 'labelled: 3 replicas exceed the pods quota of 2'}]

  - name: what a controller derives is left to the ResourceQuota
    cases:
      - name: a ReplicaSet
        workloads: [ReplicaSet]
        set: {spec.replicas: 25, metadata.ownerReferences: [&owner {apiVersion: apps/v1, kind: Deployment, name: server, uid: "1", controller: true}]}
        expect: allow
      - {name: a Job, workloads: [Job], set: {$requests.cpu: 13, metadata.ownerReferences: [{<<: *owner, apiVersion: batch/v1, kind: CronJob}]}, expect: allow}
      - {name: but not a Pod, set: {$requests.cpu: 12001m, metadata.ownerReferences: [{<<: *owner, kind: ReplicaSet}]}, expect: deny, violations: *podOver}
      - name: the autoscaler's step
        workloads: [Deployment]
        old: {}
        user: system:serviceaccount:kube-system:horizontal-pod-autoscaler
        steps:
          - {subresource: scale, set: {spec.replicas: 32}, expect: allow}
          - {name: but no other change of its, set: {spec.replicas: 33}, expect: deny, violations: [{validation: pods, message: 'budget: 33 replicas exceed the pods quota of 24'}]}

  - name: tiers by pattern and label
    workloads: [Deployment]
    values:
      tiers: {preview: {namespaces: ["pr-*"], quota: {pods: 2}}, silver: {namespaceLabels: {example.com/tier: silver}, quota: {pods: 3}}}
      tenants: {pr-listed: {tier: standard}}
      rules: {labelled: null, built-in: null, budget: {match: {tiers: null}}}
    cases:
      - {name: at the quota of a pattern, namespace: pr-1, set: {spec.replicas: 2}, expect: allow}
      - name: past it
        namespace: pr-1
        set: {spec.replicas: 3}
        expect: deny
        violations: [{validation: pods, message: 'budget: 3 replicas exceed the pods quota of 2'}]
      - name: past that of a label
        namespace: by-label
        set: {spec.replicas: 4}
        expect: deny
        violations: [{validation: pods, message: 'budget: 4 replicas exceed the pods quota of 3'}]
      - {name: a tenant keeps its own, namespace: pr-listed, set: {spec.replicas: 24}, expect: allow}
      - {name: a stranger has none, namespace: stranger, set: {spec.replicas: 99}, expect: allow}

  - name: unvalidated templates
    workloads: [BatchSandbox]
    cases:
      - {name: a pooled sandbox has none, unset: [spec.template], set: {spec.poolRef: warm, spec.replicas: 24}, expect: allow}
      - {name: no spec, unset: [spec], expect: allow}
      - {name: a kind with no count has one Pod, workloads: [Realm], set: {spec.replicas: 2, $requests.cpu: 12001m}, expect: deny, violations: *podOver}
      - name: also one that is named Scale
        workloads: [Scale]
        set: {$requests.cpu: 12001m}
        expect: deny
        violations: *podOver
      - {name: nulls, set: {$limits: null, $pod.spec.initContainers: null}, expect: allow}
      - name: a nonsense quantity
        set: {$requests.cpu: lots}
        expect: deny
        violations: &lots [{validation: readable, message: 'budget: the Pod template is not well formed: each request and limit of container "game" must be a quantity, such as 500m or 2Gi'}]
      - {name: added by an update, old: {}, set: {$requests.cpu: lots}, expect: deny, violations: *lots}
      - {name: resources named like other quotas, set: {$requests: {pods: 100, storage: 1Ti}}, expect: allow}
      - {name: a field that only a StatefulSet acts on, set: {spec.replicas: 13, spec.volumeClaimTemplates: [*claim]}, expect: allow}
      - {name: a field that only a CronJob acts on, set: {spec.jobTemplate.spec.suspend: true, $requests.cpu: 12001m}, expect: deny, violations: *podOver}
      - {name: an old one that cannot be read is relabelled, old: {set: {$pod.spec.containers: game}}, set: {metadata.labels.state: draining}, expect: allow}
      - name: a negative one offsets nothing
        set: {$requests.cpu: 12001m, $second: {name: chat, resources: {requests: {cpu: -1}}}}
        expect: deny
        violations: [{validation: readable, message: 'budget: the Pod template is not well formed: each request and limit of container "chat" must be a quantity, such as 500m or 2Gi'}]
      - name: an old one gets an unreadable count
        offline: the scale subresource makes the API server check the replica count
        old: {set: {spec.replicas: 2}}
        set: {spec.replicas: -3}
        expect: deny
        violations: [{validation: readable, message: 'budget: the Pod template is not well formed: replicas "-3" is not a whole number of at least 0'}]
      - {name: an old one with no good value or count stops, offline: the server checks the count, old: {set: {spec.replicas: 1.5, $requests.cpu: lots}}, set: {spec.replicas: 0}, expect: allow}
      - {name: an old one with nonsense scales down, old: {set: {spec.replicas: 2, $requests.cpu: lots}}, set: {spec.replicas: 1}, expect: allow}
      - {name: an old one that cannot be read scales to zero, old: {set: {$pod.spec.containers: game}}, set: {spec.replicas: 0}, expect: allow}
      - name: replicas
        offline: the scale subresource makes the API server check the replica count
        cases:
          - {name: "null", set: {spec.replicas: null, $requests.cpu: 12001m}, expect: deny, violations: *podOver}
          - {name: as text, set: {spec.replicas: "25"}, expect: deny, violations: *tooMany}
          - name: negative
            set: {spec.replicas: -1}
            expect: deny
            violations: [{validation: readable, message: 'budget: the Pod template is not well formed: replicas "-1" is not a whole number of at least 0'}]
          - name: a fraction
            set: {spec.replicas: 1.5}
            expect: deny
            violations: [{validation: readable, message: 'budget: the Pod template is not well formed: replicas "1.5" is not a whole number of at least 0'}]
          - name: a word
            set: {spec.replicas: many}
            expect: deny
            violations: [{validation: readable, message: 'budget: the Pod template is not well formed: replicas "many" is not a whole number of at least 0'}]

  - name: values that the quota requires
    values:
      tenants: {filled: {tier: standard, containerDefaults: {limits: {memory: 2Gi}, requests: {cpu: 100m, memory: 1Gi}}}}
      rules: {budget: {params: {templates: null}}}
    workloads: [Deployment]
    cases:
      - {name: all stated, workloads: [controllers, BatchSandbox], expect: allow}
      - name: a limit is missing
        workloads: [controllers, BatchSandbox]
        namespace: team-b
        expect: deny
        violations: &noCPULimit
          - validation: required-values
            message: 'budget: container "game" has no limits.cpu, which the quota requires; set it, or set templates: false in the rule if a LimitRange or webhook adds it'
      - {name: also with no replicas yet, namespace: team-b, set: {spec.replicas: 0}, expect: deny, violations: *noCPULimit}
      - name: a request is missing from an init container
        set: {$init: {name: setup, image: example.com/setup:1, resources: {limits: {memory: 1Gi}}}}
        expect: deny
        violations:
          - validation: required-values
            message: 'budget: container "setup" has no requests.cpu, which the quota requires; set it, or set templates: false in the rule if a LimitRange or webhook adds it'
      - {name: under a key with no side, namespace: lab, unset: [$requests.memory, $limits.memory], set: {$limits.cpu: 1}, expect: deny, violations: [{rule: budget, validation: required-values, message: 'budget: container "game" has no memory, which the quota requires; set it, or set templates: false in the rule if a LimitRange or webhook adds it'}]}
      - {name: only CPU and memory are required, namespace: lab, set: {$limits.cpu: 1}, expect: allow}
      - {name: a limit stands in for a request, set: {$game.resources: {limits: {cpu: 1, memory: 1Gi}}}, expect: allow}
      - {name: a Pod-level request lifts the need, features: [podLevelResources], namespace: team-b, set: {$podLevel.requests.cpu: 1}, expect: allow}
      - {name: so does a Pod-level limit, features: [podLevelResources], namespace: team-b, set: {$podLevel.limits.memory: 1Gi}, expect: allow}
      - {name: a Pod is left to the ResourceQuota, workloads: [Pod], namespace: team-b, offline: the quota refuses it, expect: allow}
      - {name: a CronJob keeps making Jobs, workloads: [Job], namespace: team-b, set: {metadata.ownerReferences: [{<<: *owner, apiVersion: batch/v1, kind: CronJob}]}, expect: allow}
      - name: an existing violator
        namespace: team-b
        old: {}
        steps:
          - {name: cannot restart, set: {$game.image: example.com/game:2}, expect: deny, violations: *noCPULimit}
          - {name: can stop, set: {spec.replicas: 0}, expect: allow}
      - {name: it can also stop with a changed template, namespace: team-b, old: {}, set: {spec.replicas: 0, $limits.memory: 1Gi, $second: {name: more, image: x}}, expect: allow}
      - {name: the namespace supplies them, namespace: filled, unset: [$game.resources], set: {spec.replicas: 16}, expect: allow}
      - name: and they count
        namespace: filled
        unset: [$game.resources]
        set: {spec.replicas: 17}
        expect: deny
        violations: [{validation: compute, message: 'budget: 17 replicas need 34Gi of limits.memory, which exceeds the quota of 32Gi'}]

  - name: a workload that is excused as it is
    values:
      rules: {budget: {params: {templates: null}}}
      exceptions: {large: {rules: [budget], namespaces: [team-b], names: [server], asIs: true, reason: it was there first}}
    namespace: team-b
    workloads: [Deployment, StatefulSet]
    old: {set: {spec.replicas: 50, $requests.cpu: 1}}
    steps:
      - {name: restarts, set: {$pod.metadata.annotations.restartedAt: now, $game.image: example.com/game:2}, expect: allow}
      - {name: scales down, set: {spec.replicas: 49}, expect: allow}
      - name: cannot ask for more
        set: {spec.replicas: 51}
        expect: deny
        violations: [{rule: budget, validation: pods, message: 'budget: 51 replicas exceed the pods quota of 48'}, {rule: budget, validation: compute, message: 'budget: 51 replicas need 51 of requests.cpu, which exceeds the quota of 12'}]

  - name: tenants
    workloads: [Deployment]
    set: {spec.replicas: 25}
    cases:
      - {name: a field of its own, namespace: team-b, set: {spec.replicas: 48}, expect: allow}
      - name: is a bound too
        namespace: team-b
        set: {spec.replicas: 49}
        expect: deny
        violations: [{validation: pods, message: 'budget: 49 replicas exceed the pods quota of 48'}]
      - {name: and leaves the tier's others, namespace: team-b, set: {spec.replicas: 4, $requests.cpu: 3001m}, expect: deny, violations: *fourOver}
      - name: a field that the tier lacks
        namespace: team-b
        set: {spec.replicas: 1, $limits.cpu: 7}
        expect: deny
        violations: [{validation: compute, message: 'budget: 1 Pod needs 7 of limits.cpu, which exceeds the quota of 6'}]
      - {name: an object with no namespace, workloads: [Fleet], expect: allow}
      - {name: no tenant, namespace: elsewhere, expect: allow}
      - {name: a tier that the rule leaves out, namespace: free, set: {spec.replicas: 101}, expect: allow}
      - {name: an exempt tenant, namespace: team-c, expect: allow}
      - {name: an exempt user, user: oncall, expect: allow}
      - {name: an exempt group, groups: [operators], expect: allow}
      - {name: an audit, operation: AUDIT, expect: deny, violations: *tooMany}
      - {name: a Scale has no labels to match, namespace: trial, old: {set: {spec.replicas: 1}}, subresource: scale, set: {spec.replicas: 3}, expect: allow}

  - name: OpenSandbox
    values: {workloads: [opensandbox]}
    from:
      apiVersion: v1
      kind: Pod
      metadata: {name: arena, namespace: plain}
      spec:
        containers: [{name: game, image: "example.com/games/server:1", resources: {requests: {cpu: 1}}}]
    cases:
      - {name: a Pool that fits, workloads: [Pool], set: {spec.capacitySpec: {poolMin: 12, poolMax: 500}}, expect: allow}
      - name: a Pool that never fits
        workloads: [Pool]
        set: {spec.capacitySpec: {poolMin: 13, poolMax: 500}}
        expect: deny
        violations: [{validation: compute, message: 'budget: 13 replicas need 13 of requests.cpu, which exceeds the quota of 12'}]
      - name: a BatchSandbox that never fits
        workloads: [BatchSandbox]
        steps:
          - {name: is stored while paused, set: {spec.replicas: 13, spec.pause: true}, expect: allow}
          - {name: cannot resume, set: {spec.pause: false}, expect: deny, violations: [{rule: budget, validation: compute, message: 'budget: 13 replicas need 13 of requests.cpu, which exceeds the quota of 12'}]}

equivalentMutants:
  - mutant: 'demands: !has(podSpec.resources) && !has(podSpec.overhead) => false'
    reason: the test only saves work
  - mutant: 'compute quota: podSpec == null => false'
    reason: an object with no Pod has a demand of zero
  - mutant: 'lib/tenant: params.rule.tenantKey == ".*" => false'
    reason: that pattern finds the whole name; the test only saves work
  - mutant: 'lib/tenant: params.rule.tenantKey == ".*" => true'
    reason: &thousands the key differs only past 1,000 tenants, which the chart's own tests cover
  - {mutant: 'lib/tenant: params.rule.tenantKey == ".*" => == to !=', reason: *thousands}
  - mutant: 'lib/formatAmount(): like.endsWith("i") => endsWith to contains'
    reason: a quantity has an i only at its end
  - mutant: 'lib/quantityFaults: !isCustom() => false'
    reason: &shortens the test only leaves out of a VAP what its rule does not use
  - {mutant: 'lib/replicaFaults: !isCustom() => false', reason: *shortens}
  - {mutant: 'lib/defaultLimits: size(params.rule.defaultsIn) == 0 => false', reason: *shortens}
  - {mutant: 'lib/defaultRequests: size(params.rule.defaultsIn) == 0 => false', reason: *shortens}
  - {mutant: 'lib/supplied: !hasDefaults => false', reason: *shortens}
  - {mutant: 'lib/isScale(): isTyped() => false', reason: *shortens}
  - {mutant: 'lib/replicas: isTyped() => false', reason: *shortens}
  - {mutant: 'lib/replicasReadable: isBuiltInWorkload() => false', reason: *shortens}
  - mutant: 'lib/thousandths(): q.isGreaterThan(quantity("500u")) => true'
    reason: &float a VAP has another body for this function, and mutants run as VAPs; TestPropertyDemandIsKubernetesOwn covers both
  - {mutant: 'lib/thousandths(): q.isGreaterThan(quantity("500u")) => false', reason: *float}
  - {mutant: 'lib/thousandths(): q.isGreaterThan(quantity("500u")) => isGreaterThan to isLessThan', reason: *float}
  - {mutant: 'lib/thousandths(): q.isGreaterThan(quantity("500u")) => or equal', reason: *float}
  - mutant: 'lib/formatAmount(): like.endsWith("i") => endsWith to contains (2)'
    reason: a quantity has an i only at its end
  - mutant: 'lib/peak(): size(initContainers) == 0 => false'
    reason: with no init container there is no phase; the test only saves work
  - mutant: 'lib/phases: s < i => < to <='
    reason: a sidecar and a container that runs to completion are never at one position
  - {mutant: 'lib/statedReplicas: isBuiltInWorkload() => false', reason: *shortens}
  - {mutant: 'lib/isScale(): params.rule.judgesScale => true', reason: *shortens}
  - mutant: 'lib/hasQuota(): size(params.rule.usualQuota) > 0 => false'
    reason: &written the tier still has each key of a quota that is written out; the test only saves work
  - {mutant: 'lib/hasQuota(): size(params.rule.usualQuota) > 0 => > to <', reason: *written}
  - {mutant: 'lib/hardQuota(): size(params.rule.usualQuota) > 0 => false', reason: *written}
  - {mutant: 'lib/hardQuota(): size(params.rule.usualQuota) > 0 => > to <', reason: *written}
  - mutant: 'lib/isFinal: !params.rule.judgesScale => true'
    reason: &noContainer a Scale has no container that could lack a value, so only a user's own policy could tell
  - {mutant: 'lib/isFinal: !params.rule.judgesScale => no !', reason: *noContainer}
