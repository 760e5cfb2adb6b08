values:
  rules:
    pool-ref:
      policy: transition-guard
      match:
        namespaces: [sandboxes]
        kinds: [&sandbox {group: sandbox.opensandbox.io, kind: BatchSandbox, resource: batchsandboxes}]
      exempt: {users: [oncall], groups: [operators]}
      params: &poolRef {path: [spec, poolRef], from: ["", "*"], to: [""]}
    labelled:
      policy: transition-guard
      match: {namespaces: [labelled], labels: {guarded: "true"}, kinds: [*sandbox]}
      params: *poolRef
    advice:
      policy: transition-guard
      action: warn
      match: {namespaces: [advice], kinds: [*sandbox]}
      params: *poolRef
    frozen:
      policy: transition-guard
      match: {namespaces: [frozen], kinds: [&widget {group: example.com, kind: Widget, resource: widgets}]}
      params: {path: [spec, storage, class]}
    phases:
      policy: transition-guard
      match: {namespaces: [phases], kinds: [*widget]}
      params: {path: [spec, phase], from: [draft, review], to: [retired]}
    one-way:
      policy: transition-guard
      match: {namespaces: [one-way], kinds: [*widget]}
      params: {path: [spec, phase], from: [draft], to: [retired]}
    set-once:
      policy: transition-guard
      match: {namespaces: [set-once], kinds: [{group: "", kind: ConfigMap, resource: configmaps}]}
      params: {path: [metadata, annotations, example.com/owner], from: [""]}
    clear-only:
      policy: transition-guard
      match: {namespaces: [clear-only], kinds: [*widget]}
      params: {path: [spec, a, b, c, d, e, f, g], to: [""]}
    outcome:
      policy: transition-guard
      match: {namespaces: [outcome], kinds: [&deployment {group: apps, kind: Deployment, resource: deployments}]}
      params: {path: [status, collisionCount], from: [""]}
    owner:
      policy: transition-guard
      match: {namespaces: [owner], kinds: [*deployment]}
      params: {path: [metadata, annotations, example.com/owner]}
    sleeper:
      policy: transition-guard
      match:
        namespaces: [sleeper]
        kinds: [*deployment, &herd {group: example.com, kind: Herd, resource: herds, replicas: [spec, size]}]
      params: {path: [spec, replicas], from: ["0"], to: ["0"]}
    sized:
      policy: transition-guard
      match: {namespaces: [sized], kinds: [*herd]}
      params: {path: [spec, size], to: ["0"]}
    sealed:
      policy: transition-guard
      match: {namespaces: [sealed], kinds: [*deployment]}
      params: {path: [spec]}

kinds:
  - <<: *sandbox
    version: v1alpha1
    schema:
      type: object
      properties:
        spec:
          type: object
          properties:
            poolRef: {type: string}
            replicas: {type: integer}
  - {<<: *widget, version: v1}
  - {<<: *herd, version: v1}

objects:
  sandbox:
    apiVersion: sandbox.opensandbox.io/v1alpha1
    kind: BatchSandbox
    metadata: {name: sandbox, namespace: sandboxes}
    spec: {replicas: 1}
  widget:
    apiVersion: example.com/v1
    kind: Widget
    metadata: {name: widget}
    spec: {}
  herd: {apiVersion: example.com/v1, kind: Herd, metadata: {name: herd}, spec: {size: 2}}
  deployment:
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: server}
    spec:
      replicas: 2
      selector: {matchLabels: {app: server}}
      template: {metadata: {labels: {app: server}}, spec: {containers: [{name: game, image: example.com/game:1}]}}

cases:
  - name: a sandbox's life
    steps:
      - {name: create, expect: allow}
      - {name: bind, set: {spec.poolRef: a}, expect: allow}
      - {name: change something else, set: {spec.replicas: 2}, expect: allow}
      - name: re-point
        set: {spec.poolRef: b}
        expect: deny
        violations: &moved [{validation: transition, message: 'pool-ref: spec.poolRef cannot change from "a" to "b"; clear it first'}]
      - {name: detach, set: {spec.poolRef: ""}, expect: allow}
      - {name: bind elsewhere, set: {spec.poolRef: b}, expect: allow}
      - {name: delete, operation: DELETE, expect: allow}

  - name: any pool
    steps:
      - {name: create, set: {spec.poolRef: "*"}, expect: allow}
      - {name: to a name, set: {spec.poolRef: a}, expect: allow}
      - name: and not back
        set: {spec.poolRef: "*"}
        expect: deny
        violations: [{validation: transition, message: 'pool-ref: spec.poolRef cannot change from "a" to "*"; clear it first'}]

  - name: unbound
    old: {}
    cases:
      - {name: to any pool, set: {spec.poolRef: "*"}, expect: allow}
      - {name: to empty, set: {spec.poolRef: ""}, expect: allow}
      - {name: with no spec, old: {unset: [spec]}, set: {spec.poolRef: a}, expect: allow}

  - name: bound
    old: {set: {spec.poolRef: a}}
    cases:
      - {name: no change, expect: allow}
      - {name: the field removed, unset: [spec.poolRef], expect: allow}
      - {name: its parent removed, unset: [spec], expect: allow}
      - {name: the field null, set: {spec.poolRef: null}, expect: allow}
      - name: never ratchets
        steps:
          - {set: {spec.poolRef: b}, expect: deny, violations: *moved}
          - {name: nor the second time, set: {spec.poolRef: b}, expect: deny, violations: *moved}
      - name: another case is another pool
        set: {spec.poolRef: A}
        expect: deny
        violations: [{validation: transition, message: 'pool-ref: spec.poolRef cannot change from "a" to "A"; clear it first'}]
      - name: a space is not empty
        set: {spec.poolRef: " "}
        expect: deny
        violations: [{validation: transition, message: 'pool-ref: spec.poolRef cannot change from "a" to " "; clear it first'}]
      - name: text stays text
        set: {spec.poolRef: '%v "é" \ {{x}}'}
        expect: deny
        violations: [{validation: transition, message: 'pool-ref: spec.poolRef cannot change from "a" to "%v "é" \ {{x}}"; clear it first'}]
      - name: a newline spoils the message but not the denial
        set: {spec.poolRef: "b\nc"}
        expect: deny
        violations: [{validation: transition, message: 'pool-ref: the field cannot change this way'}]
      - name: can be deleted
        old: {set: {metadata.finalizers: [example.com/hold]}}
        steps:
          - {name: delete, operation: DELETE, expect: allow}
          - {name: remove the finalizer, unset: [metadata.finalizers], expect: allow}
      - {name: an audit sees no change, operation: AUDIT, expect: allow}

  - name: scope
    old: {set: {spec.poolRef: a}}
    cases:
      - {name: another namespace, namespace: elsewhere, set: {spec.poolRef: b}, expect: allow}
      - {name: another kind, from: widget, namespace: sandboxes, set: {spec.poolRef: b}, expect: allow}
      - {name: an exempt user, user: oncall, set: {spec.poolRef: b}, expect: allow}
      - {name: an exempt group, groups: [operators], set: {spec.poolRef: b}, expect: allow}
      - {name: without the label, namespace: labelled, set: {spec.poolRef: b}, expect: allow}
      - name: while adding the label
        namespace: labelled
        set: {spec.poolRef: b, metadata.labels.guarded: "true"}
        expect: deny
        violations: &labelled [{validation: transition, message: 'labelled: spec.poolRef cannot change from "a" to "b"; clear it first'}]
      - name: while removing the label
        namespace: labelled
        old: {set: {metadata.labels.guarded: "true"}}
        unset: [metadata.labels]
        set: {spec.poolRef: b}
        expect: deny
        violations: *labelled
      - name: a rule that warns
        namespace: advice
        set: {spec.poolRef: b}
        expect: warn
        violations: [{validation: transition, message: 'advice: spec.poolRef cannot change from "a" to "b"; clear it first'}]

  - name: immutable
    from: widget
    namespace: frozen
    cases:
      - {name: is created with any value, set: {spec.storage.class: fast}, expect: allow}
      - name: when set
        old: {set: {spec.storage.class: fast}}
        cases:
          - {name: a sibling may change, set: {spec.storage.size: 2}, expect: allow}
          - name: cannot change
            set: {spec.storage.class: slow}
            expect: deny
            violations: [{validation: transition, message: 'frozen: spec.storage.class cannot change from "fast" to "slow"; it is immutable'}]
          - name: cannot be removed
            unset: [spec.storage.class]
            expect: deny
            violations: &removed [{validation: transition, message: 'frozen: spec.storage.class cannot change from "fast" to ""; it is immutable'}]
          - {name: nor can its parent, unset: [spec.storage], expect: deny, violations: *removed}
          - {name: nor its grandparent, unset: [spec], expect: deny, violations: *removed}
          - {name: nor can its parent be null, set: {spec.storage: null}, expect: deny, violations: *removed}
          - {name: nor can its parent be text, set: {spec.storage: none}, expect: deny, violations: *removed}
      - name: when absent
        old: {}
        cases:
          - {name: may be empty, set: {spec.storage.class: ""}, expect: allow}
          - {name: may get its parent, set: {spec.storage: {}}, expect: allow}
          - {name: may stay behind a parent that is text, old: {set: {spec.storage: none}}, set: {spec.size: 0}, expect: allow}
          - {name: may stay behind a parent that is a list, old: {set: {spec.storage: [a]}}, set: {spec.size: 0}, expect: allow}
          - name: cannot be set
            set: {spec.storage.class: fast}
            expect: deny
            violations: [{validation: transition, message: 'frozen: spec.storage.class cannot change from "" to "fast"; it is immutable'}]
      - name: a number
        old: {set: {spec.storage.class: 1000000}}
        steps:
          - {name: unchanged, set: {spec.size: 1}, expect: allow}
          - name: changed
            set: {spec.storage.class: 1000001}
            expect: deny
            violations: [{validation: transition, message: 'frozen: spec.storage.class cannot change from "1000000" to "1000001"; it is immutable'}]
      - name: false is not absent
        old: {}
        set: {spec.storage.class: false}
        expect: deny
        violations: [{validation: transition, message: 'frozen: spec.storage.class cannot change from "" to "false"; it is immutable'}]
      - name: a list
        old: {set: {spec.storage.class: [a]}}
        steps:
          - {name: unchanged, set: {spec.size: 1}, expect: allow}
          - name: changed
            set: {spec.storage.class: [b]}
            expect: deny
            violations: [{validation: transition, message: 'frozen: spec.storage.class cannot change from "[...]" to "[...]"; it is immutable'}]

  - name: phases
    from: widget
    namespace: phases
    steps:
      - {name: create, set: {spec.phase: draft}, expect: allow}
      - {name: from the first listed value, set: {spec.phase: review}, expect: allow}
      - {name: from the second, set: {spec.phase: live}, expect: allow}
      - name: from is not to
        set: {spec.phase: draft}
        expect: deny
        violations:
          - {validation: transition, message: 'phases: spec.phase cannot change from "live" to "draft"; it may change only from "draft", "review" or to "retired"'}
      - {name: to a listed value, set: {spec.phase: retired}, expect: allow}
      - name: to is not from
        set: {spec.phase: live}
        expect: deny
        violations:
          - {validation: transition, message: 'phases: spec.phase cannot change from "retired" to "live"; it may change only from "draft", "review" or to "retired"'}

  - name: one value on each side
    from: widget
    namespace: one-way
    old: {set: {spec.phase: live}}
    set: {spec.phase: draft}
    expect: deny
    violations:
      - {validation: transition, message: 'one-way: spec.phase cannot change from "live" to "draft"; it may change only from "draft" or to "retired"'}

  - name: a key with dots, on a built-in kind
    from: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: set-once}}
    steps:
      - {name: create, expect: allow}
      - {name: set, set: {metadata.annotations."example.com/owner": games}, expect: allow}
      - name: unset
        unset: [metadata.annotations]
        expect: deny
        violations:
          - {validation: transition, message: 'set-once: metadata.annotations.example.com/owner cannot change from "games" to ""; it may change only from ""'}

  - name: the longest path
    from: widget
    namespace: clear-only
    old: {set: {spec.a.b.c.d.e.f.g: one}}
    steps:
      - name: change
        set: {spec.a.b.c.d.e.f.g: two}
        expect: deny
        violations: [{validation: transition, message: 'clear-only: spec.a.b.c.d.e.f.g cannot change from "one" to "two"; it may change only to ""'}]
      - {name: clear, unset: [spec.a.b.c], expect: allow}

  - name: through /status
    from: deployment
    cases:
      - name: a status field
        namespace: outcome
        old: {}
        steps:
          - {subresource: status, set: {status.collisionCount: 1}, expect: allow}
          - subresource: status
            webhook: widened
            set: {status.collisionCount: 2}
            expect: deny
            violations: [{validation: transition, message: 'outcome: status.collisionCount cannot change from "1" to "2"; it may change only from ""'}]
      - name: an annotation
        namespace: owner
        old: {}
        subresource: status
        webhook: widened
        set: {metadata.annotations."example.com/owner": games}
        expect: deny
        violations: [{validation: transition, message: 'owner: metadata.annotations.example.com/owner cannot change from "" to "games"; it is immutable'}]

  - name: through /scale
    from: deployment
    cases:
      - name: the count
        namespace: sleeper
        old: {}
        steps:
          - subresource: scale
            set: {spec.replicas: 3}
            expect: deny
            violations: &awake
              - {validation: transition, message: 'sleeper: spec.replicas cannot change from "2" to "3"; it may change only from "0" or to "0"'}
          - {name: nor in the object, set: {spec.replicas: 3}, expect: deny, violations: *awake}
          - {name: to zero, subresource: scale, set: {spec.replicas: 0}, expect: allow}
          - {name: from zero, subresource: scale, set: {spec.replicas: 3}, expect: allow}
      - name: a field that holds the count
        namespace: sealed
        old: {}
        steps:
          - subresource: scale
            set: {spec.replicas: 3}
            expect: deny
            violations: [{validation: transition, message: 'sealed: spec cannot change from "2" to "3"; it is immutable'}]
          - name: and its other fields
            set: {spec.minReadySeconds: 3}
            expect: deny
            violations: [{validation: transition, message: 'sealed: spec cannot change from "{...}" to "{...}"; it is immutable'}]
      - name: a count at another path
        from: herd
        namespace: sized
        old: {}
        subresource: scale
        webhook: widened
        set: {spec.size: 3}
        expect: deny
        violations: [{validation: transition, message: 'sized: spec.size cannot change from "2" to "3"; it may change only to "0"'}]
      - {name: a count that is not the guarded field, from: herd, namespace: sleeper, old: {}, subresource: scale, set: {spec.size: 3}, expect: allow}

equivalentMutants:
  - mutant: 'transition: size(params.from) > 0 => true'
    reason: nothing is in an empty list; the test only lets a rule without one lose this code
  - mutant: 'transition: size(params.from) > 0 => > to >='
    reason: nothing is in an empty list; the test only lets a rule without one lose this code
  - mutant: 'transition: size(params.to) > 0 => true'
    reason: nothing is in an empty list; the test only lets a rule without one lose this code
  - mutant: 'transition: size(params.to) > 0 => > to >='
    reason: nothing is in an empty list; the test only lets a rule without one lose this code
