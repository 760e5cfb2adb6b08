# Each value goes on both sides, as the API server demands of an extended resource.
refuse: |-
  cel.bind(name, params.?containers[?0].orValue('canary'),
    (params.?limits.?max.orValue({}).map(r, {r: above(params.limits.max[r])})
      + params.?requests.?max.orValue({}).map(r, {r: above(params.requests.max[r])})
      + params.?requests.?min.orValue({}).map(r, {r: below(params.requests.min[r])})
      + params.?podRequests.?max.orValue({}).map(r, {r: above(params.podRequests.max[r])})
    ).sortBy(values, values.map(r, string(r))[0])
      .map(values, deployment(0, {'containers': [{'name': name, 'resources': {'requests': values, 'limits': values}}]})))
  + (params.?containers[?0].hasValue()
    ? [{'apiVersion': 'v1', 'kind': 'Pod', 'spec': {'containers': [{'name': 'lockstep-canary', 'image': 'example.com/canary'}]}}]
    : [])

admit: |-
  cel.bind(least, params.?requests.?min.orValue({}), [
    deployment(0, {'containers': [{'name': params.?containers[?0].orValue('canary'), 'resources': {'requests': least, 'limits': least}}]}),
    deployment(0, {})])
