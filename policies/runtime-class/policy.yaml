description: Allows only the listed RuntimeClasses, so that strangers' code runs in a sandbox.

documentation: |
  ## Example

  ```yaml
  rules:
    sandboxed:
      policy: runtime-class
      params: {allowed: [gvisor, kata], required: true}
  ```

  ## Details

  - Kubernetes has no default class: a Pod that names none gets the node's ordinary runtime. So `required` holds for a Pod
    template too, even where a webhook would add the class to its Pods.
  - An empty `allowed` refuses every class.

kinds: workloads

parameters:
  allowed:
    type: array
    items: {type: string, pattern: "^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$", hint: "write a RuntimeClass's exact name"}
    required: true
    description: The classes that may be named.
  required:
    type: boolean
    description: Whether a class must be named.

refuseRestarts: true

variables:
  - name: class
    description: The class, or '' if the Pod names none, or null if there is no Pod.
    expression: |-
      variables.podSpec == null ? dyn(null) : dyn(text(variables.podSpec.?runtimeClassName.orValue(dyn(null))))

judges: variables.podSpec

validations:
  - id: class
    description: The class is in `allowed`. Without `required`, there may be none.
    expression: variables.class == null || variables.class in params.allowed || !params.required && variables.class == ''
    judges: variables.podSpec.?runtimeClassName.orValue(dyn(null))
    field: "['$pod', 'spec', 'runtimeClassName']"
    message: the runtime class is not allowed
    messageExpression: |-
      'runtimeClassName ' + (variables.class == '' ? 'is missing' : '"' + variables.class + '" is not allowed') + '; '
        + (size(params.allowed) == 0 ? 'this namespace allows no class' : 'use one of ' + params.allowed.join(', '))
