# yaml-language-server: $schema=generated/schemas/values.schema.json
# Which rules apply where. They start at warn: set each to deny once `lockstep check --cluster` finds nothing.
rules:
  bounds:
    policy: worker-bounds
    action: warn
    match: {namespaces: [team-a]}
    params:
      limits: {max: {memory: 4Gi}}
  quick-stop:
    policy: grace-period
    action: warn
    match: {namespaces: [team-a]}
    params: {maxSeconds: 120}
