description: Keeps each container's requests and limits, and the whole Pod's request, within inclusive bounds.

documentation: |
  ## Example

  ```yaml
  rules:
    game-bounds:
      policy: worker-bounds
      params:
        requests: {min: {cpu: 100m, memory: 128Mi}, max: {cpu: 4}}
        limits: {max: {memory: 8Gi}}
  ```

  ```
  game-bounds: container "game" memory limit 16Gi exceeds 8Gi
  ```

  ## Details

  - App containers, init containers and sidecars are bounded. Ephemeral containers have no resources, and are not.
  - A resource that no bound names is free. With no CPU in `limits.max`, containers can burst.
  - A wrong value is refused anywhere, and a missing one only on the Pod, since a LimitRange or a webhook may add it.
    Where nothing does, set `templates`, or a restart of such a workload is admitted and its Pods are refused.
  - A limit stands in for a missing request, as in Kubernetes. A Pod-level value stands in for a container's missing one.
  - `limits.maxRatio` compares in thousandths, as the API server stores values, and takes up to three decimals.
  - Every spelling of a quantity compares exactly. The API server rewrites a built-in kind's quantities first, so its
    message has `1536Mi` for `1.5Gi`, and `1m` for `100u`.
  - The Pod's effective request is its apps and sidecars together, or an init container with the sidecars before it if
    that is more. A higher Pod-level request replaces it, and `overhead` is added.
  - An old violator can stop, but not restart or grow. Its Pods can be updated while the values that a validation judges
    stay the same. See [rollout](../rollout.md).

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
        description: The least that a container may request. A Pod must request each resource named here.
      max:
        type: resources
        description: The most that a container may request.
  limits:
    type: object
    properties:
      max:
        type: resources
        description: The highest limit. A Pod must have a limit on each resource named here; zero is no limit.
        minimum: 1n
      maxRatio:
        type: ratios
        addedLater: true
        description: How many times its request a container's limit may be. A Pod must have a limit on each resource named here.
  containers:
    type: array
    items: {type: string, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"}
    description: The containers that the bounds apply to; each must exist in a Pod. Empty means all.
  podRequests:
    type: object
    properties:
      max:
        type: resources
        description: The most that the whole Pod may request, as the scheduler counts it.
        maximum: 8P
  templates:
    type: boolean
    addedLater: true
    description: Whether a Pod template, like a Pod, must have each value and container.

ascending:
  - [requests.min, requests.max]
  - [requests.min, limits.max]
  - [requests.min, podRequests.max]
  - [requests.min, containerDefaults.requests, requests.max]
  - [containerDefaults.limits, limits.max]
  - [containerDefaults.requests, podRequests.max]

refuseRestarts: true
judges: variables.podSpec

variables:
  - name: isFinal
    description: Whether a value that is missing here will be missing from the Pod.
    expression: variables.isPod || params.templates && variables.podSpec != null

  - name: bounded
    description: The containers that the bounds apply to.
    expression: |-
      size(params.containers) == 0 ? variables.containers : variables.containers.filter(c, nameOf(c) in params.containers)

  - name: limits
    description: For each container and bound, the limit that counts, or null.
    expression: variables.bounded.map(c, params.limits.max.map(b, entry(c, b, limitFor(c, b.key))))

  - name: standIns
    description: For each bound on requests, the Pod-level request, which stands in for a container's missing one.
    expression: |-
      (params.requests.max + params.requests.min).map(b, {'of': dyn(b), 'value': podLevelRequest(b.key)})

  - name: requests
    description: For each container and bound, the request that counts, or null.
    expression: variables.bounded.map(c, variables.standIns.map(pod, entry(c, pod.of, orElse(requestOf(c, pod.of.key), pod.value))))

  - name: forMax
    expression: |-
      size(params.requests.min) == 0 ? variables.requests : variables.requests.map(all, all.filter(v, v.of in params.requests.max))

  - name: forMin
    expression: |-
      size(params.requests.max) == 0 ? variables.requests : variables.requests.map(all, all.filter(v, v.of in params.requests.min))

  - name: ratios
    description: For each container and ratio, the limit and the request that count.
    expression: |-
      variables.bounded.map(c, params.limits.maxRatio.map(b,
        [entry(c, b, limitFor(c, b.key)), entry(c, b, orElse(requestOf(c, b.key), variables.podSpec.?resources.?requests[?b.key].orValue(dyn(null))))]))

  - name: podValues
    description: For each bound on the Pod, what is no quantity among its values, and the sum.
    expression: params.podRequests.max.map(b, podValue(b, statedValues('requests', b.key)))

functions:
  - name: entry
    params: [c, b, value]
    expression: "{'container': c.?name.orValue(dyn(null)), 'of': b, 'value': textOrNull(value)}"

  - name: orElse
    params: [own, other]
    expression: "own != null ? own : other"

  - name: limitFor
    description: A container's own limit, or else the Pod's. A limit of zero is none.
    params: [c, resource]
    expression: |-
      podLevelLimit(resource) != null && isNoLimit(textOrNull(limitOf(c, resource))) ? podLevelLimit(resource) : limitOf(c, resource)

  - name: isNoLimit
    params: [s]
    expression: s == null || isQuantity(s) && quantity(s).compareTo(quantity('0')) == 0

  - name: isPositive
    params: [s]
    expression: isQuantity(s) && quantity(s).isGreaterThan(quantity('0'))

  - name: about
    params: [v, side]
    expression: |-
      'container "' + text(v.container) + '" ' + v.of.key + ' ' + side + ' '

  - name: invalid
    params: [s]
    expression: |-
      '"' + s + '" is not a valid quantity'

  - name: isWithin
    description: Whether a limit is at most so many thousandths of a request. Only quotients are multiplied, so nothing overflows.
    params: [limit, asked, ratio]
    expression: |-
      asked > 0 && (limit / asked < ratio / 1000
        || limit / asked == ratio / 1000 && limit % asked <= asked / 1000 * (ratio % 1000) + asked % 1000 * (ratio % 1000) / 1000)

  - name: podValue
    params: [b, stated]
    expression: "{'of': b, 'nonsense': dyn(unreadable(stated)), 'sum': dyn(podDemand('requests', amountsOf(stated)))}"

validations:
  - id: named-containers
    description: A Pod has every container that `containers` names.
    when: containers
    forEach: {name: params.containers}
    expression: "!variables.isFinal || variables.containers.exists(c, nameOf(c) == name)"
    judges: params.containers.filter(name, variables.containers.exists(c, nameOf(c) == name))
    field: "['$pod', 'spec', 'containers']"
    message: a container that the rule names is missing
    messageExpression: |-
      'container "' + name + '" is missing; the Pod must have it'

  - id: limit-max
    description: Each limit is above zero and at most `limits.max`, and a Pod has it.
    when: limits.max
    forEach: {all: variables.limits, v: all}
    container: text(v.container)
    expression: |-
      v.value == null ? !variables.isFinal : isPositive(v.value) && !quantity(v.value).isGreaterThan(quantity(v.of.value))
    judges: variables.limits
    field: "['$container', 'resources', 'limits', string(v.of.key)]"
    message: a container's limit is missing or too high
    messageExpression: |-
      about(v, 'limit') + (v.value == null ? 'is missing; set at most ' + v.of.value
        : !isAmount(v.value) ? invalid(v.value)
        : string(v.value) + (isPositive(v.value) ? ' exceeds ' : ' means no limit; set at most ') + v.of.value)

  - id: request-max
    description: Each request is at most `requests.max`.
    when: requests.max
    forEach: {all: variables.forMax, v: all}
    container: text(v.container)
    expression: v.value == null || isAmount(v.value) && !quantity(v.value).isGreaterThan(quantity(v.of.value))
    judges: variables.forMax
    field: "['$container', 'resources', 'requests', string(v.of.key)]"
    message: a container's request is too high
    messageExpression: |-
      about(v, 'request') + (isAmount(v.value) ? string(v.value) + ' exceeds ' + v.of.value : invalid(v.value))

  - id: request-min
    description: Each request is at least `requests.min`, and a Pod has it.
    when: requests.min
    forEach: {all: variables.forMin, v: all}
    container: text(v.container)
    expression: |-
      v.value == null ? !variables.isFinal : isQuantity(v.value) && !quantity(v.value).isLessThan(quantity(v.of.value))
    judges: variables.forMin
    field: "['$container', 'resources', 'requests', string(v.of.key)]"
    message: a container's request is missing or too low
    messageExpression: |-
      about(v, 'request') + (v.value == null ? 'is missing; set at least ' + v.of.value
        : isAmount(v.value) ? string(v.value) + ' is below ' + v.of.value : invalid(v.value))

  - id: limit-ratio
    description: Each limit is at most `limits.maxRatio` times its request, and a Pod has it.
    when: limits.maxRatio
    forEach: {all: variables.ratios, v: all}
    container: text(v[0].container)
    expression: |-
      v[0].value == null || v[1].value == null ? !variables.isFinal || v[0].value != null
        : isPositive(v[0].value) && isWithin(amount(v[0].value), amount(v[1].value), int(v[0].of.thousandths))
    judges: variables.ratios
    field: "['$container', 'resources', 'limits', string(v[0].of.key)]"
    message: a container's limit is missing, or too far above its request
    messageExpression: |-
      about(v[0], 'limit') + (v[0].value == null || !isPositive(v[0].value)
        ? (v[0].value == null ? 'is missing' : '"' + v[0].value + '" is no limit') + '; set at most ' + v[0].of.value + ' times its request'
        : string(v[0].value) + ' exceeds ' + v[0].of.value + ' times its request of ' + v[1].value)

  - id: pod-request-max
    description: The Pod's effective request is at most `podRequests.max`.
    when: podRequests.max
    forEach: {v: variables.podValues}
    expression: size(v.nonsense) == 0 && !quantity(string(v.sum) + 'm').isGreaterThan(quantity(v.of.value))
    judges: variables.podValues.filter(v, size(v.nonsense) > 0 || quantity(string(v.sum) + 'm').isGreaterThan(quantity(v.of.value)))
    field: "['$pod', 'spec', 'containers']"
    message: the Pod's request is too high
    messageExpression: |-
      'Pod ' + string(v.of.key) + ' request ' + (size(v.nonsense) > 0 ? invalid(v.nonsense[0])
        : (v.sum == 9000000000000000000 ? 'of at least ' : '') + formatAmount(v.sum, v.of.value) + ' exceeds ' + v.of.value)
