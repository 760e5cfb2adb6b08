values:
  rules:
    backoff:
      policy: annotation-range
      match:
        namespaces: [cloud, halts]
        kinds: [&bucket {group: storage.cnrm.cloud.google.com, kind: StorageBucket, resource: storagebuckets}]
      exempt: {users: [oncall]}
      params: {key: &key cnrm.cloud.google.com/backoff-max-delay-in-seconds, min: 0, max: 2147483647}
    backoff-halts:
      policy: annotation-range
      action: warn
      match: {namespaces: [halts], kinds: [*bucket]}
      params: {key: *key, min: 1}
    offset:
      policy: annotation-range
      match: {namespaces: [offset], labels: {judged: "true"}, kinds: [{group: "", kind: ConfigMap, resource: configmaps}, {group: apps, kind: Deployment, resource: deployments}]}
      params: {key: offset, max: -5}
    jobs:
      policy: annotation-range
      match: {namespaces: [jobs], kinds: [{group: batch, kind: Job, resource: jobs}]}
      params: {key: offset, max: -5}
  exceptions:
    nightly: {rules: [jobs], namespaces: [jobs], names: [nightly], reason: it runs late}

kinds:
  - {<<: *bucket, version: v1beta1}

objects:
  bucket:
    apiVersion: storage.cnrm.cloud.google.com/v1beta1
    kind: StorageBucket
    metadata: {name: saves, namespace: cloud}
    spec: {location: EU}
  settings:
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: settings, namespace: offset, labels: {judged: "true"}}
  server:
    apiVersion: v1
    kind: Pod
    metadata: {name: server, namespace: offset, labels: {judged: "true"}}
    spec:
      containers: [{name: game, image: example.com/game:1}]

paths:
  delay: metadata.annotations."cnrm.cloud.google.com/backoff-max-delay-in-seconds"

cases:
  - {name: no annotations, expect: allow}
  - {name: another annotation, set: {metadata.annotations.note: "-1"}, expect: allow}
  - {name: empty, set: {$delay: ""}, expect: allow}
  - {name: a template's labels bring nothing into scope, from: server, workloads: [Deployment], set: {metadata.annotations.offset: "0"}, expect: allow}

  - name: the bounds
    cases:
      - name: below the minimum
        set: {$delay: "-1"}
        expect: deny
        violations: &negative [{validation: range, message: 'backoff: annotation "cnrm.cloud.google.com/backoff-max-delay-in-seconds" value -1 is below 0'}]
      - {name: at the minimum, set: {$delay: "0"}, expect: allow}
      - {name: above the minimum, set: {$delay: "1"}, expect: allow}
      - {name: below the maximum, set: {$delay: "2147483646"}, expect: allow}
      - {name: at the maximum, set: {$delay: "2147483647"}, expect: allow}
      - name: above the maximum
        set: {$delay: "2147483648"}
        expect: deny
        violations: &tooLong [{validation: range, message: 'backoff: annotation "cnrm.cloud.google.com/backoff-max-delay-in-seconds" value 2147483648 exceeds 2147483647'}]
      - name: past int64
        set: {$delay: "9223372036854775808"}
        expect: deny
        violations: [{validation: range, message: 'backoff: annotation "cnrm.cloud.google.com/backoff-max-delay-in-seconds" value 9223372036854775808 exceeds 2147483647'}]
      - name: far below int64
        set: {$delay: "-99999999999999999999"}
        expect: deny
        violations: [{validation: range, message: 'backoff: annotation "cnrm.cloud.google.com/backoff-max-delay-in-seconds" value -99999999999999999999 is below 0'}]

  - name: as ParseInt reads it
    cases:
      - {name: a plus sign, set: {$delay: "+5"}, expect: allow}
      - {name: minus zero, set: {$delay: "-0"}, expect: allow}
      - {name: leading zeros, set: {$delay: "007"}, expect: allow}
      - {name: more zeros than an int has digits, set: {$delay: "0000000000000000000000000009"}, expect: allow}
      - name: a leading space
        set: {$delay: " 5"}
        expect: deny
        violations: [{validation: range, message: 'backoff: annotation "cnrm.cloud.google.com/backoff-max-delay-in-seconds" value " 5" is not an integer; set one from 0 to 2147483647'}]
      - name: an exponent
        set: {$delay: "1e3"}
        expect: deny
        violations: [{validation: range, message: 'backoff: annotation "cnrm.cloud.google.com/backoff-max-delay-in-seconds" value "1e3" is not an integer; set one from 0 to 2147483647'}]
      - name: a unit
        set: {$delay: 30s}
        expect: deny
        violations: [{validation: range, message: 'backoff: annotation "cnrm.cloud.google.com/backoff-max-delay-in-seconds" value "30s" is not an integer; set one from 0 to 2147483647'}]
      - name: a sign alone
        set: {$delay: "+"}
        expect: deny
        violations: [{validation: range, message: 'backoff: annotation "cnrm.cloud.google.com/backoff-max-delay-in-seconds" value "+" is not an integer; set one from 0 to 2147483647'}]
      - name: a line break, which no message can hold
        set: {$delay: "5\n"}
        expect: deny
        violations: [{validation: range, message: "backoff: the annotation is not an integer in range"}]

  - name: updates of the annotation alone
    steps:
      - {name: create, set: {$delay: "60"}, expect: allow}
      - {name: to a bad value, set: {$delay: "-1"}, expect: deny, violations: *negative}
      - {name: to a good one, set: {$delay: "120"}, expect: allow}
      - {name: removed, unset: [metadata.annotations], expect: allow}

  - name: an old violator
    old: {set: {$delay: "-1", metadata.finalizers: [example.com/cleanup]}}
    steps:
      - {name: is edited, set: {spec.location: US}, expect: allow}
      - {name: but not to another bad value, set: {$delay: "2147483648"}, expect: deny, violations: *tooLong}
      - {name: is deleted, operation: DELETE, expect: allow}
      - {name: and then nothing is blocked, set: {$delay: "2147483648"}, expect: allow}
      - {name: loses its finalizer, unset: [metadata.finalizers], expect: allow}

  - name: a new object cannot claim to be terminating
    set: {$delay: "-1", metadata.deletionTimestamp: "2026-01-01T00:00:00Z"}
    expect: deny
    violations: *negative

  - name: an audit passes over a terminating object
    operation: AUDIT
    set: {$delay: "-1", metadata.deletionTimestamp: "2026-01-01T00:00:00Z"}
    expect: allow

  - {name: an exempt user, user: oncall, set: {$delay: "-1"}, expect: allow}

  - name: a second rule warns of zero
    namespace: halts
    cases:
      - name: zero
        set: {$delay: "0"}
        expect: warn
        violations: [{validation: range, message: 'backoff-halts: annotation "cnrm.cloud.google.com/backoff-max-delay-in-seconds" value 0 is below 1'}]
      - {name: one, set: {$delay: "1"}, expect: allow}

  - name: a negative range with no minimum
    from: settings
    cases:
      - {name: at the maximum, set: {metadata.annotations.offset: "-5"}, expect: allow}
      - name: above it
        set: {metadata.annotations.offset: "-4"}
        expect: deny
        violations: &above [{validation: range, message: 'offset: annotation "offset" value -4 exceeds -5'}]
      - {name: at the least bound there is, set: {metadata.annotations.offset: "-9007199254740991"}, expect: allow}
      - name: below it
        set: {metadata.annotations.offset: "-9007199254740992"}
        expect: deny
        violations: [{validation: range, message: 'offset: annotation "offset" value -9007199254740992 is below -9007199254740991'}]
      - {name: without the label, unset: [metadata.labels], set: {metadata.annotations.offset: "-4"}, expect: allow}
      - name: the label added to a violator
        old: {unset: [metadata.labels], set: {metadata.annotations.offset: "-4"}}
        set: {metadata.labels.judged: "true"}
        expect: deny
        violations: *above

  # The rule does not judge the Job's Pods, so none of them can be refused later.
  - name: an exception for a CronJob
    from: server
    namespace: jobs
    workloads: [Job]
    set: {metadata.name: nightly-manual, metadata.annotations.offset: "-4"}
    cases:
      - {name: covers a Job started by hand, set: {metadata.ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: nightly, uid: "1", controller: true}]}, expect: allow}
      - {name: but no other Job, expect: deny, violations: [{validation: range, message: 'jobs: annotation "offset" value -4 exceeds -5'}]}

equivalentMutants:
  - mutant: 'number: value.startsWith("-") => startsWith to contains'
    reason: the number is used only for an integer, whose sign can only come first
  - mutant: 'range: isInteger => true'
    reason: what is no integer counts as past every bound too
  - mutant: 'range message: number < params.min => < to <='
    reason: the minimum itself passes, and gets no message
  - mutant: 'lib/namedExceptions: "cut" in params.rule.exceptionKeys => true'
    reason: &shortens the test only leaves out of a VAP what its rule does not use
  - {mutant: 'lib/isExemptUser(): size(params.rule.exemptUserPrefixes) > 0 => true', reason: *shortens}
  - {mutant: 'lib/isExemptUser(): size(params.rule.exemptUserPrefixes) > 0 => > to >=', reason: *shortens}
  - {mutant: 'lib/makesLabelled: isCustom() => true', reason: *shortens}
  - mutant: 'lib/isOutOfScope(): oldObject == null => false'
    reason: an old object that is null has no labels; the test only saves work
