# These are the example values: two teams run game servers and sandboxes on a shared cluster. docs/values.md explains every key.
engine: auto

# Each namespace of a tier gets this ResourceQuota, and a LimitRange with these defaults.
tiers:
  standard:
    quota:
      requests.cpu: "12"
      requests.memory: 24Gi
      limits.memory: 32Gi
      pods: 24
      persistentvolumeclaims: 12
      requests.storage: 200Gi
    containerDefaults:
      limits: {memory: 512Mi}

# Each key is a namespace, which must exist before the install.
tenants:
  team-a: {tier: standard}
  team-b: {tier: standard, quota: {pods: 48}}

rules:
  # This bounds the containers of game servers. It requires no CPU limit, so a server can burst when its players join.
  game-bounds:
    policy: worker-bounds
    match:
      tiers: [standard]
      labels: {app.kubernetes.io/name: game}
    params:
      requests:
        min: {cpu: 100m, memory: 128Mi}
        max: {cpu: 4}
      limits:
        max: {memory: 8Gi}

  # Every Pod must select the nodes that have the label example.com/pool=games.
  game-pool:
    policy: worker-placement
    match:
      tiers: [standard]
    params:
      label: example.com/pool
      value: games

  # A workload that could never fit its namespace's quota is refused when it is applied.
  budget:
    policy: tenant-quota
    match:
      tiers: [standard]

  # A sandbox may be bound to a pool or detached from it, but not moved from one pool to another.
  pool-ref:
    policy: transition-guard
    match:
      kinds:
        - {group: sandbox.opensandbox.io, kind: BatchSandbox, resource: batchsandboxes}
    params:
      path: [spec, poolRef]
      from: ["", "*"]
      to: [""]
