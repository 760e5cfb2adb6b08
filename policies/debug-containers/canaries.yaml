fromStored: true

refuse: |-
  [set(object, ['spec', 'ephemeralContainers'],
    object.?spec.?ephemeralContainers.orValue([]) + [{'name': 'lockstep-canary', 'image': 'canary.invalid/canary'}])]

# A prefix names an image, a folder of images, or the start of a tag or a digest.
admit: |-
  cel.bind(digits, lists.range(64).map(i, '0').join(''),
    params.?images.orValue([]).map(prefix, ['', 'canary', '/canary', digits, 'sha256:' + digits].map(rest,
      set(object, ['spec', 'ephemeralContainers'],
        object.?spec.?ephemeralContainers.orValue([]) + [{'name': 'lockstep-canary', 'image': prefix + rest}]))).flatten())
  + [object]
