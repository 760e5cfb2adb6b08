# The tenant that owns the request's namespace. A policy that uses any of this applies to tenants only.
variables:
  - name: tenant
    private: true
    description: The tenant's quota. Among many tenants, it has only where the tenant differs from the usual one, in `tier` or in a quota field.
    expression: |-
      params.rule.tenants[?params.rule.tenantKey == '.*' ? request.?namespace.orValue('') : request.?namespace.orValue('').find(params.rule.tenantKey)]
        .orValue(params.rule.usualQuota)

  - name: tierQuota
    private: true
    description: The quota of the tenant's tier. An object with no namespace has none.
    expression: "request.?namespace.orValue('') == '' ? {} : params.rule.tiers[variables.tenant[?'tier'].orValue(params.rule.usualTier)]"

  - name: quotaKeys
    description: The keys of the tenant's hard quota, in order.
    expression: params.rule.quotaKeys.filter(k, hasQuota(k))

  - name: computeQuotas
    description: The quota's keys for compute resources, each as a record of `key`, `resource` and `side`, which is `requests` or `limits`.
    expression: |-
      (keysLike('^((requests[.])?(cpu|memory|ephemeral-storage|hugepages-.+)|requests[.].+/.+)$')
          .map(key, {'key': key, 'side': 'requests', 'resource': key.replace('requests.', '', 1)})
        + keysLike('^limits[.]').map(key, {'key': key, 'side': 'limits', 'resource': key.replace('limits.', '', 1)}))
        .filter(quota, hasQuota(quota.key))

functions:
  - name: keysLike
    private: true
    description: The keys of any tenant's quota that match a regular expression.
    params: [pattern]
    expression: params.rule.quotaKeys.filter(k, k.matches(pattern))

  - name: hasQuota
    private: true
    description: Whether the tenant's hard quota has a key.
    params: [key]
    expression: size(params.rule.usualQuota) > 0 || key in variables.tierQuota || key in variables.tenant

  - name: quotaKeysLike
    description: The keys of the tenant's quota that match a regular expression.
    params: [pattern]
    expression: keysLike(pattern).filter(k, hasQuota(k))

  - name: hardQuota
    description: The tenant's hard quota for one of its keys.
    params: [key]
    expression: "size(params.rule.usualQuota) > 0 ? variables.tenant[key] : variables.tenant[?key].orValue(variables.tierQuota[key])"
