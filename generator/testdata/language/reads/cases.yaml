values:
  rules:
    own: {policy: reads, params: {keys: [owner]}}
objects:
  server:
    apiVersion: v1
    kind: Pod
    metadata: {name: server, labels: {owner: a}}
    spec:
      containers: [{name: game, image: example.com/game:1}]
paths:
  image: $pod.spec.containers.0.image
cases:
  - name: a label that a parameter names
    cases:
      - {name: cannot go, old: {}, unset: [metadata.labels.owner], expect: deny, violations: [{validation: label}]}
      - {name: need not come with another, old: {unset: [metadata.labels]}, set: {metadata.labels.other: x}, expect: allow}
  - name: a count that is too high
    workloads: [Deployment]
    old: {set: {spec.replicas: 9, metadata.labels.owner: a}}
    steps:
      - {name: cannot rise, set: {spec.replicas: 10}, expect: deny, violations: [{validation: count}]}
      - {name: can fall, set: {spec.replicas: 5}, expect: allow}
  - name: a count that passes cannot fall to one that fails
    workloads: [Deployment]
    old: {set: {metadata.annotations.needed: x}}
    set: {spec.replicas: 0}
    expect: deny
    violations: [{validation: least}]
  - name: a field that is read through a variable, a map and a function
    old: {set: {$image: "a:latest"}}
    steps:
      - {name: may stay, set: {spec.activeDeadlineSeconds: 5}, expect: allow}
      - {name: cannot change to another bad value, set: {$image: "b:latest"}, expect: deny, violations: [{validation: image}]}
  - name: a path
    cases:
      - {name: may stay, old: {set: {metadata.annotations.mode: wild}}, set: {metadata.annotations.other: x}, expect: allow}
      - {name: cannot change, old: {}, set: {metadata.annotations.mode: wild}, expect: deny, violations: [{validation: path}]}
  - name: an update that a match condition newly takes in is judged
    old: {set: {metadata.annotations.waived: x, $image: "a:latest"}}
    unset: [metadata.annotations.waived]
    expect: deny
    violations: [{validation: image}]
  - {name: who is asking is always judged, old: {}, user: guest, set: {metadata.labels.other: x}, expect: deny, violations: [{validation: user}]}
  - name: so is the old object
    old: {set: {metadata.annotations.frozen: x}}
    set: {metadata.labels.other: x}
    expect: deny
    violations: [{validation: change}]
  - name: a running Pod
    old: {}
    steps:
      - {name: cannot be resized past the rule, subresource: resize, set: {spec.containers.0.resources.limits.cpu: "9"}, expect: deny, violations: [{validation: cpu}]}
      - name: nor get a debug container
        subresource: ephemeralcontainers
        set: {spec.ephemeralContainers: [{name: debug, image: "a:latest"}]}
        expect: deny
        violations: [{validation: image}]
  - name: a violator of a validation that reads all annotations
    workloads: [ReplicaSet]
    old: {set: {metadata.annotations: {debug.on: x, desired-replicas: "3"}, spec.replicas: 3}}
    cases:
      - {name: can stop as its controller notes that, set: {metadata.annotations.desired-replicas: "0", spec.replicas: 0}, expect: allow}
      - {name: cannot change them otherwise, set: {metadata.annotations.desired-replicas: "0"}, expect: deny, violations: [{validation: notes}]}
  - name: a stop cannot make a violator of it
    workloads: [ReplicaSet]
    old: {}
    set: {metadata.annotations: {debug.on: x}, spec.replicas: 0}
    expect: deny
    violations: [{validation: notes}]
  - name: a violator of a validation that reads all of the object
    workloads: [Deployment]
    old: {set: {metadata.labels.stage: old, metadata.finalizers: [example.com/hold]}}
    cases:
      - {name: can stop, set: {spec.replicas: 0}, expect: allow}
      - {name: cannot change otherwise, set: {spec.minReadySeconds: 5}, expect: deny, violations: [{validation: anywhere}]}
      - name: while it is being deleted
        old: {set: {metadata.deletionTimestamp: "2026-01-01T00:00:00Z"}}
        cases:
          - {name: can lose its finalizer, unset: [metadata.finalizers], expect: allow}
          - {name: cannot change its spec, set: {spec.minReadySeconds: 5}, expect: deny, violations: [{validation: anywhere}]}
