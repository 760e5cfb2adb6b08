description: Allows only the listed device classes, and limits how many devices one claim or Pod asks for.

documentation: |
  ## Example

  A bound on `nvidia.com/gpu` in [worker-bounds](worker-bounds.md) does not see a GPU that a Pod gets through dynamic resource
  allocation. This rule does. It allows one DeviceClass, and at most two devices at a time.

  ```yaml
  rules:
    gpus:
      policy: device-classes
      match: {namespaces: [team-a]}
      params: {allowed: [gpu.example.com], maxCount: 2}
  ```

  This is the message for a larger claim:

  ```text
  gpus: the claim asks for 8 devices, which exceeds 2
  ```

  ## Details

  - A Pod can ask for a device in two ways, and the rule judges both. It can use a ResourceClaim or a ResourceClaimTemplate, or a
    container can ask for the resource `deviceclass.resource.kubernetes.io/CLASS`.
  - A claim's count is the sum of its requests. A request with `firstAvailable` counts as its largest choice, and each choice
    must have an allowed class. `allocationMode: All` counts as 32, which is the most that a claim can be given.
  - A Pod's count is the sum of what its containers and init containers ask for under those resource names.
  - A Pod can use several claims. The rule sees only their names in the Pod, so it cannot add them up. To cap a namespace's total, put
    the key `CLASS.deviceclass.resource.k8s.io/devices` in its tier's quota.
  - A DeviceClass can also serve another resource name, such as `nvidia.com/gpu`. The scheduler then makes a claim for the Pod, and
    the rule judges that claim. If it refuses the claim, the Pod stays pending, so bound that resource with `worker-bounds` too.
  - A claim that is older than the rule can still be allocated, released and deleted.
  - The claims that Kubernetes makes from a ResourceClaimTemplate are judged too, and they have generated names. So to excuse such a
    template, write an exception with `labels`, and give the template those labels in both `metadata` and `spec.metadata`.

kinds: workloads
matchConstraints:
  resourceRules:
    - apiGroups: [resource.k8s.io]
      apiVersions: ["*"]
      operations: [CREATE, UPDATE]
      resources: [resourceclaims, resourceclaimtemplates]
features:
  - name: dynamicResourceAllocation

parameters:
  allowed:
    type: array
    items: {type: string, pattern: "^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$", hint: "write a DeviceClass's exact name"}
    required: true
    direction: {more: loosens}
    description: The classes that may be asked for. An empty list refuses every device.
  maxCount:
    type: integer
    minimum: 1
    default: 9007199254740991
    direction: {more: loosens}
    description: The most devices that one claim or one Pod may ask for. If it is left out, there is no bound.

variables:
  - name: claimPath
    description: Where a claim or its template keeps the requests.
    expression: |-
      variables.kind == 'resource.k8s.io/ResourceClaim' ? ['spec', 'devices', 'requests'] : ['spec', 'spec', 'devices', 'requests']

  - name: requests
    description: The API server sends null for a claim that has none.
    expression: |-
      variables.kind == 'resource.k8s.io/ResourceClaim' ? listAt(object.?spec.?devices.orValue({}), 'requests')
        : variables.kind == 'resource.k8s.io/ResourceClaimTemplate' ? listAt(object.?spec.?spec.?devices.orValue({}), 'requests')
        : []

  - name: claimCount
    expression: variables.requests.map(r, choicesOf(r).map(choice, countOf(choice)).max()).sum()

  - name: podCount
    expression: |-
      variables.containers.map(c, resourcesOf(c).map(resource, quantity(string(requestOf(c, resource))).asInteger()).sum()).sum()

  - name: advice
    expression: |-
      size(params.allowed) == 0 ? 'this namespace allows no device' : 'use one of ' + params.allowed.join(', ')

functions:
  - name: choicesOf
    description: The ways in which a claim's request can be met. Before v1beta2, a request holds the fields of `exactly` itself.
    params: [r]
    expression: "size(r.?firstAvailable.orValue([])) > 0 ? r.firstAvailable : [r.?exactly.orValue(r)]"

  - name: countOf
    description: As a ResourceQuota counts it.
    params: [choice]
    expression: "choice.?allocationMode.orValue('ExactCount') == 'All' ? 32 : int(choice.?count.orValue(1))"

  - name: resourcesOf
    description: The names of a container's resources that stand for a class.
    params: [c]
    expression: |-
      listAt(c.?resources.orValue({}), 'requests').filter(resource, isClass(resource))
        + listAt(c.?resources.orValue({}), 'limits').filter(resource, isClass(resource) && !c.resources.?requests[?resource].hasValue())

  - name: isClass
    params: [resource]
    expression: resource.startsWith('deviceclass.resource.kubernetes.io/')

validations:
  - id: class
    description: Each request of a claim names a class in `allowed`.
    forEach: {r: variables.requests, choice: choicesOf(r)}
    expression: choice.deviceClassName in params.allowed
    judges: variables.requests
    field: variables.claimPath + [r.name]
    message: a device class is not allowed
    messageExpression: |-
      'request "' + r.name + '" device class "' + choice.deviceClassName + '" is not allowed; ' + variables.advice

  - id: count
    description: A claim asks for at most `maxCount` devices.
    expression: variables.claimCount <= params.maxCount
    judges: variables.requests
    field: variables.claimPath
    message: the claim asks for too many devices
    messageExpression: |-
      'the claim asks for ' + string(variables.claimCount) + ' devices, which exceeds ' + string(params.maxCount)
        + (variables.requests.exists(r, choicesOf(r).exists(choice, choice.?allocationMode.orValue('') == 'All'))
          ? '; allocationMode All counts as 32, so set a count instead' : '')

  # CEL walks a mapping in random order. min() makes both engines name the same class.
  - id: container-class
    description: Each class that a container asks for as a resource is in `allowed`.
    forEach: {c: variables.containers}
    let: {others: "resourcesOf(c).map(resource, resource.split('/', 2)[1]).filter(class, !(class in params.allowed))"}
    container: nameOf(c)
    expression: size(others) == 0
    judges: &resources variables.containers.map(c, c.?resources.orValue(dyn(null)))
    field: "['$container', 'resources']"
    message: a device class is not allowed
    messageExpression: |-
      'container "' + nameOf(c) + '" device class "' + others.min() + '" is not allowed; ' + variables.advice

  - id: pod-count
    description: A Pod's containers together ask for at most `maxCount` devices as resources.
    expression: variables.podCount <= params.maxCount
    judges: *resources
    field: "['$pod', 'spec', 'containers']"
    message: the Pod must ask for a whole number of devices, within the rule's bound
    messageExpression: |-
      'the Pod asks for ' + string(variables.podCount) + ' devices, which exceeds ' + string(params.maxCount)
