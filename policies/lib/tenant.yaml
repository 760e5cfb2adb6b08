# The tenant that owns the request's namespace. A policy that uses any of this applies to tenants only.
variables:
  - name: tenant
    description: Where the tenant differs from the rule's usual one, in `tier` or in a quota field.
    expression: |-
      params.rule.tenants[?params.rule.tenantKey == '.*' ? request.?namespace.orValue('') : request.?namespace.orValue('').find(params.rule.tenantKey)]
        .orValue({})

  - name: tierQuota
    description: The quota of the tenant's tier.
    expression: params.rule.tiers[variables.tenant[?'tier'].orValue(params.rule.usualTier)]

  - name: quotaKeys
    description: The keys of the tenant's hard quota, in order. None for an object with no namespace.
    expression: |-
      request.?namespace.orValue('') == '' ? [] : params.rule.quotaKeys.filter(k, k in variables.tierQuota || k in variables.tenant)

  - name: quota
    description: That quota, as `key` and `value` entries.
    expression: "variables.quotaKeys.map(k, {'key': k, 'value': hardQuota(k)})"

functions:
  - name: hardQuota
    description: The tenant's hard quota for one of quotaKeys.
    params: [key]
    expression: "key in variables.tenant ? variables.tenant[key] : variables.tierQuota[key]"
