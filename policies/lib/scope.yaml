# Whether a rule applies to a request. The generator puts these in front of every policy's validations.
variables:
  - name: templateLabels
    private: true
    description: The Pod template's labels, or null.
    expression: labelledTemplate().?metadata.?labels.orValue(dyn(null))

  - name: hasLabels
    private: true
    description: Whether the object, or its Pod template, has all of the rule's labels.
    expression: |-
      size(params.rule.labels) == 0
        || [object, labelledTemplate()].exists(o, params.rule.labels.all(l, o.?metadata.?labels[?l.key].orValue(dyn(null)) == l.value))
        || variables.makesLabelled

  - name: wasInScope
    description: Whether this is an update of an object that the rule already applied to.
    expression: request.operation == 'UPDATE' && variables.old_hasLabels

functions:
  - name: labelledTemplate
    private: true
    description: The Pod template, or null if reading its labels would fail. An error here would keep an object from stopping.
    params: []
    expression: "isCustom() && !isMapping(valueAt(variables.podTemplate, ['metadata', 'labels'])) ? dyn(null) : variables.podTemplate"

  - name: isOutOfScope
    private: true
    description: Whether the rule's labels leave the object out, or it is not for the exception that is judged here.
    params: []
    # As with a selector, an update is in scope if either side has the labels.
    expression: |-
      isBesideException() || size(params.rule.labels) > 0 && !variables.hasLabels && (oldObject == null || !variables.old_hasLabels)

  # These serve a match condition, which cannot read variables.
  - name: isJudgedRequest
    private: true
    description: Whether the rule judges this operation on this resource. A VAP's resource rules say that; a Constraint's match cannot.
    params: []
    expression: |-
      (request.?subResource.orValue('') == ''
        ? request.kind.group + '/' + request.kind.kind
        : request.?resource.group.orValue('') + '/' + request.?resource.resource.orValue('') + '/' + request.?subResource.orValue('')
      ) in params.rule.requests[?request.operation].orValue('').split(' ')
        && !isExpanded()

  # It has no old object, so every update of an existing violator, its stop too, would be refused as a new Pod.
  - name: isExpanded
    private: true
    description: Whether this is the Pod that Gatekeeper makes up from a workload, with an ExpansionTemplate. It is in no request.
    params: []
    expression: |-
      request.?resource.resource.orValue('') == ''
        && object.?metadata.?ownerReferences.orValue([]).exists(owner, owner.?uid.orValue('-') == '' && !has(owner.controller))
