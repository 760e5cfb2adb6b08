values:
  rules:
    owned:
      policy: required-labels
      match:
        namespaces: [owned]
        kinds:
          - &sandbox {group: sandbox.opensandbox.io, kind: BatchSandbox, resource: batchsandboxes, podTemplate: [spec, template], replicas: [spec, replicas]}
      params: {labels: {example.com/team: "", stage: "dev|live"}}
    listed: {policy: required-labels, match: {namespaces: [listed], kinds: [{group: "", kind: ConfigMap, resource: configmaps}, {group: apps, kind: Deployment, resource: deployments}, *sandbox]}, params: {labels: {stage: 'v\d+[''"]?'}}}
    spaces:
      policy: required-labels
      match:
        namespaces: ["pr-*"]
        kinds:
          - {group: "", kind: Namespace, resource: namespaces}
          - {group: "", kind: ConfigMap, resource: configmaps}
          - &lookalike {group: example.com, kind: Namespace, resource: namespaces}
      params: {labels: {owner: ""}}

kinds:
  - {<<: *sandbox, version: v1alpha1}
  - {<<: *lookalike, version: v1}

objects:
  server:
    apiVersion: v1
    kind: Pod
    metadata: {name: server, namespace: owned, labels: {example.com/team: blue, stage: live}}
    spec:
      containers: [{name: game, image: example.com/games/server:1}]
  settings: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: listed}}
  space: {apiVersion: v1, kind: Namespace, metadata: {name: pr-1}}
  lookalike: {apiVersion: example.com/v1, kind: Namespace, metadata: {name: other, namespace: pr-1}}

paths:
  team: $pod.metadata.labels."example.com/team"
  stage: $pod.metadata.labels.stage

cases:
  - name: a Pod
    cases:
      - {name: with both, expect: allow}
      - {name: an empty value is any, set: {$team: ""}, expect: allow}
      - name: without one
        unset: [$team]
        expect: deny
        violations: [{validation: labels, message: 'owned: label "example.com/team" is missing; set it to any text'}]
      - name: a value that only starts right
        set: {$stage: developer}
        expect: deny
        violations: [{validation: labels, message: 'owned: label "stage" is "developer"; set it to match dev|live'}]
      - name: or only ends right
        set: {$stage: alive}
        expect: deny
        violations: [{validation: labels, message: 'owned: label "stage" is "alive"; set it to match dev|live'}]
      - name: cannot lose one
        old: {}
        unset: [$team]
        expect: deny
        violations: [{validation: labels, message: 'owned: label "example.com/team" is missing; set it to any text'}]
      - {name: an old violator is relabelled, old: {unset: [$team]}, set: {metadata.labels.state: draining}, expect: allow}

  - name: a running Pod, through pods/dynamic
    offline: it is an alpha feature of Kubernetes 1.38
    old: {}
    subresource: dynamic
    webhook: widened
    unset: [$team]
    expect: deny
    violations: [{rule: owned, validation: labels, message: 'owned: label "example.com/team" is missing; set it to any text'}]

  - name: a workload
    workloads: [controllers, BatchSandbox]
    cases:
      - {name: with both in its template, expect: allow}
      - name: with one only on itself
        unset: [$team]
        set: {metadata.labels."example.com/team": blue}
        expect: deny
        violations: [{validation: labels, message: 'owned: the Pod template''s label "example.com/team" is missing; set it to any text'}]

  - name: an old violator
    workloads: [Deployment, BatchSandbox]
    old: {unset: [$team]}
    cases:
      - {name: stops, set: {spec.replicas: 0}, expect: allow}
      - {name: is relabelled, set: {metadata.labels.state: draining}, expect: allow}
      - name: cannot restart
        set: {$pod.metadata.annotations.restartedAt: now}
        expect: deny
        violations: [{validation: labels, message: 'owned: the Pod template''s label "example.com/team" is missing; set it to any text'}]

  - name: a template that nothing validates
    workloads: [BatchSandbox]
    cases:
      - {name: a pooled sandbox has none, unset: [spec.template], expect: allow}
      - name: a number
        set: {$team: 7}
        expect: deny
        violations: [{validation: labels, message: 'owned: the Pod template''s label "example.com/team" is "7"; set it to any text'}]
      - name: a list of labels
        set: {$pod.metadata.labels: [a]}
        expect: deny
        violations: [{rule: owned, validation: labels, error: true}]
      - {name: an old one that cannot be read stops, old: {set: {$pod.metadata.labels: [a]}}, set: {spec.replicas: 0}, expect: allow}

  - name: listed kinds
    namespace: listed
    cases:
      - {name: with it, from: settings, set: {metadata.labels.stage: v1}, expect: allow}
      - name: without
        from: settings
        expect: deny
        violations: [{validation: labels, message: 'listed: label "stage" is missing; set it to match v\d+[''"]?'}]
      - {name: a Pod is not among them, expect: allow}
      - {name: a Deployment by its own labels, workloads: [Deployment], set: {metadata.labels.stage: v2}, expect: allow}
      - {name: a kind with a template by that, workloads: [BatchSandbox], set: {$stage: v2}, expect: allow}
      - {name: an old violator is changed, workloads: [Deployment], old: {}, set: {$pod.metadata.annotations.restartedAt: now}, expect: allow}
      - name: one with a template cannot restart
        workloads: [BatchSandbox]
        old: {}
        set: {$pod.metadata.annotations.restartedAt: now}
        expect: deny
        violations: [{validation: labels, message: 'listed: the Pod template''s label "stage" is "live"; set it to match v\d+[''"]?'}]

  - name: Namespaces
    from: space
    offline: the tests on a real server make the namespaces themselves
    cases:
      - name: one matches by its own name
        expect: deny
        violations: &noOwner [{validation: labels, message: 'spaces: label "owner" is missing; set it to any text'}]
      - {name: also in an audit, operation: AUDIT, expect: deny, violations: *noOwner}
      - {name: with the label, set: {metadata.labels.owner: blue}, expect: allow}
      - {name: another name, set: {metadata.name: main}, expect: allow}
      - {name: another kind matches by its namespace, from: settings, namespace: pr-1, expect: deny, violations: *noOwner}
      - {name: so does another group's Namespace, from: lookalike, expect: deny, violations: *noOwner}
      - name: whose spec.template is no Pod template
        from: lookalike
        values: {rules: {spaces: {match: {labels: {app: game}}}}}
        set: {spec.template.metadata.labels.app: game}
        expect: allow
      - name: whose own labels do not choose its namespace
        from: lookalike
        set: {metadata.labels."kubernetes.io/metadata.name": kube-system}
        cases:
          - name: in a list of names
            values: {rules: {spaces: {match: {namespaces: [pr-1], kinds: [*lookalike]}}}}
            cases:
              - {name: listed, expect: deny, violations: *noOwner}
              - {name: not listed, namespace: listed, set: {metadata.labels."kubernetes.io/metadata.name": pr-1}, expect: allow}
          - name: in all but some
            values: {rules: {spaces: {match: {namespaces: ["*"], kinds: [*lookalike]}, exempt: {namespaces: [listed]}}}}
            cases:
              - {name: not exempt, expect: deny, violations: *noOwner}
              - {name: exempt, namespace: listed, unset: [metadata.labels], expect: allow}
      - name: in a list of names
        values: {rules: {spaces: {match: {namespaces: [pr-1]}}}}
        cases:
          - {name: listed, expect: deny, violations: *noOwner}
          - {name: whatever its labels say, set: {metadata.labels."kubernetes.io/metadata.name": main}, expect: deny, violations: *noOwner}
          - {name: not listed, set: {metadata.name: main}, expect: allow}

  - name: excused as it is
    values: {exceptions: {legacy: {rules: [owned], namespaces: [owned], asIs: true, reason: it was there first}}}
    workloads: [Deployment]
    old: {unset: [$team]}
    cases:
      - {name: restarts, set: {$pod.metadata.annotations.restartedAt: now}, expect: allow}
      - {name: gets no worse, set: {$stage: test}, expect: deny, violations: [{rule: owned, validation: labels, message: 'owned: the Pod template''s label "example.com/team" is missing; set it to any text'}]}

equivalentMutants:
  - mutant: 'stays: params.rule.listedOnly => true'
    reason: otherwise only a Pod is no workload, and no update of a Pod starts one; the test only shortens the VAP
  - mutant: 'lib/namespaceName(): (!params.rule.judgesWorkloads || par ... mespace" && request.kind.group == "" => false'
    reason: &audit the API server gives a Namespace's name as its namespace too; only Gatekeeper's audit does not, and mutants run as VAPs
  - {mutant: 'lib/namespaceName(): !params.rule.judgesWorkloads || params.rule.listedOnly => || to &&', reason: *audit}
  - {mutant: 'lib/namespaceName(): !params.rule.judgesWorkloads => false', reason: *audit}
  - {mutant: 'lib/namespaceName(): params.rule.listedOnly => false', reason: *audit}
  - {mutant: 'lib/namespaceName(): !params.rule.judgesWorkloads => no !', reason: *audit}
  - mutant: 'lib/namespaceName(): !params.rule.judgesWorkloads || params.rule.listedOnly => true'
    reason: a rule for workloads meets no Namespace; the test only shortens the VAP
