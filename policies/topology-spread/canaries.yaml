refuse: |-
  [deployment(int(params.?minReplicas.orValue(2)), {'topologySpreadConstraints': [{
    'topologyKey': params.topologyKey, 'maxSkew': int(params.?maxSkew.orValue(1)) + 1, 'whenUnsatisfiable': 'DoNotSchedule',
    'labelSelector': {'matchLabels': {'lockstep/canary': 'true'}}}]})]

admit: |-
  [deployment(int(params.?minReplicas.orValue(2)), {'topologySpreadConstraints': [{
    'topologyKey': params.topologyKey, 'maxSkew': 1, 'whenUnsatisfiable': 'DoNotSchedule',
    'labelSelector': {'matchLabels': {'lockstep/canary': 'true'}}}]})]

edges: |-
  [deployment(params.minReplicas, {}),
   deployment(params.minReplicas, {'topologySpreadConstraints': [{
     'topologyKey': params.topologyKey, 'maxSkew': params.maxSkew, 'whenUnsatisfiable': 'DoNotSchedule',
     'labelSelector': {'matchLabels': {'lockstep/canary': 'true'}}}]})]
