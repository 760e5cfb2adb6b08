description: Keeps the hosts of Ingresses and Gateway API routes under the listed domains, so that no tenant takes another's traffic.

documentation: |
  ## Example

  ```yaml
  rules:
    hosts:
      policy: route-hosts
      params: {domains: ["{namespace}.games.example.com"]}
  ```

  ```
  hosts: host "login.example.com" is not allowed; use team-a.games.example.com, or a name under it
  ```

  ## Details

  - It judges Ingresses, HTTPRoutes, GRPCRoutes and TLSRoutes. A cluster need not serve the routes.
  - A rule with no host, a default backend and a route with no `hostnames` take every host, and are refused. That holds for a
    mesh's routes too: give those an exception.
  - A wildcard such as `*.team-a.games.example.com` is a name under its domain.
  - Hosts that an ingress controller reads from annotations are not judged.
  - An old violator keeps the hosts that it has, and can lose them one by one.

matchConstraints:
  resourceRules:
    - apiGroups: [networking.k8s.io, extensions]
      apiVersions: ["*"]
      resources: [ingresses]
    - apiGroups: [gateway.networking.k8s.io]
      apiVersions: ["*"]
      resources: [httproutes, grpcroutes, tlsroutes]
      kinds: [HTTPRoute, GRPCRoute, TLSRoute]

parameters:
  domains:
    type: array
    minItems: 1
    items:
      type: string
      pattern: '^(([a-z0-9]|\{namespace\})(([-a-z0-9]|\{namespace\})*([a-z0-9]|\{namespace\}))?)(\.([a-z0-9]|\{namespace\})(([-a-z0-9]|\{namespace\})*([a-z0-9]|\{namespace\}))?)*$'
      hint: 'write a domain in lower case and without a *, such as "{namespace}.example.com"; it covers the names under it'
    required: true
    description: The domains. `{namespace}` stands for the object's.

variables:
  - name: domains
    expression: params.domains.map(domain, domain.replace('{namespace}', request.?namespace.orValue('')))

  - name: spec
    expression: object.?spec.orValue(dyn(null))

  - name: groups
    description: What the object takes. Each is WHERE=HOST, with no host for all of them.
    expression: |-
      request.kind.kind != 'Ingress'
        ? [size(listAt(variables.spec, 'hostnames')) == 0 ? ['hostnames='] : variables.spec.hostnames.map(host, 'hostnames=' + string(host))]
        : [listAt(variables.spec, 'rules').map(rule, 'rules=' + string(rule.?host.orValue(''))),
           ['defaultBackend', 'backend'].map(key, variables.spec[?key].orValue(dyn(null)) != null, key + '=')]
          + listAt(variables.spec, 'tls').map(tls, listAt(tls, 'hosts').map(host, 'tls=' + string(host)))

  - name: claims
    description: The same in one list, as pairs. CEL has no other way to flatten a list.
    expression: variables.groups.map(group, group.join(' ')).join(' ').split(' ').map(claim, claim != '', claim.split('=', 2))

judges: variables.spec

validations:
  - id: hosts
    description: Each new host is one of `domains`, or under one.
    forEach: {claim: variables.claims}
    expression: |-
      variables.domains.exists(domain, ('.' + claim[1]).endsWith('.' + domain))
        || variables.wasInScope && claim in variables.old_claims
    field: "['spec', claim[0], claim[1], claim[0] == 'tls' ? 'hosts' : 'host', claim[1]]"
    message: a host is not allowed
    messageExpression: |-
      (claim[1] != '' ? 'host "' + claim[1] + '" is not allowed'
        : (claim[0] == 'rules' ? 'a rule with no host' : claim[0] == 'hostnames' ? 'a route with no hostnames' : 'a default backend') + ' takes every host')
        + '; use ' + variables.domains.join(' or ') + ', or a name under it'
