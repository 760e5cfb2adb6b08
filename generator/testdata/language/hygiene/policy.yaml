description: Shows that writing a function out for a VAP keeps its meaning, and that a policy's names hide the library's.
matchConstraints:
  resourceRules:
    - {apiGroups: [example.com], operations: [CREATE, UPDATE, DELETE], resources: [geese], kinds: [Goose]}
variables:
  # The library reads its own `kind` and `hasLabels` to scope the rule.
  - {name: kind, expression: "string(object.?spec.?kind.orValue('none'))"}
  - {name: hasLabels, expression: "false"}
functions:
  - {name: ignore, params: [unused], expression: "true"}
  - {name: holds, params: [wanted], expression: "[1, 2].exists(n, n == wanted)"}
  - {name: minus, params: [a, b], expression: int(a) - int(b)}
  - {name: swapped, params: [a, b], expression: "minus(int(b) + 0, int(a) + 0)"}
  - {name: shown, params: [optional], expression: "string(optional.orValue(dyn('')))"}
validations:
  - id: number
    expression: shown(object.?spec[?variables.kind]) != '7'
    message: a number keeps its type in a function
  - id: strict
    expression: variables.kind != 'strict' || ignore(object.spec.missing)
    message: an argument is evaluated even if it is not used
  - id: capture
    expression: variables.kind != 'capture' || [3].all(n, holds(n))
    message: 3 is not among 1 and 2
  - id: order
    expression: variables.kind != 'order'
    messageExpression: "string(swapped(1, 10) * 2) + ' ' + string(-minus(1, 3))"
  - id: old
    expression: request.operation != 'DELETE' || variables.old_kind != 'kept'
    messageExpression: "'it was ' + variables.old_kind + ' and is ' + variables.kind"
