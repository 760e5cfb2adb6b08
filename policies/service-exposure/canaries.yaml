refuse: |-
  [{'apiVersion': 'v1', 'kind': 'Service', 'spec': {'clusterIP': 'None', 'externalIPs': ['192.0.2.254'], 'ports': [{'port': 1}]}},
   {'apiVersion': 'v1', 'kind': 'Service', 'spec': {'type': 'ExternalName', 'externalName': 'canary.invalid'}},
   {'apiVersion': 'v1', 'kind': 'Service', 'spec': {'type': 'NodePort', 'ports': [{'port': 1}]}},
   {'apiVersion': 'v1', 'kind': 'Service', 'spec': {'type': 'LoadBalancer', 'loadBalancerIP': '192.0.2.254', 'ports': [{'port': 1}]}}]

admit: |-
  params.types.map(name, {'apiVersion': 'v1', 'kind': 'Service',
    'spec': name == 'ExternalName' ? {'type': name, 'externalName': 'canary.invalid'} : {'type': name, 'ports': [{'port': 1}]}})
