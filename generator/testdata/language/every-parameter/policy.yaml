description: "Shows that parameters of every type, and awkward text, reach both engines as they are: {{ .Values }} `x`"
matchConstraints:
  resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}
parameters:
  word: {type: string, default: plain}
  colour: {type: string, enum: [red, blue], default: red}
  count: {type: integer, default: 10000000}
  counts: {type: array, items: {type: integer}}
  flag: {type: boolean}
  size: {type: quantity, default: 1.5}
  pairs: {type: map}
  nested:
    type: object
    properties:
      sizes: {type: resources}
matchConditions:
  - name: not-skipped
    expression: object.metadata.name != 'skip-' + params.colour && !(size(object.metadata.name) in params.counts)
validations:
  - id: echo
    expression: entry('say') != 'parameters'
    messageExpression: |-
      // A comment may hold anything: it's (unbalanced
      [params.word, string(params.count), params.flag ? 'on' : 'off', params.size,
       params.counts.map(n, string(n)).join('+'),
       (params.pairs + params.nested.sizes).map(e, [e.key, e.value].join('=')).join(',')].join('|')
  - id: literal
    expression: entry('say') != 'literal'
    messageExpression: |-
      '{{ fail "x" }} <no value> params.word // object ' + r'\d' + """ `entry('say')`"""
  - id: static
    when: flag
    expression: entry('say') != 'static'
    message: |-
      it's "{{ quoted }}" \n <no value> %d: #
