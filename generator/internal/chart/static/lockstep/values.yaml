
# auto, cel, rego or both. `auto` takes ValidatingAdmissionPolicy where the cluster serves it, else Gatekeeper.
engine: auto

# auto, cel or rego: what gives Pods their podDefaults.
mutation: auto

# warn or audit: caps the action of every rule.
actionOverride: ""

# false holds back the tenants' ResourceQuotas, LimitRanges or NetworkPolicies, or the Pod defaults.
create: {quotas: true, containerDefaults: true, networkPolicies: true, podDefaults: true}

# `lockstep sync` gives each namespace in a tier by pattern or label its objects. With an `image` the chart runs it, in
# `namespace`. external: true says that you do.
sync: {image: "", external: false, namespace: kube-system, replicas: 2}

# true adds Prometheus alerts, as a PrometheusRule, and a Grafana dashboard. `namespace` and `labels` are for those two objects.
monitoring: {enabled: false}

# true lets an upgrade remove every rule.
allowEmpty: false

# Definitions of custom kinds, and presets: agent-sandbox, agones, argo-rollouts, kruise-game, opensandbox.
workloads: []

# By name: quota, containerDefaults, podDefaults, networkPolicy, namespaces, namespaceLabels.
tiers: {}

# By namespace: tier, and what differs from it.
tenants: {}

# By name: namespaces, and the quota that they share.
budgets: {}

# By name: policy, action, match, exempt, params, help.
rules: {}

# By name: rules, reason, namespaces or tiers, and what narrows it.
exceptions: {}
