description: Requires labels, each with a value of a given form.

documentation: |
  ## Example

  ```yaml
  rules:
    owned:
      policy: required-labels
      params:
        labels: {example.com/team: "", example.com/stage: "dev|live"}
  ```

  ## Details

  - A workload needs the labels in its Pod template, since that is where its Pods get them.
  - If `match.kinds` lists a kind with no `podTemplate`, the rule judges only the listed kinds, by their own labels.
  - An old violator can be relabelled, but cannot change a required label to another wrong value.

kinds: workloadsOrFromRule

parameters:
  labels:
    type: patterns
    required: true
    description: By key, a regular expression that must match the whole value. `""` is any value.

refuseRestarts: true

variables:
  - name: isWorkload
    expression: "!params.rule.listedOnly && !variables.isPod || variables.kind in params.rule.podTemplates"

  - name: holder
    description: What must have the labels.
    expression: "variables.isWorkload ? variables.podTemplate : dyn(object)"

  - name: labels
    expression: variables.holder.?metadata.?labels.orValue(dyn(null))

  - name: stays
    description: Whether this is an update of an old violator that starts no Pod.
    expression: "params.rule.listedOnly && !variables.isWorkload ? variables.wasInScope : variables.keepsPods"

judges: variables.holder

functions:
  - name: valueIn
    params: [labels, key]
    expression: labels[?key].orValue(dyn(null))

  - name: fits
    params: [value, pattern]
    expression: type(value) == string && (pattern == '' || value.matches('^(?:' + pattern + ')$'))

validations:
  - id: labels
    description: Each of `labels` is there, and its value matches.
    forEach: {l: "variables.holder == null ? [] : params.labels"}
    expression: |-
      fits(valueIn(variables.labels, l.key), l.value) || variables.stays && valueIn(variables.labels, l.key) == valueIn(variables.old_labels, l.key)
    field: "(variables.isWorkload ? ['$pod'] : []) + ['metadata', 'labels', l.key]"
    message: a required label is missing or wrong
    messageExpression: |-
      (variables.isWorkload ? 'the Pod template' + "'s " : '') + 'label "' + l.key + '" is '
        + (valueIn(variables.labels, l.key) == null ? 'missing' : '"' + string(variables.labels[l.key]) + '"')
        + (l.value == '' ? '; set it to any text' : '; set it to match ' + l.value)
