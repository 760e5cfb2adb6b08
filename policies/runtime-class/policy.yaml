description: Allows only the listed RuntimeClasses, so that strangers' code runs in a sandbox.

documentation: |
  ## Example

  This rule makes every Pod run in gVisor or Kata.

  ```yaml
  rules:
    sandboxed:
      policy: runtime-class
      params: {allowed: [gvisor, kata]}
  ```

  This is the message for a Pod that names neither:

  ```text
  sandboxed: runtimeClassName is missing; use one of gvisor, kata
  ```

  ## Details

  - A Pod that names no class gets the node's ordinary runtime, which is not a sandbox. So the rule refuses it, unless you set
    `required: false`.
  - A Pod template may leave the class out if its tier's [`podDefaults`](../pod-defaults.md) name one.
  - With an empty `allowed`, the rule refuses every class, and admits a Pod that names none.

kinds: workloads

parameters:
  allowed:
    type: array
    items: {type: string, pattern: "^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$", hint: "write a RuntimeClass's exact name"}
    required: true
    direction: {more: loosens}
    description: The classes that may be named.
  required:
    type: boolean
    default: true
    defaultWhen: allowed
    formerDefault: false
    direction: {more: tightens}
    description: Whether a class must be named. The default is false if `allowed` is empty.
  templates:
    type: boolean
    default: true
    addedLater: true
    direction: {more: tightens}
    description: With `required`, whether a Pod template must name the class. Set it to false if a webhook adds the class to Pods.

variables:
  - name: patchedClasses
    description: The classes that a custom kind's patches name, and that are not allowed.
    expression: patched('runtimeClassName').map(class, !(class in params.allowed), text(class))

  - name: class
    expression: "size(variables.patchedClasses) > 0 ? variables.patchedClasses[0] : text(finalField('runtimeClassName').orValue(''))"

validations:
  - id: class
    description: The class is in `allowed`. With `required` false, there may be none.
    expression: "variables.class == '' ? !(params.required && variables.isFinal) : variables.class in params.allowed"
    field: "['$pod', 'spec', 'runtimeClassName']"
    message: the runtime class is not allowed
    messageExpression: |-
      'runtimeClassName ' + (variables.class == '' ? 'is missing' : '"' + variables.class + '" is not allowed') + '; '
        + (size(params.allowed) == 0 ? 'this namespace allows no class' : 'use one of ' + params.allowed.join(', '))
        + (variables.class == '' ? variables.templateHint : '')
