description: Allows only the listed priority classes, so that no tenant can preempt another's Pods.

documentation: |
  ## Example

  This rule makes each Pod of `team-a` name one of two PriorityClasses.

  ```yaml
  rules:
    priority:
      policy: priority-class
      match: {namespaces: [team-a]}
      params: {allowed: [game-live, game-batch], required: true}
  ```

  This is the message for another class:

  ```text
  priority: priorityClassName "system-node-critical" is not allowed; use one of game-live, game-batch
  ```

  ## Details

  - If the cluster has a PriorityClass with `globalDefault`, list that class too. The API server writes it into each Pod that names no
    class, before the rule sees the Pod.
  - With an empty `allowed`, the rule refuses every class.

kinds: workloads
features:
  - name: priorityClasses

parameters:
  allowed:
    type: array
    items: {type: string, pattern: "^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$"}
    required: true
    direction: {more: loosens}
    description: The classes that may be named.
  required:
    type: boolean
    direction: {more: tightens}
    description: Whether a class must be named.
  templates:
    type: boolean
    default: true
    formerDefault: false
    direction: {more: tightens}
    description: With `required`, whether a Pod template must name the class. Set it to false if Pods get a `globalDefault` class.

variables:
  - name: patchedClasses
    description: The classes that a custom kind's patches name, and that are not allowed.
    expression: patched('priorityClassName').map(class, !(class in params.allowed), text(class))

  - name: class
    expression: "size(variables.patchedClasses) > 0 ? variables.patchedClasses[0] : text(variables.podSpec.?priorityClassName.orValue(''))"

  - name: advice
    expression: |-
      size(params.allowed) == 0 ? 'this namespace allows no class' : 'use one of ' + params.allowed.join(', ')

validations:
  - id: allowed
    description: The class, if there is one, is in `allowed`.
    expression: variables.class == '' || variables.class in params.allowed
    field: "['$pod', 'spec', 'priorityClassName']"
    message: the priority class is not allowed
    messageExpression: |-
      'priorityClassName "' + variables.class + '" is not allowed; ' + variables.advice

  - id: required
    description: A Pod names a class. So does a template, unless `templates` is false.
    when: required
    expression: variables.class != '' || !variables.isFinal
    field: "['$pod', 'spec', 'priorityClassName']"
    message: the priority class is missing
    messageExpression: |-
      'priorityClassName is missing; ' + variables.advice + variables.templateHint
