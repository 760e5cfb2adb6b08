# What a rule's exceptions excuse. The generator asks that of every validation that fails.
#
# Each of params.rule.exceptions maps keys to lists, and has only the keys that narrow it. exceptionKeys lists those that
# any has.
#
#   namespaces, names, labels, ends   Which objects it is for.
#   name      Its name, unless the rule has more than 100 exceptions.
#   cut       A pattern for the names that controllers make of `names`, where Kubernetes cuts those short.
#   excuses   Validations, each as ID or ID/CONTAINER. Those of an exception with asIs start with `asIs:`.
#   when      It excuses only if params.rule.passing has this text, which says that the object passes by its parameters.
#   only      It is no waiver: it is what this VAP or Constraint judges, by other parameters or with another action.
variables:
  - name: nearbyExceptions
    private: true
    description: The exceptions for this namespace.
    # exceptionsIn has their positions. Its row `*` is for every namespace that has no row of its own.
    expression: |-
      (size(params.rule.exceptionsIn) == 0 ? params.rule.exceptions
        : params.rule.exceptionsIn[variables.namespaceKey in params.rule.exceptionsIn ? variables.namespaceKey : '*'].map(i, params.rule.exceptions[i])
      ).filter(e, !has(e.namespaces) || namespaceName().matches(e.namespaces[0]))

  - name: ownName
    private: true
    description: The object's name.
    expression: string(object.?metadata.?name.orValue(request.?name.orValue('')))

  - name: workloadNames
    private: true
    description: |-
      The object's name, its controller's, and that of the workload which its controller was made from. A Job goes by the
      names of its Pods, which cannot be traced to a CronJob if the Job was started by hand.
    expression: |-
      'jobs' in params.rule.exceptionKeys && variables.kind == 'batch/Job'
        ? [variables.ownName, stemOf(variables.ownName, variables.ownName.find('-[0-9]{8,10}$'))]
        : [variables.ownName] + variables.controllers.map(owner, string(owner.name))
          + variables.controllers.map(owner, stemOf(owner.name, suffixOf(owner)))

  - name: namedExceptions
    private: true
    description: Those for this workload.
    expression: |-
      !('names' in params.rule.exceptionKeys) ? variables.nearbyExceptions
        : variables.nearbyExceptions.filter(e, !has(e.names) || e.names.exists(name, name in variables.workloadNames)
            || 'cut' in params.rule.exceptionKeys && has(e.cut) && variables.controllers.exists(owner, owner.name.matches(e.cut[0])))

  - name: labelledExceptions
    private: true
    description: Those whose labels the object, or its Pod template, has.
    expression: |-
      !('labels' in params.rule.exceptionKeys) ? variables.namedExceptions
        : variables.namedExceptions.filter(e, !has(e.labels)
            || [object.?metadata.?labels.orValue(dyn(null)), variables.templateLabels].exists(labels,
              e.labels.all(l, labels[?l.split('=')[0]].orValue(dyn(null)) == l.split('=')[1])))

  - name: hasClock
    private: true
    description: Whether the request's time can be trusted. A client can forge that of an update, but not that of its Pods.
    expression: |-
      request.?subResource.orValue('') == '' && (request.operation == 'CREATE' || request.operation == 'UPDATE' && variables.podTemplate != null)

  - name: exceptions
    private: true
    description: Those that have not ended.
    expression: |-
      !('ends' in params.rule.exceptionKeys) ? variables.labelledExceptions
        : variables.labelledExceptions.filter(e, !has(e.ends) || variables.hasClock && request_time() < e.ends[0])

  - name: endedExceptions
    private: true
    description: Those that have ended, which a refusal mentions.
    expression: |-
      !hasEnds() ? [] : variables.labelledExceptions.filter(e, has(e.ends) && variables.hasClock && request_time() >= e.ends[0])

  - name: excused
    private: true
    description: What they excuse.
    expression: |-
      variables.exceptions.map(e, !has(e.only) && !('when' in params.rule.exceptionKeys && has(e.when) && !e.when.exists(w, w in params.rule.passing)),
        has(e.excuses) ? e.excuses.join(' ') : params.rule.validations).join(' ').split(' ') + params.rule.leftOut

functions:
  - name: stemOf
    private: true
    description: A name without its suffix.
    params: [name, suffix]
    expression: string(name).substring(0, size(name) - size(suffix))

  - name: suffixOf
    private: true
    description: What a controller added to a workload's name, to name this owner.
    params: [owner]
    expression: |-
      (['pod-template-hash', 'rollouts-pod-template-hash'].map(key, '-' + string(object.metadata.?labels[?key].orValue('')))
        .filter(hash, owner.kind == 'ReplicaSet' && owner.name.endsWith(hash))
        + [owner.name.find(params.rule.nameSuffixes[?owner.kind].orValue('$'))])[0]

  - name: isBesideException
    private: true
    description: Whether this VAP or Constraint judges for an exception, and the object is not one that the exception is for.
    params: []
    expression: "'only' in params.rule.exceptionKeys && !variables.exceptions.exists(e, has(e.only))"

  - name: isExcused
    private: true
    description: Whether an exception waives a validation, or the exception that is judged here leaves it to the rule.
    params: [id]
    expression: size(params.rule.exceptions) > 0 && id in variables.excused

  - name: excusedContainers
    private: true
    description: The containers for which an exception waives a validation. One with asIs counts only if `unchanged` holds.
    params: [id, unchanged]
    expression: |-
      variables.excused.map(e, e.startsWith(id + '/') || unchanged && e.startsWith('asIs:' + id + '/'), e.split('/')[1])

  - name: hasAsIs
    private: true
    description: Whether any exception has asIs.
    params: []
    expression: "'asIs' in params.rule.exceptionKeys"

  - name: isExcusedAsIs
    private: true
    description: Whether an exception with asIs is for a validation. The caller asks whether the object has changed.
    params: [id]
    expression: "'asIs:' + id in variables.excused"

  - name: hasEnds
    private: true
    description: Whether any exception has `until`.
    params: []
    expression: "'ends' in params.rule.exceptionKeys"

  - name: endedFor
    private: true
    description: The ended exceptions that were for a validation. One with asIs counts only if `unchanged` holds.
    params: [id, unchanged]
    expression: |-
      variables.endedExceptions.filter(e, !has(e.excuses)
        || e.excuses.exists(x, (x + '/').startsWith(id + '/') || unchanged && (x + '/').startsWith('asIs:' + id + '/')))

  - name: endedForContainer
    private: true
    description: Those without the ones that were for other containers than a message names.
    params: [ended, message]
    expression: |-
      ended.filter(e, !has(e.excuses) || !message.contains('container "')
        || e.excuses.exists(x, !x.contains('/') || message.contains('container "' + x.split('/')[1] + '"')))

  - name: mentionOf
    private: true
    description: What a message adds about the first of some ended exceptions.
    params: [ended]
    expression: |-
      size(ended) == 0 ? '' : (has(ended[0].name) ? '; the exception "' + ended[0].name[0] + '"' : '; its exception') + ' ended at ' + ended[0].ends[0]
