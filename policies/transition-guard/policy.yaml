description: Lets a field change only from, or to, the listed values.

documentation: |
  ## Example

  With this rule, a sandbox can be bound to a pool and detached from it, but it cannot be moved from one pool to another.

  ```yaml
  rules:
    pool-ref:
      policy: transition-guard
      match:
        kinds: [{group: sandbox.opensandbox.io, kind: BatchSandbox, resource: batchsandboxes}]
      params: {path: [spec, poolRef], from: ["", "*"], to: [""]}
  ```

  | Old value | New value | Verdict |
  | --- | --- | --- |
  | Absent | `a` | It is admitted, because `from` has `""`. |
  | `*` | `a` | It is admitted, because `from` has `"*"`. That is a value which OpenSandbox uses, and not a wildcard. |
  | `a` | Absent, or `""` | It is admitted, because `to` has `""`. |
  | `a` | `a` | It is admitted, because nothing changes. |
  | `a` | `b` | It is refused: `pool-ref: spec.poolRef cannot change from "a" to "b"; clear it first` |

  ## Details

  - A field that is absent or null, or whose parent is, counts as `""`. If both `from` and `to` are empty, the field can never change.
  - Write numbers and booleans in those lists as strings, such as `"3"` and `"true"`. A list or a mapping is compared as a whole.
  - The path goes through mappings only. If it meets a list, that whole list is guarded.
  - The rule also judges the subresources through which its field can change, such as `/status` and `/scale`. Gatekeeper is not sent all
    of those [with its default settings](../install.md#gatekeepers-settings), and `lockstep doctor` names each that it lacks.
  - If a custom kind's `/scale` sets another field than `spec.replicas`, give that path as `replicas` in its entry under `match.kinds`.
  - The rule judges only updates, so it has no existing violators, and an audit or `gator test` finds nothing. To try an update, use
    [`lockstep check --old`](../check.md#judging-a-change).
  - Gatekeeper rounds an integer past 2^53 before any policy sees it, and so can miss a change in its last digits.
  - On a cluster with neither engine, you can put the guard [into the kind's CustomResourceDefinition](../crd.md).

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
    # A Scale leaves out a count of zero.
    expression: |-
      params.rule.guardsScale && variables.kind == 'autoscaling/Scale' ? object.?spec.?replicas.orValue(0) : valueAt(object, params.path)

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
