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
  - name: stated
    description: Each container and image volume, as its kind, name and image.
    expression: |-
      variables.allContainers.map(c, [dyn('container'), c.?name.orValue(dyn('')), c.?image.orValue(dyn(null))])
        + listAt(variables.podSpec, 'volumes').map(v, [dyn('volume'), v.?name.orValue(dyn('')), v.?image.?reference.orValue(dyn(null))])

  - name: images
    description: The same for those that are new, each with the reference as a runtime completes it, or '' if it is none. A template may leave an image out.
    expression: |-
      variables.stated.filter(s, s[2] != null && !(variables.keepsPods && s in variables.old_stated))
        .map(s, s.map(v, string(v)) + [ifValid(string(s[2]), inLibrary(withHost(string(s[2]))))])

functions:
  - name: withHost
    description: Mirrors splitDockerDomain in github.com/distribution/reference, v0.6.
    params: [image]
    expression: |-
      image.startsWith('index.docker.io/') ? image.substring(6) : image.matches('^(localhost|[^/]*[.:A-Z][^/]*)/') ? string(image) : 'docker.io/' + image

  - name: inLibrary
    params: [image]
    expression: "image.matches('^docker[.]io/[^/]*$') ? 'docker.io/library/' + image.substring(10) : string(image)"

  - name: repository
    description: A complete reference without its tag and digest.
    params: [reference]
    expression: reference.find('^[^/]*/[^:@]*')

  - name: ifValid
    description: The grammar of a complete reference. 64 hexadecimal digits alone are an image's ID on some node.
    params: [written, reference]
    expression: |-
      reference.matches(r'^(?i:[a-z\d]+(-+[a-z\d]+|\.[a-z\d]+)*|\[[a-f\d:]+\])(:\d+)?(/[a-z\d]+(([._]|__|-+)[a-z\d]+)*)+(:\w[-.\w]{0,127})?(@|$)')
        && reference.matches(r'^[ -?A-~]*(@sha(256:[a-f\d]{64}|384:[a-f\d]{96}|512:[a-f\d]{128}))?$')
        && !written.matches('^[a-f0-9]{64}$') && size(reference.find('/[^:@]*')) <= 256 ? string(reference) : ''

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
