# The tenant that owns the request's namespace. A policy that uses any of this applies to tenants only.
variables:
  - name: tenant
    private: true
    description: Where the tenant differs from the rule's usual one, in `tier` or in a quota field.
    expression: |-
      params.rule.tenants[?params.rule.tenantKey == '.*' ? request.?namespace.orValue('') : request.?namespace.orValue('').find(params.rule.tenantKey)]
        .orValue({})

  - name: tierQuota
    private: true
    description: The quota of the tenant's tier. An object with no namespace has none.
    expression: "request.?namespace.orValue('') == '' ? {} : params.rule.tiers[variables.tenant[?'tier'].orValue(params.rule.usualTier)]"

  - name: quotaKeys
    description: The keys of the tenant's hard quota, in order.
    expression: params.rule.quotaKeys.filter(k, hasQuota(k))

functions:
  - name: hasQuota
    private: true
    description: Whether the tenant's hard quota has a key.
    params: [key]
    expression: key in variables.tierQuota || key in variables.tenant

  - name: quotaKeysLike
    description: The keys of the tenant's quota that match a regular expression.
    params: [pattern]
    expression: params.rule.quotaKeys.filter(k, k.matches(pattern)).filter(k, hasQuota(k))

  - name: hardQuota
    description: The tenant's hard quota for one of its keys.
    params: [key]
    expression: variables.tenant[?key].orValue(variables.tierQuota[key])
