# Config Connector's controller only logs a bad annotation, and carries on. These rules tell the user who applies the object.

rules:
  backoff:
    policy: annotation-range
    match: &managed
      kinds:
        - {group: pubsub.cnrm.cloud.google.com, kind: PubSubTopic, resource: pubsubtopics}
        - {group: sql.cnrm.cloud.google.com, kind: SQLInstance, resource: sqlinstances}
        - {group: storage.cnrm.cloud.google.com, kind: StorageBucket, resource: storagebuckets}
    params: {key: &backoff cnrm.cloud.google.com/backoff-max-delay-in-seconds, min: 0, max: 2147483647}

  # Zero is valid, but it halts the controller's retries, so this rule warns of it.
  backoff-halts:
    policy: annotation-range
    action: warn
    match: *managed
    params: {key: *backoff, min: 1}

  # Once an object names its project, nobody can move it to another.
  project:
    policy: transition-guard
    match: *managed
    params: {path: [metadata, annotations, cnrm.cloud.google.com/project-id], from: [""]}
