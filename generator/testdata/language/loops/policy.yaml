description: Shows `let`, and that a loop over a parameter means the same whether or not the VAP has it written out.
kinds: workloads
parameters:
  env: {type: map}
validations:
  - id: env
    forEach: {wanted: params.env, c: variables.containers}
    let:
      found: "listAt(c, 'env').filter(e, e.name == wanted.key)"
      value: "size(found) == 0 ? '' : string(found[0].value)"
    expression: value == wanted.value
    messageExpression: nameOf(c) + ' has ' + wanted.key + '=' + value + ', not ' + wanted.value
  - id: every-macro
    expression: |-
      !has(variables.podSpec.hostname) || params.env.exists(e, e.key == variables.podSpec.hostname)
        && params.env.all(e, params.env.exists_one(other, other == e))
    messageExpression: "'use one of ' + params.env.map(e, e.value != '', e.key).join(', ')"
