description: Requires that a workload with enough replicas spreads them over zones, nodes or any other topology.

documentation: |
  ## Example

  This rule makes every workload of `team-a` spread its replicas over zones.

  ```yaml
  rules:
    zones:
      policy: topology-spread
      match: {namespaces: [team-a]}
      params: {topologyKey: topology.kubernetes.io/zone, maxSkew: 1, minReplicas: 1}
  ```

  This is the message for one that does not:

  ```text
  zones: topologySpreadConstraints has none on "topology.kubernetes.io/zone"; add one with a maxSkew of at most 1
  ```

  ## Details

  - The rule judges the Pod templates of the kinds that have a replica count. It never refuses a Pod, or a ReplicaSet that a
    controller makes from another workload.
  - The topology spread constraint's `labelSelector` must select the template's own Pods, or it would spread nothing. In a custom kind, the
    selector may name labels that the controller adds. `whenUnsatisfiable` is not judged.
  - A workload that is older than the rule can scale up and down, but it must add the constraint when its Pod template changes.
  - A request to `/scale` carries no Pod template, so the rule cannot judge it. An autoscaler or `kubectl scale` can therefore take
    a small workload past `minReplicas`. With `minReplicas: 1`, only a workload that was created with no replicas can do that.

kinds: workloads
features:
  - name: topologySpread

parameters:
  topologyKey:
    type: labelKey
    required: true
    direction: {more: both}
    description: The node label to spread on.
  maxSkew:
    type: integer
    minimum: 1
    default: 1
    direction: {more: loosens}
    description: The greatest `maxSkew` that the constraint may have.
  minReplicas:
    type: integer
    minimum: 1
    default: 2
    direction: {more: loosens}
    description: The replica count from which a workload must spread.

variables:
  - name: mustSpread
    description: "`params.rule.replicas` has the kinds with a replica count."
    expression: |-
      variables.kind in params.rule.replicas && variables.podSpec != null && !variables.isDerived
        && variables.replicas >= params.minReplicas

  - name: labels
    expression: variables.podTemplate.?metadata.?labels.orValue(dyn(null))

  - name: constraints
    description: The constraints on the key.
    expression: |-
      listAt(variables.podSpec, 'topologySpreadConstraints').filter(c, c.?topologyKey.orValue('') == params.topologyKey)

  - name: skews
    description: The maxSkew of each of those that counts the workload's own Pods.
    expression: variables.constraints.filter(c, countsOwnPods(c)).map(c, c.?maxSkew.orValue(0))

  - name: onlyScales
    description: Whether this is an update of an old violator that leaves its template as it is. It may then grow too.
    expression: variables.wasInScope && variables.old_mustSpread && variables.podTemplate == variables.old_podTemplate

functions:
  - name: countsOwnPods
    description: The scheduler counts no Pod for a selector that is missing or empty.
    params: [c]
    expression: |-
      c.?labelSelector.orValue(null) != null
        && size(listAt(c.labelSelector, 'matchLabels')) + size(listAt(c.labelSelector, 'matchExpressions'))
          + size(listAt(c, 'matchLabelKeys')) > 0
        && listAt(c.labelSelector, 'matchLabels').all(key, meets(key, 'In', [c.labelSelector.matchLabels[key]]))
        && listAt(c.labelSelector, 'matchExpressions').all(e, meets(e.key, e.operator, listAt(e, 'values')))

  - name: meets
    description: Whether the template's labels meet one requirement. A custom kind's controller may add a label that they lack.
    params: [key, operator, values]
    expression: |-
      variables.labels[?key].hasValue()
        ? operator == 'Exists' || operator == (variables.labels[key] in values ? 'In' : 'NotIn')
        : operator in ['NotIn', 'DoesNotExist'] || variables.kind in params.rule.podTemplates

validations:
  - id: spread
    description: The template has a constraint on `topologyKey` that selects its own Pods, with at most `maxSkew`.
    expression: |-
      !variables.mustSpread || variables.onlyScales || variables.skews.exists(skew, 1 <= skew && skew <= params.maxSkew)
    judges: variables.skews
    field: "['$pod', 'spec', 'topologySpreadConstraints', params.topologyKey]"
    message: the replicas must be spread
    messageExpression: |-
      size(variables.constraints) == 0
        ? 'topologySpreadConstraints has none on "' + params.topologyKey + '"; '
          + (params.minReplicas == 1 ? '' : 'from ' + string(params.minReplicas) + ' replicas, ')
          + 'add one with a maxSkew of at most ' + string(params.maxSkew)
        : 'topologySpreadConstraint on "' + params.topologyKey + '" '
          + (size(variables.skews) == 0 ? 'selects none of these Pods, so it spreads nothing; give it a labelSelector with their labels'
            : variables.skews[0] < 1 ? 'has no maxSkew; set one from 1 to ' + string(params.maxSkew)
            : 'maxSkew ' + string(variables.skews[0]) + ' exceeds ' + string(params.maxSkew))
