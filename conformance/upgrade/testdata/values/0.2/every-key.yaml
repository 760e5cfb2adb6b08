engine: rego
actionOverride: warn
create: {quotas: false, containerDefaults: false}
gatekeeper: {auditFromCache: true}
workloads: [agones]
tiers:
  standard:
    quota: {requests.cpu: "12", limits.memory: 32Gi, pods: 24}
    containerDefaults: {limits: {memory: 512Mi}}
  preview: {namespaces: ["pr-*"], quota: {pods: 2}}
  gold: {namespaceLabels: {example.com/tier: gold}, quota: {pods: 100}}
tenants:
  team-a: {tier: standard}
  team-b: {tier: standard, quota: {pods: 48}}
rules:
  bounds:
    policy: worker-bounds
    match: {tiers: [standard, preview, gold]}
    params:
      limits: {max: {memory: 8Gi}}
    help: see https://example.com/limits
exceptions:
  big-world:
    rules: [bounds]
    namespaces: [team-b]
    names: [world]
    reason: one shard for each world
    params:
      limits: {max: {memory: 16Gi}}
    until: 2030-03-01
  sidecar: {rules: [bounds], tiers: [gold], labels: {app: game}, containers: [proxy], validations: [limit-max], reason: a proxy}
  pilot: {rules: [bounds], namespaces: ["pr-1*"], action: warn, reason: a pilot}
