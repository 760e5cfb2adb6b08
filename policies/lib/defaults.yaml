# What the request's namespace is certain to give a container that sets nothing. Each maps a resource to a quantity.
#
# Most namespaces of a rule have the same defaults. defaultsIn names the set of each one that has others.
variables:
  - name: defaultsName
    private: true
    description: The name of the namespace's set of defaults, or nothing if it has the usual ones.
    expression: params.rule.defaultsIn[?variables.namespaceKey].orValue('')

  - name: hasDefaults
    description: Whether any namespace of the rule is certain to supply anything.
    expression: size(params.rule.defaultRequests) > 0 || size(params.rule.defaultsIn) > 0

  - name: defaultLimits
    description: The limits that the namespace is certain to supply.
    expression: |-
      size(params.rule.defaultsIn) == 0 ? params.rule.defaultLimits
        : params.rule.otherLimits[?variables.defaultsName].orValue(params.rule.defaultLimits)

  - name: defaultRequests
    description: The requests that the namespace is certain to supply. A default limit with no default request is one too.
    expression: |-
      size(params.rule.defaultsIn) == 0 ? params.rule.defaultRequests
        : params.rule.otherRequests[?variables.defaultsName].orValue(params.rule.defaultRequests)
