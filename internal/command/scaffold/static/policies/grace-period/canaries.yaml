# The objects that `lockstep doctor` sends to a cluster as dry runs, to prove that a rule of this policy is enforced there.
refuse: |-
  [deployment(0, {'terminationGracePeriodSeconds': params.maxSeconds + 1})]
admit: |-
  [deployment(0, {'terminationGracePeriodSeconds': params.maxSeconds})]
