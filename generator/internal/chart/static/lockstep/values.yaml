
# auto, cel, rego or both. `auto` takes ValidatingAdmissionPolicy where the cluster serves it, else Gatekeeper.
engine: auto

# warn or audit: caps the action of every rule.
actionOverride: ""

# false holds back the tenants' ResourceQuotas, or their LimitRanges.
create: {quotas: true, containerDefaults: true}

# By name: quota, containerDefaults.
tiers: {}

# By namespace: tier, and what differs from it.
tenants: {}

# By name: policy, action, match, exempt, params.
rules: {}
