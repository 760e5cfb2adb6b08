description: Allows only the listed priority classes, so that no tenant can preempt another's Pods.

documentation: |
  ## Example

  ```yaml
  rules:
    priority:
      policy: priority-class
      match: {namespaces: [team-a]}
      params: {allowed: [game-live, game-batch], required: true}
  ```

  ## Details

  - The server writes a `globalDefault` class into a Pod that names none before the rule sees it, so list that class too.
  - An empty `allowed` refuses every class.

kinds: workloads
features:
  - name: priorityClasses

parameters:
  allowed:
    type: array
    items: {type: string, pattern: "^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$"}
    required: true
    description: The classes that may be named.
  required:
    type: boolean
    description: Whether a Pod must name one. A template need not.
  templates:
    type: boolean
    addedLater: true
    description: With `required`, whether a Pod template must name one too. Set it unless Pods get a default class.

refuseRestarts: true
judges: variables.podSpec

variables:
  - name: class
    expression: text(variables.podSpec.?priorityClassName.orValue(dyn(null)))

  - name: advice
    expression: |-
      size(params.allowed) == 0 ? 'this namespace allows no class' : 'use one of ' + params.allowed.join(', ')

validations:
  - id: allowed
    description: The class, if there is one, is in `allowed`.
    expression: variables.class == '' || variables.class in params.allowed
    judges: variables.class
    field: "['$pod', 'spec', 'priorityClassName']"
    message: the priority class is not allowed
    messageExpression: |-
      'priorityClassName "' + variables.class + '" is not allowed; ' + variables.advice

  - id: required
    description: A Pod names a class, and with `templates` a template does.
    when: required
    expression: variables.class != '' || !(variables.isPod || params.templates && variables.podSpec != null)
    judges: variables.class
    field: "['$pod', 'spec', 'priorityClassName']"
    message: the priority class is missing
    messageExpression: |-
      'priorityClassName is missing; ' + variables.advice
