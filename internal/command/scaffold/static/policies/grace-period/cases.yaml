# yaml-language-server: $schema=../../generated/schemas/cases.schema.json
# What the policy must do, with values of its own. `lockstep test` runs these on both engines.
values:
  rules:
    quick-stop: {policy: grace-period, params: {maxSeconds: 60}}

objects:
  server:
    apiVersion: v1
    kind: Pod
    metadata: {name: server}
    spec:
      containers: [{name: game, image: example.com/game:1}]

paths:
  seconds: $pod.spec.terminationGracePeriodSeconds

cases:
  - {name: the default, workloads: all, expect: allow}
  - {name: at the bound, workloads: all, set: {$seconds: 60}, expect: allow}

  - name: above the bound
    workloads: all
    set: {$seconds: 61}
    expect: deny
    violations:
      - {validation: too-long, message: "quick-stop: terminationGracePeriodSeconds 61 exceeds 60"}

  - name: a workload from before the rule
    workloads: [Deployment]
    old: {set: {$seconds: 3600}}
    steps:
      - {name: cannot restart, set: {$pod.metadata.annotations.restartedAt: now}, expect: deny, violations: [{validation: too-long}]}
      - {name: can scale to zero, set: {spec.replicas: 0}, expect: allow}
      - {name: can be mended, set: {$seconds: 60}, expect: allow}
