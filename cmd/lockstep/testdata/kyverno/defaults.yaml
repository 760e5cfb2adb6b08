# The rule requires the selector, so a Pod that lacks it is admitted only if it gets the default.
objects:
  shop:
    apiVersion: v1
    kind: Pod
    metadata: {name: shop}
    spec:
      containers:
        - {name: shop, image: "registry.example.com/shop:1"}
cases:
  - name: in team-a
    namespace: team-a
    cases:
      - name: a Pod that states nothing
        workloads: [Pod, Deployment]
        expect: allow
      - name: the same Pod with the defaults off
        set: {metadata.labels: {lockstep/pod-defaults: "off"}}
        expect: deny
        violations: [{rule: pool, validation: node-selector}]
      - name: a Pod that states another pool
        set: {spec.nodeSelector: {example.com/pool: other}}
        expect: deny
        violations: [{rule: pool, validation: node-selector}]
