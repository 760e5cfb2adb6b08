refuse: |-
  [deployment(0, {'containers': [{'image': 'canary.invalid/canary'}]})]

# A prefix names an image, a folder of images, or both.
admit: |-
  cel.bind(digest, '@sha256:' + lists.range(64).map(i, '0').join(''),
    params.?registries.orValue(['example.com']).map(prefix, deployment(0, {'containers': [{
      'image': prefix + (prefix.matches('[/:]$') ? 'canary' : prefix.matches('[/.:]|^localhost$') ? '/canary' : '') + digest}]})))
