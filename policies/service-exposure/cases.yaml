values:
  rules:
    exposure:
      policy: service-exposure
      match:
        namespaces: [exposure]
      params: {types: [ClusterIP, LoadBalancer], externalIPs: [192.0.2.10, 192.0.2.11], loadBalancerIPs: [192.0.2.20, 192.0.2.21]}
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

  - name: a load balancer's address
    set: {spec.type: LoadBalancer}
    cases:
      - {name: listed, set: {spec.loadBalancerIP: 192.0.2.21}, expect: allow}
      - name: listed only as an external IP
        set: {spec.loadBalancerIP: 192.0.2.10}
        expect: deny
        violations: &otherAddress
          - {validation: load-balancer-ip, message: 'exposure: loadBalancerIP 192.0.2.10 is not allowed; use one of 192.0.2.20, 192.0.2.21'}
      - name: none by default
        namespace: plain
        values: {rules: {plain: {params: {types: [LoadBalancer]}}}}
        set: {spec.loadBalancerIP: 192.0.2.20}
        expect: deny
        violations: [{validation: load-balancer-ip, message: 'plain: loadBalancerIP 192.0.2.20 is not allowed; remove it'}]
      - {name: any, values: {rules: {exposure: {params: {loadBalancerIPs: ["*"]}}}}, set: {spec.loadBalancerIP: 192.0.2.10}, expect: allow}

  - name: an old load balancer
    old: {set: {spec.type: LoadBalancer, spec.loadBalancerIP: 192.0.2.1}}
    cases:
      - {name: keeps its address, set: {spec.selector.app: game}, expect: allow}
      - {name: gives it up, unset: [spec.loadBalancerIP], expect: allow}
      - {name: becomes a ClusterIP, set: {spec.type: ClusterIP}, expect: allow}
      - {name: gets no other, set: {spec.loadBalancerIP: 192.0.2.10}, expect: deny, violations: *otherAddress}
      - name: cannot be brought into scope
        values: {rules: {exposure: {match: {labels: {open: "yes"}}}}}
        old: {set: {spec.type: LoadBalancer, spec.loadBalancerIP: 192.0.2.10}}
        set: {metadata.labels.open: "yes"}
        expect: deny
        violations: *otherAddress

  - name: an old ClusterIP that names an address
    old: {set: {spec.loadBalancerIP: 192.0.2.10}}
    cases:
      - {name: is edited, set: {spec.selector.app: game}, expect: allow}
      - {name: cannot take it, set: {spec.type: LoadBalancer}, expect: deny, violations: *otherAddress}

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
