values:
  rules:
    exposure:
      policy: service-exposure
      match:
        namespaces: [exposure]
      params: {types: [ClusterIP, LoadBalancer], externalIPs: [192.0.2.10, 192.0.2.11]}
    closed: {policy: service-exposure, match: {namespaces: [closed]}, params: {types: []}}
    plain: {policy: service-exposure, match: {namespaces: [plain]}, params: {types: [ClusterIP]}}

objects:
  service:
    apiVersion: v1
    kind: Service
    metadata: {name: game, namespace: exposure}
    spec: {ports: [{port: 7000}]}

cases:
  - name: types
    cases:
      - {name: none is ClusterIP, expect: allow}
      - {name: a listed one, set: {spec.type: LoadBalancer}, expect: allow}
      - name: NodePort
        set: {spec.type: NodePort}
        expect: deny
        violations: [{validation: type, message: 'exposure: type NodePort is not allowed; use ClusterIP or LoadBalancer'}]
      - name: ExternalName
        set: {spec.type: ExternalName, spec.externalName: example.com}
        expect: deny
        violations: [{validation: type, message: 'exposure: type ExternalName is not allowed; use ClusterIP or LoadBalancer'}]
      - name: by an update
        old: {}
        set: {spec.type: NodePort}
        expect: deny
        violations: [{validation: type, message: 'exposure: type NodePort is not allowed; use ClusterIP or LoadBalancer'}]
      - name: where none is allowed
        namespace: closed
        expect: deny
        violations: [{validation: type, message: 'closed: type ClusterIP is not allowed; this namespace allows no Service'}]

  - name: external IPs
    cases:
      - {name: listed, set: {spec.externalIPs: [192.0.2.11]}, expect: allow}
      - name: the second is not
        set: {spec.externalIPs: [192.0.2.10, 192.0.2.1]}
        expect: deny
        violations: [{validation: external-ips, message: 'exposure: externalIP 192.0.2.1 is not allowed; use only 192.0.2.10, 192.0.2.11'}]
      - name: none by default
        namespace: plain
        set: {spec.externalIPs: [192.0.2.10]}
        expect: deny
        violations: [{validation: external-ips, message: 'plain: externalIP 192.0.2.10 is not allowed; remove it'}]

  - name: an old violator
    old: {set: {spec.type: NodePort, spec.externalIPs: [192.0.2.1, 192.0.2.2]}}
    cases:
      - {name: is relabelled, set: {metadata.labels.state: draining}, expect: allow}
      - {name: loses an address, set: {spec.externalIPs: [192.0.2.2]}, expect: allow}
      - name: gets no other
        set: {spec.externalIPs: [192.0.2.2, 192.0.2.3]}
        expect: deny
        violations: [{validation: external-ips, message: 'exposure: externalIP 192.0.2.3 is not allowed; use only 192.0.2.10, 192.0.2.11'}]
      - name: cannot be brought into scope
        values: {rules: {exposure: {match: {labels: {open: "yes"}}}}}
        set: {metadata.labels.open: "yes"}
        expect: deny
        violations:
          - {validation: type, message: 'exposure: type NodePort is not allowed; use ClusterIP or LoadBalancer'}
          - {validation: external-ips, message: 'exposure: externalIP 192.0.2.1 is not allowed; use only 192.0.2.10, 192.0.2.11'}
