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
      - {name: an old one that cannot be read is relabelled, old: {set: {spec.hostnames: 7}}, set: {metadata.labels.state: draining}, expect: allow}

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
