# These values are for agents that run untrusted code in the Sandboxes of kubernetes-sigs/agent-sandbox.

# Every workload rule also judges Sandboxes and SandboxTemplates, and `lifetime` judges SandboxClaims too.
workloads: [agent-sandbox]

tiers:
  sandbox:
    quota: {requests.cpu: 50, limits.memory: 100Gi, pods: 200}

tenants:
  agents: {tier: sandbox}

rules:
  # The code does not share the node's kernel.
  runtime:
    policy: runtime-class
    match: &sandboxes {tiers: [sandbox]}
    params: {allowed: [gvisor]}

  # The code runs on the nodes that have that runtime, and tolerates no other pool's taint. These are the names on GKE.
  nodes:
    policy: worker-placement
    match: *sandboxes
    params: {label: sandbox.gke.io/runtime, value: gvisor}

  # The code does not run as root, drops every capability, and has none of the node's namespaces, ports or folders.
  unprivileged:
    policy: pod-security
    match: *sandboxes
    params: {level: restricted}

  # The code has no credential for the cluster, and keeps the NetworkPolicy that the controller makes for its template.
  isolated:
    policy: pod-isolation
    match: *sandboxes
    params: {denyTokens: true, denyTrustBundles: true, denyCapabilities: true, denySysctls: true, closedTemplates: true}

  # Every container must state both limits, because the tier has no defaults.
  bounds:
    policy: worker-bounds
    match: *sandboxes
    params:
      limits: {max: {cpu: 2, memory: 4Gi}}

  images:
    policy: allowed-images
    match: *sandboxes
    params: {registries: [example.com], tags: digest}

  short-lived:
    policy: lifetime
    match: *sandboxes
    params: {max: 24h}

  budget:
    policy: tenant-quota
    match: *sandboxes
