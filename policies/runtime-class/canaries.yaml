refuse: |-
  [deployment(0, {'runtimeClassName': 'lockstep-canary'})]

admit: |-
  params.allowed.map(class, deployment(0, {'runtimeClassName': class})) + [deployment(0, {})]
