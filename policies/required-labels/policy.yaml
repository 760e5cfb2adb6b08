description: Requires labels, each with a value of a given form.

documentation: |
  ## Example

  This rule requires a team label with any value, and a stage label that is `dev` or `live`.

  ```yaml
  rules:
    owned:
      policy: required-labels
      params:
        labels: {example.com/team: "", example.com/stage: "dev|live"}
  ```

  This is the message for another stage:

  ```text
  owned: label "example.com/stage" is "test"; set it to match dev|live
  ```

  ## Details

  - A workload needs the labels in its Pod template, since that is where its Pods get them.
  - To require labels on other kinds, such as Services or Namespaces, list those under `match.kinds`. If any listed kind has no
    `podTemplate`, the rule judges only the listed kinds, each by its own labels.
  - An object that is older than the rule can be relabelled, but it cannot change a required label to another wrong value.

kinds: workloadsOrFromRule

parameters:
  labels:
    type: patterns
    required: true
    direction: {key: tightens}
    description: For each label's key, a regular expression that must match its whole value. `""` allows any value.

judges: variables.holder

variables:
  - name: isWorkload
    description: Whether the labels belong in a Pod template. `listedOnly` says that the rule lists a kind with no template.
    expression: "!params.rule.listedOnly && !variables.isPod || variables.kind in params.rule.podTemplates"

  - name: holder
    description: What must have the labels. It is null for a workload that has no template.
    expression: "variables.isWorkload ? variables.podTemplate : dyn(object)"

  - name: stays
    description: Whether this is an update that starts no Pod, of an object that the rule already applied to.
    expression: "params.rule.listedOnly && !variables.isWorkload ? variables.wasInScope : variables.keepsPods"

validations:
  - id: labels
    description: Each of `labels` is there, and its value matches.
    forEach: {label: "variables.holder == null ? [] : params.labels"}
    let: {value: "variables.holder.?metadata.?labels[?label.key].orValue(dyn(null))"}
    expression: |-
      type(value) == string && (label.value == '' || value.matches('^(?:' + label.value + ')$'))
        || variables.stays && value == variables.old_holder.?metadata.?labels[?label.key].orValue(dyn(null))
    field: "(variables.isWorkload ? ['$pod'] : []) + ['metadata', 'labels', label.key]"
    message: a required label is missing or wrong
    messageExpression: |-
      (variables.isWorkload ? "the Pod template's " : '') + 'label "' + label.key + '" is '
        + (value == null ? 'missing' : '"' + string(value) + '"')
        + (label.value == '' ? '; set it to any text' : '; set it to match ' + label.value)
