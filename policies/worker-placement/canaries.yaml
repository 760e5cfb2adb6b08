refuse: |-
  [deployment(0, {'nodeSelector': {params.label: params.value == 'canary' ? 'other' : 'canary'}}),
   deployment(0, {'nodeName': 'canary'})]

admit: |-
  [deployment(0, {'nodeSelector': {params.label: params.value}})]
