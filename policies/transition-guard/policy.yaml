description: Lets a field change only from, or to, the listed values.

documentation: |
  ## Example

  ```yaml
  rules:
    pool-ref:
      policy: transition-guard
      match:
        kinds: [{group: sandbox.opensandbox.io, kind: BatchSandbox, resource: batchsandboxes}]
      params: {path: [spec, poolRef], from: ["", "*"], to: [""]}
  ```

  | Old | New | |
  | --- | --- | --- |
  | absent | `a` | passes: bind |
  | `*` | `a` | passes |
  | `a` | absent, or `""` | passes: detach |
  | `a` | `a` | passes |
  | `a` | `b`, or `*` | `pool-ref: spec.poolRef cannot change from "a" to "b"; clear it first` |

  ## Details

  - A field that is absent or null, at any depth, counts as `""`. If both lists are empty, the field is immutable.
  - List numbers and booleans as text, such as `"3"` and `"true"`. A list or a mapping is compared as a whole.
  - Gatekeeper rounds an integer past 2^53 before any policy sees it, and so can miss a change in its last digits.
  - The path goes through mappings only. If it meets a list, that whole list is guarded.
  - A change through `/status` or `/scale` is not judged.
  - The rule judges only updates, so an audit and `gator test` find nothing. To try an update, use `lockstep check --old`.
  - On a cluster with neither engine, `lockstep render --engine crd` puts the guard [into the CRD](../crd.md).

kinds: fromRule
operations: [UPDATE]

parameters:
  path:
    type: array
    items: {type: string, pattern: "^.+$"}
    minItems: 1
    maxItems: 8
    required: true
    direction: {more: both}
    description: The keys that lead to the field, such as `[spec, poolRef]`.
  from:
    type: array
    items: {type: string}
    direction: {more: loosens}
    description: Old values that may change to anything. `""` stands for an absent field, and `"*"` only for itself.
  to:
    type: array
    items: {type: string}
    direction: {more: loosens}
    description: New values that anything may change to.

variables:
  - name: value
    description: The guarded field, or null.
    expression: valueAt(object, params.path)

  - name: shown
    expression: text(variables.value)

validations:
  - id: transition
    field: "params.path"
    description: The field is unchanged, or its old value is in `from`, or its new one in `to`.
    expression: |-
      variables.value == variables.old_value || variables.shown == '' && variables.old_shown == ''
        || size(params.from) > 0 && variables.old_shown in params.from || size(params.to) > 0 && variables.shown in params.to
    message: the field cannot change this way
    messageExpression: |-
      params.path.join('.') + ' cannot change from "' + variables.old_shown + '" to "' + variables.shown + '"; '
        + ('' in params.to && '' in params.from ? 'clear it first'
          : size(params.from) == 0 && size(params.to) == 0 ? 'it is immutable'
          : 'it may change only '
            + ((size(params.from) == 0 ? [] : ['from "' + params.from.join('", "') + '"'])
              + (size(params.to) == 0 ? [] : ['to "' + params.to.join('", "') + '"'])).join(' or '))
