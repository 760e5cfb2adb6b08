
# auto, cel, rego or both. `auto` takes ValidatingAdmissionPolicy where the cluster serves it, else Gatekeeper.
engine: auto

# warn or audit: caps the action of every rule.
actionOverride: ""

# false holds back the tenants' ResourceQuotas, or their LimitRanges.
create: {quotas: true, containerDefaults: true}

# external: true says that something gives each namespace in a tier by pattern or label its LimitRange.
sync: {external: false}

# true lets an upgrade remove every rule.
allowEmpty: false

# Presets: agones, opensandbox, argo-rollouts.
workloads: []

# By name: quota, containerDefaults, namespaces, namespaceLabels.
tiers: {}

# By namespace: tier, and what differs from it.
tenants: {}

# By name: policy, action, match, exempt, params, help.
rules: {}

# By name: rules, reason, namespaces or tiers, and what narrows it.
exceptions: {}
