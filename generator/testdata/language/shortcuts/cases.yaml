values:
  rules:
    quick: {policy: shortcuts, match: {labels: {app: game}}}
objects:
  server:
    apiVersion: v1
    kind: Pod
    metadata: {name: server, labels: {app: game}}
    spec:
      hostname: a
      containers: [{name: game, image: example.com/game:1}]
cases:
  - {name: every shortcut holds, workloads: all, expect: allow}
  - {name: the rest of the || holds, workloads: all, set: {$pod.spec.hostname: c, $pod.spec.subdomain: b}, expect: allow}
  - {name: nothing holds, workloads: all, set: {$pod.spec.hostname: c}, expect: deny, violations: [{validation: first}]}
  - {name: an inner || is not split, set: {spec.nodeName: n1}, expect: deny, violations: [{validation: inner}]}
  - {name: nor is the test of a choice, set: {spec.hostPID: true}, expect: deny, violations: [{validation: choice}]}
  - name: the shortcut errs
    unset: [$pod.spec.hostname]
    set: {$pod.spec.subdomain: b}
    cases:
      - {name: and the rest does not absorb that, workloads: all, expect: deny, violations: [{validation: first, error: true}]}
      - {name: outside the labels, set: {metadata.labels.app: other}, expect: allow}
      - {name: in an old Pod, old: {}, steps: [{set: {metadata.labels.x: y1}, expect: allow}]}
