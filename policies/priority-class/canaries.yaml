refuse: |-
  [deployment(0, {'priorityClassName': 'lockstep-canary'})]

admit: |-
  params.?allowed.orValue([]).map(class, deployment(0, {'priorityClassName': class})) + [deployment(0, {})]
