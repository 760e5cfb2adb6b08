description: Bounds each container's requests and limits, and the whole Pod's request.

documentation: |
  ## Example

  This rule makes each container request some CPU and memory, and caps its CPU request and its memory limit.

  ```yaml
  rules:
    game-bounds:
      policy: worker-bounds
      params:
        requests: {min: {cpu: 100m, memory: 128Mi}, max: {cpu: 4}}
        limits: {max: {memory: 8Gi}}
  ```

  This is the message for a limit that is too high:

  ```text
  game-bounds: container "game" memory limit 16Gi exceeds 8Gi
  ```

  ## Details

  - A value that equals its bound is admitted.
  - The bounds apply to app containers, init containers and sidecars. Ephemeral containers have no resources.
  - A resource that no bound names is not restricted. With no CPU in `limits.max`, containers need no CPU limit, and can burst.
  - A Pod template is judged as its Pods will be. If it leaves a value out, the namespace's `containerDefaults` are used, provided that they
    are [certain to apply](../values.md#defaults-that-rules-count-on). Otherwise the template is refused.
  - If a container has a limit and no request, the limit counts as its request, as in Kubernetes. If it has no value at all, the Pod-level
    value counts as the container's.
  - A ratio in `limits.maxRatio` may have up to three decimals.
  - Quantities are compared exactly, however they are spelt. The API server rewrites a built-in kind's quantities first, so a message from
    the cluster has `1536Mi` for `1.5Gi`, and `1m` for `100u`.
  - `podRequests.max` bounds the Pod's effective request. That is the sum over its app containers and sidecars or, if that is more, an init
    container together with the sidecars before it. A higher Pod-level request replaces that sum, and the Pod's `overhead` is added.
  - A workload that is older than the rule can stop, but it cannot restart or grow. Its Pods can be updated as long as their
    resources stay the same. A resize must bring a Pod within all bounds.

kinds: workloads
matchConstraints:
  resourceRules:
    - apiGroups: [""]
      apiVersions: ["*"]
      operations: [UPDATE]
      resources: [pods/resize]

parameters:
  requests:
    type: object
    properties:
      min:
        type: resources
        direction: {more: tightens, key: tightens}
        description: The least that a container may request. Each must request every resource named here.
      max:
        type: resources
        direction: {more: loosens, key: tightens}
        description: The most that a container may request.
  limits:
    type: object
    properties:
      max:
        type: resources
        direction: {more: loosens, key: tightens}
        description: The highest limit that a container may have. Each must have a limit on every resource named here, and a limit of zero counts as none.
        minimum: 1n
      maxRatio:
        type: ratios
        addedLater: true
        direction: {more: loosens, key: tightens}
        description: The highest ratio of a container's limit to its request. Each must have a limit on every resource named here.
  containers:
    type: array
    items: {type: string, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"}
    direction: {more: tightens, empty: both}
    description: The names of the containers that the bounds apply to. A Pod must have all of them. If the list is empty, the bounds apply to every container.
  podRequests:
    type: object
    properties:
      max:
        type: resources
        direction: {more: loosens, key: tightens}
        description: The most that the whole Pod may request, as the scheduler counts it.
        maximum: 8P
  templates:
    type: boolean
    default: true
    formerDefault: false
    direction: {more: tightens}
    description: Whether a Pod template must have each value and container that its Pods need. Set it to false if your own LimitRange or webhook adds them.

ascending:
  - [requests.min, requests.max]
  - [requests.min, limits.max]
  - [requests.min, podRequests.max]
  - [requests.min, containerDefaults.requests, requests.max]
  - [containerDefaults.limits, limits.max]
  - [containerDefaults.requests, podRequests.max]

judges: (variables.containers + [variables.podSpec]).map(c, c.?resources)

variables:
  - name: bounded
    description: The containers that the bounds apply to.
    expression: |-
      size(params.containers) == 0 ? variables.containersWithPatches
        : variables.containersWithPatches.filter(c, nameOf(c) in params.containers)

functions:
  - name: limitFor
    description: A container's limit, or else its default, or else the Pod's. It is empty if there is none.
    params: [c, resource]
    expression: |-
      string(c.?resources.?limits[?resource]
        .or(finalLimit(baseOf(c), resource).or(variables.podSpec.?resources.?limits[?resource])).orValue(dyn('')))

  - name: requestFor
    description: The same for its request. A limit stands in for a missing one.
    params: [c, resource]
    expression: |-
      string(c.?resources.?requests[?resource].or(baseOf(c).?resources.?requests[?resource])
        .or(c.?resources.?limits[?resource].or(finalRequest(baseOf(c), resource)))
        .or(variables.podSpec.?resources.?requests[?resource].or(variables.podSpec.?resources.?limits[?resource])).orValue(dyn('')))

  - name: isAbove
    params: [a, b]
    expression: quantity(a).isGreaterThan(quantity(b))

  - name: outgrowsDefault
    description: Whether a container asks for more than the default limit that it would get. Kubernetes refuses such a Pod.
    params: [c, resource, limit]
    expression: |-
      variables.hasDefaults && limitOf(c, resource) == null
        && isAbove(string(c.?resources.?requests[?resource].orValue(dyn('0'))), limit)

  - name: isWithin
    description: Whether a limit is at most so many thousandths of a request. Only quotients are multiplied, so nothing overflows.
    params: [limit, asked, ratio]
    expression: |-
      limit > 0 && asked > 0 && (limit / asked < ratio / 1000
        || limit / asked == ratio / 1000 && limit % asked <= asked / 1000 * (ratio % 1000) + asked % 1000 * (ratio % 1000) / 1000)

  - name: about
    description: The start of a message.
    params: [c, resource]
    expression: |-
      'container "' + c.?name.orValue('') + '" ' + string(resource)

validations:
  - id: named-containers
    description: A Pod has every container that `containers` names.
    when: containers
    forEach: {name: params.containers}
    expression: "!variables.isFinal || variables.containers.exists(c, nameOf(c) == name)"
    field: "['$pod', 'spec', 'containers']"
    message: a container that the rule names is missing
    messageExpression: |-
      'container "' + name + '" is missing; the Pod must have it' + variables.templateHint

  - id: limit-max
    description: Each container has a limit above zero and at most `limits.max`.
    when: limits.max
    forEach: {max: params.limits.max, c: variables.bounded}
    let: {limit: "limitFor(c, max.key)"}
    container: nameOf(c)
    expression: |-
      limit == '' ? !variables.isFinal : isAbove(limit, '0') && !isAbove(limit, max.value) && !outgrowsDefault(c, max.key, limit)
    field: "['$container', 'resources', 'limits', max.key]"
    message: a container's limit is missing or too high
    messageExpression: |-
      about(c, max.key) + ' limit ' + (limit == '' ? 'is missing; set at most ' + max.value + variables.templateHint
        : isAbove(limit, max.value) ? limit + ' exceeds ' + max.value
        : limit + (isAbove(limit, '0') ? ', the default, is below its request' : ' means no limit') + '; set at most ' + max.value)

  - id: request-max
    description: Each request is at most `requests.max`.
    when: requests.max
    forEach: {max: params.requests.max, c: variables.bounded}
    let: {asked: "requestFor(c, max.key)"}
    container: nameOf(c)
    expression: asked == '' || !isAbove(asked, max.value)
    field: "['$container', 'resources', 'requests', max.key]"
    message: a container's request is too high
    messageExpression: about(c, max.key) + ' request ' + asked + ' exceeds ' + max.value

  - id: request-min
    description: Each container has a request of at least `requests.min`.
    when: requests.min
    forEach: {min: params.requests.min, c: variables.bounded}
    let: {asked: "requestFor(c, min.key)"}
    container: nameOf(c)
    expression: "asked == '' ? !variables.isFinal : !isAbove(min.value, asked)"
    field: "['$container', 'resources', 'requests', min.key]"
    message: a container's request is missing or too low
    messageExpression: |-
      about(c, min.key) + ' request '
        + (asked == '' ? 'is missing; set at least ' + min.value + variables.templateHint : asked + ' is below ' + min.value)

  - id: limit-ratio
    description: Each container has a limit of at most `limits.maxRatio` times its request.
    when: limits.maxRatio
    forEach: {ratio: params.limits.maxRatio, c: variables.bounded}
    let: {limit: "limitFor(c, ratio.key)", asked: "requestFor(c, ratio.key)"}
    container: nameOf(c)
    expression: |-
      limit == '' ? !variables.isFinal : isWithin(milli(quantity(limit)), milli(quantity(asked)), int(ratio.thousandths))
    field: "['$container', 'resources', 'limits', ratio.key]"
    message: a container's limit is missing, or too far above its request
    messageExpression: |-
      about(c, ratio.key) + ' limit '
        + (limit == '' ? 'is missing; set at most ' + ratio.value + ' times its request' + variables.templateHint
          : isAbove(limit, '0') ? limit + ' exceeds ' + ratio.value + ' times its request of ' + asked
          : '"' + limit + '" is no limit; set at most ' + ratio.value + ' times its request')

  - id: pod-request-max
    description: The Pod's effective request is at most `podRequests.max`.
    when: podRequests.max
    forEach: {max: params.podRequests.max}
    let: {asked: "podDemand('requests', max.key, peak(amounts('requests', max.key)))"}
    expression: "!exceeds(asked, max.value)"
    field: "['$pod', 'spec', 'containers']"
    message: the Pod's request is too high
    messageExpression: |-
      'Pod ' + max.key + ' request ' + formatAmount(asked, max.value) + ' exceeds ' + max.value
