description: Bounds the time that a Pod may take to stop, so that no tenant holds up a node's drain.

kinds: workloads

# Refuse to restart a workload that breaks the rule: its new Pods would be refused, after the old ones have gone.
refuseRestarts: true

parameters:
  maxSeconds:
    type: integer
    minimum: 0
    required: true
    description: The longest terminationGracePeriodSeconds.

variables:
  - name: seconds
    expression: variables.podSpec.?terminationGracePeriodSeconds.orValue(30)

validations:
  - id: too-long
    description: A Pod's grace period is at most maxSeconds.
    expression: variables.seconds <= params.maxSeconds
    # An update that leaves this unchanged passes, so a workload from before the rule can still be scaled down.
    judges: variables.seconds
    field: "['$pod', 'spec', 'terminationGracePeriodSeconds']"
    messageExpression: |-
      'terminationGracePeriodSeconds ' + string(variables.seconds) + ' exceeds ' + string(params.maxSeconds)
