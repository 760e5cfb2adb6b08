description: Allows only images from the listed registries, and with the listed kind of tag.

documentation: |
  ## Example

  ```yaml
  rules:
    images:
      policy: allowed-images
      params: {registries: [example.com/games, docker.io/library/nginx], tags: no-latest}
  ```

  ```
  images: container "game" image "busybox:1" is docker.io/library/busybox; use one under example.com/games, docker.io/library/nginx
  ```

  ## Details

  - It judges app, init and ephemeral containers, and image volumes.
  - A reference is read as a runtime reads it: `nginx` is `docker.io/library/nginx`, `index.docker.io` is `docker.io`, and
    with neither tag nor digest the tag is `latest`. Beside a digest the tag counts for nothing. What is no reference is refused.
  - A prefix ends at a `/`: `example.com/games` allows that repository and all under it, and not `example.com/games-old`.
  - An old violator's Pod keeps the images that it has. Only a new one is judged.

kinds: workloads
matchConstraints:
  resourceRules:
    - apiGroups: [""]
      apiVersions: [v1]
      operations: [UPDATE]
      resources: [pods/ephemeralcontainers]

parameters:
  registries:
    type: array
    minItems: 1
    items:
      type: string
      pattern: '^(localhost(:[0-9]+)?|[A-Za-z0-9][-A-Za-z0-9]*((\.[-A-Za-z0-9]+)+(:[0-9]+)?|:[0-9]+)|\[[0-9A-Fa-f:]+\](:[0-9]+)?)(/[a-z0-9][-._a-z0-9]*)*/?$'
      hint: "write a registry's host and any path, without a tag or a *, as in example.com/games or docker.io/library/nginx"
    description: The allowed prefixes. Left out, any.
  tags:
    type: string
    enum: [any, no-latest, digest]
    default: any
    "off": any
    description: "`no-latest` refuses the tag `latest`, and `digest` any image without a digest."

refuseRestarts: true
judges: variables.podSpec

variables:
  - name: sources
    description: The new containers and image volumes, in four lists. A template may leave an image out.
    expression: |-
      ['containers', 'initContainers', 'ephemeralContainers', 'volumes'].map(key, listAt(variables.podSpec, key).filter(s,
        imageOf(s) != null && !(variables.keepsPods
          && listAt(variables.old_podSpec, key).exists(old, imageOf(old) == s.image && old.name == s.name))))

  - name: stated
    description: Each as its kind, its name and its image.
    expression: |-
      (variables.sources[0] + variables.sources[1] + variables.sources[2]).map(c, ['container', string(c.?name.orValue('')), string(c.image)])
        + variables.sources[3].map(v, v.image.?reference.orValue(dyn(null)) != null, ['volume', string(v.?name.orValue('')), string(v.image.reference)])

  - name: completed
    description: With the reference as a runtime completes it. Mirrors splitDockerDomain in github.com/distribution/reference, v0.6.
    expression: |-
      variables.stated.map(i, i + [i[2].matches('^((index[.])?docker[.]io/)?[^/]*$') ? 'docker.io/library/' + i[2].find('[^/]*$')
        : i[2].startsWith('index.docker.io/') ? i[2].substring(6) : i[2].matches('^(localhost|[^/]*[.:A-Z][^/]*)/') ? i[2] : 'docker.io/' + i[2]])

  - name: images
    description: |-
      The same, with '' for a reference whose host, path and tag, digest or length is wrong. A first part with a `_` is no
      host, and counts as path. 64 hexadecimal digits alone are an image's ID on some node.
    expression: |-
      variables.completed.map(i,
        i[3].matches(r'^(([^\W_]+((-+|[.])[^\W_]+)*|\[[\da-fA-F:]+])(:\d+)?/|[^/]*_)')
          && ('/' + i[3]).matches(r'^(/[^/_]+)?(/[a-z\d]+(([._]|__|-+)[a-z\d]+)*)+(:\w[-.\w]{0,127})?(@|$)')
          && i[3].matches(r'^[^@]*(@sha(256:[a-f\d]{64}|384:[a-f\d]{96}|512:[a-f\d]{128}))?$')
          && i[3].matches('^([^/_]*/)?[^:@]{1,255}([:@][^/]*)?$')
          && !i[2].matches(r'^[a-f\d]{64}$') ? i : [i[0], i[1], i[2], ''])

functions:
  - name: imageOf
    params: [source]
    expression: source.?image.orValue(dyn(null))

  - name: repository
    description: A complete reference without its tag and digest.
    params: [reference]
    expression: reference.find('^[^/]*/[^:@]*')

  - name: about
    params: [i]
    expression: |-
      i[0] + ' "' + i[1] + '" image "' + i[2] + '" '

validations:
  - id: registry
    description: Each image is under one of `registries`.
    when: registries
    forEach: {i: variables.images}
    container: &container "i[0] == 'container' ? i[1] : ''"
    expression: |-
      params.registries.exists(prefix, prefix.endsWith('/') ? i[3].startsWith(prefix) : (repository(i[3]) + '/').startsWith(prefix + '/'))
    field: &image "i[0] == 'container' ? ['$container', 'image'] : ['$pod', 'spec', 'volumes', i[1], 'image', 'reference']"
    message: an image's registry is not allowed
    messageExpression: |-
      about(i) + (i[3] == '' ? 'is not a valid reference' : 'is ' + repository(i[3])) + '; use one under ' + params.registries.join(', ')

  - id: tag
    description: Each image has a digest, or with `no-latest` any tag but `latest`.
    when: tags
    forEach: {i: variables.images}
    container: *container
    expression: i[3].contains('@') || params.tags == 'no-latest' && i[3].matches(':[^/]*$') && !i[3].endsWith(':latest')
    field: *image
    message: an image's tag is not allowed
    messageExpression: |-
      about(i) + (i[3] == '' ? 'is not a valid reference; write REGISTRY/NAME:TAG'
        : params.tags == 'digest' ? 'has no digest; add one, as in @sha256:...' : 'has the tag latest; name a version')
