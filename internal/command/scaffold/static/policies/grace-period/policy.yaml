# yaml-language-server: $schema=../../generated/schemas/policy.schema.json
description: Bounds the time that a Pod may take to stop, so that no tenant holds up a node's drain.

kinds: workloads

parameters:
  maxSeconds:
    type: integer
    minimum: 0
    required: true
    direction: {more: loosens}
    description: The longest terminationGracePeriodSeconds.

variables:
  - name: seconds
    expression: variables.podSpec.?terminationGracePeriodSeconds.orValue(30)

validations:
  - id: too-long
    description: A Pod's grace period is at most maxSeconds.
    expression: variables.seconds <= params.maxSeconds
    messageExpression: |-
      'terminationGracePeriodSeconds ' + string(variables.seconds) + ' exceeds ' + string(params.maxSeconds)
