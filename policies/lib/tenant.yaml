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

  - name: quota
    description: The tenant's hard quota, as `key` and `value` entries in order of key. Empty for an object with no namespace.
    expression: |-
      params.rule.quotaKeys.map(k,
        has(request.namespace) && request.namespace != '' && (k in variables.tenant || k in variables.tierQuota),
        {'key': k, 'value': k in variables.tenant ? variables.tenant[k] : variables.tierQuota[k]})
