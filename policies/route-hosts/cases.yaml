values:
  rules:
    hosts:
      policy: route-hosts
      match:
        namespaces: [hosts]
      params: {domains: ["{namespace}.games.example.com", shared.example.com]}

kinds:
  - {group: gateway.networking.k8s.io, version: v1, kind: HTTPRoute}
  - {group: gateway.networking.k8s.io, version: v1, kind: GRPCRoute}
  - {group: gateway.networking.k8s.io, version: v1, kind: TLSRoute}
  - {group: gateway.networking.k8s.io, version: v1, kind: Gateway, resource: gateways}
  - {group: gateway.networking.k8s.io, version: v1, kind: ListenerSet}
  - {group: gateway.networking.x-k8s.io, version: v1alpha1, kind: XListenerSet}
  - {group: route.openshift.io, version: v1, kind: Route}

objects:
  ingress:
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: game, namespace: hosts}
    spec: {rules: [{host: hosts.games.example.com}]}
  route: &route
    apiVersion: gateway.networking.k8s.io/v1
    kind: HTTPRoute
    metadata: {name: game, namespace: hosts}
    spec: {hostnames: [play.hosts.games.example.com]}
  gateway: &gateway
    apiVersion: gateway.networking.k8s.io/v1
    kind: Gateway
    metadata: {name: game, namespace: hosts}
    spec: {listeners: [{name: web, port: 443, protocol: HTTPS, hostname: "*.hosts.games.example.com"}]}
  openshift:
    apiVersion: route.openshift.io/v1
    kind: Route
    metadata: {name: game, namespace: hosts}
    spec: {host: hosts.games.example.com, to: {kind: Service, name: game}}

paths:
  host: spec.rules.0.host

cases:
  - name: an Ingress
    cases:
      - {name: on the domain, expect: allow}
      - {name: under it, set: {$host: a.b.hosts.games.example.com}, expect: allow}
      - {name: a wildcard under the other, set: {$host: "*.shared.example.com"}, expect: allow}
      - name: another tenant's
        set: {$host: other.games.example.com}
        expect: deny
        violations: [{validation: hosts, message: 'hosts: host "other.games.example.com" is not allowed; use hosts.games.example.com or shared.example.com, or a name under it'}]
      - name: that only ends alike
        set: {$host: ghosts.games.example.com}
        expect: deny
        violations: [{validation: hosts, message: 'hosts: host "ghosts.games.example.com" is not allowed; use hosts.games.example.com or shared.example.com, or a name under it'}]
      - name: that only starts alike
        set: {$host: shared.example.com.example.net}
        expect: deny
        violations: [{validation: hosts, message: 'hosts: host "shared.example.com.example.net" is not allowed; use hosts.games.example.com or shared.example.com, or a name under it'}]
      - name: a wildcard above it
        set: {$host: "*.games.example.com"}
        expect: deny
        violations: [{validation: hosts, message: 'hosts: host "*.games.example.com" is not allowed; use hosts.games.example.com or shared.example.com, or a name under it'}]
      - name: the second rule
        set: {spec.rules.1.host: example.com}
        expect: deny
        violations: [{validation: hosts, message: 'hosts: host "example.com" is not allowed; use hosts.games.example.com or shared.example.com, or a name under it'}]
      - name: a rule with no host
        set: {spec.rules.1: {}}
        expect: deny
        violations: [{validation: hosts, message: 'hosts: a rule with no host takes every host; use hosts.games.example.com or shared.example.com, or a name under it'}]
      - name: a default backend
        set: {spec.defaultBackend: {service: {name: game, port: {number: 80}}}}
        expect: deny
        violations: [{validation: hosts, message: 'hosts: a default backend takes every host; use hosts.games.example.com or shared.example.com, or a name under it'}]
      - {name: its own TLS hosts, set: {spec.tls: [{hosts: [hosts.games.example.com]}, {secretName: any}]}, expect: allow}
      - name: another's TLS host
        set: {spec.tls: [{hosts: [shared.example.com]}, {hosts: [shared.example.com, example.com]}]}
        expect: deny
        violations: [{validation: hosts, message: 'hosts: host "example.com" is not allowed; use hosts.games.example.com or shared.example.com, or a name under it'}]

  - name: a route
    from: route
    cases:
      - {name: under the domain, expect: allow}
      - name: the second hostname
        set: {spec.hostnames.1: example.com}
        expect: deny
        violations: [{validation: hosts, message: 'hosts: host "example.com" is not allowed; use hosts.games.example.com or shared.example.com, or a name under it'}]
      - name: with none
        unset: [spec.hostnames]
        expect: deny
        violations: [{validation: hosts, message: 'hosts: a route with no hostnames takes every host; use hosts.games.example.com or shared.example.com, or a name under it'}]
      - {name: a mesh's needs none, unset: [spec.hostnames], set: {spec.parentRefs: [&service {group: "", kind: Service, name: game}]}, expect: allow}
      - name: unless it joins a Gateway too
        old: {unset: [spec.hostnames], set: {spec.parentRefs: [*service]}}
        set: {spec.parentRefs.1.name: shared}
        expect: deny
        violations: [{validation: hosts, message: 'hosts: a route with no hostnames takes every host; use hosts.games.example.com or shared.example.com, or a name under it'}]
      - name: a GRPCRoute
        from: {<<: *route, kind: GRPCRoute}
        set: {spec.hostnames: [example.com]}
        expect: deny
        violations: [{validation: hosts, message: 'hosts: host "example.com" is not allowed; use hosts.games.example.com or shared.example.com, or a name under it'}]
      - name: a TLSRoute
        from: {<<: *route, kind: TLSRoute}
        set: {spec.hostnames: []}
        expect: deny
        violations: [{validation: hosts, message: 'hosts: a route with no hostnames takes every host; use hosts.games.example.com or shared.example.com, or a name under it'}]
      - name: an old one that cannot be read is mended as it comes into scope
        offline: the kind's real schema refuses it
        values: {rules: {hosts: {match: {labels: {open: "yes"}}}}}
        old: {set: {spec.hostnames: 7}}
        set: {metadata.labels.open: "yes", spec.hostnames: [shared.example.com]}
        expect: allow
      - {name: an old one that cannot be read is relabelled, old: {set: {spec.hostnames: 7}}, set: {metadata.labels.state: draining}, expect: allow}

  - name: listeners
    from: gateway
    cases:
      - {name: under the domain, expect: allow}
      - name: the second is not
        set: &login {spec.listeners.1: {name: login, port: 443, protocol: HTTPS, hostname: login.example.com}}
        expect: deny
        violations: &notLogin [{validation: hosts, message: 'hosts: host "login.example.com" is not allowed; use hosts.games.example.com or shared.example.com, or a name under it'}]
      - name: with no hostname
        unset: [spec.listeners.0.hostname]
        expect: deny
        violations: [{validation: hosts, message: 'hosts: a listener with no hostname takes every host; use hosts.games.example.com or shared.example.com, or a name under it'}]
      - {name: TCP and UDP have none, set: {spec.listeners: [{name: a, port: 1, protocol: TCP}, {name: b, port: 1, protocol: UDP}]}, expect: allow}
      - {name: a ListenerSet under the domain, from: {<<: *gateway, kind: ListenerSet}, expect: allow}
      - {name: a ListenerSet outside it, from: {<<: *gateway, kind: ListenerSet}, set: *login, expect: deny, violations: *notLogin}
      - name: an experimental ListenerSet
        from: {<<: *gateway, apiVersion: gateway.networking.x-k8s.io/v1alpha1, kind: XListenerSet}
        set: *login
        expect: deny
        violations: *notLogin
      - {name: an old Gateway keeps its host, old: {set: *login}, set: {spec.listeners.0.port: 8443}, expect: allow}

  - name: an OpenShift Route
    from: openshift
    cases:
      - {name: on the domain, expect: allow}
      - {name: outside it, set: {spec.host: login.example.com}, expect: deny, violations: *notLogin}
      - name: with a subdomain and no host
        unset: [spec.host]
        set: {spec.subdomain: login, spec.wildcardPolicy: Subdomain}
        expect: deny
        violations: [{validation: hosts, message: 'hosts: a Route with no host gets one that the cluster chooses; use hosts.games.example.com or shared.example.com, or a name under it'}]
      - {name: a wildcard under the domain, set: {spec.host: www.hosts.games.example.com, spec.wildcardPolicy: Subdomain}, expect: allow}
      - name: a wildcard above it
        set: {spec.wildcardPolicy: Subdomain}
        expect: deny
        violations: [{validation: hosts, message: 'hosts: host "*.games.example.com" is not allowed; use hosts.games.example.com or shared.example.com, or a name under it'}]
      - {name: an old one keeps its host, old: {set: {spec.host: login.example.com}}, set: {spec.to.name: other}, expect: allow}

  - name: an old violator
    old: {set: {spec.rules: [{host: a.example.com}, {host: b.example.com}]}}
    cases:
      - {name: loses a host, set: {spec.rules: [{host: b.example.com}]}, expect: allow}
      - name: gets no other
        set: {$host: c.example.com}
        expect: deny
        violations: [{validation: hosts, message: 'hosts: host "c.example.com" is not allowed; use hosts.games.example.com or shared.example.com, or a name under it'}]
      - name: cannot be brought into scope
        values: {rules: {hosts: {match: {labels: {open: "yes"}}}}}
        set: {metadata.labels.open: "yes"}
        expect: deny
        violations: [{validation: hosts, message: 'hosts: host "a.example.com" is not allowed; use hosts.games.example.com or shared.example.com, or a name under it'}]

equivalentMutants:
  - mutant: 'gatewayClaims: request.kind.kind.endsWith("Route") => endsWith to contains'
    reason: each of the kinds has Route at its end or not at all
