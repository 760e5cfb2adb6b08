values:
  rules:
    names:
      policy: hygiene
      match: {labels: {judged: "yes"}}
kinds:
  - {group: example.com, version: v1, kind: Goose, resource: geese}
objects:
  goose: {apiVersion: example.com/v1, kind: Goose, metadata: {name: goose, namespace: pond, labels: {judged: "yes"}}, spec: {}}
cases:
  - {name: nothing, expect: allow}
  - {name: an argument that errs, set: {spec.kind: strict}, expect: deny, violations: [{validation: strict, error: true}]}
  - {name: an argument that does not, set: {spec.kind: strict, spec.missing: 1}, expect: allow}
  - name: an argument named like a variable of the body
    set: {spec.kind: capture}
    expect: deny
    violations: [{validation: capture, message: "names: 3 is not among 1 and 2"}]
  - name: arguments named like each other's parameters
    set: {spec.kind: order}
    expect: deny
    violations: [{validation: order, message: "names: 18 2"}]
  - {name: an optional argument of no known type, set: {spec.kind: size, spec.size: 7}, expect: deny, violations: [{validation: number}]}
  - {name: out of scope, unset: [metadata.labels], set: {spec.kind: order}, expect: allow}
  - {name: a system namespace, namespace: kube-system, set: {spec.kind: order}, expect: allow}
  - name: the old side of a variable
    old: {set: {spec.kind: kept}}
    operation: DELETE
    webhook: widened
    expect: deny
    violations: [{validation: old, message: "names: it was kept and is none"}]
