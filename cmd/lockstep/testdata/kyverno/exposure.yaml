objects:
  service:
    apiVersion: v1
    kind: Service
    metadata: {name: shop}
    spec: {type: ClusterIP, ports: [{port: 80}]}
  ingress:
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: shop}
    spec:
      rules: [{host: shop.team-a.example.com}]
  budget:
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: shop}
    spec: {maxUnavailable: 1}
cases:
  - name: in team-a
    namespace: team-a
    cases:
      - name: a ClusterIP
        from: service
        expect: allow
      - name: a NodePort
        from: service
        set: {spec.type: NodePort}
        expect: deny
        violations: [{rule: services, validation: type}]
      - name: a LoadBalancer
        from: service
        set: {spec.type: LoadBalancer}
        expect: deny
        violations: [{rule: services, validation: type}]
      - name: an external IP
        from: service
        set: {spec.externalIPs: [192.0.2.1]}
        expect: deny
        violations: [{rule: services, validation: external-ips}]
      - name: a host of the team's
        from: ingress
        expect: allow
      - name: another team's host
        from: ingress
        set: {spec.rules.0.host: shop.team-b.example.com}
        expect: deny
        violations: [{rule: hosts, validation: hosts}]
      - name: no host
        from: ingress
        unset: [spec.rules.0.host]
        expect: deny
        violations: [{rule: hosts, validation: hosts}]
      - name: a default backend
        from: ingress
        set: {spec.defaultBackend: {service: {name: shop, port: {number: 80}}}}
        expect: deny
        violations: [{rule: hosts, validation: hosts}]
      - name: one Pod may be unavailable
        from: budget
        expect: allow
      - name: none may
        from: budget
        set: {spec.maxUnavailable: 0}
        expect: deny
        violations: [{rule: drains, validation: max-unavailable}]
