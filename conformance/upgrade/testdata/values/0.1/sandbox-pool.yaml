# A sandbox pool: untrusted code runs in BatchSandboxes, on nodes of its own.

tiers:
  sandbox:
    quota: {requests.cpu: 50, requests.memory: 100Gi, limits.memory: 100Gi, pods: 200}
    containerDefaults:
      limits: {cpu: 250m, memory: 256Mi, ephemeral-storage: 1Gi}

tenants:
  agents: {tier: sandbox}
  evaluations: {tier: sandbox, quota: {requests.cpu: 200, pods: 800}}

rules:
  sandbox-bounds:
    policy: worker-bounds
    match: &sandboxes
      tiers: [sandbox]
      # The paths bring the custom kind under the workload policies, beside the built-in kinds.
      kinds:
        - &batchSandbox
          group: sandbox.opensandbox.io
          kind: BatchSandbox
          resource: batchsandboxes
          podTemplate: [spec, template]
          replicas: [spec, replicas]
    params:
      limits: {max: {cpu: 2, memory: 4Gi, ephemeral-storage: 10Gi}}

  sandbox-nodes:
    policy: worker-placement
    match: *sandboxes
    params: {label: example.com/pool, value: sandboxes}

  budget:
    policy: tenant-quota
    match: *sandboxes

  # A sandbox may be bound to a pool or detached from it, but not moved from one pool to another.
  pool-ref:
    policy: transition-guard
    match: {kinds: [*batchSandbox]}
    params: {path: [spec, poolRef], from: ["", "*"], to: [""]}

  debugging:
    policy: debug-containers
    match: {tiers: [sandbox]}
    exempt: {groups: [platform-oncall]}
    params: {images: [example.com/debug/]}
