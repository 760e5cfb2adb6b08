features: [ephemeralContainers]

values:
  rules:
    debugging:
      policy: debug-containers
      match: {namespaces: [debugging]}
      exempt: {groups: [operators]}
      params: {images: [example.com/debug/, busybox, example.org]}
    sealed:
      policy: debug-containers
      match: {namespaces: [sealed], labels: {app: game}}
      params: {images: []}

objects:
  server:
    apiVersion: v1
    kind: Pod
    metadata: {name: server, namespace: debugging, labels: {app: game}}
    spec:
      containers: [{name: game, image: example.com/game:1}]

paths:
  debuggers: spec.ephemeralContainers

cases:
  - {name: a Pod's own images are not judged, expect: allow}

  - name: a first debugger
    old: {}
    cases:
      - {name: under a listed path, subresource: ephemeralcontainers, set: {$debuggers: [&shell {name: shell, image: example.com/debug/shell:1}]}, expect: allow}
      - {name: a listed short name, subresource: ephemeralcontainers, set: {$debuggers: [{name: shell, image: "busybox:1.37"}]}, expect: allow}
      - {name: from a listed registry, subresource: ephemeralcontainers, set: {$debuggers: [{name: shell, image: example.org/shell}]}, expect: allow}
      - name: beside a listed path
        subresource: ephemeralcontainers
        set: {$debuggers: [&other {name: other, image: example.com/debugger}]}
        expect: deny
        violations: &refused
          - validation: image
            message: 'debugging: ephemeral container "other" image "example.com/debugger" is not allowed; use one under example.com/debug/ or busybox or example.org'
      - name: from a registry whose name only starts alike
        subresource: ephemeralcontainers
        set: {$debuggers: [{name: shell, image: example.org.example.net/shell}]}
        expect: deny
        violations:
          - validation: image
            message: 'debugging: ephemeral container "shell" image "example.org.example.net/shell" is not allowed; use one under example.com/debug/ or busybox or example.org'
      - name: a listed path inside another
        subresource: ephemeralcontainers
        set: {$debuggers: [{name: shell, image: example.net/example.com/debug/shell}]}
        expect: deny
        violations:
          - validation: image
            message: 'debugging: ephemeral container "shell" image "example.net/example.com/debug/shell" is not allowed; use one under example.com/debug/ or busybox or example.org'
      - name: a listed registry as a path on one that starts alike
        subresource: ephemeralcontainers
        set: {$debuggers: [{name: shell, image: example.org.example.net/example.org/shell}]}
        expect: deny
        violations:
          - validation: image
            message: 'debugging: ephemeral container "shell" image "example.org.example.net/example.org/shell" is not allowed; use one under example.com/debug/ or busybox or example.org'
      - name: another short name
        subresource: ephemeralcontainers
        set: {$debuggers: [{name: shell, image: alpine}]}
        expect: deny
        violations:
          - validation: image
            message: 'debugging: ephemeral container "shell" image "alpine" is not allowed; use one under example.com/debug/ or busybox or example.org'
      - {name: a bad one beside a good one, subresource: ephemeralcontainers, set: {$debuggers: [*shell, *other]}, expect: deny, violations: *refused}

  - name: prefixes are read as images are
    old: {}
    values:
      rules:
        debug1: {policy: debug-containers, match: {namespaces: [debug1]}, params: {images: ["example.com/debug"]}}
        debug2: {policy: debug-containers, match: {namespaces: [debug2]}, params: {images: ["busybox"]}}
        debug3: {policy: debug-containers, match: {namespaces: [debug3]}, params: {images: ["busybox:"]}}
        debug4: {policy: debug-containers, match: {namespaces: [debug4]}, params: {images: ["busybox:1.37"]}}
        debug5: {policy: debug-containers, match: {namespaces: [debug5]}, params: {images: ["busybox:latest"]}}
        debug6: {policy: debug-containers, match: {namespaces: [debug6]}, params: {images: ["busybox@"]}}
        debug7: {policy: debug-containers, match: {namespaces: [debug7]}, params: {images: ["busybox@sha256:"]}}
    cases:
      - name: "example.com/debug"
        namespace: debug1
        cases:
          - {name: "example.com/debug:1", subresource: ephemeralcontainers, set: {$debuggers: [{name: shell, image: "example.com/debug:1"}]}, expect: allow}
          - {name: "Example.com/debug/shell", subresource: ephemeralcontainers, set: {$debuggers: [{name: shell, image: "Example.com/debug/shell"}]}, expect: allow}
          - {name: "example.com/debug-other", subresource: ephemeralcontainers, set: {$debuggers: [{name: shell, image: "example.com/debug-other"}]}, expect: deny, violations: [{rule: debug1, validation: image, message: 'debug1: ephemeral container "shell" image "example.com/debug-other" is not allowed; use one under example.com/debug'}]}
          - {name: "example.com/debug/../other", subresource: ephemeralcontainers, set: {$debuggers: [{name: shell, image: "example.com/debug/../other"}]}, expect: deny, violations: [{rule: debug1, validation: image, message: 'debug1: ephemeral container "shell" image "example.com/debug/../other" is not allowed; use one under example.com/debug'}]}
      - name: "busybox"
        namespace: debug2
        cases:
          - {name: "docker.io/library/busybox:1", subresource: ephemeralcontainers, set: {$debuggers: [{name: shell, image: "docker.io/library/busybox:1"}]}, expect: allow}
          - {name: "busybox-other", subresource: ephemeralcontainers, set: {$debuggers: [{name: shell, image: "busybox-other"}]}, expect: deny, violations: [{rule: debug2, validation: image, message: 'debug2: ephemeral container "shell" image "busybox-other" is not allowed; use one under busybox'}]}
          - {name: "busybox/other", subresource: ephemeralcontainers, set: {$debuggers: [{name: shell, image: "busybox/other"}]}, expect: deny, violations: [{rule: debug2, validation: image, message: 'debug2: ephemeral container "shell" image "busybox/other" is not allowed; use one under busybox'}]}
      - name: "busybox:"
        namespace: debug3
        cases:
          - {name: "index.docker.io/busybox:1", subresource: ephemeralcontainers, set: {$debuggers: [{name: shell, image: "index.docker.io/busybox:1"}]}, expect: allow}
          - {name: "busybox", subresource: ephemeralcontainers, set: {$debuggers: [{name: shell, image: "busybox"}]}, expect: allow}
          - {name: "busybox:1@sha256:0...", subresource: ephemeralcontainers, set: {$debuggers: [{name: shell, image: "busybox:1@sha256:0000000000000000000000000000000000000000000000000000000000000000"}]}, expect: allow}
          - {name: "busybox:5000/other", subresource: ephemeralcontainers, set: {$debuggers: [{name: shell, image: "busybox:5000/other"}]}, expect: deny, violations: [{rule: debug3, validation: image, message: 'debug3: ephemeral container "shell" image "busybox:5000/other" is not allowed; use one under busybox:'}]}
      - name: "busybox:1.37"
        namespace: debug4
        cases:
          - {name: "busybox:1.37", subresource: ephemeralcontainers, set: {$debuggers: [{name: shell, image: "busybox:1.37"}]}, expect: allow}
          - {name: "busybox:1.370", subresource: ephemeralcontainers, set: {$debuggers: [{name: shell, image: "busybox:1.370"}]}, expect: deny, violations: [{rule: debug4, validation: image, message: 'debug4: ephemeral container "shell" image "busybox:1.370" is not allowed; use one under busybox:1.37'}]}
          - {name: "busybox", subresource: ephemeralcontainers, set: {$debuggers: [{name: shell, image: "busybox"}]}, expect: deny, violations: [{rule: debug4, validation: image, message: 'debug4: ephemeral container "shell" image "busybox" is not allowed; use one under busybox:1.37'}]}
          - {name: "busybox:1.37@sha256:0...", subresource: ephemeralcontainers, set: {$debuggers: [{name: shell, image: "busybox:1.37@sha256:0000000000000000000000000000000000000000000000000000000000000000"}]}, expect: deny, violations: [{rule: debug4, validation: image, message: 'debug4: ephemeral container "shell" image "busybox:1.37@sha256:0000000000000000000000000000000000000000000000000000000000000000" is not allowed; use one under busybox:1.37'}]}
      - name: "busybox:latest"
        namespace: debug5
        cases:
          - {name: "busybox", subresource: ephemeralcontainers, set: {$debuggers: [{name: shell, image: "busybox"}]}, expect: allow}
          - {name: "busybox:1", subresource: ephemeralcontainers, set: {$debuggers: [{name: shell, image: "busybox:1"}]}, expect: deny, violations: [{rule: debug5, validation: image, message: 'debug5: ephemeral container "shell" image "busybox:1" is not allowed; use one under busybox:latest'}]}
      - name: "busybox@"
        namespace: debug6
        cases:
          - {name: "busybox@sha256:0...", subresource: ephemeralcontainers, set: {$debuggers: [{name: shell, image: "busybox@sha256:0000000000000000000000000000000000000000000000000000000000000000"}]}, expect: allow}
          - {name: "busybox:1", subresource: ephemeralcontainers, set: {$debuggers: [{name: shell, image: "busybox:1"}]}, expect: deny, violations: [{rule: debug6, validation: image, message: 'debug6: ephemeral container "shell" image "busybox:1" is not allowed; use one under busybox@'}]}
      - name: "busybox@sha256:"
        namespace: debug7
        cases:
          - {name: "busybox@sha256:0...", subresource: ephemeralcontainers, set: {$debuggers: [{name: shell, image: "busybox@sha256:0000000000000000000000000000000000000000000000000000000000000000"}]}, expect: allow}
          - {name: "busybox:1", subresource: ephemeralcontainers, set: {$debuggers: [{name: shell, image: "busybox:1"}]}, expect: deny, violations: [{rule: debug7, validation: image, message: 'debug7: ephemeral container "shell" image "busybox:1" is not allowed; use one under busybox@sha256:'}]}

  - name: an exempt group's debugger blocks nothing later
    steps:
      - {name: create, expect: allow}
      - {name: it is added, groups: [operators], subresource: ephemeralcontainers, set: {$debuggers: [*other]}, expect: allow}
      - {name: a listed one follows, subresource: ephemeralcontainers, set: {$debuggers: [*other, *shell]}, expect: allow}
      - {name: the Pod is relabelled, set: {metadata.labels.state: draining}, expect: allow}
      - {name: and deleted, operation: DELETE, expect: allow}

  - name: a stored Pod, as an audit presents it
    offline: the server refuses a new Pod with an ephemeral container
    set: {$debuggers: [*other]}
    expect: deny
    violations: *refused

  - name: no image is allowed
    namespace: sealed
    cases:
      - name: on a selected Pod
        old: {}
        subresource: ephemeralcontainers
        set: {$debuggers: [*shell]}
        expect: deny
        violations: [{validation: image, message: 'sealed: ephemeral container "shell" image "example.com/debug/shell:1" is not allowed; this namespace allows none'}]
      - {name: on another Pod, old: {set: {metadata.labels.app: web}}, subresource: ephemeralcontainers, set: {$debuggers: [*shell]}, expect: allow}
