refuse: |-
  [deployment(0, {'nodeSelector': {params.label: params.value == 'canary' ? 'other' : 'canary'}}),
   deployment(0, {'nodeName': 'canary'})]

admit: |-
  [deployment(0, {'nodeSelector': {params.label: params.value}})]

edges: |-
  params.tolerations.map(key, deployment(0, {'nodeSelector': {params.label: params.value}, 'tolerations': [{'key': key, 'operator': 'Exists'}]}))
