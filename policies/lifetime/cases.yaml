values:
  workloads: [agent-sandbox]
  rules:
    short: {policy: lifetime, match: {namespaces: [short]}, params: {max: 1h30m}}

kinds:
  - {group: agents.x-k8s.io, version: v1beta1, kind: Sandbox, resource: sandboxes, podTemplate: [spec, podTemplate]}
  - {group: extensions.agents.x-k8s.io, version: v1beta1, kind: SandboxTemplate, podTemplate: [spec, podTemplate]}
  - {group: extensions.agents.x-k8s.io, version: v1beta1, kind: SandboxClaim}

objects:
  agent:
    apiVersion: v1
    kind: Pod
    metadata: {name: agent, namespace: short}
    spec:
      containers: [{name: agent, image: "example.com/agent:1"}]
  claim:
    apiVersion: extensions.agents.x-k8s.io/v1beta1
    kind: SandboxClaim
    metadata: {name: agent, namespace: short}
    spec: {warmPoolRef: {name: warm}}

paths:
  end: spec.shutdownTime
  deadline: spec.activeDeadlineSeconds

cases:
  - name: a Sandbox with no end
    workloads: [Sandbox]
    cases:
      - name: by itself
        expect: deny
        violations: &missing [{validation: expires, message: "short: spec.shutdownTime is missing; set a time at most 1h30m after the object's creation"}]
      - name: under a claim
        set: {metadata.ownerReferences: [{apiVersion: extensions.agents.x-k8s.io/v1beta1, kind: SandboxClaim, name: a, uid: u, controller: true}]}
        expect: allow
      - name: under anything else
        set: {metadata.ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, uid: u, controller: true}]}
        expect: deny
        violations: *missing
      - name: with something that is no time
        set: {$end: tomorrow}
        expect: deny
        violations:
          - validation: expires
            message: |-
              short: spec.shutdownTime "tomorrow" is not a time such as 2030-01-31T12:00:00Z; set a time at most 1h30m after the object's creation
      - {name: from before the rule is suspended, old: {set: {spec.operatingMode: Running}}, set: {spec.operatingMode: Suspended}, expect: allow}

  - name: a Sandbox
    workloads: [Sandbox]
    now: 2030-01-01T12:00:00Z
    cases:
      - {name: below the bound, set: {$end: "2030-01-01T13:29:59Z"}, expect: allow}
      - {name: at the bound, set: {$end: "2030-01-01T13:30:00Z"}, expect: allow}
      - {name: at the bound in another zone, set: {$end: "2030-01-01T15:30:00+02:00"}, expect: allow}
      - name: above the bound
        set: {$end: "2030-01-01T13:30:01Z"}
        expect: deny
        violations:
          - validation: expires
            message: |-
              short: spec.shutdownTime "2030-01-01T13:30:01Z" is too late; set a time at most 1h30m after the object's creation
      - name: is extended
        steps:
          - {name: at first, set: {$end: "2030-01-01T12:30:00Z"}, expect: allow}
          - {name: up to the bound, now: 2030-01-01T12:29:00Z, set: {$end: "2030-01-01T13:30:00Z"}, expect: allow}
          - {name: but not past it, now: 2030-01-01T13:29:00Z, set: {$end: "2030-01-01T14:00:00Z"}, expect: deny, violations: [{rule: short, validation: expires, message: 'short: spec.shutdownTime "2030-01-01T14:00:00Z" is too late; set a time at most 1h30m after the object''s creation'}]}
          - {name: nor for ever, now: 2030-01-01T13:29:00Z, unset: [$end], expect: deny, violations: *missing}
      - name: from before the rule
        old: {set: {$end: "2031-01-01T02:00:00+02:00"}}
        cases:
          - {name: has its end respelt, set: {$end: "2031-01-01T00:00:00Z"}, expect: allow}
          - {name: cannot move it, set: {$end: "2031-01-01T00:00:01Z"}, expect: deny, violations: [{rule: short, validation: expires, message: 'short: spec.shutdownTime "2031-01-01T00:00:01Z" is too late; set a time at most 1h30m after the object''s creation'}]}
          - {name: can end now, set: {$end: "2030-01-01T12:00:00Z"}, expect: allow}
      - name: cannot bring a late end into the rule's scope
        values: {rules: {short: {match: {labels: {app: agent}}}}}
        old: {set: {$end: "2031-01-01T00:00:00Z"}}
        set: {metadata.labels.app: agent}
        expect: deny
        violations: [{rule: short, validation: expires, message: 'short: spec.shutdownTime "2031-01-01T00:00:00Z" is too late; set a time at most 1h30m after the object''s creation'}]
      - name: from before the rule with no end gets a late one
        old: {set: {spec.operatingMode: Running}}
        set: {$end: "2031-01-01T00:00:00Z"}
        expect: deny
        violations: [{rule: short, validation: expires, message: 'short: spec.shutdownTime "2031-01-01T00:00:00Z" is too late; set a time at most 1h30m after the object''s creation'}]

  - name: a claim
    from: claim
    cases:
      - {name: with an end, now: 2030-01-01T12:00:00Z, set: {spec.lifecycle.shutdownTime: "2030-01-01T13:00:00Z"}, expect: allow}
      - name: with none
        expect: deny
        violations: [{validation: expires, message: "short: spec.lifecycle.shutdownTime is missing; set a time at most 1h30m after the object's creation"}]

  - name: deadlines
    workloads: [Pod, Job]
    cases:
      - {name: below the bound, set: {$deadline: 5399}, expect: allow}
      - {name: at the bound, set: {$deadline: 5400}, expect: allow}
      - name: above the bound
        set: {$deadline: 5401}
        expect: deny
        violations: &long [{validation: deadline, message: "short: spec.activeDeadlineSeconds 5401 exceeds 1h30m; set at most 5400"}]
      - name: none
        expect: deny
        violations: [{validation: deadline, message: "short: spec.activeDeadlineSeconds is missing; set at most 5400"}]
      - name: none under a controller
        set: {metadata.ownerReferences: [{apiVersion: example.com/v1, kind: Runner, name: a, uid: u, controller: true}]}
        expect: allow
      - {name: a Job is extended, workloads: [Job], old: {set: {$deadline: 60}}, set: {$deadline: 5401}, expect: deny, violations: *long}
      - {name: an existing Job is suspended, workloads: [Job], old: {set: {$deadline: 9000}}, set: {spec.suspend: true}, expect: allow}

  - {name: kinds with no end, workloads: [Deployment, CronJob, SandboxTemplate], expect: allow}

equivalentMutants:
  - mutant: 'lib/createdAt: [oldObject, object].exists(o, o.?met ... imestamp.orValue(dyn(null)) != null) => true'
    reason: &stamped the API server stamps each object, at the time of its CREATE; only gator sees one with no stamp, and mutants run as VAPs
  - {mutant: 'lib/createdAt: [oldObject, object].exists(o, o.?met ... imestamp.orValue(dyn(null)) != null) => exists to all', reason: *stamped}
