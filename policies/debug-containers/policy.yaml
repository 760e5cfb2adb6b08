description: Allows `kubectl debug` only with the listed images.

documentation: |
  ## Example

  This rule lets `kubectl debug` add a container to a Pod only with your own debugging images, or with BusyBox.

  ```yaml
  rules:
    debugging:
      policy: debug-containers
      params: {images: [example.com/debug/, "busybox:"]}
  ```

  This is the message for any other image:

  ```text
  debugging: ephemeral container "shell" image "ubuntu:24.04" is not allowed; use one under example.com/debug/ or busybox:
  ```

  ## Details

  - Each entry of `images` is a prefix, which is read as in [allowed-images](allowed-images.md#prefixes). So `example.com/debug` allows
    `example.com/debug/shell` but not `example.com/debug-other`, and `busybox:` allows any tag of `docker.io/library/busybox`.
  - A prefix may also name one version, as `busybox:1.37` does. One that ends in `@` allows any digest.
  - An ephemeral container cannot be removed, so only the ones that a request adds are judged. Gatekeeper's audit judges all that a Pod has.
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
    direction: {more: loosens, as: images}
    description: The allowed prefixes, without wildcards. An empty list refuses every ephemeral container.

variables:
  - name: prefixes
    expression: fullPrefixes(params.images)

  - name: debuggers
    expression: listAt(variables.podSpec, 'ephemeralContainers')

validations:
  - id: image
    description: Each added ephemeral container's image is under one of `images`.
    forEach: {c: "variables.debuggers.filter(c, !(c in variables.old_debuggers))"}
    container: c.name
    expression: isUnder(fullImage(c.image).lowerAscii(), variables.prefixes)
    field: "['$container', 'image']"
    message: the ephemeral container's image is not allowed
    messageExpression: |-
      'ephemeral container "' + c.name + '" image "' + c.image + '" is not allowed; '
        + (size(params.images) == 0 ? 'this namespace allows none' : 'use one under ' + params.images.join(' or '))
