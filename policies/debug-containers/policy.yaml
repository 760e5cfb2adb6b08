description: Allows `kubectl debug` only with the listed images.

documentation: |
  ## Example

  ```yaml
  rules:
    debugging:
      policy: debug-containers
      params: {images: [example.com/debug/, "busybox:"]}
  ```

  ## Details

  - A prefix is compared with the image as written. End it with `/`, `:` or `@`, or `example.com/debug` also allows
    `example.com/debug-other`.
  - A prefix never stops inside a registry's name: `example.com` does not allow `example.com.example.net/shell`.
  - An ephemeral container cannot be removed, so only the ones that a request adds are judged. An audit judges them all.
  - `kubectl debug --copy-to` makes a new Pod with ordinary containers, which this policy does not judge.

matchConstraints:
  resourceRules:
    - apiGroups: [""]
      apiVersions: [v1]
      operations: [UPDATE]
      resources: [pods/ephemeralcontainers]
    # No new Pod can have one. This is for audits, which present a stored Pod as new.
    - apiGroups: [""]
      apiVersions: [v1]
      operations: [CREATE]
      resources: [pods]
features:
  - name: ephemeralContainers

parameters:
  images:
    type: array
    items: {type: string, pattern: '^[^\s*]+$'}
    required: true
    description: The allowed prefixes, without wildcards. An empty list refuses every ephemeral container.

variables:
  - name: debuggers
    description: Each ephemeral container's name and image.
    expression: |-
      listAt(variables.podSpec, 'ephemeralContainers').map(c, [nameOf(c), text(c.?image.orValue(dyn(null)))])

functions:
  - name: allows
    params: [prefix, image]
    expression: |-
      image.startsWith(prefix) && (prefix.contains('/') || !image.contains('/') || image.startsWith(string(prefix) + '/'))

validations:
  - id: image
    description: Each added ephemeral container's image starts with one of `images`.
    forEach: {d: variables.debuggers}
    container: d[0]
    expression: d in variables.old_debuggers || params.images.exists(prefix, allows(prefix, d[1]))
    field: "['$container', 'image']"
    message: the ephemeral container's image is not allowed
    messageExpression: |-
      'ephemeral container "' + d[0] + '" image "' + d[1] + '" is not allowed; '
        + (size(params.images) == 0 ? 'this namespace allows none' : 'use one that starts with ' + params.images.join(' or '))
