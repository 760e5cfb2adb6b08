refuse: |-
  [deployment(0, {'hostPID': true}), deployment(0, {'containers': [{'securityContext': {'capabilities': {'add': ['SYS_ADMIN']}}}]})]

admit: |-
  [deployment(0, {'containers': [{'securityContext': {
    'allowPrivilegeEscalation': false, 'runAsNonRoot': true, 'capabilities': {'drop': ['ALL']}, 'seccompProfile': {'type': 'RuntimeDefault'}}}]})]
