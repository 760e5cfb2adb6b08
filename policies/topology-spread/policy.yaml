description: Makes a workload with enough replicas spread them over zones, nodes or any other topology.

documentation: |
  ## Example

  ```yaml
  rules:
    zones:
      policy: topology-spread
      match: {namespaces: [team-a]}
      params: {topologyKey: topology.kubernetes.io/zone, maxSkew: 1, minReplicas: 3}
  ```

  ## Details

  - Only kinds with a replica count are held to it. A Pod has none, so here a missing value is refused on the template.
  - It judges what people write, and not a ReplicaSet that a controller derives from it.
  - An old violator can scale either way, but not change its template without spreading. A workload below `minReplicas`
    cannot be updated to reach it without spreading.
  - A request to `/scale` has no template, and is not judged. Set `minReplicas: 1` where autoscalers are in use.
  - The constraint's `labelSelector` must select the template's own Pods, or it spreads nothing. A custom kind's selector
    may name labels that its controller adds. `whenUnsatisfiable` is not judged.

kinds: workloads
features:
  - name: topologySpread

parameters:
  topologyKey:
    type: labelKey
    required: true
    description: The node label to spread on.
  maxSkew:
    type: integer
    minimum: 1
    default: 1
    description: The greatest `maxSkew` that the constraint may have.
  minReplicas:
    type: integer
    minimum: 1
    default: 2
    description: The replica count from which a workload must spread.

variables:
  - name: mustSpread
    description: A count that cannot be read may be any number.
    expression: |-
      variables.kind in params.rule.replicas && variables.podSpec != null && !variables.isDerived
        && (variables.replicas >= params.minReplicas || !variables.replicasReadable)

  - name: constraints
    description: The constraints on the key.
    expression: |-
      listAt(variables.podSpec, 'topologySpreadConstraints').filter(c, c.?topologyKey.orValue(dyn(null)) == params.topologyKey)

  - name: skews
    description: The maxSkew of each of those that counts the workload's own Pods.
    expression: variables.constraints.map(c, countsOwnPods(c), text(c.?maxSkew.orValue(dyn(null))))

  - name: onlyScales
    description: Whether this is an update of an old violator that leaves its Pods as they are. Its new Pods are not judged.
    expression: |-
      variables.wasInScope && variables.old_mustSpread
        && (!variables.restarts || !variables.hasLabels && variables.skews == variables.old_skews)

functions:
  - name: countsOwnPods
    description: The scheduler counts no Pod for a selector that is missing or empty.
    params: [c]
    expression: |-
      c.?labelSelector.orValue(null) != null
        && size(listAt(c.labelSelector, 'matchLabels')) + size(listAt(c.labelSelector, 'matchExpressions')) + size(listAt(c, 'matchLabelKeys')) > 0
        && listAt(c.labelSelector, 'matchLabels').all(key, holds(key, 'In', [c.labelSelector.matchLabels[key]]))
        && listAt(c.labelSelector, 'matchExpressions').all(e, holds(e.key, e.operator, listAt(e, 'values')))

  - name: holds
    description: Whether the template's labels meet one requirement. A custom kind's controller may add a label that they lack.
    params: [key, operator, values]
    expression: |-
      variables.templateLabels[?key].hasValue()
        ? operator == 'Exists' || operator == (variables.templateLabels[key] in values ? 'In' : 'NotIn')
        : operator in ['NotIn', 'DoesNotExist'] || variables.kind in params.rule.podTemplates

  - name: isSkew
    params: [s]
    expression: s.matches('^[1-9][0-9]{0,9}$')

validations:
  - id: spread
    description: The template has a constraint on `topologyKey`, that selects its own Pods, with at most `maxSkew`.
    expression: |-
      !variables.mustSpread || variables.onlyScales || variables.skews.exists(s, isSkew(s) && int(s) <= params.maxSkew)
    field: "['$pod', 'spec', 'topologySpreadConstraints', params.topologyKey]"
    message: the replicas must be spread
    messageExpression: |-
      size(variables.constraints) == 0
        ? 'topologySpreadConstraints has none on "' + params.topologyKey + '"; from ' + string(params.minReplicas)
          + ' replicas, add one with a maxSkew of at most ' + string(params.maxSkew)
        : 'topologySpreadConstraint on "' + params.topologyKey + '" '
          + (size(variables.skews) == 0 ? 'selects none of these Pods, so it spreads nothing; give it a labelSelector with their labels'
            : isSkew(variables.skews[0]) ? 'maxSkew ' + variables.skews[0] + ' exceeds ' + string(params.maxSkew)
            : 'maxSkew "' + variables.skews[0] + '" is not a whole number from 1 to ' + string(params.maxSkew))
