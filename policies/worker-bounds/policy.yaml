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

  - name: missingContainers
    expression: params.containers.filter(name, variables.isFinal && !variables.containers.exists(c, nameOf(c) == name))

  - name: bounds
    description: Every bound on a container.
    expression: |-
      params.limits.max.map(b, {'id': 'limit-max', 'resource': b.key, 'bound': b.value})
        + params.requests.max.map(b, {'id': 'request-max', 'resource': b.key, 'bound': b.value})
        + params.requests.min.map(b, {'id': 'request-min', 'resource': b.key, 'bound': b.value})

  - name: standIns
    description: For each bound, the Pod-level value, which stands in for a container's missing one.
    expression: |-
      variables.bounds.map(b, {'of': dyn(b), 'value': b.id == 'limit-max' ? podLevelLimit(b.resource) : podLevelRequest(b.resource)})

  - name: values
    description: For each container and bound, the value that counts, or null.
    expression: |-
      variables.bounded.map(c, variables.standIns.map(pod, {'container': c, 'of': pod.of,
        'value': counted(pod, pod.of.id == 'limit-max' ? limitOf(c, pod.of.resource) : requestOf(c, pod.of.resource))}))

  - name: problems
    description: For each container, the values that break their bound, each with what is wrong.
    expression: |-
      variables.values.map(ofContainer,
        ofContainer.map(v, {'value': dyn(v), 'complaint': dyn(complaint(v, text(v.value)))}).filter(p, p.complaint != ''))

  - name: messages
    description: For each container, its problems as a validation's ID and a message.
    expression: |-
      variables.problems.map(ofContainer, ofContainer.map(p, [string(p.value.of.id), about(p.value) + p.complaint]))

  - name: podProblems
    expression: params.podRequests.max.map(b, podProblem(b, statedValues('requests', b.key))).filter(p, p != '')

functions:
  - name: counted
    description: A container's own value, or else the Pod's. A limit of zero is no limit.
    params: [pod, own]
    expression: "own == null || pod.value != null && pod.of.id == 'limit-max' && isZero(text(own)) ? pod.value : own"

  - name: isZero
    params: [s]
    expression: isQuantity(s) && quantity(s).compareTo(quantity('0')) == 0

  - name: complaint
    description: What is wrong with a value, or the empty string.
    params: [v, value]
    expression: |-
      v.value == null ? (
          !variables.isFinal || v.of.id == 'request-max' ? ''
          : 'is missing; set ' + (v.of.id == 'limit-max' ? 'at most ' : 'at least ') + v.of.bound)
        : !isAmount(value) ? '"' + value + '" is not a valid quantity'
        : v.of.id == 'request-min' ? (quantity(value).isLessThan(quantity(v.of.bound)) ? string(value) + ' is below ' + v.of.bound : '')
        : quantity(value).isGreaterThan(quantity(v.of.bound)) ? string(value) + ' exceeds ' + v.of.bound
        : v.of.id == 'limit-max' && isZero(value) ? string(value) + ' means no limit; set at most ' + v.of.bound
        : ''

  - name: about
    params: [v]
    expression: |-
      'container "' + nameOf(v.container) + '" ' + v.of.resource + (v.of.id == 'limit-max' ? ' limit ' : ' request ')

  - name: messagesOf
    description: For each container that fails a validation, its messages.
    params: [id]
    expression: variables.messages.map(ofContainer, ofContainer.map(m, m[0] == id, m[1])).filter(texts, size(texts) > 0)

  - name: valuesFor
    description: The values that a validation judges.
    params: [id]
    expression: variables.values.map(ofContainer, ofContainer.map(v, v.of.id == id, v.value))

  - name: podProblem
    params: [b, stated]
    expression: podProblemOf(b, unreadable(stated), podDemand('requests', amountsOf(stated)))

  - name: podProblemOf
    params: [b, nonsense, demand]
    expression: |-
      size(nonsense) > 0 ? 'Pod ' + string(b.key) + ' request "' + string(nonsense[0]) + '" is not a valid quantity'
        : quantity(string(demand) + 'm').isGreaterThan(quantity(b.value))
          ? 'Pod ' + string(b.key) + ' request ' + (demand == 9000000000000000000 ? 'of at least ' : '')
            + formatAmount(demand, b.value) + ' exceeds ' + string(b.value)
        : ''

validations:
  - id: named-containers
    description: A Pod has every container that `containers` names.
    when: containers
    expression: size(variables.missingContainers) == 0
    judges: variables.missingContainers
    message: a container that the rule names is missing
    messageExpression: |-
      'container "' + variables.missingContainers[0] + '" is missing; the Pod must have it'

  - id: limit-max
    description: Each limit is above zero and at most `limits.max`, and a Pod has it.
    when: limits.max
    expression: size(messagesOf('limit-max')) == 0
    judges: valuesFor('limit-max')
    message: a container's limit is missing or too high
    messageExpression: messagesOf('limit-max')[0][0]

  - id: request-max
    description: Each request is at most `requests.max`.
    when: requests.max
    expression: size(messagesOf('request-max')) == 0
    judges: valuesFor('request-max')
    message: a container's request is too high
    messageExpression: messagesOf('request-max')[0][0]

  - id: request-min
    description: Each request is at least `requests.min`, and a Pod has it.
    when: requests.min
    expression: size(messagesOf('request-min')) == 0
    judges: valuesFor('request-min')
    message: a container's request is missing or too low
    messageExpression: messagesOf('request-min')[0][0]

  - id: pod-request-max
    description: The Pod's effective request is at most `podRequests.max`.
    when: podRequests.max
    expression: size(variables.podProblems) == 0
    judges: variables.podProblems
    message: the Pod's request is too high
    messageExpression: variables.podProblems[0]
