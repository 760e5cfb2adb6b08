description: Keeps the hosts of Ingresses, routes and listeners under the listed domains, so that no tenant takes another's traffic.

documentation: |
  ## Example

  This rule gives each namespace a domain of its own.

  ```yaml
  rules:
    hosts:
      policy: route-hosts
      params: {domains: ["{namespace}.games.example.com"]}
  ```

  This is the message for a host outside that domain:

  ```text
  hosts: host "login.example.com" is not allowed; use team-a.games.example.com, or a name under it
  ```

  ## Details

  - In a Gateway or a ListenerSet, the rule judges the listeners. The kind `Route` is OpenShift's. A cluster need not serve all of these kinds.
  - An Ingress rule, a default backend, a route or a listener that names no host would take every host, so it is refused.
    A TCP or UDP listener has no host, and is admitted. So is a service mesh's route, whose parents are all Services.
  - If your tenants share a Gateway that listens on every host, leave its namespace out of the rule.
  - An OpenShift Route must state `host`, because the one that the cluster would choose may be outside the domains.
  - A wildcard such as `*.team-a.games.example.com` counts as a name under its domain. A Route with `wildcardPolicy: Subdomain` is
    judged as the wildcard that it stands for.
  - Hosts that an ingress controller reads from annotations are not judged.
  - An object that is older than the rule keeps the hosts that it has, and can drop them one by one.

matchConstraints:
  resourceRules:
    - apiGroups: [networking.k8s.io, extensions]
      apiVersions: ["*"]
      resources: [ingresses]
    - apiGroups: [gateway.networking.k8s.io]
      apiVersions: ["*"]
      resources: [httproutes, grpcroutes, tlsroutes, gateways, listenersets]
      kinds: [HTTPRoute, GRPCRoute, TLSRoute, Gateway, ListenerSet]
    - apiGroups: [gateway.networking.x-k8s.io]
      apiVersions: ["*"]
      resources: [xlistenersets]
      kinds: [XListenerSet]
    - apiGroups: [route.openshift.io]
      apiVersions: ["*"]
      resources: [routes]
      kinds: [Route]

parameters:
  domains:
    type: array
    minItems: 1
    items:
      type: string
      pattern: '^(([a-z0-9]|\{namespace\})(([-a-z0-9]|\{namespace\})*([a-z0-9]|\{namespace\}))?)(\.([a-z0-9]|\{namespace\})(([-a-z0-9]|\{namespace\})*([a-z0-9]|\{namespace\}))?)*$'
      hint: 'write a domain in lower case and without a *, such as "{namespace}.example.com"; it covers the names under it'
    required: true
    direction: {more: loosens, as: domains}
    description: The allowed domains. `{namespace}` in one stands for the object's namespace.

judges: variables.spec

# A claim is a host that the object takes, and the field that says so. The host '' stands for every host.
variables:
  - name: domains
    expression: params.domains.map(domain, domain.replace('{namespace}', request.?namespace.orValue('')))

  - name: spec
    expression: object.?spec.orValue({})

  - name: specs
    description: The spec, and in an update the old one after it. Each list of claims below has an entry for each.
    expression: "variables.wasInScope ? [variables.spec, variables.old_spec] : [variables.spec]"

  - name: claims
    expression: |-
      request.kind.kind == 'Ingress' ? variables.specs.map(spec, ofIngress(spec))
        : request.kind.kind == 'Route' ? variables.specs.map(spec, [claimOf('host', openShiftHost(spec))])
        : variables.gatewayClaims

  - name: gatewayClaims
    expression: "variables.specs.map(spec, request.kind.kind.endsWith('Route') ? ofRoute(spec) : ofListeners(spec))"

functions:
  - name: claimOf
    params: [field, host]
    expression: "{'field': string(field), 'host': string(host)}"

  - name: ofIngress
    description: The beta versions call the default backend `backend`. CEL can flatten a list only by joining and splitting it.
    params: [spec]
    expression: |-
      listAt(spec, 'rules').map(rule, claimOf('rules', rule.?host.orValue('')))
        + (spec.?defaultBackend.or(spec.?backend).orValue(null) == null ? [] : [claimOf('defaultBackend', '')])
        + listAt(spec, 'tls').map(tls, listAt(tls, 'hosts').join(' ')).join(' ').split(' ')
          .filter(host, host != '').map(host, claimOf('tls', host))

  - name: ofRoute
    description: A mesh's route, whose parents are all Services, needs no host.
    params: [spec]
    expression: |-
      size(listAt(spec, 'hostnames')) > 0 ? spec.hostnames.map(host, claimOf('hostnames', host))
        : size(spec.?parentRefs.orValue([])) > 0 && spec.parentRefs.all(parent, parent.?kind.orValue('') == 'Service') ? []
        : [claimOf('hostnames', '')]

  - name: ofListeners
    params: [spec]
    expression: |-
      spec.?listeners.orValue([]).filter(l, !(l.protocol in ['TCP', 'UDP'])).map(l, claimOf('listeners', l.?hostname.orValue('')))

  - name: openShiftHost
    description: With the wildcard policy Subdomain, www.example.com stands for *.example.com.
    params: [spec]
    expression: |-
      spec.?wildcardPolicy.orValue('') == 'Subdomain' && has(spec.host) ? '*' + spec.host.find('[.].*') : spec.?host.orValue('')

validations:
  - id: hosts
    description: Each new host is one of `domains`, or under one.
    forEach: {claim: "variables.claims[0]"}
    expression: |-
      variables.domains.exists(domain, ('.' + claim.host).endsWith('.' + domain))
        || variables.wasInScope && claim in variables.claims[1]
    field: "['spec', claim.field, claim.host, {'tls': 'hosts', 'listeners': 'hostname'}[?claim.field].orValue('host'), claim.host]"
    message: a host is not allowed
    messageExpression: |-
      (claim.host != '' ? 'host "' + claim.host + '" is not allowed'
        : claim.field == 'host' ? 'a Route with no host gets one that the cluster chooses'
        : {'rules': 'a rule with no host', 'defaultBackend': 'a default backend', 'hostnames': 'a route with no hostnames',
           'listeners': 'a listener with no hostname'}[claim.field] + ' takes every host')
        + '; use ' + variables.domains.join(' or ') + ', or a name under it'
