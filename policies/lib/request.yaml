# What the request is about, and whether the rule applies to it.
variables:
  - name: kind
    description: The object's group and kind, such as `apps/Deployment` or `/Pod`.
    expression: request.kind.group + '/' + request.kind.kind

  - name: isStored
    description: Whether an object is being judged where it is stored, by an audit, and not in anyone's request.
    expression: "!has(request.userInfo.username) && has(object.metadata.uid)"

  - name: templateLabels
    description: The Pod template's labels, or whatever stands in their place. An error here would keep an object from stopping.
    expression: stepInto(stepInto(variables.podTemplate, ['metadata'], 0), ['labels'], 0)

  - name: hasLabels
    description: Whether the object, or its Pod template, has all of the rule's labels.
    expression: |-
      params.rule.labels.all(l, object.?metadata.?labels[?l.key].orValue(dyn(null)) == l.value)
        || type(variables.templateLabels) == map
          && params.rule.labels.all(l, variables.templateLabels[?l.key].orValue(dyn(null)) == l.value)

  - name: wasInScope
    description: Whether this is an update of an object that the rule already applied to.
    expression: request.operation == 'UPDATE' && variables.old_hasLabels
