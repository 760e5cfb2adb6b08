# What the request is about.
variables:
  - name: kind
    description: The object's group and kind, such as `apps/Deployment` or `/Pod`.
    expression: request.kind.group + '/' + request.kind.kind

  - name: isStored
    description: Whether an object is being judged where it is stored, by an audit, and not in anyone's request.
    expression: "!has(request.userInfo.username) && has(object.metadata.uid)"
