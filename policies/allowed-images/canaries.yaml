refuse: |-
  [deployment(0, {'containers': [{'image': 'canary.invalid/canary'}]})]

# A prefix names an image, a folder of images, or both.
admit: |-
  cel.bind(digest, '@sha256:' + lists.range(64).map(i, '0').join(''),
    (params.?registries[?0].hasValue() ? params.registries : ['example.com']).map(prefix, deployment(0, {'containers': [{
      'image': prefix + (prefix.matches('[/:]$') ? 'canary' : prefix.matches('[/.:]|^localhost$') ? '/canary' : '') + digest}]})))

edges: |-
  cel.bind(digest, '@sha256:' + lists.range(64).map(i, '0').join(''),
    (params.registries + ['canary.invalid']).map(prefix, [prefix.matches('[/:]$') ? 'canary' : '/canary', ''].map(rest,
      [':1', digest, ''].map(version, deployment(0, {'containers': [{'image': prefix + rest + version}]})))).flatten(2))
