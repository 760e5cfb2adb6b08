# What a custom kind's controller does, as its definition under `workloads` says. Each of these parameters has a row for
# a GROUP/KIND, and is named for the definition's key:
#
#   stopped, expires, copiedLabels, podPatches, agonesSpec   A path. stoppedAt has the value for `stopped`, as text.
#   controllerUsers, endsWith, podLabels, fills              As written, with text for values.
#   rollsOn   Comparisons. One with `but` compares what is at the path `at`, but for those keys. One without it is for
#             the Pod's spec, or a part of that.
variables:
  - name: isStopped
    private: true
    description: Whether the object's definition says that it wants no Pod.
    expression: |-
      isCustom() && variables.kind in params.rule.stoppedAt
        && text(valueAt(object, params.rule.stopped[?variables.kind].orValue([]))) == params.rule.stoppedAt[variables.kind]

  - name: isByController
    private: true
    description: Whether the request is a step of the kind's own controller.
    expression: isCustom() && request.userInfo.?username.orValue('') in params.rule.controllerUsers[?variables.kind].orValue([])

  - name: rolls
    private: true
    description: Whether an update of a custom kind changes what makes its controller replace the Pods.
    expression: |-
      isCustom() && !variables.isByController && params.rule.rollsOn[?variables.kind]
        .orValue([{'at': params.rule.podTemplates[variables.kind], 'but': ['spec']}, {'at': params.rule.podTemplates[variables.kind]}])
        .exists(step, [[object, oldObject].map(o, valueAt(o, step.at))].exists(both,
          both[0] != both[1] && (has(step.but) ? !isAlike(both[0], both[1], step.but) : !variables.keepsSpec)))

  - name: startsPods
    private: true
    description: Whether an update wakes a custom kind, or changes the spec of the Pods that it goes on wanting.
    expression: |-
      isCustom() && variables.replicas > 0 && (variables.old_isStopped || !variables.keepsSpec)

  - name: makesLabelled
    private: true
    description: Whether the controller gives the rule's labels to the Pods, or to the objects that it makes on the way.
    expression: |-
      isCustom() && [valueAt(object, params.rule.copiedLabels[?variables.kind].orValue([])), variables.templateLabels].exists(labels,
        isMapping(labels) && params.rule.labels.all(l,
          labels[?l.key].orValue(dyn(null)) == l.value || params.rule.podLabels[?variables.kind][?l.key] == optional.of(l.value)))

  - name: statedPatches
    private: true
    description: What the object has in the place of its patches.
    expression: "isCustom() ? valueAt(object, params.rule.podPatches[?variables.kind].orValue([])) : dyn(null)"

  - name: podPatches
    description: The `spec` of each patch that the controller merges into one of the Pods. A patch states only what differs.
    expression: |-
      !isCustom() || type(variables.statedPatches) != list ? []
        : variables.statedPatches.map(patch, type(patch) == map && type(patch.?spec.orValue(dyn(null))) == map, patch.spec)

  - name: patchedContainerLists
    private: true
    description: For each of those patches, its containers.
    expression: variables.podPatches.map(patch, listAt(patch, 'containers') + listAt(patch, 'initContainers'))

  - name: patchedVolumeLists
    private: true
    description: The same for volumes.
    expression: patched('volumes')

  - name: patchContainers
    description: The first four containers of each patch in `variables.podPatches`.
    expression: "isCustom() ? firstOfEach(variables.patchedContainerLists) : []"

  - name: patchedResources
    private: true
    description: The `name` and `resources` of each container of the template or of a patch, with the Pod template's container of that name as its `base`.
    expression: |-
      (variables.containers + variables.patchContainers).map(c, {'name': dyn(nameOf(c)), 'resources': c.?resources.orValue(dyn(null)),
        'base': (variables.containers.filter(base, base.?name == c.?name) + [dyn(null)])[0]})

  - name: containersWithPatches
    description: |-
      `variables.containers`, and then `variables.patchContainers`, for reading their `name` and `resources`. A value that a patch
      leaves out is that of `baseOf(c)`.
    expression: "!isCustom() || size(variables.podPatches) == 0 ? variables.containers : variables.patchedResources"

  - name: patchVolumes
    description: The first four volumes of each patch in `variables.podPatches`.
    expression: "isCustom() ? firstOfEach(variables.patchedVolumeLists) : []"

  - name: agonesSpec
    private: true
    description: The spec of an Agones GameServer, or null.
    expression: "isCustom() ? valueAt(object, params.rule.agonesSpec[?variables.kind].orValue([])) : dyn(null)"

  - name: agonesContainer
    private: true
    description: The container that gets a port which names none.
    expression: |-
      ([text(variables.agonesSpec.?container.orValue(''))].filter(name, name != '') + variables.appContainers.map(c, nameOf(c)) + [''])[0]

  - name: addedPorts
    description: Each host port that the controller will add, as a container with that one port. Its `hostPort` is -1 if the controller picks it.
    expression: |-
      !isCustom() || type(variables.agonesSpec) != map ? []
        : listAt(variables.agonesSpec, 'ports').map(p, p.?portPolicy.orValue('') != 'None', {
            'name': dyn(p.?container.orValue('') != '' ? p.container : variables.agonesContainer),
            'ports': dyn([{'name': dyn(text(p.?name.orValue(''))), 'hostPort': p.?hostPort.orValue(0) == 0 ? dyn(-1) : p.hostPort}])})

  - name: expiry
    description: Where the kind keeps the time at which it is deleted, such as `spec.shutdownTime`. It is empty if it has none, or if its controller ends it.
    expression: |-
      variables.controllers.exists(owner, owner.apiVersion.split('/')[0] + '/' + owner.kind in params.rule.endsWith[?variables.kind].orValue([])) ? ''
        : params.rule.expires[?variables.kind].orValue([]).join('.')

  - name: expiresAt
    description: The time at `variables.expiry`, as it is written, or the empty string.
    expression: text(valueAt(object, params.rule.expires[?variables.kind].orValue([])))

  - name: createdAt
    description: When the object was created, as text. For a manifest that has not been sent, that is now.
    expression: |-
      [oldObject, object].exists(o, o.?metadata.?creationTimestamp.orValue(dyn(null)) != null)
        ? string(oldObject.?metadata.?creationTimestamp.or(object.metadata.?creationTimestamp).orValue('')) : request_time()

functions:
  - name: firstOfEach
    private: true
    description: The first four items of each list, in one list. CEL cannot flatten lists of any length.
    params: [lists]
    expression: itemsAt(lists, 0) + itemsAt(lists, 1) + itemsAt(lists, 2) + itemsAt(lists, 3)

  - name: itemsAt
    private: true
    description: Each list's item at one position.
    params: [lists, i]
    expression: lists.map(items, size(items) > i, items[i])

  - name: joined
    description: The two lists as one. If the second is sure to be empty for a rule, its ValidatingAdmissionPolicy has only the first.
    params: [a, b]
    expression: "size(b) == 0 ? a : a + b"

  - name: patched
    description: The values that the patches in `variables.podPatches` state for a field of the Pod's spec.
    params: [key]
    expression: variables.podPatches.map(patch, patch[?key].orValue(dyn(null)) != null, patch[key])

  - name: baseOf
    description: |-
      For an entry of `variables.containersWithPatches`, the Pod template's container of the same name, or null. It is an empty mapping
      if the object has no patches.
    params: [c]
    expression: "isCustom() && size(variables.podPatches) > 0 ? c.base : {}"

  - name: filled
    description: A field of the Pod's spec as text. Where a template leaves it out, it is what the controller fills in, or the empty string.
    params: [key]
    expression: |-
      text(variables.podSpec[?key].orValue(dyn(null))) != '' ? text(variables.podSpec[key]) : params.rule.fills[?variables.kind][?key].orValue('')
