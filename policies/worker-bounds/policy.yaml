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
  - A wrong value is refused anywhere, and a missing one only on the Pod: LimitRanges fill Pods, not templates.
  - A limit stands in for a missing request, as in Kubernetes. A Pod-level value stands in for a container's missing one.
  - Every spelling of a quantity compares exactly. The API server rewrites a built-in kind's quantities first, so its
    message has `1536Mi` for `1.5Gi`, and `1m` for `100u`.
  - The Pod's effective request is its apps and sidecars together, or an init container with the sidecars before it if
    that is more. A higher Pod-level request replaces it, and `overhead` is added.
  - An old violator passes while the values that a validation judges stay the same. Lowering 100Gi to 10Gi, with a bound
    of 8Gi, is refused. See [rollout](../rollout.md).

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

ascending:
  - [requests.min, requests.max]
  - [requests.min, limits.max]
  - [requests.min, podRequests.max]
  - [requests.min, containerDefaults.requests, requests.max]
  - [containerDefaults.limits, limits.max]
  - [containerDefaults.requests, podRequests.max]

judges: variables.podSpec

variables:
  - name: bounded
    description: The containers that the bounds apply to.
    expression: |-
      size(params.containers) == 0 ? variables.containers : variables.containers.filter(c, nameOf(c) in params.containers)

  - name: missingContainers
    expression: params.containers.filter(name, variables.isPod && !variables.containers.exists(c, nameOf(c) == name))

  - name: checks
    description: Every bound on a container, with the Pod-level value that stands in for a container's missing one.
    expression: |-
      (params.limits.max.map(b, ['limit-max', b.key, b.value])
        + params.requests.max.map(b, ['request-max', b.key, b.value])
        + params.requests.min.map(b, ['request-min', b.key, b.value])
      ).map(b, checkOf(b[0], b[1], b[2]))

  - name: findings
    description: For each container, the value that each check judges.
    expression: variables.bounded.map(c, variables.checks.map(k, finding(c, k, countedValue(c, k))))

  - name: problems
    description: For each container, its failed checks' IDs and messages.
    expression: |-
      variables.findings.map(ofContainer, ofContainer.map(f, [f.id, problem(f)]).filter(p, p[1] != ''))

  - name: judged
    description: For each container, each check's ID and value, however that is spelt.
    expression: variables.findings.map(ofContainer, ofContainer.map(f, [f.id, f.state, comparable(f.value)]))

  - name: podProblems
    expression: params.podRequests.max.map(b, podProblem(b, statedValues('requests', b.key))).filter(p, p != '')

functions:
  # Nearly every value is a container's own, spelt in a usual way. These two let a Pod skip `problems`.
  - name: hasPlainLimit
    params: [c, b]
    expression: |-
      type(c.?resources.?limits[?b.key].orValue(null)) == string && c.resources.limits[b.key].matches('^[1-9][0-9]*(m|[MG]i?)?$')

  - name: hasPlainRequest
    params: [c, b]
    expression: |-
      type(c.?resources.?requests[?b.key].orValue(null)) == string && c.resources.requests[b.key].matches('^[1-9][0-9]*(m|[MG]i?)?$')

  - name: checkOf
    params: [id, resource, bound]
    expression: |-
      {'id': dyn(id), 'resource': dyn(resource), 'bound': dyn(bound),
       'podLevel': id == 'limit-max' ? podLevelLimit(resource) : podLevelRequest(resource)}

  - name: countedValue
    params: [c, k]
    expression: "orPodLevel(k, k.id == 'limit-max' ? limitOf(c, k.resource) : requestOf(c, k.resource))"

  - name: orPodLevel
    description: A limit of zero is no limit, so the Pod-level one stands in for it too.
    params: [k, own]
    expression: "k.podLevel != null && (own == null || k.id == 'limit-max' && isZero(text(own))) ? k.podLevel : own"

  - name: isZero
    params: [s]
    expression: isQuantity(s) && quantity(s).compareTo(quantity('0')) == 0

  - name: finding
    params: [c, k, v]
    expression: |-
      {'container': nameOf(c), 'id': string(k.id), 'resource': string(k.resource), 'bound': string(k.bound),
       'state': v == null ? 'missing' : 'set', 'value': text(v)}

  - name: problem
    description: A finding's message, or the empty string if all is well.
    params: [f]
    expression: about(f, complaint(f.id, f.state, f.value, f.bound))

  - name: complaint
    params: [id, state, value, bound]
    expression: |-
      state == 'missing' ? (
          !variables.isPod || id == 'request-max' ? ''
          : 'is missing; set ' + (id == 'limit-max' ? 'at most ' : 'at least ') + bound)
        : !isAmount(value) ? '"' + value + '" is not a valid quantity'
        : id == 'request-min' ? (quantity(value).isLessThan(quantity(bound)) ? string(value) + ' is below ' + bound : '')
        : id == 'limit-max' && isZero(value) ? string(value) + ' means no limit; set at most ' + bound
        : quantity(value).isGreaterThan(quantity(bound)) ? string(value) + ' exceeds ' + bound
        : ''

  - name: about
    params: [f, words]
    expression: |-
      words == '' ? ''
        : 'container "' + f.container + '" ' + f.resource + (f.id == 'limit-max' ? ' limit ' : ' request ') + words

  - name: messages
    description: For each container that fails a check, its messages.
    params: [id]
    expression: variables.problems.map(failed, failed.map(p, p[0] == id, p[1])).filter(texts, size(texts) > 0)

  - name: judgedBy
    params: [id]
    expression: variables.judged.map(values, values.filter(v, v[0] == id))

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
    shortcut: true
    judges: variables.missingContainers
    message: a container that the rule names is missing
    messageExpression: |-
      'container "' + variables.missingContainers[0] + '" is missing; the Pod must have it'

  - id: limit-max
    description: Each limit is above zero and at most `limits.max`, and a Pod has it.
    when: limits.max
    expression: |-
      variables.bounded.all(c, params.limits.max.all(b,
        hasPlainLimit(c, b) && !quantity(c.resources.limits[b.key]).isGreaterThan(quantity(b.milli))))
      || size(messages('limit-max')) == 0
    shortcut: true
    judges: judgedBy('limit-max')
    message: a container's limit is missing or too high
    messageExpression: messages('limit-max')[0][0]

  - id: request-max
    description: Each request is at most `requests.max`.
    when: requests.max
    expression: |-
      variables.bounded.all(c, params.requests.max.all(b,
        hasPlainRequest(c, b) && !quantity(c.resources.requests[b.key]).isGreaterThan(quantity(b.milli))))
      || size(messages('request-max')) == 0
    shortcut: true
    judges: judgedBy('request-max')
    message: a container's request is too high
    messageExpression: messages('request-max')[0][0]

  - id: request-min
    description: Each request is at least `requests.min`, and a Pod has it.
    when: requests.min
    expression: |-
      variables.bounded.all(c, params.requests.min.all(b,
        hasPlainRequest(c, b) && !quantity(c.resources.requests[b.key]).isLessThan(quantity(b.milli))))
      || size(messages('request-min')) == 0
    shortcut: true
    judges: judgedBy('request-min')
    message: a container's request is missing or too low
    messageExpression: messages('request-min')[0][0]

  - id: pod-request-max
    description: The Pod's effective request is at most `podRequests.max`.
    when: podRequests.max
    expression: size(variables.podProblems) == 0
    judges: variables.podProblems
    message: the Pod's request is too high
    messageExpression: variables.podProblems[0]
