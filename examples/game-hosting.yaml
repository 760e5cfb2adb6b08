# These values are for game hosting. Studios rent namespaces in two tiers, and their servers run on one node pool.
#
# Prepare the pool's nodes, and create the namespaces, before the install:
#   kubectl label node NODE example.com/pool=games
#   kubectl taint node NODE example.com/pool=games:NoSchedule
#
# The podDefaults need Kubernetes 1.36 or Gatekeeper 3.23. Without either, add --set create.podDefaults=false.

# Every workload rule also judges Fleets, GameServerSets and GameServers.
workloads: [agones]

tiers:
  # Every container has a CPU limit, so a match runs at the same speed whatever its neighbours do.
  dedicated:
    quota: {requests.cpu: 32, limits.cpu: 32, requests.memory: 64Gi, limits.memory: 64Gi, pods: 64, persistentvolumeclaims: 32, requests.storage: 1Ti}
    containerDefaults:
      limits: {cpu: 500m, memory: 512Mi}
    # No studio has to write the pool's selector and toleration.
    podDefaults: &pool
      nodeSelector: {example.com/pool: games}
      tolerations: [{key: example.com/pool, operator: Equal, value: games, effect: NoSchedule}]
  # Neither the quota nor the rule requires a CPU limit, so an idle server costs little, and bursts when players join.
  burstable:
    quota: {requests.cpu: 8, requests.memory: 32Gi, limits.memory: 48Gi, pods: 48, persistentvolumeclaims: 24, requests.storage: 200Gi}
    containerDefaults:
      requests: {cpu: 100m, memory: 256Mi}
      limits: {memory: 512Mi}
    podDefaults: *pool

tenants:
  studio-a: {tier: dedicated}
  studio-b: {tier: burstable}
  studio-c: {tier: burstable, quota: {pods: 96}}

rules:
  dedicated-bounds:
    policy: worker-bounds
    match: {tiers: [dedicated]}
    params:
      limits: {max: {cpu: 8, memory: 16Gi}}
      podRequests: {max: {cpu: 12}}

  burstable-bounds:
    policy: worker-bounds
    match: {tiers: [burstable]}
    params:
      # Agones' sidecar asks for 30m.
      requests: {min: {cpu: 30m, memory: 64Mi}, max: {cpu: 2}}
      limits: {max: {memory: 8Gi}}

  pool:
    policy: worker-placement
    match: &studios {tiers: [dedicated, burstable]}
    params: {label: example.com/pool, value: games}

  # A workload that could never fit its studio's quota is refused when it is applied.
  budget:
    policy: tenant-quota

  priority:
    policy: priority-class
    match: *studios
    params: {allowed: [game-live, game-batch]}

  # Two servers that write one saved world corrupt it.
  saves:
    policy: single-writer-claims
    match: *studios

  # This only warns, because Agones keeps a running match on its node with a PodDisruptionBudget that blocks every drain.
  drains:
    policy: disruption-budget
    action: warn
    match: *studios

  # Players reach a server on a port of its node, from Agones' default range.
  unprivileged:
    policy: pod-security
    match: *studios
    params: {level: baseline, allow: {hostPorts: ["7000-8000"]}}

  # The second registry has Agones' sidecar.
  images:
    policy: allowed-images
    match: *studios
    params: {registries: [example.com, us-docker.pkg.dev/agones-images/release], tags: no-latest}

  exposure:
    policy: service-exposure
    match: *studios
    params: {types: [ClusterIP, LoadBalancer]}

  hosts:
    policy: route-hosts
    match: *studios
    params: {domains: ["{namespace}.games.example.com"]}

  # The bill is split by game title, so each Pod should name its title.
  billing:
    policy: required-labels
    action: warn
    match: *studios
    params: {labels: {example.com/title: "[a-z][-a-z0-9]*"}}
