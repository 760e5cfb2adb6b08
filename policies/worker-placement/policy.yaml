description: Keeps Pods on one node pool, and off the other pools.

documentation: |
  ## Example

  This rule keeps Pods on the nodes that have the label `example.com/pool=games`.

  ```yaml
  rules:
    game-pool:
      policy: worker-placement
      params: {label: example.com/pool, value: games, tolerations: [nvidia.com/gpu]}
  ```

  This is the message for a Pod with no node selector:

  ```text
  game-pool: nodeSelector "example.com/pool" is missing; set it to "games"
  ```

  A Pod needs this node selector, and may have this toleration:

  ```yaml
  nodeSelector: {example.com/pool: games}
  tolerations: [{key: example.com/pool, operator: Equal, value: games, effect: NoSchedule}]
  ```

  ## Details

  - A Pod template may leave out both if its tier's [`podDefaults`](../pod-defaults.md) have them.
  - The rule does not accept node affinity in place of the node selector. A Pod may use affinity to narrow the choice further.
  - The rule admits the tolerations that Kubernetes adds to every Pod, and those that it adds to a DaemonSet's Pods. If a RuntimeClass or the
    ExtendedResourceToleration plugin adds others, list their keys under `tolerations`.
  - Whoever may create `pods/binding` can put a Pod on any node, whatever this rule says. Give that permission only to schedulers.

kinds: workloads

parameters:
  label:
    type: labelKey
    required: true
    direction: {more: both}
    description: The node label that names a pool. It is also the key of the pool's taint.
  value:
    type: labelValue
    required: true
    direction: {more: both}
    description: The value of that label on the pool's nodes.
  tolerations:
    type: array
    items: {type: labelKey}
    direction: {more: loosens}
    description: More taint keys that may be tolerated, such as `nvidia.com/gpu`. Listing `label` here allows nothing more.
  templates:
    type: boolean
    default: true
    formerDefault: false
    direction: {more: tightens}
    description: Whether a Pod template needs the selector too. Set it to false if your own webhook adds the selector to Pods.

judges: "['nodeSelector', 'nodeName', 'tolerations'].map(key, variables.podSpec[?key])"

variables:
  - name: patchedPools
    description: The other pools that a custom kind's patches pick.
    expression: patched('nodeSelector').map(selector, selector[?params.label].orValue(params.value) != params.value, selector[params.label])

  - name: selected
    description: The pool that the node selector picks, or null.
    expression: "size(variables.patchedPools) > 0 ? variables.patchedPools[0] : finalSelector(params.label).orValue(dyn(null))"

functions:
  - name: part
    description: One field of a toleration, or the empty string.
    params: [t, field]
    expression: t[?field].orValue('')

validations:
  - id: node-selector
    description: The node selector picks the pool.
    expression: "variables.selected == null ? !variables.isFinal : variables.selected == params.value"
    field: "['$pod', 'spec', 'nodeSelector', params.label]"
    message: the node selector must pick the pool
    messageExpression: |-
      'nodeSelector "' + params.label + '" is ' + (variables.selected == null
        ? 'missing; set it to "' + params.value + '"' + variables.templateHint
        : '"' + string(variables.selected) + '"; set it to "' + params.value + '"')

  # Every running Pod has a nodeName, so in a Pod it counts only at creation.
  - id: node-name
    description: No new Pod and no template has a `nodeName`.
    expression: |-
      variables.podSpec.?nodeName.orValue(dyn(null)) in [dyn(null), dyn('')] || variables.isPod && (request.operation != 'CREATE' || variables.isStored)
    field: "['$pod', 'spec', 'nodeName']"
    message: nodeName bypasses the scheduler; remove it

  - id: tolerations
    description: Only the pool's own `NoSchedule` taint, the listed keys and `node.kubernetes.io/*` are tolerated.
    forEach: {t: finalTolerations()}
    expression: |-
      part(t, 'key') == params.label
        ? part(t, 'operator') in ['', 'Equal'] && part(t, 'value') == params.value && part(t, 'effect') == 'NoSchedule'
        : part(t, 'key').startsWith('node.kubernetes.io/') || size(params.tolerations) > 0 && part(t, 'key') in params.tolerations
    field: |-
      ['$pod', 'spec', 'tolerations', string(part(t, 'key') + (part(t, 'key') == '' ? '' : ' ') + (part(t, 'operator') == 'Exists' ? 'Exists' : part(t, 'value')))]
    message: a toleration reaches outside the pool
    messageExpression: |-
      (part(t, 'key') == '' ? 'a toleration with no key'
        : 'toleration "' + t.key + (part(t, 'operator') == 'Exists' ? '' : '=' + part(t, 'value')) + (part(t, 'effect') == '' ? '' : ':' + t.effect) + '"')
        + (part(t, 'operator') in ['', 'Equal'] ? '' : ' (operator ' + t.operator + ')')
        + ' is not allowed; tolerate only ' + params.label + '=' + params.value + ':NoSchedule'
        + params.tolerations.map(key, key != params.label, ', ' + key).join('')
