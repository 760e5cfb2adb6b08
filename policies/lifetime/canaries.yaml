refuse: |-
  [{'apiVersion': 'batch/v1', 'kind': 'Job', 'spec': {'suspend': true, 'template': set(deployment(0, {}).spec.template, ['spec', 'restartPolicy'], 'Never')}}]

admit: |-
  [{'apiVersion': 'batch/v1', 'kind': 'Job',
    'spec': {'suspend': true, 'activeDeadlineSeconds': 1, 'template': set(deployment(0, {}).spec.template, ['spec', 'restartPolicy'], 'Never')}}]

edges: |-
  [{'apiVersion': 'batch/v1', 'kind': 'Job', 'spec': {'suspend': true, 'activeDeadlineSeconds': duration(params.max).getSeconds(),
    'template': set(deployment(0, {}).spec.template, ['spec', 'restartPolicy'], 'Never')}}]
