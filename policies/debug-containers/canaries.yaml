fromStored: true

refuse: |-
  [set(object, ['spec', 'ephemeralContainers'],
    object.?spec.?ephemeralContainers.orValue([]) + [{'name': 'lockstep-canary', 'image': 'canary.invalid/canary'}])]

admit: |-
  params.?images.orValue([]).map(prefix, set(object, ['spec', 'ephemeralContainers'],
    object.?spec.?ephemeralContainers.orValue([]) + [{'name': 'lockstep-canary', 'image': prefix + (prefix.endsWith('/') || prefix.endsWith(':') ? 'canary' : '')}]))
  + [object]
