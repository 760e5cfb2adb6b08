# Each value goes on both sides, as the API server demands of an extended resource.
refuse: |-
  cel.bind(names, params.?containers[?0].hasValue() ? params.containers : ['canary'],
    (params.?limits.?max.orValue({}).map(r, {r: above(params.limits.max[r])})
      + params.?requests.?max.orValue({}).map(r, {r: above(params.requests.max[r])})
      + params.?requests.?min.orValue({}).map(r, {r: below(params.requests.min[r])})
      + params.?podRequests.?max.orValue({}).map(r, {r: above(params.podRequests.max[r])})
    ).sortBy(values, values.map(r, string(r))[0])
      .map(values, deployment(0, {'containers': names.map(name, {'name': name, 'resources': {'requests': values, 'limits': values}})})))
  + (params.?containers[?0].hasValue()
    ? [{'apiVersion': 'v1', 'kind': 'Pod', 'spec': {'containers': [{'name': 'lockstep-canary', 'image': 'example.com/canary'}]}}]
    : [])

# With `templates`, a template must state every bounded value. The smallest come first, since they suit other rules too.
admit: |-
  cel.bind(names, params.?containers[?0].hasValue() ? params.containers : ['canary'],
  cel.bind(least, params.?requests.?min.orValue({}),
  cel.bind(most, params.?limits.?max.orValue({}),
  cel.bind(resources, (least.map(r, r) + most.map(r, r)).distinct(),
    ([resources.transformMapEntry(i, r, {r: least[?r].orValue(r == 'cpu' ? '1m' : '1')}),
      resources.transformMapEntry(i, r, {r: r in least ? least[r] : most[r]})].map(values, {'requests': values, 'limits': values})
      + [{'requests': resources.transformMapEntry(i, r, {r: least[?r].orValue('0')}), 'limits': most}, {}]
    ).map(stated, deployment(0, {'containers': names.map(name, {'name': name, 'resources': stated})}))))))

# A Pod's request is shared among several counts of containers, since each may be bounded too.
edges: |-
  cel.bind(names, size(params.containers) > 0 ? params.containers : ['canary'],
    (params.limits.max.map(r, r).sort().map(r, [1.0, 1.25].map(by, {'limits': {r: scale(params.limits.max[r], by)}})).flatten()
      + [params.limits.max, params.requests.max, params.requests.min].map(bound,
          bound.map(r, r).sort().map(r, {'requests': {r: bound[r]}, 'limits': {r: bound[r]}})).flatten()
      + params.limits.maxRatio.map(r, r).sort().map(r, cel.bind(asked, params.requests.min[?r].orValue(r == 'cpu' ? '100m' : '128Mi'),
          {'requests': {r: asked}, 'limits': {r: scale(asked, double(params.limits.maxRatio[r]))}}))
    ).map(stated, deployment(0, {'containers': names.map(name, {'name': name, 'resources': stated})})))
  + params.podRequests.max.map(r, r).sort().map(r, [1, 2, 4, 16].map(shares, [shares, shares + 1].map(count,
      cel.bind(values, {r: scale(params.podRequests.max[r], 1.0 / double(shares))},
        deployment(0, {'containers': lists.range(count).map(i,
          {'name': params.containers[?i].orValue('canary-' + string(i)), 'resources': {'requests': values, 'limits': values}})}))))).flatten(2)
