# Whether a rule applies to a request. The generator puts these in front of every policy's validations.
variables:
  - name: templateLabels
    description: The Pod template's labels, or whatever stands in their place. An error here would keep an object from stopping.
    expression: valueAt(variables.podTemplate, ['metadata', 'labels'])

  - name: hasLabels
    description: Whether the object, or its Pod template, has all of the rule's labels.
    expression: |-
      params.rule.labels.all(l, object.?metadata.?labels[?l.key].orValue(dyn(null)) == l.value)
        || type(variables.templateLabels) == map
          && params.rule.labels.all(l, variables.templateLabels[?l.key].orValue(dyn(null)) == l.value)

  - name: outOfScope
    description: Whether the rule's labels leave the object out, or it is not for the exception that is judged here.
    # As with a selector, an update is in scope if either side has the labels.
    expression: |-
      size(params.rule.labels) > 0 && !variables.hasLabels && (oldObject == null || !variables.old_hasLabels)
        || isBesideException()

  - name: wasInScope
    description: Whether this is an update of an object that the rule already applied to.
    expression: request.operation == 'UPDATE' && variables.old_hasLabels

# These serve match conditions, which cannot read variables.
functions:
  - name: isJudgedRequest
    description: Whether the rule judges this operation on this resource. A VAP's resource rules say that; a Constraint's match cannot.
    params: []
    expression: |-
      (request.?subResource.orValue('') == ''
        ? request.kind.group + '/' + request.kind.kind
        : request.?resource.group.orValue('') + '/' + request.?resource.resource.orValue('') + '/' + request.?subResource.orValue('')
      ) in params.rule.requests[?request.operation].orValue('').split(' ')
