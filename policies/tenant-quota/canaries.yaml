refuse: |-
  quota.map(key, key).sort().map(key,
    key in ['pods', 'count/pods'] ? [deployment(units(quota[key]) + 1, {})]
    : key in ['persistentvolumeclaims', 'count/persistentvolumeclaims', 'requests.storage'] ? [
        set(set(deployment(key == 'requests.storage' ? 1 : units(quota[key]) + 1, {}), ['kind'], 'StatefulSet'),
          ['spec', 'volumeClaimTemplates'], [{'metadata': {'name': 'canary'}, 'spec': {
            'accessModes': ['ReadWriteOnce'],
            'resources': {'requests': {'storage': key == 'requests.storage' ? above(quota[key]) : '1'}}}}])]
    : key.matches('^(requests[.].+|limits[.].+|cpu|memory|ephemeral-storage)$') ? [
        cel.bind(values, {key.matches('^(requests|limits)[.]') ? key.split('.', 2)[1] : key: above(quota[key])},
          deployment(1, {'containers': [{'resources': {'requests': values, 'limits': values}}]}))]
    : []
  ).flatten()

# A quota on CPU or memory needs that value in each container. Several sizes are offered, since other rules may bound them.
admit: |-
  [deployment(1, {}), deployment(0, {})]
    + [{'cpu': '100m', 'memory': '128Mi'}, {'cpu': '1', 'memory': '1Gi'}, {'cpu': '1m', 'memory': '1Mi'}].map(size,
      [{'requests': size}, {'requests': size, 'limits': {'memory': size.memory}}, {'requests': size, 'limits': size}].map(resources,
        deployment(0, {'containers': [{'resources': resources}]}))).flatten()

# A compute quota is shared among several counts of replicas, since other rules may bound the size of one.
edges: |-
  quota.map(key, key).sort().map(key,
    key in ['pods', 'count/pods'] ? [deployment(units(quota[key]), {})]
    : key in ['persistentvolumeclaims', 'count/persistentvolumeclaims', 'requests.storage'] ? [
        set(set(deployment(key == 'requests.storage' ? 1 : units(quota[key]), {}), ['kind'], 'StatefulSet'),
          ['spec', 'volumeClaimTemplates'], [{'metadata': {'name': 'canary'}, 'spec': {
            'accessModes': ['ReadWriteOncePod'], 'resources': {'requests': {'storage': key == 'requests.storage' ? quota[key] : '1'}}}}])]
    : key.matches('^(requests[.].+|limits[.].+|cpu|memory|ephemeral-storage)$') ? [16, 64, 4, 256, 1].map(replicas,
        cel.bind(values, {key.matches('^(requests|limits)[.]') ? key.split('.', 2)[1] : key: scale(quota[key], 1.0 / double(replicas))},
          deployment(replicas, {'containers': [{'resources': key.startsWith('limits.') ? {'limits': values} : {'requests': values, 'limits': values}}]})))
    : []
  ).flatten()
