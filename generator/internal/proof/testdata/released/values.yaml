# constraints.yaml has the Constraints that the last release rendered from these values.
tiers:
  standard:
    quota: {requests.cpu: 12, limits.memory: 32Gi, pods: 24, persistentvolumeclaims: 12, requests.storage: 200Gi}
    containerDefaults:
      requests: {cpu: 100m}
      limits: {memory: 512Mi}

tenants:
  team-a: {tier: standard, quota: {pods: 10}}
  team-b: {tier: standard}

rules:
  bounds:
    policy: worker-bounds
    match: &sandboxes
      tiers: [standard]
      kinds:
        - &batchSandbox
          group: sandbox.opensandbox.io
          kind: BatchSandbox
          resource: batchsandboxes
          podTemplate: [spec, template]
          replicas: [spec, replicas]
    params:
      requests: {min: {cpu: 100m}, max: {cpu: 4}}
      limits: {max: {memory: 8Gi}}
      podRequests: {max: {cpu: 12}}
  pool:
    policy: worker-placement
    match: *sandboxes
    params: {label: example.com/pool, value: games}
  budget:
    policy: tenant-quota
    match: *sandboxes
  pool-ref:
    policy: transition-guard
    match: {kinds: [*batchSandbox]}
    params: {path: [spec, poolRef], from: ["", "*"], to: [""]}
  backoff:
    policy: annotation-range
    action: warn
    match:
      kinds: [{group: storage.cnrm.cloud.google.com, kind: StorageBucket, resource: storagebuckets}]
    params: {key: cnrm.cloud.google.com/backoff-max-delay-in-seconds, min: 1, max: 2147483647}
  debugging:
    policy: debug-containers
    exempt: {groups: [platform-oncall]}
    params: {images: [example.com/debug/]}
  priority:
    policy: priority-class
    params: {allowed: [game-live, game-batch]}
  saves:
    policy: single-writer-claims
  drains:
    policy: disruption-budget
  zones:
    policy: topology-spread
    params: {topologyKey: topology.kubernetes.io/zone}
  runtime:
    policy: runtime-class
    params: {allowed: [gvisor]}
  security:
    policy: pod-security
    params: {level: restricted}
  images:
    policy: allowed-images
    params: {registries: [example.com/games]}

exceptions:
  legacy: {rules: [bounds, pool], namespaces: [team-a], names: [legacy], reason: it was there first}
  proxy: {rules: [bounds], namespaces: [team-a], containers: [proxy], validations: [limit-max], reason: it is injected}
