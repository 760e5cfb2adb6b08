values:
  rules:
    short: {policy: loops, match: {namespaces: [short]}, params: {env: {a: "1", b: "2", c: ""}}}
    long: {policy: loops, match: {namespaces: [long]}, params: {env: {a: "1", b: "2", c: "", d: "", e: ""}}}
    quoted: {policy: loops, match: {namespaces: [quoted]}, params: {env: {a: "1", b: "it's \\ \"2\""}}}
objects:
  server:
    apiVersion: v1
    kind: Pod
    metadata: {name: server}
    spec:
      containers: [{name: game, image: example.com/game:1, env: [{name: a, value: "1"}, {name: b, value: "2"}]}]
paths:
  b: spec.containers.0.env.1.value
cases:
  - name: short
    namespace: short
    cases:
      - {name: right, set: {spec.hostname: c}, expect: allow}
      - {name: wrong, set: {$b: "3"}, expect: deny, violations: [{validation: env, message: "short: game has b=3, not 2"}]}
      - {name: no key, set: {spec.hostname: z}, expect: deny, violations: [{validation: every-macro, message: "short: use one of a, b"}]}
  - name: long
    namespace: long
    cases:
      - {name: right, set: {spec.hostname: c}, expect: allow}
      - {name: wrong, set: {$b: "3"}, expect: deny, violations: [{validation: env, message: "long: game has b=3, not 2"}]}
      - {name: no key, set: {spec.hostname: z}, expect: deny, violations: [{validation: every-macro, message: "long: use one of a, b"}]}
  - name: text that needs escapes
    namespace: quoted
    cases:
      - {name: right, set: {$b: "it's \\ \"2\""}, expect: allow}
      - {name: wrong, expect: deny, violations: [{validation: env, message: "quoted: game has b=2, not it's \\ \"2\""}]}
