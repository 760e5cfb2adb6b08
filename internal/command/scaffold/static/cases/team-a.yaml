# yaml-language-server: $schema=../generated/schemas/cases.schema.json
# What values.yaml must mean for a tenant. `lockstep test -f values.yaml cases` runs these on both engines.
objects:
  server:
    apiVersion: v1
    kind: Pod
    metadata: {name: server, namespace: team-a}
    spec:
      containers:
        - {name: game, image: example.com/game:1, resources: {limits: {memory: 4Gi}}}

cases:
  - {name: the largest server, workloads: [Pod, Deployment], expect: allow}

  - name: too much memory
    set: {spec.containers.0.resources.limits.memory: 5Gi}
    expect: warn
    violations: [{rule: bounds, validation: limit-max}]

  - name: slow to stop
    set: {spec.terminationGracePeriodSeconds: 121}
    expect: warn
    violations: [{rule: quick-stop, validation: too-long}]

  - name: another namespace
    namespace: platform
    set: {spec.terminationGracePeriodSeconds: 121}
    expect: allow
