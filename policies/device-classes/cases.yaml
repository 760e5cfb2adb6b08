features: [dynamicResourceAllocation]

values:
  rules:
    gpus:
      policy: device-classes
      match:
        namespaces: [gpus]
        kinds:
          - &sandbox {group: sandbox.opensandbox.io, kind: BatchSandbox, resource: batchsandboxes, podTemplate: [spec, template], replicas: [spec, replicas]}
      params: {allowed: [gpu.example.com, nic.example.com], maxCount: 2}
    unbounded: {policy: device-classes, match: {namespaces: [unbounded]}, params: {allowed: [gpu.example.com]}}
    none: {policy: device-classes, match: {namespaces: [none]}, params: {allowed: []}}

kinds:
  - {<<: *sandbox, version: v1alpha1}

objects:
  claim: &claim
    apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: gpu, namespace: gpus}
    spec: &oneGPU
      devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com}}]}
  template:
    apiVersion: resource.k8s.io/v1
    kind: ResourceClaimTemplate
    metadata: {name: gpu, namespace: gpus}
    spec: {spec: *oneGPU}
  server:
    apiVersion: v1
    kind: Pod
    metadata: {name: server, namespace: gpus, labels: {app: game}}
    spec:
      containers: [{name: game, image: example.com/game:1}]

paths:
  requests: spec.devices.requests
  gpu: spec.devices.requests.0.exactly
  resources: $pod.spec.containers.0.resources

cases:
  - name: a claim
    cases:
      - {name: below the bound, expect: allow}
      - {name: at the bound, set: {$gpu.count: 2}, expect: allow}
      - name: above the bound
        set: {$gpu.count: 3}
        expect: deny
        violations: &three [{validation: count, message: "gpus: the claim asks for 3 devices, which exceeds 2"}]
      - {name: two requests at the bound, set: {$requests.1: &nic {name: nic, exactly: {deviceClassName: nic.example.com}}}, expect: allow}
      - {name: two requests above it, set: {$gpu.count: 2, $requests.1: *nic}, expect: deny, violations: *three}
      - name: every device
        set: {$requests.1: {name: all, firstAvailable: [{name: a, deviceClassName: gpu.example.com}, {name: b, deviceClassName: gpu.example.com, allocationMode: All}]}}
        expect: deny
        violations:
          - validation: count
            message: "gpus: the claim asks for 33 devices, which exceeds 2; allocationMode All counts as 32, so set a count instead"
      - name: another class
        set: {$gpu.deviceClassName: tpu.example.com}
        expect: deny
        violations: &tpu
          - validation: class
            message: 'gpus: request "gpu" device class "tpu.example.com" is not allowed; use one of gpu.example.com, nic.example.com'
      - {name: no request, set: {$requests: null}, expect: allow}
      - {name: every device where there is no bound, namespace: unbounded, set: {$gpu.allocationMode: All}, expect: allow}
      - name: where no class is allowed
        namespace: none
        expect: deny
        violations: [{validation: class, message: 'none: request "gpu" device class "gpu.example.com" is not allowed; this namespace allows no device'}]

  - name: a choice of devices
    cases:
      - name: counts as its largest
        set: {$requests: [{name: gpu, firstAvailable: [&two {name: a, deviceClassName: gpu.example.com, count: 2}, {<<: *two, name: b}]}]}
        expect: allow
      - {name: the second too large, set: {$requests: [{name: gpu, firstAvailable: [*two, {<<: *two, name: b, count: 3}]}]}, expect: deny, violations: *three}
      - name: the second of another class
        set: {$requests: [{name: gpu, firstAvailable: [*two, {name: b, deviceClassName: tpu.example.com}]}]}
        expect: deny
        violations: *tpu

  - name: a claim in v1beta1
    offline: servers do not serve that version by default
    from: {<<: *claim, apiVersion: resource.k8s.io/v1beta1}
    cases:
      - {name: at the bound, set: {$requests: [{name: gpu, deviceClassName: gpu.example.com, count: 2}]}, expect: allow}
      - {name: above it, set: {$requests: [{name: gpu, deviceClassName: gpu.example.com, count: 3}]}, expect: deny, violations: *three}
      - {name: another class, set: {$requests: [{name: gpu, deviceClassName: tpu.example.com}]}, expect: deny, violations: *tpu}

  - name: a claim's template
    from: template
    cases:
      - {name: no request, set: {spec.spec.devices.requests: null}, expect: allow}
      - {name: at the bound, set: {spec.spec.devices.requests.0.exactly.count: 2}, expect: allow}
      - {name: above it, set: {spec.spec.devices.requests.0.exactly.count: 3}, expect: deny, violations: *three}
      - {name: another class, set: {spec.spec.devices.requests.0.exactly.deviceClassName: tpu.example.com}, expect: deny, violations: *tpu}

  - name: an old claim
    old: {set: {$gpu: {deviceClassName: tpu.example.com, count: 8}, metadata.finalizers: [example.com/cleanup]}}
    steps:
      - {name: is relabelled, set: {metadata.labels.state: kept}, expect: allow}
      - {name: is deleted, operation: DELETE, expect: allow}
      - {name: loses its finalizer, unset: [metadata.finalizers], expect: allow}

  - name: a claim that changes
    offline: the API server does not let it
    old: {}
    cases:
      - {name: its class, set: {$gpu.deviceClassName: tpu.example.com}, expect: deny, violations: *tpu}
      - {name: its count, set: {$gpu.count: 3}, expect: deny, violations: *three}

  - name: a class as a resource, in every kind
    from: server
    workloads: [all, BatchSandbox]
    cases:
      - {name: at the bound, set: {$resources.limits: &twoGPUs {deviceclass.resource.kubernetes.io/gpu.example.com: "2"}}, expect: allow}
      - name: above it
        set: {$resources.limits: &threeGPUs {deviceclass.resource.kubernetes.io/gpu.example.com: "3"}}
        expect: deny
        violations: &podHasThree [{validation: pod-count, message: "gpus: the Pod asks for 3 devices, which exceeds 2"}]

  - name: a class as a resource
    from: server
    workloads: [Pod, Deployment]
    cases:
      - {name: none, expect: allow}
      - {name: other resources, set: {$resources: {requests: {cpu: "8"}, limits: {example.com/gpu: "8"}}}, expect: allow}
      - {name: a request and its limit count once, set: {$resources: {requests: *twoGPUs, limits: *twoGPUs}}, expect: allow}
      - {name: a request above the bound, set: {$resources: {requests: *threeGPUs, limits: *threeGPUs}}, expect: deny, violations: *podHasThree}
      - name: an init container adds to the count
        set:
          $resources.limits: *twoGPUs
          $pod.spec.initContainers: [{name: setup, image: a, resources: {limits: {deviceclass.resource.kubernetes.io/nic.example.com: "1"}}}]
        expect: deny
        violations: *podHasThree
      - name: other classes
        set: {$resources.limits: &others {deviceclass.resource.kubernetes.io/tpu: "1", deviceclass.resource.kubernetes.io/fpga: "1"}}
        expect: deny
        violations: &fpga
          - validation: container-class
            message: 'gpus: container "game" device class "fpga" is not allowed; use one of gpu.example.com, nic.example.com'

  - name: an old violator
    from: server
    workloads: [Deployment]
    old: {set: {$resources.limits: *others}}
    cases:
      - {name: stops, set: {spec.replicas: 0}, expect: allow}
      - {name: with too many stops too, old: {set: {$resources.limits: *threeGPUs}}, set: {spec.replicas: 0}, expect: allow}
      - {name: cannot stop with more devices, set: {spec.replicas: 0, $resources.limits: *threeGPUs}, expect: deny, violations: *podHasThree}
      - {name: nor with other classes, old: {set: {$resources.limits: *twoGPUs}}, set: {spec.replicas: 0, $resources.limits: *others}, expect: deny, violations: *fpga}
      - {name: cannot restart, set: {$pod.metadata.annotations.restartedAt: now}, expect: deny, violations: *fpga}
      - {name: its Pod gets a new image, workloads: [Pod], set: {spec.containers.0.image: example.com/game:2}, expect: allow}

  - name: a template that nothing validates
    from: server
    workloads: [BatchSandbox]
    cases:
      - {name: a pooled sandbox has none, unset: [spec.template], expect: allow}
      - {name: nulls, set: {$resources: {requests: null, limits: null}}, expect: allow}
      - {name: fields that only a claim acts on, set: {spec.devices: &tpus {requests: [{name: a, deviceClassName: tpu}]}, spec.spec.devices: *tpus}, expect: allow}
      - {name: a name that only ends alike, set: {$resources.limits: {a.deviceclass.resource.kubernetes.io/tpu: 8}}, expect: allow}
      - {name: a number, set: {$resources.requests: {deviceclass.resource.kubernetes.io/gpu.example.com: 3}}, expect: deny, violations: *podHasThree}
      - name: a part of a device
        set: {$resources.requests: {deviceclass.resource.kubernetes.io/gpu.example.com: 500m}}
        expect: deny
        violations: [{rule: gpus, validation: pod-count, error: true}]

equivalentMutants:
  - mutant: 'claimPath: kind == "resource.k8s.io/ResourceClaim" => true'
    reason: &line the path only picks the line that `check` reports
  - {mutant: 'claimPath: kind == "resource.k8s.io/ResourceClaim" => false', reason: *line}
  - {mutant: 'claimPath: kind == "resource.k8s.io/ResourceClaim" => == to !=', reason: *line}
  - mutant: 'lib/isBuiltInWorkload(): params.rule.onlyWorkloads => true'
    reason: a claim has no spec.template, so only a user's own policy, for workloads and another kind that has one, could tell
