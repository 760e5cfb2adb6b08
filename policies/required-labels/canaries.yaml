# A rule with other kinds than workloads has canaries of those too.
refuse: |-
  [deployment(0, {})] + kinds

admit: |-
  cel.bind(labels, params.labels.transformMap(key, pattern, matching(pattern)),
    [deployment(0, {})].map(d, set(d, ['spec', 'template', 'metadata', 'labels'],
      (labels.map(key, key) + ['lockstep/canary']).transformMapEntry(i, key, {key: labels[?key].orValue('true')})))
    + kinds.map(blank, set(blank, ['metadata', 'labels'], labels)))
