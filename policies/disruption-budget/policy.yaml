description: Refuses a PodDisruptionBudget that would block every node drain.

documentation: |
  ## Example

  This rule makes sure that every PodDisruptionBudget lets a node be drained.

  ```yaml
  rules:
    drains:
      policy: disruption-budget
      params: {requireUnhealthyEviction: true}
  ```

  This is the message for one that allows no Pod to go:

  ```text
  drains: maxUnavailable 0 blocks every drain; set at least 1
  ```

  ## Details

  - A PodDisruptionBudget with neither `minAvailable` nor `maxUnavailable` is refused, because Kubernetes then allows no disruption.
  - A PodDisruptionBudget whose `minAvailable` equals its workload's replicas blocks drains too. The rule admits it, because it cannot
    see that workload.

matchConstraints:
  resourceRules:
    - apiGroups: [policy]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [poddisruptionbudgets]
features:
  - {name: unhealthyPodEviction, when: requireUnhealthyEviction}

parameters:
  requireUnhealthyEviction:
    type: boolean
    direction: {more: tightens}
    description: Whether a budget must let Pods that are not ready be evicted.

variables:
  - name: maxUnavailable
    description: A number or a percentage, as text.
    expression: text(object.?spec.?maxUnavailable.orValue(''))

  - name: minAvailable
    description: A number or a percentage, as text.
    expression: text(object.?spec.?minAvailable.orValue(''))

  - name: unhealthy
    expression: object.?spec.?unhealthyPodEvictionPolicy.orValue('')

validations:
  - id: stated
    description: The budget has `maxUnavailable` or `minAvailable`.
    expression: variables.maxUnavailable != '' || variables.minAvailable != ''
    field: "['spec']"
    message: with neither maxUnavailable nor minAvailable, it blocks every drain; set maxUnavailable to 1

  - id: max-unavailable
    description: "`maxUnavailable` is not 0 or 0%."
    expression: "!variables.maxUnavailable.matches('^0+%?$')"
    field: "['spec', 'maxUnavailable']"
    message: maxUnavailable of zero blocks every drain
    messageExpression: |-
      'maxUnavailable ' + variables.maxUnavailable + ' blocks every drain; set at least 1'

  - id: min-available
    description: "`minAvailable` is not 100%."
    expression: "!variables.minAvailable.matches('^0*100%$')"
    field: "['spec', 'minAvailable']"
    message: minAvailable of 100% blocks every drain
    messageExpression: |-
      'minAvailable ' + variables.minAvailable + ' blocks every drain; lower it, or set maxUnavailable to 1'

  - id: unhealthy-eviction
    description: "`unhealthyPodEvictionPolicy` is `AlwaysAllow`."
    when: requireUnhealthyEviction
    expression: variables.unhealthy == 'AlwaysAllow'
    field: "['spec', 'unhealthyPodEvictionPolicy']"
    message: unhealthyPodEvictionPolicy must be AlwaysAllow
    messageExpression: |-
      'unhealthyPodEvictionPolicy is ' + (variables.unhealthy == '' ? 'missing' : '"' + variables.unhealthy + '"')
        + '; set it to "AlwaysAllow"'
