# Other rules' canaries are modelled on these, and some cannot have a user namespace.
admit: |-
  (params.?serviceAccounts.orValue([]) + ['default']).map(account,
    deployment(0, set({'automountServiceAccountToken': false, 'serviceAccountName': account},
      ['hostUsers'], params.?userNamespace.orValue(false) ? dyn(false) : dyn(null))))
