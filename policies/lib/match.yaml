# Which namespaces and users a rule is for.
variables:
  - name: namespaceKey
    private: true
    description: The key of the namespace in the rule's tables. It is the name, or among thousands of listed names its end.
    expression: "params.rule.namespaceKey == '.*' ? namespaceName() : namespaceName().find(params.rule.namespaceKey)"

# These serve match conditions, which cannot read variables.
functions:
  - name: namespaceName
    private: true
    description: The request's namespace. A Namespace is in its own, of which an audit says nothing.
    params: []
    expression: |-
      (!params.rule.judgesWorkloads || params.rule.listedOnly) && request.kind.kind == 'Namespace' && request.kind.group == ''
        ? request.?name.orValue('') : request.?namespace.orValue('')

  - name: isInPatterns
    private: true
    description: Whether the namespace fits the rule's patterns. Gatekeeper before 3.8 cannot match them all by itself.
    params: []
    expression: |-
      params.rule.patterns.all(pattern, namespaceName().matches(pattern))
        && !params.rule.excludedPatterns.exists(pattern, namespaceName().matches(pattern))

  - name: isExemptUser
    private: true
    description: Whether the rule exempts the user, by name or by the start of the name.
    params: []
    expression: |-
      size(params.rule.exemptUsers) > 0 && has(request.userInfo.username) && request.userInfo.username in params.rule.exemptUsers
        || size(params.rule.exemptUserPrefixes) > 0 && has(request.userInfo.username)
          && params.rule.exemptUserPrefixes.exists(prefix, request.userInfo.username.startsWith(prefix))

  - name: isInExemptGroup
    private: true
    description: Whether the rule exempts one of the user's groups.
    params: []
    expression: |-
      size(params.rule.exemptGroups) > 0 && has(request.userInfo.groups)
        && request.userInfo.groups.exists(group, group in params.rule.exemptGroups)
