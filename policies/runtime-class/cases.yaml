values:
  rules:
    runtime:
      policy: runtime-class
      match:
        namespaces: [runtime]
        kinds:
          - &sandbox {group: sandbox.opensandbox.io, kind: BatchSandbox, resource: batchsandboxes, podTemplate: [spec, template], replicas: [spec, replicas]}
      params: {allowed: [gvisor, kata]}
    required: {policy: runtime-class, match: {namespaces: [required], kinds: [*sandbox]}, params: {allowed: [gvisor], required: true}}
    none: {policy: runtime-class, match: {namespaces: [none]}, params: {allowed: []}}

kinds:
  - {<<: *sandbox, version: v1alpha1}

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
      - name: none where one is required
        namespace: required
        expect: deny
        violations: [{validation: class, message: 'required: runtimeClassName is missing; use one of gvisor'}]

  - name: other rules
    cases:
      - {name: the required class, namespace: required, set: {$class: gvisor}, expect: allow}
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
