refuse: |-
  [deployment(0, {'automountServiceAccountToken': true, 'hostUsers': true, 'serviceAccountName': 'lockstep-canary'}),
   deployment(0, {'securityContext': {'sysctls': [{'name': 'kernel.shm_rmid_forced', 'value': '1'}]}}),
   deployment(0, {'volumes': [{'name': 'canary', 'projected': {'sources': [{'clusterTrustBundle': {'name': 'canary', 'path': 'canary'}}]}}]}),
   deployment(0, {'containers': [{'name': 'canary', 'image': 'example.com/canary:1', 'securityContext': {'capabilities': {'add': ['NET_BIND_SERVICE']}}}]})]

# Other rules' canaries are modelled on these, and some cannot have a user namespace.
admit: |-
  (params.?serviceAccounts.orValue([]) + ['default']).map(account,
    deployment(0, set({'automountServiceAccountToken': false, 'serviceAccountName': account},
      ['hostUsers'], params.?userNamespace.orValue(false) ? dyn(false) : dyn(null))))

edges: |-
  [{'automountServiceAccountToken': dyn(true)}, {'hostUsers': dyn(true)}, {'serviceAccountName': dyn('lockstep-canary')}].map(spec, deployment(0, spec))
