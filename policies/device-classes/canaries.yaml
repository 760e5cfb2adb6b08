refuse: |-
  [{'apiVersion': 'resource.k8s.io/v1', 'kind': 'ResourceClaim',
    'spec': {'devices': {'requests': [{'name': 'canary', 'exactly': {'deviceClassName': 'canary.invalid'}}]}}},
   deployment(0, {'containers': [{'resources': {'limits': {'deviceclass.resource.kubernetes.io/canary.invalid': '1'}}}]})]

admit: |-
  params.allowed.map(class, {'apiVersion': 'resource.k8s.io/v1', 'kind': 'ResourceClaim',
    'spec': {'devices': {'requests': [{'name': 'canary', 'exactly': {'deviceClassName': class}}]}}})
  + [deployment(0, {})]

edges: |-
  [params.maxCount, params.maxCount + 1].filter(count, count <= 128).map(count, params.allowed.map(class,
    {'apiVersion': 'resource.k8s.io/v1', 'kind': 'ResourceClaim',
     'spec': {'devices': {'requests': [{'name': 'canary', 'exactly': {'deviceClassName': class, 'count': count}}]}}})).flatten()
