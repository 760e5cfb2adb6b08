description: Requires that an annotation is an integer within a range.

documentation: |
  ## Example

  Config Connector only logs a bad value of this annotation, and carries on. The first rule refuses such a value. `0` is valid,
  but it halts Config Connector's retries, so the second rule warns of it.

  ```yaml
  rules:
    backoff:
      policy: annotation-range
      match:
        kinds: &kinds [{group: storage.cnrm.cloud.google.com, kind: StorageBucket, resource: storagebuckets}]
      params: {key: cnrm.cloud.google.com/backoff-max-delay-in-seconds, min: 0, max: 2147483647}
    backoff-halts:
      policy: annotation-range
      action: warn
      match: {kinds: *kinds}
      params: {key: cnrm.cloud.google.com/backoff-max-delay-in-seconds, min: 1}
  ```

  This is the message for the value `5m`:

  ```text
  backoff: annotation "cnrm.cloud.google.com/backoff-max-delay-in-seconds" value "5m" is not an integer; set one from 0 to 2147483647
  ```

  ## Details

  - An integer is whatever Go's `strconv.ParseInt(s, 10, 64)` accepts. So `+5` and `007` are integers, but `1e3`, `0x10` and a number
    with a space before it are not.
  - An update is judged if it changes the annotation. One that leaves the annotation as it was is admitted.
  - An update of an object that is being deleted is always admitted.

kinds: fromRule
# The annotation is the object's own, so its Pods are not at stake.
refuseRestarts: false

parameters:
  key:
    type: labelKey
    required: true
    direction: {more: both}
    description: The annotation's key.
  min:
    type: integer
    default: -9007199254740991
    direction: {more: tightens}
    description: The least value, inclusive.
  max:
    type: integer
    default: 9007199254740991
    direction: {more: loosens}
    description: The greatest value, inclusive.

ascending:
  - [min, max]

variables:
  - name: value
    expression: text(object.metadata.?annotations[?params.key].orValue(''))

  - name: terminating
    description: Whether the object is being deleted. The API server clears the mark on a new object, so there it counts for nothing.
    expression: |-
      object.metadata.?deletionTimestamp.orValue(null) != null && (request.operation == 'UPDATE' || variables.isStored)

  - name: isInteger
    expression: variables.value.matches('^[-+]?[0-9]+$')

  - name: number
    description: The value. One with more digits than an int holds counts as just past what any bound can be.
    expression: |-
      variables.value.matches('^[-+]?0*[0-9]{1,18}$') ? int(variables.value)
        : variables.value.startsWith('-') ? -9007199254740992 : 9007199254740992

validations:
  - id: range
    description: The annotation is unset, empty, or an integer from `min` to `max`.
    expression: |-
      variables.value == '' || variables.terminating
        || variables.isInteger && variables.number >= params.min && variables.number <= params.max
    judges: variables.value
    field: "['metadata', 'annotations', params.key]"
    message: the annotation is not an integer in range
    messageExpression: |-
      'annotation "' + params.key + '" value '
        + (!variables.isInteger
            ? '"' + variables.value + '" is not an integer; set one from ' + string(params.min) + ' to ' + string(params.max)
          : variables.number < params.min ? variables.value + ' is below ' + string(params.min)
          : variables.value + ' exceeds ' + string(params.max))
