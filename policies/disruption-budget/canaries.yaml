refuse: |-
  [{'apiVersion': 'policy/v1', 'kind': 'PodDisruptionBudget', 'spec': {
    'selector': {'matchLabels': {'lockstep/canary': 'true'}}, 'maxUnavailable': 0, 'unhealthyPodEvictionPolicy': 'AlwaysAllow'}}]

admit: |-
  [{'apiVersion': 'policy/v1', 'kind': 'PodDisruptionBudget', 'spec': {
    'selector': {'matchLabels': {'lockstep/canary': 'true'}}, 'maxUnavailable': 1, 'unhealthyPodEvictionPolicy': 'AlwaysAllow'}}]

edges: |-
  [{'apiVersion': 'policy/v1', 'kind': 'PodDisruptionBudget', 'spec': {'selector': {'matchLabels': {'lockstep/canary': 'true'}}, 'maxUnavailable': 1}}]
