# What a Pod takes from a node and from a quota, in thousandths.
# Mirrors PodRequests and PodLimits in k8s.io/component-helpers/resource, v0.36.
variables:
  - name: initNames
    description: The init containers' names. CEL has no loop index, so a name gives a position.
    expression: variables.initContainers.map(c, c.?name.orValue(dyn(null)))

  - name: sidecarPositions
    description: Where the sidecars stand among the init containers.
    expression: |-
      variables.initContainers.map(c, c.?restartPolicy.orValue(dyn(null)) == 'Always',
        variables.initNames.indexOf(c.?name.orValue(dyn(null))))

  - name: initPositions
    description: Where the init containers that run to completion stand.
    expression: |-
      variables.initContainers.map(c, c.?restartPolicy.orValue(dyn(null)) != 'Always',
        variables.initNames.indexOf(c.?name.orValue(dyn(null))))

functions:
  - name: statedValues
    description: |-
      A Pod's values for one resource and side, `requests` or `limits`, in four lists: its apps, its init containers,
      the Pod level and its overhead.
    params: [side, resource]
    expression: |-
      [variables.appContainers, variables.initContainers].map(part,
        part.map(c, side == 'limits' ? limitOf(c, resource) : requestOf(c, resource)))
      + [[side == 'limits' ? podLevelLimit(resource) : podLevelRequest(resource)],
         [variables.podSpec.?overhead[?resource].orValue(dyn(null))]]

  - name: unreadable
    description: The texts among statedValues that are no amounts.
    params: [stated]
    expression: (stated[0] + stated[1] + stated[2] + stated[3]).map(v, v != null, text(v)).filter(s, !isAmount(s))

  - name: amountsOf
    description: statedValues in thousandths.
    params: [stated]
    expression: stated.map(part, part.map(v, amountOf(v)))

  - name: containerPeak
    description: The apps and sidecars together, or an init container with the sidecars before it if that is more.
    params: [apps, inits]
    expression: |-
      size(inits) == 0 ? int(apps)
        : ([int(apps) + variables.sidecarPositions.map(s, int(inits[s])).sum()]
          + variables.initPositions.map(i, inits[i] > apps, int(inits[i]) + variables.sidecarPositions.map(s, s < i, int(inits[s])).sum())
        ).max()

  - name: withPodLevel
    description: |-
      A Pod-level limit replaces its containers' sum, which may well be larger. A Pod-level request below their sum is
      invalid, so it never lowers the demand. Overhead is added to a request, and to a limit where there is one.
    params: [side, fromContainers, podLevel, overhead]
    expression: |-
      side == 'requests' ? [int(fromContainers), int(podLevel)].max() + int(overhead)
        : podLevel > 0 ? int(podLevel) + int(overhead)
        : fromContainers > 0 ? int(fromContainers) + int(overhead)
        : 0

  - name: podDemand
    description: The Pod's effective request or limit, from amountsOf. It is 9P if the values add up to more, and could overflow.
    params: [side, amounts]
    expression: |-
      (amounts[0] + amounts[1] + amounts[2] + amounts[3]).map(m, int(m) / 1000000).sum() >= 9000000000000 ? 9000000000000000000
        : withPodLevel(side, containerPeak(amounts[0].map(m, int(m)).sum(), amounts[1]), amounts[2][0], amounts[3][0])
