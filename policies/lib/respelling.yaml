# Nothing rewrites a custom kind's quantities until a program reads the object into its own types and writes it back. `0.5`
# then becomes `500m`, and empty mappings come and go. No controller takes that for a change, so no rule may.
variables:
  # Comparing quantities adds a third to a template, and Helm must fit a hundred of a user's in one Secret.
  - name: keepsSpec
    private: true
    description: Whether an update leaves the Pod's spec of a custom kind as it was, but for its spelling.
    expression: |-
      isCustom() && (variables.podSpec == variables.old_podSpec || variables.isByController
        || params.rule.isShipped && variables.keepsOutline && variables.keepsContainers && variables.keepsVolumes)

  - name: outline
    private: true
    description: The names of the Pod's containers and volumes, in order.
    expression: "['containers', 'initContainers', 'volumes'].map(key, listAt(variables.podSpec, key).map(x, x.?name.orValue('')))"

  - name: keepsOutline
    private: true
    description: Whether both specs are well formed, with the same outline and the same fields beside it.
    expression: |-
      isCustom() && [variables.podSpec, variables.old_podSpec].all(spec, type(spec) == map
          && ['containers', 'initContainers', 'volumes'].all(key, isListOfMappings(spec[?key].orValue(dyn(null)))))
        && variables.outline == variables.old_outline
        && hasSameResources(variables.podSpec, variables.old_podSpec, ['containers', 'initContainers', 'volumes', 'resources'])

  - name: changedContainers
    private: true
    description: Each container that an update has changed, followed by the old ones of its name.
    expression: "isCustom() ? changedIn(variables.containers, variables.old_containers) : []"

  - name: keepsContainers
    private: true
    description: Whether they differ only in spelling.
    expression: variables.changedContainers.all(pair, size(pair) == 2 && hasSameResources(pair[0], pair[1], ['resources']))

  - name: keepsVolumes
    private: true
    description: The same for volumes.
    expression: |-
      isCustom() && changedIn(listAt(variables.podSpec, 'volumes'), listAt(variables.old_podSpec, 'volumes')).all(pair,
        size(pair) == 2 && pair.all(v, size(v) == 2 && 'emptyDir' in v) && hasSameAmounts(pair[0].emptyDir, pair[1].emptyDir))

functions:
  - name: changedIn
    private: true
    description: Each item that is new in a list, followed by those of its name that are gone.
    params: [items, old]
    expression: byName(items.filter(x, !(x in old)), old.filter(y, !(y in items)))

  - name: byName
    private: true
    description: Each item, followed by the others of its name.
    params: [items, others]
    expression: items.map(x, [x] + others.filter(y, y.?name == x.?name))

  - name: hasSameResources
    private: true
    description: Whether two containers or specs have the same resources, and are alike but for some keys.
    params: [a, b, but]
    expression: |-
      isAlike(a, b, but) && [a, b].all(o, isMapping(o.?resources.orValue(dyn(null)))) && a.?resources.?claims == b.?resources.?claims
        && ['requests', 'limits'].all(side, hasSameAmounts(a.?resources[?side].orValue({}), b.?resources[?side].orValue({})))

  - name: isAlike
    private: true
    description: Whether two mappings are equal, but for some keys and for empty values.
    params: [a, b, but]
    expression: |-
      isMapping(a) && isMapping(b) && [a, b].all(m, orNone(m).all(key, key in but || a[?key] == b[?key]
        || [a, b].all(o, o[?key].orValue(dyn(null)) in [dyn(null), dyn({}), dyn([])])))

  - name: hasSameAmounts
    private: true
    description: Whether two mappings have the same keys, with equal values or equal quantities.
    params: [a, b]
    expression: |-
      a == b || type(a) == map && type(b) == map && size(a) == size(b)
        && a.all(key, key in b && (a[key] == b[key] || isSameAmount(text(a[key]), text(b[key]))))

  - name: isSameAmount
    private: true
    description: Whether two texts are the same quantity.
    params: [a, b]
    expression: isQuantity(a) && isQuantity(b) && quantity(a).compareTo(quantity(b)) == 0
