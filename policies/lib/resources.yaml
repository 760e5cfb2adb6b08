# Requests and limits, and what a Pod takes from a node and from a quota.
# Mirrors PodRequests and PodLimits in k8s.io/component-helpers/resource, v0.36.
variables:
  - name: supplied
    private: true
    description: What the namespace will give a template's containers. A Pod has it already.
    expression: |-
      !variables.hasDefaults || variables.isPod ? dyn({}) : {'limits': variables.defaultLimits, 'requests': variables.defaultRequests}

  - name: sidecars
    private: true
    description: The positions of the init containers that keep running.
    expression: variables.initContainers.map(c, isSidecar(c), variables.initContainers.indexOf(c))

  - name: phases
    private: true
    description: For each one that runs to completion, its position and those of the sidecars that run beside it.
    expression: |-
      variables.initContainers.map(c, !isSidecar(c), variables.initContainers.indexOf(c)).map(i, [i] + variables.sidecars.filter(s, s < i))

functions:
  - name: isSidecar
    private: true
    description: Whether an init container keeps running.
    params: [c]
    expression: c.?restartPolicy.orValue(dyn('')) == 'Always'

  - name: limitOf
    description: The limit that a container states for a resource, or null.
    params: [c, resource]
    expression: c.?resources.?limits[?resource].orValue(dyn(null))

  - name: requestOf
    description: The request that a container states for a resource, or null. Its limit stands in for a missing one, as in Kubernetes.
    params: [c, resource]
    expression: c.?resources.?requests[?resource].or(c.?resources.?limits[?resource]).orValue(dyn(null))

  - name: finalLimit
    description: The limit that a container will have in its Pod, as an optional. The namespace's default stands in for a missing one.
    params: [c, resource]
    expression: c.?resources.?limits[?resource].or(variables.supplied.?limits[?resource])

  - name: finalRequest
    description: |-
      The request that a container will have in its Pod, as an optional. Its limit, or else the namespace's default, stands in for a
      missing one.
    params: [c, resource]
    expression: c.?resources.?requests[?resource].or(c.?resources.?limits[?resource].or(variables.supplied.?requests[?resource]))

  - name: finalValue
    description: |-
      `finalRequest` or `finalLimit`, depending on whether `side` is `requests` or `limits`.
    params: [c, side, resource]
    expression: c.?resources[?side][?resource].or(c.?resources.?limits[?resource].or(variables.supplied[?side][?resource]))

  - name: amounts
    description: The `finalValue` of each of `variables.containersInOrder`, in thousandths.
    params: [side, resource]
    expression: variables.containersInOrder.map(c, demandOf(finalValue(c, side, resource)))

  - name: peak
    description: |-
      The most that runs at once, of a list from `amounts`. That is the sum over the app containers and sidecars, or an init
      container and the sidecars before it.
    params: [each]
    expression: |-
      size(variables.initContainers) == 0 ? int(each.sum())
        : ([int(each.sum()) - variables.phases.map(phase, int(each[phase[0]])).sum()]
          + variables.phases.map(phase, phase.map(i, int(each[i])).sum())).max()

  # A Pod-level limit stands in for the request only if no container asks for the resource.
  - name: podDemand
    description: |-
      What the scheduler and a quota count for the Pod, in thousandths. `most` is the result of `peak`. A Pod-level value replaces
      it, and overhead is added.
    params: [side, resource, most]
    expression: |-
      wholePod(side, resource, most, demandOf(variables.podSpec.?resources[?side][?resource]
        .or(variables.containersInOrder.all(c, requestOf(c, resource) == null) ? variables.podSpec.?resources.?limits[?resource] : optional.none())))

  # A Pod-level limit may be below its containers' peak. Such a request is invalid, so it never lowers the demand.
  - name: wholePod
    private: true
    description: The demand, from the containers' peak and the Pod-level value. Overhead is added to a limit only if there is one.
    params: [side, resource, most, stated]
    expression: |-
      side == 'limits' && most + stated == 0 ? 0
        : (side == 'limits' && stated > 0 ? int(stated) : [int(most), int(stated)].max()) + demandOf(variables.podSpec.?overhead[?resource])

  - name: demandOf
    description: An optional quantity in thousandths, or 0.
    params: [stated]
    expression: thousandths(quantity(string(stated.orValue(dyn('0')))))

  - name: thousandths
    private: true
    description: A quantity to the nearest thousandth. A VAP takes a shorter way, through a float.
    params: [q]
    expression: "q.isGreaterThan(quantity('500u')) ? milli(quantity('-500u').add(q)) : 0"

  - name: exceeds
    description: Whether `m`, in thousandths, is more than the quantity `bound`.
    params: [m, bound]
    expression: quantity(string(m) + 'm').isGreaterThan(quantity(bound))

  - name: formatAmount
    description: |-
      `m`, in thousandths, as the exact text of a quantity. It has binary units if the quantity `like` has them.
    params: [m, like]
    expression: |-
      m % 1000 != 0 ? string(m) + 'm'
        : like.endsWith('i') && m % 1073741824000 == 0 ? string(m / 1073741824000) + 'Gi'
        : like.endsWith('i') && m % 1048576000 == 0 ? string(m / 1048576000) + 'Mi'
        : m % 1000000000 == 0 ? string(m / 1000000000) + 'M'
        : string(m / 1000)
