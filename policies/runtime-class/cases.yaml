values:
  rules:
    runtime:
      policy: runtime-class
      match:
        namespaces: [runtime]
        kinds:
          - &sandbox {group: sandbox.opensandbox.io, kind: BatchSandbox, resource: batchsandboxes, podTemplate: [spec, template], replicas: [spec, replicas]}
      params: {allowed: [gvisor, kata], required: false}
    required:
      policy: runtime-class
      match:
        namespaces: [required]
        kinds: [*sandbox, {group: example.com, kind: Pod, resource: pods, podTemplate: [spec, template]}]
      params: {allowed: [gvisor]}
    none: {policy: runtime-class, match: {namespaces: [none]}, params: {allowed: []}}

kinds:
  - {<<: *sandbox, version: v1alpha1}
  - {group: example.com, version: v1, kind: Pod}

setup:
  - {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: gvisor}, handler: runsc}
  - {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: kata}, handler: kata}
  - {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: runc}, handler: runc}

objects:
  server:
    apiVersion: v1
    kind: Pod
    metadata: {name: server, namespace: runtime, labels: {app: game}}
    spec:
      containers: [{name: game, image: example.com/games/server:1}]

paths:
  class: $pod.spec.runtimeClassName

cases:
  - name: every kind
    workloads: [all, BatchSandbox]
    cases:
      - {name: a listed class, set: {$class: kata}, expect: allow}
      - {name: none, expect: allow}
      - name: another
        set: {$class: runc}
        expect: deny
        violations: [{validation: class, message: 'runtime: runtimeClassName "runc" is not allowed; use one of gvisor, kata'}]

  - name: only a CronJob has a Job template
    workloads: [Deployment]
    offline: the API server drops the field
    set: {$class: runc, spec.jobTemplate: {}}
    expect: deny
    violations: [{validation: class, message: 'runtime: runtimeClassName "runc" is not allowed; use one of gvisor, kata'}]

  - name: a workload with no template names no class
    namespace: none
    values: {rules: {none: {params: {required: true}}}}
    workloads: [Deployment]
    offline: the API server refuses the object
    unset: [spec.template]
    expect: deny
    violations:
      - validation: class
        message: 'none: runtimeClassName is missing; this namespace allows no class, or set templates: false in the rule if a LimitRange or webhook adds it'

  - name: a class is required by default
    namespace: required
    cases:
      - {name: with it, workloads: [Pod, Deployment], set: {$class: gvisor}, expect: allow}
      - name: a Pod without
        expect: deny
        violations: &missing [{validation: class, message: 'required: runtimeClassName is missing; use one of gvisor'}]
      - name: a template without
        workloads: [controllers, BatchSandbox]
        expect: deny
        violations: &notInTemplate
          - validation: class
            message: 'required: runtimeClassName is missing; use one of gvisor, or set templates: false in the rule if a LimitRange or webhook adds it'
      - {name: a null one, workloads: [BatchSandbox], set: {$class: null}, expect: deny, violations: *notInTemplate}
      - name: another project's Pod kind has a template
        from: {apiVersion: example.com/v1, kind: Pod, metadata: {name: server}, spec: {template: {spec: {containers: [{name: game}]}}}}
        expect: deny
        violations: *notInTemplate
      - {name: an old one without stops, workloads: [Deployment], old: {}, set: {spec.replicas: 0}, expect: allow}
      - name: and is relabelled, with its replicas left empty
        workloads: [Deployment]
        old: {set: {spec.replicas: null}}
        set: {spec.replicas: null, metadata.labels.state: draining}
        expect: allow
      - {name: an old Pod without is relabelled, old: {}, set: {metadata.labels.state: draining}, expect: allow}
      - name: of Pods only
        values: {rules: {required: {params: {templates: false}}}}
        cases:
          - {name: a template without, workloads: [Deployment], expect: allow}
          - {name: a Pod without, expect: deny, violations: *missing}

  - name: other rules
    cases:
      - {name: no class where none is allowed, namespace: none, workloads: [Pod, Deployment], expect: allow}
      - name: unless the rule says that one is required
        namespace: none
        values: {rules: {none: {params: {required: true}}}}
        expect: deny
        violations: [{validation: class, message: 'none: runtimeClassName is missing; this namespace allows no class'}]
      - name: where none is allowed
        namespace: none
        set: {$class: kata}
        expect: deny
        violations: [{validation: class, message: 'none: runtimeClassName "kata" is not allowed; this namespace allows no class'}]

  - name: an old violator
    workloads: [Deployment, BatchSandbox]
    old: {set: {$class: runc}}
    cases:
      - {name: stops, set: {spec.replicas: 0}, expect: allow}
      - {name: is relabelled, set: {metadata.labels.state: draining}, expect: allow}
      - name: cannot restart
        set: {$pod.metadata.annotations.restartedAt: now}
        expect: deny
        violations: [{validation: class, message: 'runtime: runtimeClassName "runc" is not allowed; use one of gvisor, kata'}]
      - {name: its Pod gets a new image, workloads: [Pod], set: {spec.containers.0.image: example.com/games/server:2}, expect: allow}
      - name: cannot stop with another such class
        set: {spec.replicas: 0, $class: other}
        expect: deny
        violations: [{validation: class, message: 'runtime: runtimeClassName "other" is not allowed; use one of gvisor, kata'}]

  - name: a template that nothing validates
    workloads: [BatchSandbox]
    namespace: required
    cases:
      - {name: an old one that cannot be read stops, old: {set: {$pod.spec: [game]}}, set: {spec.replicas: 0}, expect: allow}
      - {name: a pooled sandbox has no template, unset: [spec.template], expect: allow}
      - {name: an old one with no spec cannot gain an empty one, old: {unset: [$pod.spec]}, set: {$pod.spec: {}}, expect: deny, violations: *notInTemplate}

  - name: Pod defaults
    namespace: required
    workloads: [Deployment]
    values:
      create: {podDefaults: external}
      tiers: {sandbox: {podDefaults: {runtimeClassName: gvisor}}, bare: {}}
      tenants: {required: {tier: sandbox}, bare: {tier: bare}}
      rules: {required: {match: {namespaces: [required, bare]}}}
    cases:
      - {name: a template counts on them, workloads: [controllers, BatchSandbox], expect: allow}
      - {name: not in another tier, namespace: bare, expect: deny, violations: *notInTemplate}
      - {name: not if it turns them off, set: {$pod.metadata.labels."lockstep/pod-defaults": "off"}, expect: deny, violations: *notInTemplate}
      - {name: nor does a Pod, workloads: [Pod], set: {$pod.metadata.labels."lockstep/pod-defaults": "off"}, expect: deny, violations: *missing}
      - {name: a wrong class stays wrong, set: {$class: runc}, expect: deny, violations: [{rule: required, validation: class, message: 'required: runtimeClassName "runc" is not allowed; use one of gvisor'}]}

  - name: patches
    values: {workloads: [opensandbox]}
    workloads: [BatchSandbox]
    from:
      apiVersion: v1
      kind: Pod
      metadata: {name: arena, namespace: required}
      spec:
        runtimeClassName: gvisor
        containers: [{name: game, image: "example.com/games/server:1"}]
    cases:
      - name: with a listed class
        set: {spec.shardPatches: [{spec: {runtimeClassName: gvisor}}]}
        expect: allow
      - name: with another
        set: {spec.shardPatches: [{spec: {runtimeClassName: gvisor}}, {spec: {runtimeClassName: runc}}]}
        expect: deny
        violations: [{rule: required, validation: class, message: 'required: runtimeClassName "runc" is not allowed; use one of gvisor'}]
      - name: beside entries that are no patch
        set: {spec.shardPatches: [null, [a], {spec: a}, {spec: {runtimeClassName: runc}}]}
        expect: deny
        violations: [{rule: required, validation: class, message: 'required: runtimeClassName "runc" is not allowed; use one of gvisor'}]
      - {name: that are no list, set: {spec.shardPatches: none}, expect: allow}

equivalentMutants:
  - mutant: 'lib/shapeFaults: !isCustom() => false'
    reason: &builtIn a built-in kind gives the same result without the test, which only saves work and shortens a VAP
  - {mutant: 'lib/isStopped: isCustom() => true', reason: *builtIn}
  - {mutant: 'lib/isByController: isCustom() => true', reason: *builtIn}
  - {mutant: 'lib/rolls: isCustom() => true', reason: *builtIn}
  - {mutant: 'lib/startsPods: isCustom() => true', reason: *builtIn}
  - {mutant: 'lib/statedPatches: isCustom() => true', reason: *builtIn}
  - {mutant: 'lib/podPatches: !isCustom() => false', reason: *builtIn}
  - {mutant: 'lib/keepsSpec: isCustom() => true', reason: *builtIn}
  - {mutant: 'lib/keepsOutline: isCustom() => true', reason: *builtIn}
  - {mutant: 'lib/changedContainers: isCustom() => true', reason: *builtIn}
  - {mutant: 'lib/keepsVolumes: isCustom() => true', reason: *builtIn}
  - {mutant: 'lib/labelledTemplate(): isCustom() => true', reason: *builtIn}
  - mutant: 'lib/isCustom(): size(params.rule.podTemplates) > 0 => true'
    reason: &shortens the test only leaves out of a VAP what its rule does not use
  - {mutant: 'lib/isCustom(): size(params.rule.podTemplates) > 0 => > to >=', reason: *shortens}
  - {mutant: 'lib/podDefaults: size(params.rule.podDefaultsIn) == 0 => false', reason: *shortens}
  - {mutant: 'lib/isOutOfScope(): size(params.rule.labels) > 0 => true', reason: *shortens}
  - {mutant: 'lib/isOutOfScope(): size(params.rule.labels) > 0 => > to >=', reason: *shortens}
  - {mutant: 'lib/hasLabels: size(params.rule.labels) == 0 => false', reason: *shortens}
  - {mutant: 'lib/isPod: isTyped() => false', reason: *shortens}
  - {mutant: 'lib/listIn(): isTyped() => false', reason: *shortens}
  - mutant: 'lib/wantedPods: !isDecoded() && spec.?replicas.or(spec.?parallelism).orValue(null) == null => false'
    reason: &noNull mutants run as VAPs, and the API server drops a count that is null
  - {mutant: 'lib/wantedPods: !isDecoded() && spec.?replicas.or(spec.?parallelism).orValue(null) == null => && to ||', reason: *noNull}
  - {mutant: 'lib/wantedPods: !isDecoded() => true', reason: *noNull}
  - {mutant: 'lib/wantedPods: !isDecoded() => no !', reason: *noNull}
  - {mutant: 'lib/wantedPods: spec.?replicas.or(spec.?parallelism).orValue(null) == null => true', reason: *noNull}
  - {mutant: 'lib/wantedPods: spec.?replicas.or(spec.?parallelism).orValue(null) == null => == to !=', reason: *noNull}
  - mutant: 'lib/rolls: [[object, oldObject].map(o, valueAt( ... , both[1], step.but)) : !keepsSpec)) => exists to all'
    reason: the list has one item, and only gives it a name
  - mutant: 'lib/isTyped(): isDecoded() => true'
    reason: isDecoded is true in a VAP, and mutants run as VAPs
  - mutant: 'lib/namespaceKey: params.rule.namespaceKey == ".*" => false'
    reason: that pattern finds the whole name; the test only saves work
  - mutant: 'lib/namespaceKey: params.rule.namespaceKey == ".*" => true'
    reason: &thousands the key differs only past 1,000 tenants, which TestThousandsOfTenantsKeepTheirOwnDefaults covers
  - {mutant: 'lib/namespaceKey: params.rule.namespaceKey == ".*" => == to !=', reason: *thousands}
  - mutant: 'lib/keepsSpec: params.rule.isShipped => true'
    reason: it is false only in a user's own policy
  - {mutant: 'lib/podTemplate: !isBuiltInWorkload() => true', reason: *shortens}
  - mutant: 'lib/podTemplate: isDecoded() => false'
    reason: &decoded mutants run as VAPs, and the API server leaves a Job template only in a CronJob
  - {mutant: 'lib/podTemplate: isDecoded() || request.kind.kind == "CronJob" => true', reason: *decoded}
  - {mutant: 'lib/podTemplate: isDecoded() || request.kind.kind == "CronJob" => || to &&', reason: *decoded}
  - {mutant: 'lib/podTemplate: request.kind.kind == "CronJob" => false', reason: *decoded}
  - {mutant: 'lib/podTemplate: request.kind.kind == "CronJob" => == to !=', reason: *decoded}
