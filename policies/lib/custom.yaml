# The API server validates the built-in kinds. For a custom kind the generator adds the validation `readable`, which
# refuses these faults, and skips the policy's own validations meanwhile. None of these expressions can fail.
variables:
  - name: shapeFaults
    private: true
    description: What is wrong with the structure of a custom kind's Pod template.
    expression: |-
      !isCustom() ? [] : !isMapping(variables.podTemplate) || !isMapping(variables.podSpec) ? ['it and its spec must be mappings']
        : ['containers', 'initContainers', 'ephemeralContainers'].map(key,
            !isListOfMappings(variables.podSpec[?key].orValue(dyn(null))), key + ' must be a list of containers')

  - name: quantityFaults
    private: true
    description: Where it has something that is no quantity in the place of one.
    expression: |-
      !isCustom() || size(variables.shapeFaults) > 0 ? []
        : (variables.containers.map(c, !hasQuantities(c), 'container "' + nameOf(c) + '"') + (hasQuantities(variables.podSpec) ? [] : ['the Pod']))
            .map(owner, 'each request and limit of ' + owner + ' must be a quantity, such as 500m or 2Gi')

  - name: replicaFaults
    private: true
    description: What is wrong with its replica count.
    expression: |-
      !isCustom() || variables.replicasReadable ? [] : ['replicas "' + text(variables.statedReplicas) + '" is not a whole number of at least 0']

functions:
  - name: isMapping
    private: true
    description: Whether a value is a mapping, or null.
    params: [v]
    expression: v == null || type(v) == map

  - name: isListOfMappings
    private: true
    description: Whether a value is a list of mappings, or null.
    params: [v]
    expression: v == null || type(v) == list && v.all(item, type(item) == map)

  - name: hasQuantities
    private: true
    description: Whether the resources of a container or a Pod are all quantities, and none is negative.
    params: [c]
    expression: |-
      isMapping(c.?resources.orValue(dyn(null)))
        && [c.?resources.?requests, c.?resources.?limits, c.?overhead].map(side, side.orValue(dyn(null))).all(side,
          side == null || type(side) == map && side.all(resource, isAmount(text(side[resource]))))

  - name: isAmount
    private: true
    description: Whether a text is a quantity, and not a negative one.
    params: [s]
    expression: isQuantity(s) && !quantity(s).isLessThan(quantity('0'))
