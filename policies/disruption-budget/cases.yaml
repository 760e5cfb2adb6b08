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

  - name: past 100 exceptions, the one that has ended is not named
    values:
      exceptions: {
        frozen: {rules: [drains], namespaces: [drains], until: 2020-03-01, reason: no drain until the move},
        e0: &other {rules: [drains], namespaces: [drains], names: [other], reason: it has one replica},
        e1: *other, e2: *other, e3: *other, e4: *other, e5: *other, e6: *other, e7: *other, e8: *other, e9: *other, e10: *other, e11: *other,
        e12: *other, e13: *other, e14: *other, e15: *other, e16: *other, e17: *other, e18: *other, e19: *other, e20: *other, e21: *other, e22: *other,
        e23: *other, e24: *other, e25: *other, e26: *other, e27: *other, e28: *other, e29: *other, e30: *other, e31: *other, e32: *other, e33: *other,
        e34: *other, e35: *other, e36: *other, e37: *other, e38: *other, e39: *other, e40: *other, e41: *other, e42: *other, e43: *other, e44: *other,
        e45: *other, e46: *other, e47: *other, e48: *other, e49: *other, e50: *other, e51: *other, e52: *other, e53: *other, e54: *other, e55: *other,
        e56: *other, e57: *other, e58: *other, e59: *other, e60: *other, e61: *other, e62: *other, e63: *other, e64: *other, e65: *other, e66: *other,
        e67: *other, e68: *other, e69: *other, e70: *other, e71: *other, e72: *other, e73: *other, e74: *other, e75: *other, e76: *other, e77: *other,
        e78: *other, e79: *other, e80: *other, e81: *other, e82: *other, e83: *other, e84: *other, e85: *other, e86: *other, e87: *other, e88: *other,
        e89: *other, e90: *other, e91: *other, e92: *other, e93: *other, e94: *other, e95: *other, e96: *other, e97: *other, e98: *other, e99: *other}
    set: {spec.maxUnavailable: 0}
    expect: deny
    violations: [{validation: max-unavailable, message: 'drains: maxUnavailable 0 blocks every drain; set at least 1; its exception ended at 2020-03-02T00:00:00Z'}]
