refuse: |-
  [{'apiVersion': 'v1', 'kind': 'PersistentVolumeClaim',
    'spec': {'accessModes': ['ReadWriteOnce'], 'resources': {'requests': {'storage': '1Gi'}}}}]

admit: |-
  [{'apiVersion': 'v1', 'kind': 'PersistentVolumeClaim',
    'spec': {'accessModes': ['ReadWriteOncePod'], 'resources': {'requests': {'storage': '1Gi'}}}}]
