# These values are for a sandbox pool. Untrusted code runs in OpenSandbox's BatchSandboxes, on nodes of its own.
#
# The podDefaults need Kubernetes 1.36 or Gatekeeper 3.23. Without either, add --set create.podDefaults=false.

# Every workload rule also judges BatchSandboxes and Pools.
workloads: [opensandbox]

tiers:
  sandbox:
    quota: {requests.cpu: 50, requests.memory: 100Gi, limits.memory: 100Gi, pods: 200}
    containerDefaults:
      limits: {cpu: 250m, memory: 256Mi, ephemeral-storage: 1Gi}
    # There is no default runtime class: OpenSandbox's own Job, described below, would get it too, and must reach the node.
    podDefaults:
      nodeSelector: {example.com/pool: sandboxes}
      tolerations: [{key: example.com/pool, operator: Equal, value: sandboxes, effect: NoSchedule}]

tenants:
  agents: {tier: sandbox}
  evaluations: {tier: sandbox, quota: {requests.cpu: 200, pods: 800}}

rules:
  sandbox-bounds:
    policy: worker-bounds
    match: &sandboxes {tiers: [sandbox]}
    params:
      limits: {max: {cpu: 2, memory: 4Gi, ephemeral-storage: 10Gi}}

  # To pause a sandbox, OpenSandbox starts a Job on its node that mounts the runtime's socket. So the three rules after this one
  # exempt Jobs and their Pods. That is safe only because this rule lets nobody else start a Job: it requires the label value "-",
  # which no label can have. An exception would not be safe, because a tenant can copy a name or a label.
  no-jobs:
    policy: required-labels
    match:
      tiers: [sandbox]
      kinds: [{group: batch, kind: Job, resource: jobs}, {group: batch, kind: CronJob, resource: cronjobs}]
    exempt: {users: ["system:serviceaccount:opensandbox-system:opensandbox-controller-manager"]}
    params: {labels: {example.com/reserved: "-"}}
    help: only OpenSandbox may start a Job here, so use a BatchSandbox

  sandbox-nodes:
    policy: worker-placement
    match: *sandboxes
    exempt: &pausing {kinds: [Job], users: ["system:serviceaccount:kube-system:job-controller"]}
    params: {label: example.com/pool, value: sandboxes}

  unprivileged:
    policy: pod-security
    match: *sandboxes
    exempt: *pausing
    params: {level: baseline}

  # Strangers' code does not share the node's kernel.
  isolated:
    policy: runtime-class
    match: *sandboxes
    exempt: *pausing
    params: {allowed: [gvisor, kata], required: true}

  # A sandbox is reached only through the platform's gateway, so no Service may expose it.
  exposure:
    policy: service-exposure
    match: *sandboxes
    params: {types: [ClusterIP]}

  budget:
    policy: tenant-quota
    match: *sandboxes

  # A sandbox may be bound to a pool or detached from it, but not moved from one pool to another.
  pool-ref:
    policy: transition-guard
    match: {kinds: [{group: sandbox.opensandbox.io, kind: BatchSandbox, resource: batchsandboxes}]}
    params: {path: [spec, poolRef], from: ["", "*"], to: [""]}

  debugging:
    policy: debug-containers
    match: *sandboxes
    exempt: {groups: [platform-oncall]}
    params: {images: [example.com/debug/]}
