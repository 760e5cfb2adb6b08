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
  - An old violator can scale either way. A workload below `minReplicas` cannot be updated to reach it without spreading.
  - A request to `/scale` has no template, and is not judged. If it takes a Deployment to `minReplicas`, the update of
    its ReplicaSet is refused. Set `minReplicas: 1` where autoscalers are in use.
  - The constraint's `labelSelector` and `whenUnsatisfiable` are not judged.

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

judges: "[variables.podSpec, dyn(variables.mustSpread)]"

variables:
  - name: mustSpread
    description: A count that cannot be read may be any number.
    expression: |-
      variables.kind in params.rule.replicas && variables.podSpec != null
        && (variables.replicas >= params.minReplicas || !variables.replicasReadable)

  - name: skews
    description: The maxSkew of each constraint on the key.
    expression: |-
      listAt(variables.podSpec, 'topologySpreadConstraints').map(c,
        c.?topologyKey.orValue(dyn(null)) == params.topologyKey, text(c.?maxSkew.orValue(dyn(null))))

functions:
  - name: isSkew
    params: [s]
    expression: s.matches('^[1-9][0-9]{0,9}$')

validations:
  - id: spread
    description: The template has a constraint on `topologyKey` with at most `maxSkew`.
    expression: "!variables.mustSpread || variables.skews.exists(s, isSkew(s) && int(s) <= params.maxSkew)"
    judges: "[dyn(variables.mustSpread), dyn(variables.skews)]"
    message: the replicas must be spread
    messageExpression: |-
      size(variables.skews) == 0
        ? 'topologySpreadConstraints has none on "' + params.topologyKey + '"; from ' + string(params.minReplicas)
          + ' replicas, add one with a maxSkew of at most ' + string(params.maxSkew)
        : 'topologySpreadConstraint on "' + params.topologyKey + '" maxSkew '
          + (isSkew(variables.skews[0]) ? variables.skews[0] + ' exceeds ' + string(params.maxSkew)
            : '"' + variables.skews[0] + '" is not a whole number from 1 to ' + string(params.maxSkew))
