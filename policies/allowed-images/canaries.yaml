refuse: |-
  [deployment(0, {'containers': [{'image': 'canary.invalid/canary'}]})]

admit: |-
  params.?registries.orValue(['example.com']).map(prefix, deployment(0, {'containers': [{
    'image': prefix + (prefix.endsWith('/') ? '' : '/') + 'canary@sha256:' + lists.range(64).map(i, '0').join('')}]}))
