values:
  rules:
    images:
      policy: allowed-images
      match:
        namespaces: [images]
        kinds:
          - &sandbox {group: sandbox.opensandbox.io, kind: BatchSandbox, resource: batchsandboxes, podTemplate: [spec, template], replicas: [spec, replicas]}
      params: {registries: [example.com/games, docker.io/library/nginx, "localhost:5000/"]}
    tagged: {policy: allowed-images, match: {namespaces: [tagged]}, params: {tags: no-latest}}
    pinned: {policy: allowed-images, match: {namespaces: [pinned]}, params: {tags: digest}}

kinds:
  - {<<: *sandbox, version: v1alpha1}

objects:
  server:
    apiVersion: v1
    kind: Pod
    metadata: {name: server, namespace: images, labels: {app: game}}
    spec:
      containers: [{name: game, image: example.com/games/server:1}]

paths:
  image: $pod.spec.containers.0.image

cases:
  - name: every kind
    workloads: [all, BatchSandbox]
    cases:
      - {name: under a prefix, expect: allow}
      - name: elsewhere
        set: {$image: "example.net/games/server:1"}
        expect: deny
        violations: [{validation: registry, message: 'images: container "game" image "example.net/games/server:1" is example.net/games/server; use one under example.com/games, docker.io/library/nginx, localhost:5000/'}]

  - name: references
    cases:
      - {name: Docker Hub's old host and a path, set: {$image: index.docker.io/library/nginx}, expect: allow}
      - {name: "nginx", set: {$image: "nginx"}, expect: allow}
      - {name: "library/nginx:1", set: {$image: "library/nginx:1"}, expect: allow}
      - {name: "docker.io/nginx", set: {$image: "docker.io/nginx"}, expect: allow}
      - {name: "index.docker.io/nginx@sha256:0000000000000000000000000000000000000000000000000000000000000000", set: {$image: "index.docker.io/nginx@sha256:0000000000000000000000000000000000000000000000000000000000000000"}, expect: allow}
      - {name: "example.com/games:1", set: {$image: "example.com/games:1"}, expect: allow}
      - {name: "localhost:5000/a", set: {$image: "localhost:5000/a"}, expect: allow}
      - name: "example.com/games-old:1"
        set: {$image: "example.com/games-old:1"}
        expect: deny
        violations: [{validation: registry, message: 'images: container "game" image "example.com/games-old:1" is example.com/games-old; use one under example.com/games, docker.io/library/nginx, localhost:5000/'}]
      - name: "example.net/example.com/games/a"
        set: {$image: "example.net/example.com/games/a"}
        expect: deny
        violations: [{validation: registry, message: 'images: container "game" image "example.net/example.com/games/a" is example.net/example.com/games/a; use one under example.com/games, docker.io/library/nginx, localhost:5000/'}]
      - name: "example.com.example.net/games/a"
        set: {$image: "example.com.example.net/games/a"}
        expect: deny
        violations: [{validation: registry, message: 'images: container "game" image "example.com.example.net/games/a" is example.com.example.net/games/a; use one under example.com/games, docker.io/library/nginx, localhost:5000/'}]
      - name: "busybox:1"
        set: {$image: "busybox:1"}
        expect: deny
        violations: [{validation: registry, message: 'images: container "game" image "busybox:1" is docker.io/library/busybox; use one under example.com/games, docker.io/library/nginx, localhost:5000/'}]
      - name: "games/server"
        set: {$image: "games/server"}
        expect: deny
        violations: [{validation: registry, message: 'images: container "game" image "games/server" is docker.io/games/server; use one under example.com/games, docker.io/library/nginx, localhost:5000/'}]
      - name: "localhost/a"
        set: {$image: "localhost/a"}
        expect: deny
        violations: [{validation: registry, message: 'images: container "game" image "localhost/a" is localhost/a; use one under example.com/games, docker.io/library/nginx, localhost:5000/'}]
      - name: "a.localhost:5000/a"
        set: {$image: "a.localhost:5000/a"}
        expect: deny
        violations: [{validation: registry, message: 'images: container "game" image "a.localhost:5000/a" is a.localhost:5000/a; use one under example.com/games, docker.io/library/nginx, localhost:5000/'}]
      - name: "Games/server"
        set: {$image: "Games/server"}
        expect: deny
        violations: [{validation: registry, message: 'images: container "game" image "Games/server" is Games/server; use one under example.com/games, docker.io/library/nginx, localhost:5000/'}]
      - name: "a.index.docker.io/nginx"
        set: {$image: "a.index.docker.io/nginx"}
        expect: deny
        violations: [{validation: registry, message: 'images: container "game" image "a.index.docker.io/nginx" is a.index.docker.io/nginx; use one under example.com/games, docker.io/library/nginx, localhost:5000/'}]
      - name: "example.com/games/Server"
        set: {$image: "example.com/games/Server"}
        expect: deny
        violations: [{validation: registry, message: 'images: container "game" image "example.com/games/Server" is not a valid reference; use one under example.com/games, docker.io/library/nginx, localhost:5000/'}]
      - name: "example.com/games/../a"
        set: {$image: "example.com/games/../a"}
        expect: deny
        violations: [{validation: registry, message: 'images: container "game" image "example.com/games/../a" is not a valid reference; use one under example.com/games, docker.io/library/nginx, localhost:5000/'}]
      - name: "nginx@sha256:0"
        set: {$image: "nginx@sha256:0"}
        expect: deny
        violations: [{validation: registry, message: 'images: container "game" image "nginx@sha256:0" is not a valid reference; use one under example.com/games, docker.io/library/nginx, localhost:5000/'}]
      - name: "0000000000000000000000000000000000000000000000000000000000000000"
        set: {$image: "0000000000000000000000000000000000000000000000000000000000000000"}
        expect: deny
        violations: [{validation: registry, message: 'images: container "game" image "0000000000000000000000000000000000000000000000000000000000000000" is not a valid reference; use one under example.com/games, docker.io/library/nginx, localhost:5000/'}]
      - {name: the longest name, set: {$image: "example.com/games/aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"}, expect: allow}
      - name: one more
        set: {$image: "example.com/games/aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"}
        expect: deny
        violations: [{validation: registry, message: 'images: container "game" image "example.com/games/aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" is not a valid reference; use one under example.com/games, docker.io/library/nginx, localhost:5000/'}]

  - name: prefixes are read as images are
    values:
      rules:
        prefix1: {policy: allowed-images, match: {namespaces: [prefix1]}, params: {registries: ["index.docker.io/library"]}}
        prefix2: {policy: allowed-images, match: {namespaces: [prefix2]}, params: {registries: ["docker.io/redis"]}}
        prefix3: {policy: allowed-images, match: {namespaces: [prefix3]}, params: {registries: ["Example.com/games"]}}
        prefix4: {policy: allowed-images, match: {namespaces: [prefix4]}, params: {registries: ["example.com"]}}
        prefix5: {policy: allowed-images, match: {namespaces: [prefix5]}, params: {registries: ["example.com/games/"]}}
        prefix6: {policy: allowed-images, match: {namespaces: [prefix6]}, params: {registries: ["example.com/games:"]}}
        prefix7: {policy: allowed-images, match: {namespaces: [prefix7]}, params: {registries: ["redis"]}}
        prefix8: {policy: allowed-images, match: {namespaces: [prefix8]}, params: {registries: ["games/"]}}
        prefix9: {policy: allowed-images, match: {namespaces: [prefix9]}, params: {registries: ["localhost"]}}
        prefix10: {policy: allowed-images, match: {namespaces: [prefix10]}, params: {registries: ["registry:5000"]}}
    cases:
      - name: "index.docker.io/library"
        namespace: prefix1
        cases:
          - {name: "index.docker.io/library/nginx:1", set: {$image: "index.docker.io/library/nginx:1"}, expect: allow}
          - {name: "nginx", set: {$image: "nginx"}, expect: allow}
          - {name: "games/nginx", set: {$image: "games/nginx"}, expect: deny, violations: [{rule: prefix1, validation: registry, message: 'prefix1: container "game" image "games/nginx" is docker.io/games/nginx; use one under index.docker.io/library'}]}
      - name: "docker.io/redis"
        namespace: prefix2
        cases:
          - {name: "docker.io/redis:7", set: {$image: "docker.io/redis:7"}, expect: allow}
          - {name: "redis:7", set: {$image: "redis:7"}, expect: allow}
          - {name: "redis/redis-stack", set: {$image: "redis/redis-stack"}, expect: allow}
          - {name: "redis-old", set: {$image: "redis-old"}, expect: deny, violations: [{rule: prefix2, validation: registry, message: 'prefix2: container "game" image "redis-old" is docker.io/library/redis-old; use one under docker.io/redis'}]}
      - name: "Example.com/games"
        namespace: prefix3
        cases:
          - {name: "example.com/games/x:1", set: {$image: "example.com/games/x:1"}, expect: allow}
          - {name: "EXAMPLE.com/games:1", set: {$image: "EXAMPLE.com/games:1"}, expect: allow}
          - {name: "example.com/other", set: {$image: "example.com/other"}, expect: deny, violations: [{rule: prefix3, validation: registry, message: 'prefix3: container "game" image "example.com/other" is example.com/other; use one under Example.com/games'}]}
      - name: "example.com"
        namespace: prefix4
        cases:
          - {name: "example.com/games/server", set: {$image: "example.com/games/server"}, expect: allow}
          - {name: "example.com:5000/server", set: {$image: "example.com:5000/server"}, expect: deny, violations: [{rule: prefix4, validation: registry, message: 'prefix4: container "game" image "example.com:5000/server" is example.com:5000/server; use one under example.com'}]}
      - name: "example.com/games/"
        namespace: prefix5
        cases:
          - {name: "example.com/games/server", set: {$image: "example.com/games/server"}, expect: allow}
          - {name: "example.com/games:1", set: {$image: "example.com/games:1"}, expect: deny, violations: [{rule: prefix5, validation: registry, message: 'prefix5: container "game" image "example.com/games:1" is example.com/games; use one under example.com/games/'}]}
      - name: "example.com/games:"
        namespace: prefix6
        cases:
          - {name: "example.com/games:1", set: {$image: "example.com/games:1"}, expect: allow}
          - {name: "example.com/games", set: {$image: "example.com/games"}, expect: allow}
          - {name: "example.com/games/server", set: {$image: "example.com/games/server"}, expect: deny, violations: [{rule: prefix6, validation: registry, message: 'prefix6: container "game" image "example.com/games/server" is example.com/games/server; use one under example.com/games:'}]}
      - name: "redis"
        namespace: prefix7
        cases:
          - {name: "redis:7", set: {$image: "redis:7"}, expect: allow}
          - {name: "docker.io/library/redis:7", set: {$image: "docker.io/library/redis:7"}, expect: allow}
          - {name: "redis/redis-stack", set: {$image: "redis/redis-stack"}, expect: deny, violations: [{rule: prefix7, validation: registry, message: 'prefix7: container "game" image "redis/redis-stack" is docker.io/redis/redis-stack; use one under redis'}]}
          - {name: "redis-old", set: {$image: "redis-old"}, expect: deny, violations: [{rule: prefix7, validation: registry, message: 'prefix7: container "game" image "redis-old" is docker.io/library/redis-old; use one under redis'}]}
      - name: "games/"
        namespace: prefix8
        cases:
          - {name: "docker.io/games/server", set: {$image: "docker.io/games/server"}, expect: allow}
          - {name: "games", set: {$image: "games"}, expect: deny, violations: [{rule: prefix8, validation: registry, message: 'prefix8: container "game" image "games" is docker.io/library/games; use one under games/'}]}
      - name: "localhost"
        namespace: prefix9
        cases:
          - {name: "localhost/a", set: {$image: "localhost/a"}, expect: allow}
          - {name: "localhost:5000/a", set: {$image: "localhost:5000/a"}, expect: deny, violations: [{rule: prefix9, validation: registry, message: 'prefix9: container "game" image "localhost:5000/a" is localhost:5000/a; use one under localhost'}]}
      - name: "registry:5000"
        namespace: prefix10
        cases:
          - {name: "registry:5000/a", set: {$image: "registry:5000/a"}, expect: allow}
          - {name: "registry:2", set: {$image: "registry:2"}, expect: deny, violations: [{rule: prefix10, validation: registry, message: 'prefix10: container "game" image "registry:2" is docker.io/library/registry; use one under registry:5000'}]}

  - name: other images
    cases:
      - name: an init container
        set: {spec.initContainers: [{name: setup, image: busybox}]}
        expect: deny
        violations: [{validation: registry, message: 'images: container "setup" image "busybox" is docker.io/library/busybox; use one under example.com/games, docker.io/library/nginx, localhost:5000/'}]
      - name: a debug container
        features: [ephemeralContainers]
        old: {}
        subresource: ephemeralcontainers
        set: {spec.ephemeralContainers: [{name: shell, image: busybox}]}
        expect: deny
        violations: [{validation: registry, message: 'images: container "shell" image "busybox" is docker.io/library/busybox; use one under example.com/games, docker.io/library/nginx, localhost:5000/'}]
      - name: a volume
        workloads: [BatchSandbox]
        set: {$pod.spec.volumes: [{name: tmp, emptyDir: {}}, {name: maps, image: {reference: busybox}}]}
        expect: deny
        violations: [{validation: registry, message: 'images: volume "maps" image "busybox" is docker.io/library/busybox; use one under example.com/games, docker.io/library/nginx, localhost:5000/'}]

  - name: a running Pod, through pods/dynamic
    offline: it is an alpha feature of Kubernetes 1.38
    old: {}
    cases:
      - {name: gets an allowed container, subresource: dynamic, set: {spec.containers.1: {name: web, image: nginx}}, expect: allow}
      - name: gets no other
        subresource: dynamic
        webhook: widened
        set: {spec.containers.1: {name: shell, image: busybox}}
        expect: deny
        violations: [{rule: images, validation: registry, message: 'images: container "shell" image "busybox" is docker.io/library/busybox; use one under example.com/games, docker.io/library/nginx, localhost:5000/'}]
      - name: nor such a volume
        subresource: dynamic
        webhook: widened
        set: {spec.volumes: [{name: maps, image: {reference: busybox}}]}
        expect: deny
        violations: [{rule: images, validation: registry, message: 'images: volume "maps" image "busybox" is docker.io/library/busybox; use one under example.com/games, docker.io/library/nginx, localhost:5000/'}]

  - name: no-latest
    namespace: tagged
    cases:
      - {name: a tag, expect: allow}
      - {name: a digest, set: {$image: "a:latest@sha256:0000000000000000000000000000000000000000000000000000000000000000"}, expect: allow}
      - {name: a tag that only starts so, set: {$image: "a:latest-1"}, expect: allow}
      - name: "a:latest"
        set: {$image: "a:latest"}
        expect: deny
        violations: [{validation: tag, message: 'tagged: container "game" image "a:latest" has the tag latest; name a version'}]
      - name: "a"
        set: {$image: "a"}
        expect: deny
        violations: [{validation: tag, message: 'tagged: container "game" image "a" has the tag latest; name a version'}]
      - name: "localhost:5000/a"
        set: {$image: "localhost:5000/a"}
        expect: deny
        violations: [{validation: tag, message: 'tagged: container "game" image "localhost:5000/a" has the tag latest; name a version'}]
      - {name: a first part that is no host but a path, set: {$image: "a_b.c/d:1"}, expect: allow}
      - name: a host that is none
        set: {$image: "a..b/c:1"}
        expect: deny
        violations: [{validation: tag, message: 'tagged: container "game" image "a..b/c:1" is not a valid reference; write REGISTRY/NAME:TAG'}]
      - name: no reference
        set: {$image: "A:1"}
        expect: deny
        violations: [{validation: tag, message: 'tagged: container "game" image "A:1" is not a valid reference; write REGISTRY/NAME:TAG'}]

  - name: digest
    namespace: pinned
    cases:
      - {name: with one, set: {$image: "a@sha256:0000000000000000000000000000000000000000000000000000000000000000"}, expect: allow}
      - name: a tag alone
        set: {$image: "a:1"}
        expect: deny
        violations: [{validation: tag, message: 'pinned: container "game" image "a:1" has no digest; add one, as in @sha256:...'}]

  - name: an old violator
    workloads: [Deployment, BatchSandbox]
    old: {set: {$image: busybox}}
    cases:
      - {name: stops, set: {spec.replicas: 0}, expect: allow}
      - {name: is relabelled, set: {metadata.labels.state: draining}, expect: allow}
      - name: cannot restart
        set: {$pod.metadata.annotations.restartedAt: now}
        expect: deny
        violations: [{validation: registry, message: 'images: container "game" image "busybox" is docker.io/library/busybox; use one under example.com/games, docker.io/library/nginx, localhost:5000/'}]

  - name: an old violator's Pod
    old: {set: {$image: busybox, spec.containers.1: {name: chat, image: alpine}}}
    cases:
      - {name: is mended one image at a time, set: {$image: "nginx"}, expect: allow}
      - name: gets no other such image
        set: {$image: "alpine"}
        expect: deny
        violations: [{validation: registry, message: 'images: container "game" image "alpine" is docker.io/library/alpine; use one under example.com/games, docker.io/library/nginx, localhost:5000/'}]

  - name: a template that nothing validates
    workloads: [BatchSandbox]
    cases:
      - {name: an old one that cannot be read stops, old: {set: {$pod.spec: [game]}}, set: {spec.replicas: 0}, expect: allow}
      - {name: so does one with nonsense for volumes, old: {set: {$pod.spec.volumes: nonsense}}, set: {spec.replicas: 0}, expect: allow}
      - {name: a pooled sandbox has no template, unset: [spec.template], expect: allow}
      - {name: no image, unset: [$image], expect: allow}
      - {name: nulls, set: {$image: null, $pod.spec.volumes: null}, expect: allow}
      - {name: an image volume with no reference, set: {$pod.spec.volumes: [{name: maps, image: {pullPolicy: Always}}]}, expect: allow}

  - name: excused as it is
    values:
      exceptions:
        legacy: {rules: [images], namespaces: [images], names: [server], asIs: true, reason: it was there first}
        ended: {rules: [images], namespaces: [images], names: [other], containers: [game], until: 2020-03-01, reason: was moving}
    workloads: [Deployment]
    old: {set: {$image: busybox}}
    cases:
      - {name: restarts, set: {$pod.metadata.annotations.restartedAt: now}, expect: allow}
      - {name: gets no worse, set: {$image: alpine}, expect: deny, violations: [{rule: images, validation: registry, message: 'images: container "game" image "alpine" is docker.io/library/alpine; use one under example.com/games, docker.io/library/nginx, localhost:5000/'}]}
      - name: a refusal that names no container mentions an ended exception for any
        workloads: [BatchSandbox]
        old: {set: {metadata.name: other, $image: example.com/games/server:1}}
        set: {$pod.spec.volumes: [{name: maps, image: {reference: busybox}}]}
        expect: deny
        violations: [{validation: registry, message: 'images: volume "maps" image "busybox" is docker.io/library/busybox; use one under example.com/games, docker.io/library/nginx, localhost:5000/; the exception "ended" ended at 2020-03-02T00:00:00Z'}]

  - name: patches
    values: {workloads: [opensandbox]}
    workloads: [BatchSandbox]
    from:
      apiVersion: v1
      kind: Pod
      metadata: {name: arena, namespace: images}
      spec:
        containers: [{name: game, image: "example.com/games/server:1"}]
    cases:
      - name: with an allowed image
        set: {spec.shardPatches: [{spec: {containers: [{name: game, image: "example.com/games/server:2"}]}}]}
        expect: allow
      - name: with another
        set: {spec.shardPatches: [{spec: {containers: [{name: game, image: "example.net/server:2"}]}}]}
        expect: deny
        violations: [{rule: images, validation: registry, message: 'images: container "game" image "example.net/server:2" is example.net/server; use one under example.com/games, docker.io/library/nginx, localhost:5000/'}]
      - {name: with no image, set: {spec.shardPatches: [{spec: {containers: [{name: game, args: [north]}]}}]}, expect: allow}
      - name: with an image volume
        set: {spec.shardPatches: [{spec: {volumes: [{name: maps, image: {reference: "example.net/maps:2"}}]}}]}
        expect: deny
        violations: [{rule: images, validation: registry, message: 'images: volume "maps" image "example.net/maps:2" is example.net/maps; use one under example.com/games, docker.io/library/nginx, localhost:5000/'}]

equivalentMutants:
  - mutant: 'patchesOf(): size(podPatches) == 0 => false'
    reason: &shortens the test only leaves out of a VAP what its rule does not use
  - {mutant: 'lib/patchContainers: isCustom() => true', reason: *shortens}
  - {mutant: 'lib/patchVolumes: isCustom() => true', reason: *shortens}
  - {mutant: 'lib/joined(): size(b) == 0 => false', reason: *shortens}
  - {mutant: 'lib/endedExceptions: !hasEnds() => false', reason: *shortens}
  - {mutant: 'lib/excused: "when" in params.rule.exceptionKeys => true', reason: *shortens}
  - mutant: 'lib/excusedContainers(): e.startsWith("asIs:" + id + "/") => startsWith to contains'
    reason: &prefix only the start of an entry can be "asIs:"
  - {mutant: 'lib/endedFor(): (x + "/").startsWith("asIs:" + id + "/") => startsWith to contains', reason: *prefix}
