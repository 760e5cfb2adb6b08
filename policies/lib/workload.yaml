# The Pod in a workload, wherever its kind keeps it.
variables:
  - name: isPod
    description: Whether the object is a Pod. Only there is a missing value final; a template's Pods are still to be filled in.
    expression: request.kind.kind == 'Pod' && request.kind.group == ''

  - name: hasSpecTemplate
    description: Whether the kind is a built-in one that keeps a Pod template in `spec.template`.
    expression: variables.kind.matches('^(apps/(Deployment|(Replica|Stateful|Daemon)Set)|batch/Job|/ReplicationController)$')

  - name: podTemplate
    description: The Pod template, or null where there is none, as in a Pod.
    expression: |-
      variables.kind in params.rule.podTemplates ? valueAt(object, params.rule.podTemplates[?variables.kind].orValue([]))
        : !params.rule.judgesWorkloads ? dyn(null)
        : variables.kind == 'batch/CronJob' ? object.?spec.?jobTemplate.?spec.?template.orValue(dyn(null))
        : variables.hasSpecTemplate ? object.?spec.?template.orValue(dyn(null)) : dyn(null)

  - name: podSpec
    description: The spec of the Pod or of the Pod template, or null. Reading it never fails, so `judges` can rely on it.
    expression: |-
      variables.isPod ? object.?spec.orValue(dyn(null))
        : size(params.rule.podTemplates) > 0 && type(variables.podTemplate) == list ? variables.podTemplate
        : variables.podTemplate.?spec.orValue(dyn(null))

  - name: appContainers
    description: The Pod's `containers`.
    expression: "variables.podSpec.?containers.orValue(null) == null ? dyn([]) : variables.podSpec.containers"

  - name: initContainers
    description: The Pod's init containers, sidecars among them.
    expression: "variables.podSpec.?initContainers.orValue(null) == null ? dyn([]) : variables.podSpec.initContainers"

  - name: containers
    description: App containers, init containers and sidecars. Ephemeral containers are not among them.
    expression: variables.appContainers + variables.initContainers

  - name: allContainers
    description: Those, and the ephemeral containers.
    expression: variables.containers + listAt(variables.podSpec, 'ephemeralContainers')

  - name: statedReplicas
    description: The replica count as written, or null.
    expression: valueAt(object, params.rule.replicas[?variables.kind].orValue([]))

  - name: replicasReadable
    description: Whether the replica count is missing or a whole number.
    expression: variables.statedReplicas == null || text(variables.statedReplicas).matches('^[0-9]{1,10}$')

  - name: replicas
    description: The replica count. It is 1 where a kind has none, or leaves it out.
    expression: |-
      variables.kind == 'autoscaling/Scale' ? int(object.?spec.?replicas.orValue(0))
        : variables.statedReplicas == null || !variables.replicasReadable ? 1
        : int(variables.statedReplicas)

functions:
  - name: nameOf
    description: A container's name.
    params: [c]
    expression: text(c.?name.orValue(dyn(null)))

  - name: limitOf
    description: A container's limit on one resource, or null.
    params: [c, resource]
    expression: c.?resources.?limits[?resource].orValue(dyn(null))

  - name: requestOf
    description: A container's request for one resource. Its limit stands in for a missing one, as in Kubernetes.
    params: [c, resource]
    expression: |-
      c.?resources.?requests[?resource].orValue(null) != null ? c.resources.requests[resource] : limitOf(c, resource)

  - name: podLevelLimit
    description: The Pod-level limit on one resource, or null.
    params: [resource]
    expression: variables.podSpec.?resources.?limits[?resource].orValue(dyn(null))

  - name: podLevelRequest
    description: The Pod-level request, or null. The Pod-level limit stands in only if no container asks for the resource.
    params: [resource]
    expression: |-
      variables.podSpec.?resources.?requests[?resource].orValue(null) != null ? variables.podSpec.resources.requests[resource]
        : podLevelLimit(resource) == null || variables.containers.exists(any,
            any.?resources.?requests[?resource].orValue(null) != null || limitOf(any, resource) != null) ? dyn(null)
        : variables.podSpec.resources.limits[resource]
