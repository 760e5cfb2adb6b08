description: Lets a field change only from, or to, the listed values.

kinds: fromRule
operations: [UPDATE]

parameters:
  path:
    type: array
    items: {type: string, pattern: "^.+$"}
    minItems: 1
    maxItems: 8
    required: true
    description: The keys that lead to the field, such as `[spec, poolRef]`.
  from:
    type: array
    items: {type: string}
    description: Old values that may change to anything. `""` stands for an absent field, and `"*"` only for itself.
  to:
    type: array
    items: {type: string}
    description: New values that anything may change to.

variables:
  - name: value
    description: The guarded field, or null.
    expression: valueAt(object, params.path)

  - name: shown
    expression: text(variables.value)

validations:
  - id: transition
    description: The field is unchanged, or its old value is in `from`, or its new one in `to`.
    expression: |-
      variables.value == variables.old_value || variables.shown == '' && variables.old_shown == ''
        || variables.old_shown in params.from || variables.shown in params.to
    message: the field cannot change this way
    messageExpression: |-
      params.path.join('.') + ' cannot change from "' + variables.old_shown + '" to "' + variables.shown + '"; '
        + ('' in params.to && '' in params.from ? 'clear it first'
          : size(params.from) + size(params.to) == 0 ? 'it is immutable'
          : 'it may change only '
            + ((size(params.from) == 0 ? [] : ['from "' + params.from.join('", "') + '"'])
              + (size(params.to) == 0 ? [] : ['to "' + params.to.join('", "') + '"'])).join(' or '))
