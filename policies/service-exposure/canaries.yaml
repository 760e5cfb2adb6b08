refuse: |-
  [{'apiVersion': 'v1', 'kind': 'Service', 'spec': {'clusterIP': 'None', 'externalIPs': ['192.0.2.254'], 'ports': [{'port': 1}]}},
   {'apiVersion': 'v1', 'kind': 'Service', 'spec': {'type': 'ExternalName', 'externalName': 'canary.invalid'}},
   {'apiVersion': 'v1', 'kind': 'Service', 'spec': {'type': 'NodePort', 'ports': [{'port': 1}]}},
   {'apiVersion': 'v1', 'kind': 'Service', 'spec': {'type': 'LoadBalancer', 'loadBalancerIP': '192.0.2.254', 'ports': [{'port': 1}]}}]

admit: |-
  params.types.map(name, {'apiVersion': 'v1', 'kind': 'Service',
    'spec': name == 'ExternalName' ? {'type': name, 'externalName': 'canary.invalid'} : {'type': name, 'ports': [{'port': 1}]}})

edges: |-
  params.externalIPs.map(address, params.types.map(name, {'type': name, 'externalIPs': [address], 'ports': [{'port': 1}]})).flatten()
    .map(spec, {'apiVersion': 'v1', 'kind': 'Service', 'spec': spec})
  + params.loadBalancerIPs.filter(address, address != '*').map(address,
      {'apiVersion': 'v1', 'kind': 'Service', 'spec': {'type': 'LoadBalancer', 'loadBalancerIP': address, 'ports': [{'port': 1}]}})
