description: Keeps Pods on one node pool, and off the other pools.

documentation: |
  ## Example

  ```yaml
  rules:
    game-pool:
      policy: worker-placement
      params: {label: example.com/pool, value: games, tolerations: [nvidia.com/gpu]}
  ```

  A Pod then needs the selector, and may have the toleration:

  ```yaml
  nodeSelector: {example.com/pool: games}
  tolerations: [{key: example.com/pool, operator: Equal, value: games, effect: NoSchedule}]
  ```

  ## Details

  - Node affinity is no substitute for the selector. It may narrow the choice further.
  - The tolerations that Kubernetes adds to every Pod, and to a DaemonSet's, pass. Those that a RuntimeClass or the
    ExtendedResourceToleration plugin adds must be listed.
  - Whoever may create `pods/binding` picks nodes past this rule. Leave that permission to schedulers.

kinds: workloads

parameters:
  label:
    type: labelKey
    required: true
    description: The node label that names a pool. It is also the key of the pool's taint.
  value:
    type: labelValue
    required: true
    description: The pool.
  tolerations:
    type: array
    items: {type: labelKey}
    description: More taint keys that may be tolerated, such as `nvidia.com/gpu`. Listing `label` here allows nothing more.
  templates:
    type: boolean
    addedLater: true
    description: Whether a Pod template needs the selector too. Set it unless a webhook adds the selector to Pods.

refuseRestarts: true
judges: variables.podSpec

variables:
  - name: selected
    description: The pool that the node selector picks, or null.
    expression: variables.podSpec.?nodeSelector[?params.label].orValue(dyn(null))

  - name: nodeName
    description: The node that is picked past the scheduler, or null. Every running Pod has one, so on a Pod it counts only at creation.
    expression: |-
      variables.isPod && request.operation != 'CREATE' ? dyn(null) : variables.podSpec.?nodeName.orValue(dyn(null))

  - name: foreignTolerations
    description: The tolerations that are not allowed, each as key, operator, value and effect.
    expression: |-
      listAt(variables.podSpec, 'tolerations')
        .map(t, ['key', 'operator', 'value', 'effect'].map(field, t[?field].orValue(dyn(null))).map(v, text(v)))
        .filter(t, t[0] == params.label
          ? !(t[1] in ['', 'Equal'] && t[2] == params.value && t[3] == 'NoSchedule')
          : !(t[0].startsWith('node.kubernetes.io/') || size(params.tolerations) > 0 && t[0] in params.tolerations))

validations:
  - id: node-selector
    description: The node selector picks the pool. Only a template may leave it out, and not with `templates`.
    expression: |-
      variables.selected == null ? !(variables.isPod || params.templates && variables.podSpec != null) : variables.selected == params.value
    judges: variables.selected
    field: "['$pod', 'spec', 'nodeSelector', params.label]"
    message: the node selector must pick the pool
    messageExpression: |-
      'nodeSelector "' + params.label + '" is '
        + (variables.selected == null ? 'missing'
          : type(variables.selected) == string ? '"' + string(variables.selected) + '"'
          : text(variables.selected) + ', not a string')
        + '; set it to "' + params.value + '"'

  - id: node-name
    description: No `nodeName` in a new Pod or in a template.
    expression: variables.nodeName == null || variables.nodeName == '' || variables.isPod && variables.isStored
    judges: variables.nodeName
    field: "['$pod', 'spec', 'nodeName']"
    message: nodeName bypasses the scheduler; remove it
    messageExpression: |-
      'nodeName "' + text(variables.nodeName) + '" bypasses the scheduler; remove it'

  - id: tolerations
    description: Only the pool's own `NoSchedule` taint, the listed keys and `node.kubernetes.io/*` are tolerated.
    forEach: {t: variables.foreignTolerations}
    expression: "false"
    judges: variables.foreignTolerations
    field: "['$pod', 'spec', 'tolerations', (t[0] == '' ? '' : t[0] + ' ') + (t[1] == 'Exists' ? t[1] : t[2])]"
    message: a toleration reaches outside the pool
    messageExpression: |-
      (t[0] == '' ? 'a toleration with no key'
        : 'toleration "' + t[0] + (t[1] == 'Exists' ? '' : '=' + t[2]) + (t[3] == '' ? '' : ':' + t[3]) + '"')
        + (t[1] in ['', 'Equal'] ? '' : ' (operator ' + t[1] + ')')
        + ' is not allowed; tolerate only ' + params.label + '=' + params.value + ':NoSchedule'
        + params.tolerations.map(key, key != params.label, ', ' + key).join('')
