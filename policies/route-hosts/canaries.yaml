refuse: |-
  [{'apiVersion': 'networking.k8s.io/v1', 'kind': 'Ingress', 'spec': {'rules': [{'host': 'canary.invalid'}]}}]

admit: |-
  params.domains.map(domain, {'apiVersion': 'networking.k8s.io/v1', 'kind': 'Ingress',
    'spec': {'rules': [{'host': 'lockstep-canary.' + domain.replace('{namespace}', inNamespace)}]}})
