values:
  rules:
    drains:
      policy: disruption-budget
      match: {namespaces: [drains]}
    unhealthy:
      policy: disruption-budget
      match: {namespaces: [unhealthy]}
      params: {requireUnhealthyEviction: true}

objects:
  budget:
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: servers, namespace: drains}
    spec:
      selector: {matchLabels: {app: game}}

cases:
  - name: maxUnavailable
    cases:
      - name: zero
        set: {spec.maxUnavailable: 0}
        expect: deny
        violations: &zero [{validation: max-unavailable, message: "drains: maxUnavailable 0 blocks every drain; set at least 1"}]
      - name: zero percent
        set: {spec.maxUnavailable: 0%}
        expect: deny
        violations: [{validation: max-unavailable, message: "drains: maxUnavailable 0% blocks every drain; set at least 1"}]
      - name: zero percent, padded
        set: {spec.maxUnavailable: 00%}
        expect: deny
        violations: [{validation: max-unavailable, message: "drains: maxUnavailable 00% blocks every drain; set at least 1"}]
      - {name: one, set: {spec.maxUnavailable: 1}, expect: allow}
      - {name: one percent, set: {spec.maxUnavailable: 1%}, expect: allow}
      - {name: ten, set: {spec.maxUnavailable: 10}, expect: allow}
      - {name: all, set: {spec.maxUnavailable: 100%}, expect: allow}

  - name: minAvailable
    cases:
      - {name: just under all, set: {spec.minAvailable: 99%}, expect: allow}
      - name: all
        set: {spec.minAvailable: 100%}
        expect: deny
        violations: &all [{validation: min-available, message: "drains: minAvailable 100% blocks every drain; lower it, or set maxUnavailable to 1"}]
      - name: all, padded
        set: {spec.minAvailable: 0100%}
        expect: deny
        violations: [{validation: min-available, message: "drains: minAvailable 0100% blocks every drain; lower it, or set maxUnavailable to 1"}]
      - {name: a hundred Pods, set: {spec.minAvailable: 100}, expect: allow}
      - {name: zero, set: {spec.minAvailable: 0}, expect: allow}

  - name: neither field
    cases:
      - name: is refused
        expect: deny
        violations: &neither
          - validation: stated
            message: "drains: with neither maxUnavailable nor minAvailable, it blocks every drain; set maxUnavailable to 1"
      - {name: also by an update, old: {set: {spec.minAvailable: 1}}, unset: [spec.minAvailable], expect: deny, violations: *neither}
      - {name: an old one is relabelled, old: {}, set: {metadata.labels.state: kept}, expect: allow}

  - name: an old budget with no unavailable Pod
    old: {set: {spec.maxUnavailable: 0}}
    steps:
      - {name: is relabelled, set: {metadata.labels.state: kept}, expect: allow}
      - {name: cannot block another way, unset: [spec.maxUnavailable], set: {spec.minAvailable: 100%}, expect: deny, violations: *all}
      - {name: is mended, set: {spec.maxUnavailable: 1}, expect: allow}
      - {name: and cannot go back, set: {spec.maxUnavailable: 0}, expect: deny, violations: *zero}

  - name: an old budget with every Pod available
    old: {set: {spec.minAvailable: 100%}}
    steps:
      - {name: is relabelled, set: {metadata.labels.state: kept}, expect: allow}
      - {name: is deleted, operation: DELETE, expect: allow}

  - name: unhealthy Pods
    namespace: unhealthy
    features: [unhealthyPodEviction]
    set: {spec.maxUnavailable: 1}
    cases:
      - {name: may be evicted, set: {spec.unhealthyPodEvictionPolicy: AlwaysAllow}, expect: allow}
      - name: may not
        set: {spec.unhealthyPodEvictionPolicy: IfHealthyBudget}
        expect: deny
        violations: [{validation: unhealthy-eviction, message: 'unhealthy: unhealthyPodEvictionPolicy is "IfHealthyBudget"; set it to "AlwaysAllow"'}]
      - name: may not by default
        expect: deny
        violations: &default [{validation: unhealthy-eviction, message: 'unhealthy: unhealthyPodEvictionPolicy is missing; set it to "AlwaysAllow"'}]
      - {name: an old budget is edited, old: {}, set: {spec.maxUnavailable: 2}, expect: allow}
      - name: the setting removed
        old: {set: {spec.unhealthyPodEvictionPolicy: AlwaysAllow}}
        unset: [spec.unhealthyPodEvictionPolicy]
        expect: deny
        violations: *default

  - name: an exception that has ended
    values:
      exceptions:
        frozen: {rules: [drains], namespaces: [drains], until: 2020-03-01, reason: no drain until the move}
    cases:
      - name: follows a static message
        expect: deny
        violations:
          - validation: stated
            message: 'drains: with neither maxUnavailable nor minAvailable, it blocks every drain; set maxUnavailable to 1; the exception "frozen" ended at 2020-03-02T00:00:00Z'
      - name: and one that names the value
        set: {spec.maxUnavailable: 0}
        expect: deny
        violations: [{validation: max-unavailable, message: 'drains: maxUnavailable 0 blocks every drain; set at least 1; the exception "frozen" ended at 2020-03-02T00:00:00Z'}]
