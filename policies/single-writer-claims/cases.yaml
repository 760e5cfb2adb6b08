features: [readWriteOncePod]

values:
  rules:
    saves:
      policy: single-writer-claims
      match:
        namespaces: [saves]
        kinds: [&sandbox {group: sandbox.opensandbox.io, kind: BatchSandbox, resource: batchsandboxes, podTemplate: [spec, template]}]

kinds:
  - {<<: *sandbox, version: v1alpha1}

objects:
  claim:
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: saves, namespace: saves}
    spec: &single
      accessModes: [ReadWriteOncePod]
      resources: {requests: {storage: 1Gi}}
  server:
    apiVersion: v1
    kind: Pod
    metadata: {name: server, namespace: saves, labels: {app: game}}
    spec:
      containers: [{name: game, image: example.com/game:1}]

cases:
  - name: a claim
    cases:
      - {name: with one writer, expect: allow}
      - name: restored from a snapshot
        set: {spec.dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: yesterday}}
        expect: allow
      - name: with one node
        set: {spec.accessModes: [ReadWriteOnce]}
        expect: deny
        violations: [{validation: access-modes, message: "saves: claim accessModes is [ReadWriteOnce]; set it to [ReadWriteOncePod]"}]
      - name: with a second mode
        offline: the server refuses ReadWriteOncePod beside another mode
        set: {spec.accessModes: [ReadWriteOncePod, ReadWriteMany]}
        expect: deny
        violations: [{validation: access-modes, message: "saves: claim accessModes is [ReadWriteOncePod, ReadWriteMany]; set it to [ReadWriteOncePod]"}]
      - name: with none
        offline: the server requires a mode
        unset: [spec.accessModes]
        expect: deny
        violations: [{validation: access-modes, message: "saves: claim accessModes is []; set it to [ReadWriteOncePod]"}]

  - name: a claim that changes its mode
    offline: the API server does not let it
    old: {}
    set: {spec.accessModes: [ReadWriteOnce]}
    expect: deny
    violations: [{validation: access-modes, message: "saves: claim accessModes is [ReadWriteOnce]; set it to [ReadWriteOncePod]"}]

  - name: an old claim
    old: {set: {spec.accessModes: [ReadWriteMany]}}
    steps:
      - {name: is relabelled, set: {metadata.labels.state: kept}, expect: allow}
      - {name: is bound, set: {spec.volumeName: volume-1}, expect: allow}
      - {name: is deleted, operation: DELETE, expect: allow}

  - name: a StatefulSet's templates
    from: server
    workloads: [StatefulSet]
    cases:
      - {name: none, expect: allow}
      - {name: with one writer, set: {spec.volumeClaimTemplates: [&good {metadata: {name: saves}, spec: *single}]}, expect: allow}
      - name: the second with many
        set: {spec.volumeClaimTemplates: [*good, &bad {metadata: {name: maps}, spec: &many {<<: *single, accessModes: [ReadWriteMany]}}]}
        expect: deny
        violations: &mapsShared [{validation: access-modes, message: 'saves: claim template "maps" accessModes is [ReadWriteMany]; set it to [ReadWriteOncePod]'}]
      - name: an old violator
        old: {set: {spec.volumeClaimTemplates: [*bad]}}
        steps:
          - {name: restarts on the claims that it has, set: {$pod.spec.containers.0.image: example.com/game:2}, expect: allow}
          - {name: gets no more of them, set: {spec.replicas: 2}, expect: deny, violations: *mapsShared}
          - {name: scales to zero, set: {spec.replicas: 0}, expect: allow}
      - name: an old violator with a shared ephemeral volume too cannot restart
        old: {set: {spec.volumeClaimTemplates: [*bad], $pod.spec.volumes: [{name: scratch, ephemeral: {volumeClaimTemplate: {spec: *many}}}]}}
        set: {$pod.spec.containers.0.image: example.com/game:2}
        expect: deny
        violations: [{validation: access-modes, message: 'saves: ephemeral volume "scratch" accessModes is [ReadWriteMany]; set it to [ReadWriteOncePod]'}]
      - name: with no mode
        offline: newer servers require a mode
        set: {spec.volumeClaimTemplates: [{metadata: {name: maps}, spec: {}}]}
        expect: deny
        violations: [{validation: access-modes, message: 'saves: claim template "maps" accessModes is []; set it to [ReadWriteOncePod]'}]
      - name: an update adds one
        offline: the API server does not let a StatefulSet change its claim templates
        old: {}
        set: {spec.volumeClaimTemplates: [*bad]}
        expect: deny
        violations: *mapsShared
      - name: an old violator cannot be brought into scope
        values: {rules: {saves: {match: {labels: {saves: single}}}}}
        old: {set: {spec.volumeClaimTemplates: [*bad]}}
        set: {metadata.labels.saves: single}
        expect: deny
        violations: *mapsShared

  - name: ephemeral volumes
    from: server
    workloads: [all, BatchSandbox]
    cases:
      - name: with one writer, beside other volumes
        set: {$pod.spec.volumes: [{name: tmp, emptyDir: {}}, {name: scratch, ephemeral: {volumeClaimTemplate: {spec: *single}}}]}
        expect: allow
      - name: with many
        set: {$pod.spec.volumes: [&scratch {name: scratch, ephemeral: {volumeClaimTemplate: {spec: *many}}}]}
        expect: deny
        violations: &scratchShared [{validation: access-modes, message: 'saves: ephemeral volume "scratch" accessModes is [ReadWriteMany]; set it to [ReadWriteOncePod]'}]

  - name: an old violator's new image
    from: server
    old: {set: {$pod.spec.volumes: [*scratch]}}
    cases:
      - {name: passes on a Pod, set: &image {$pod.spec.containers.0.image: example.com/game:2}, expect: allow}
      - {name: is refused on a template, workloads: [Deployment, StatefulSet], set: *image, expect: deny, violations: *scratchShared}

  - {name: added by an update, from: server, workloads: [Deployment], old: {}, set: {$pod.spec.volumes: [*scratch]}, expect: deny, violations: *scratchShared}

  - name: a template that nothing validates
    from: server
    workloads: [BatchSandbox]
    cases:
      - {name: nulls, set: {$pod.spec.volumes: [null, {name: scratch, ephemeral: null}]}, expect: allow}
      - {name: a field that only a claim acts on, set: {spec.accessModes: [ReadWriteMany]}, expect: allow}
      - {name: a field that only a StatefulSet acts on, set: {spec.volumeClaimTemplates: [*bad]}, expect: allow}
      - {name: an old violator with nonsense scales to zero, old: {set: {$pod.spec.volumes: nonsense, spec.replicas: 1}}, set: {spec.replicas: 0}, expect: allow}
      - name: an old violator with nonsense loses its finalizer
        old: {set: {$pod.spec.volumes: nonsense, metadata.finalizers: [example.com/cleanup]}}
        unset: [metadata.finalizers]
        expect: allow
