# The Pod in a workload, wherever its kind keeps it.
variables:
  - name: isPod
    description: Whether the object is a Pod.
    expression: request.kind.kind == 'Pod' && (isTyped() || request.kind.group == '')

  - name: podTemplate
    description: The Pod template, or null where there is none, as in a Pod.
    expression: |-
      isCustom() ? valueAt(object, params.rule.podTemplates[?variables.kind].orValue([]))
        : !params.rule.hasTemplates || !isBuiltInWorkload()
          && !variables.kind.matches('^(apps/(Deployment|(Replica|Stateful|Daemon)Set)|batch/(Cron)?Job|/ReplicationController)$') ? dyn(null)
        : (isDecoded() || request.kind.kind == 'CronJob' ? object.?spec.?jobTemplate.orValue(object) : object).?spec.?template.orValue(dyn(null))

  - name: podSpec
    description: The spec of the Pod or of the Pod template, or null. Reading it never fails.
    expression: |-
      isCustom() ? (type(variables.podTemplate) == list ? variables.podTemplate : variables.podTemplate.?spec.orValue(dyn(null)))
        : (variables.isPod ? object : variables.podTemplate).?spec.orValue(dyn(null))

  - name: appContainers
    description: The Pod's `containers`.
    expression: listIn(variables.podSpec, 'containers')

  - name: initContainers
    description: The Pod's init containers, sidecars among them.
    expression: listIn(variables.podSpec, 'initContainers')

  - name: containers
    description: App containers, init containers and sidecars. Ephemeral containers are not among them.
    expression: listIn(variables.podSpec, 'containers') + listIn(variables.podSpec, 'initContainers')

  - name: containersInOrder
    description: The containers in the order in which they start, so with the init containers first.
    expression: variables.initContainers + variables.appContainers

  - name: allContainers
    description: The containers in `variables.containers`, and the ephemeral containers.
    expression: variables.containers + listIn(variables.podSpec, 'ephemeralContainers')

  - name: statedReplicas
    private: true
    description: The replica count as written, or null.
    expression: |-
      isBuiltInWorkload() || isScale() ? object.?spec.?replicas.orValue(dyn(null))
        : valueAt(object, params.rule.replicas[?variables.kind].orValue([]))

  - name: replicasReadable
    private: true
    description: Whether the replica count is missing or a whole number.
    expression: isBuiltInWorkload() || variables.statedReplicas == null || text(variables.statedReplicas).matches('^[0-9]{1,10}$')

  - name: replicas
    description: The replica count. It is 1 where a kind has none, or leaves it out.
    # A custom kind that is stopped has none.
    expression: |-
      isTyped() ? int(object.?spec.?replicas.orValue(usualReplicas())) : variables.isStopped ? 0
        : variables.statedReplicas != null && variables.replicasReadable ? int(variables.statedReplicas) : usualReplicas()

functions:
  - name: isCustom
    private: true
    description: Whether the object is of a custom workload kind, whose template the API server may not have validated.
    params: []
    expression: size(params.rule.podTemplates) > 0 && variables.kind in params.rule.podTemplates

  - name: isBuiltInWorkload
    private: true
    description: Whether the rule matches nothing but the built-in workloads and their subresources.
    params: []
    expression: params.rule.onlyWorkloads && !params.rule.listedOnly && size(params.rule.podTemplates) == 0

  - name: isDecoded
    private: true
    description: Whether the API server has decoded the object. The generator makes this true in a VAP.
    params: []
    expression: "false"

  - name: isTyped
    private: true
    description: Whether the object is sure to be a built-in workload as the API server has decoded it, and so has no null.
    params: []
    expression: isDecoded() && isBuiltInWorkload()

  - name: listIn
    private: true
    description: "`listAt`, for a part of the object."
    params: [part, key]
    expression: "isTyped() ? part[?key].orValue(dyn([])) : listAt(part, key)"

  - name: isScale
    private: true
    description: Whether the request is to a `/scale`.
    params: []
    expression: params.rule.judgesScale && request.kind.kind == 'Scale' && (isTyped() || request.kind.group == 'autoscaling')

  - name: usualReplicas
    private: true
    description: What a missing replica count means. A Scale to zero has none.
    params: []
    expression: "isScale() ? 0 : 1"

  - name: nameOf
    description: A container's name. A custom kind may leave it out, and it is then empty.
    params: [c]
    expression: string(c.?name.orValue(''))
