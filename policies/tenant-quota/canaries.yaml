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

admit: |-
  [deployment(1, {}), deployment(0, {})]
