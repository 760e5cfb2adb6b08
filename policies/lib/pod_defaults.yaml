# What a template's Pods will have once they get their namespace's podDefaults. In a rule whose namespaces have none,
# each of these is only what the template states.
#
# rule.podDefaults has the sets of defaults by name. podDefaultsIn names the set of each namespace that lacks the `usual` one.
variables:
  - name: podDefaults
    description: The podDefaults that the template's Pods will get. A Pod has its own already, and a label can turn them off.
    expression: |-
      size(params.rule.podDefaults) == 0 || variables.isPod || variables.templateLabels[?'lockstep/pod-defaults'].orValue('') == 'off' ? {}
        : size(params.rule.podDefaultsIn) == 0 ? params.rule.podDefaults.usual
        : params.rule.podDefaults[params.rule.podDefaultsIn[?variables.namespaceKey].orValue('usual')]

functions:
  - name: finalField
    description: The `runtimeClassName` or `hostUsers` that the Pod will have, as an optional.
    params: [key]
    expression: variables.podSpec[?key].or(variables.podDefaults[?key])

  - name: finalSelector
    description: The value that the Pod's node selector will have for a label, as an optional.
    params: [label]
    expression: variables.podSpec.?nodeSelector[?label].or(variables.podDefaults.?nodeSelector[?label])

  - name: finalTolerations
    description: The tolerations that the Pod will have, but for those that Kubernetes adds.
    params: []
    expression: |-
      size(params.rule.podDefaults) == 0 ? listIn(variables.podSpec, 'tolerations')
        : listIn(variables.podSpec, 'tolerations') + variables.podDefaults.?tolerations.orValue([])

  - name: finalPodSecurity
    description: A field that the Pod's securityContext will have, as an optional.
    params: [key]
    expression: variables.podSpec.?securityContext[?key].or(variables.podDefaults.?securityContext[?key])

  - name: finalSecurity
    description: A field that a container's own securityContext will have, as an optional. For `capabilities`, use finalCapabilities.
    params: [c, key]
    expression: c.?securityContext[?key].or(variables.podDefaults.?containerSecurityContext[?key])

  - name: finalCapabilities
    description: The list `add` or `drop` that a container will have.
    params: [c, key]
    expression: |-
      size(params.rule.podDefaults) == 0 || size(statedCapabilities(c, key)) > 0 ? statedCapabilities(c, key)
        : variables.podDefaults.?containerSecurityContext.?capabilities[?key].orValue([])

  - name: statedCapabilities
    private: true
    description: That list as the container states it.
    params: [c, key]
    expression: listAt(c.?securityContext.?capabilities.orValue({}), key)
