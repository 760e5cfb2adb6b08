# What a rule's exceptions excuse. The generator asks that of every validation that fails.
#
# Each of params.rule.exceptions maps keys to lists, and has only the keys that narrow it. exceptionKeys lists those that
# any has. `excuses` has validations, each as ID or ID/CONTAINER. The one with `only` is no waiver: it is what this object
# judges, by other parameters or with another action.
variables:
  - name: nearbyExceptions
    description: The exceptions for this namespace.
    expression: params.rule.exceptions.filter(e, namespaceName().matches(e.namespaces[0]))

  - name: workloadNames
    description: The object's name, its controller's, and that of the workload which its controller was made from.
    expression: |-
      [string(object.?metadata.?name.orValue(request.?name.orValue('')))] + variables.controllers.map(owner, string(owner.name))
        + variables.controllers.map(owner, string(owner.name).substring(0, size(owner.name) - size(suffixOf(owner))))

  - name: namedExceptions
    description: Those for this workload.
    expression: |-
      !('names' in params.rule.exceptionKeys) ? variables.nearbyExceptions
        : variables.nearbyExceptions.filter(e, !has(e.names) || e.names.exists(name, name in variables.workloadNames))

  - name: labelledExceptions
    description: Those whose labels the object, or its Pod template, has.
    expression: |-
      !('labels' in params.rule.exceptionKeys) ? variables.namedExceptions
        : variables.namedExceptions.filter(e, !has(e.labels)
            || [object.?metadata.?labels.orValue(dyn(null)), variables.templateLabels].exists(labels,
              type(labels) == map && e.labels.all(l, labels[?l.split('=')[0]].orValue(dyn(null)) == l.split('=')[1])))

  - name: hasClock
    description: Whether the request's time can be trusted. A client can forge that of an update, but not that of its Pods.
    expression: |-
      request.?subResource.orValue('') == '' && (request.operation == 'CREATE' || request.operation == 'UPDATE' && variables.podTemplate != null)

  - name: exceptions
    description: Those that have not ended.
    expression: |-
      !('ends' in params.rule.exceptionKeys) ? variables.labelledExceptions
        : variables.labelledExceptions.filter(e, !has(e.ends) || variables.hasClock && request_time() < e.ends[0])

  - name: excused
    description: What they excuse.
    expression: |-
      variables.exceptions.map(e, !has(e.only), has(e.excuses) ? e.excuses.join(' ') : params.rule.validations).join(' ').split(' ')

functions:
  - name: suffixOf
    description: What a controller added to a workload's name, to name this owner.
    params: [owner]
    expression: |-
      (['pod-template-hash', 'rollouts-pod-template-hash'].map(key, '-' + string(object.metadata.?labels[?key].orValue('')))
        .filter(hash, owner.kind == 'ReplicaSet' && owner.name.endsWith(hash))
        + [owner.name.find(params.rule.nameSuffixes[?owner.kind].orValue('$'))])[0]

  - name: isExcused
    description: Whether an exception waives a validation.
    params: [id]
    expression: size(params.rule.exceptions) > 0 && id in variables.excused

  - name: excusesContainers
    description: Whether any exception is for single containers.
    params: []
    expression: "'containers' in params.rule.exceptionKeys || size(params.rule.onlyContainers) > 0"

  - name: isExcusedContainer
    description: Whether an exception waives a validation for one container.
    params: [id, name]
    expression: |-
      'containers' in params.rule.exceptionKeys && string(id) + '/' + name in variables.excused
        || size(params.rule.onlyContainers) > 0 && !(name in params.rule.onlyContainers)
