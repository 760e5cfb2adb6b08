description: Bounds how long a sandbox, a Job or a bare Pod may live.

documentation: |
  ## Example

  This rule lets nothing in the namespace `agents` run as a sandbox, a Job or a bare Pod for more than a day.

  ```yaml
  workloads: [agent-sandbox]
  rules:
    short-lived:
      policy: lifetime
      match: {namespaces: [agents]}
      params: {max: 24h}
  ```

  This is the message for a Sandbox that has no end:

  ```text
  short-lived: spec.shutdownTime is missing; set a time at most 24h after the object's creation
  ```

  ## Details

  - The rule deletes nothing. It requires that an object states when it ends, and the object's own controller then ends it.
  - It judges each custom kind whose [definition](../workloads.md#your-own-kinds) has `expires`. The presets give that to a Sandbox, a
    SandboxClaim and a BatchSandbox. The time counts from the object's creation, so no update can extend it past the bound.
  - A Sandbox that a SandboxClaim controls ends with the claim. One that waits in a warm pool is not bounded.
  - A Job or a Pod that nothing controls needs an `activeDeadlineSeconds`. Kubernetes counts that from when the Job or Pod starts, and
    starts a Job's count again when the Job is resumed.
  - Other workloads, such as a Deployment or a CronJob, are admitted, and so are the Pods and Jobs that they control. The rule cannot
    check that an owner reference is true. To keep a tenant to the kinds that are bounded, give it no permission to create others.
  - An object that is older than the rule can be updated, as long as its end stays the same.
  - `lockstep check` assumes that a manifest is being created now.

kinds: workloads
# Kubernetes lets an update only shorten a Pod's deadline.
podOperations: [CREATE]
# The rule refuses no Pod of a workload, so a restart loses none.
refuseRestarts: false

parameters:
  max:
    type: string
    required: true
    pattern: "^([1-9][0-9]{0,4}h([0-9]{1,2}m)?|[1-9][0-9]{0,5}m([0-9]{1,2}s)?|[1-9][0-9]{0,7}s)$"
    hint: write hours, minutes or seconds, as in 24h, 1h30m or 90s
    direction: {more: loosens, as: duration}
    description: The longest lifetime that is allowed, such as `24h`, `1h30m` or `90s`.

variables:
  - name: deadline
    description: The `activeDeadlineSeconds` of a Job or a Pod, or 0 if it has none.
    expression: object.?spec.?activeDeadlineSeconds.orValue(0)

  - name: maxSeconds
    expression: duration(params.max).getSeconds()

  - name: latest
    description: The last moment at which the object may end.
    expression: timestamp(variables.createdAt) + duration(params.max)

functions:
  - name: isTime
    params: [written]
    expression: written.matches(r'^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:\d\d)$')

  # A controller that writes the object back gives the time in UTC, and drops a fraction of a second.
  - name: keepsExpiry
    params: []
    expression: |-
      variables.wasInScope && isTime(variables.expiresAt) && isTime(variables.old_expiresAt)
        && int(timestamp(variables.expiresAt)) == int(timestamp(variables.old_expiresAt))

validations:
  - id: expires
    description: A kind with `expires` ends at most `max` after its creation.
    expression: variables.expiry == '' || keepsExpiry() || isTime(variables.expiresAt) && timestamp(variables.expiresAt) <= variables.latest
    judges: variables.expiresAt
    field: variables.expiry.split('.')
    message: the end is missing, or too late
    messageExpression: |-
      variables.expiry + (variables.expiresAt == '' ? ' is missing' : ' "' + variables.expiresAt + '" is '
          + (isTime(variables.expiresAt) ? 'too late' : 'not a time such as 2030-01-31T12:00:00Z'))
        + '; set a time at most ' + params.max + " after the object's creation"

  - id: deadline
    description: A Job or a Pod that nothing controls has an `activeDeadlineSeconds` of at most `max`.
    expression: |-
      !(variables.kind in ['/Pod', 'batch/Job']) || variables.isControlled
        || variables.deadline != 0 && variables.deadline <= variables.maxSeconds
    judges: variables.deadline
    field: "['spec', 'activeDeadlineSeconds']"
    message: activeDeadlineSeconds is missing, or too long
    messageExpression: |-
      'spec.activeDeadlineSeconds ' + (variables.deadline == 0 ? 'is missing' : string(variables.deadline) + ' exceeds ' + params.max)
        + '; set at most ' + string(variables.maxSeconds)
