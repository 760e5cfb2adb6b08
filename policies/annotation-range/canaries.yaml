fromStored: true

refuse: |-
  [set(object, ['metadata', 'annotations', params.key], 'not a number')]

admit: |-
  [set(object, ['metadata', 'annotations', params.key], params.?min.or(params.?max).optMap(n, string(n)).orValue('0'))]

edges: |-
  [params.min, params.max].map(n, set(object, ['metadata', 'annotations', params.key], string(n)))
