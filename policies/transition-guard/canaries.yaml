fromStored: true

# The field's schema is unknown, so there is a change for each type that it may have.
refuse: |-
  cel.bind(value, get(object, params.path),
    (type(value) == bool ? [dyn(!value)] : type(value) == int ? [dyn(value + 1)] : [dyn('lockstep-canary')]) + [dyn(null)]
  ).map(value, set(object, params.path, value))

admit: |-
  params.?to.orValue([]).map(value, set(object, params.path, value == '' ? dyn(null) : value)) + [object]

edges: |-
  (params.from + params.to + ['one', 'another']).distinct().map(value, set(object, params.path, value == '' ? dyn(null) : value))
