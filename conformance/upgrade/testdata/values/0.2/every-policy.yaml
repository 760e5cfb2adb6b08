tiers: {standard: {quota: {pods: 24}}}
tenants: {team-a: {tier: standard}}
rules:
  least: {policy: worker-bounds, params: {requests: {min: {cpu: 100m}}}}
  gpus: {policy: worker-bounds, params: {limits: {max: {example.com/gpu: 2}}}}
  whole: {policy: worker-bounds, params: {podRequests: {max: {memory: 1.5Gi}}, containers: [game]}}
  pool: {policy: worker-placement, match: {labels: {app: game}}, params: {label: example.com/pool, value: games}}
  budget: {policy: tenant-quota}
  frozen:
    policy: transition-guard
    match: {kinds: &kinds [{group: sandbox.opensandbox.io, kind: BatchSandbox, resource: batchsandboxes}]}
    params: {path: [spec, poolRef]}
  delay: {policy: annotation-range, match: {kinds: *kinds}, params: {key: example.com/delay, min: 1, max: 2147483647}}
  priority: {policy: priority-class, params: {allowed: [live], required: true}}
  zones: {policy: topology-spread, params: {topologyKey: topology.kubernetes.io/zone, minReplicas: 3}}
  saves: {policy: single-writer-claims}
  drains: {policy: disruption-budget, params: {requireUnhealthyEviction: true}}
  debugging: {policy: debug-containers, params: {images: [example.com/debug/]}}
  secure: {policy: pod-security, match: {namespaces: [team-a]}, params: {level: restricted, allow: {hostPorts: [7000-8000]}}}
  images: {policy: allowed-images, match: {namespaces: [team-a]}, params: {registries: [example.com/games], tags: digest}}
  owned: {policy: required-labels, params: {labels: {example.com/team: "", stage: dev|live}}}
  isolated: {policy: runtime-class, params: {allowed: [gvisor], required: true}}
  exposure: {policy: service-exposure, params: {types: [ClusterIP]}}
  hosts: {policy: route-hosts, params: {domains: ["{namespace}.example.com"]}}
  optional-class: {policy: runtime-class, params: {allowed: [gvisor]}}
