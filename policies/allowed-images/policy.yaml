description: Allows only images from the listed registries, and with the listed kind of tag.

documentation: |
  ## Example

  This rule admits only images from two places, and never the tag `latest`.

  ```yaml
  rules:
    images:
      policy: allowed-images
      params: {registries: [example.com/games, docker.io/library/nginx], tags: no-latest}
  ```

  This is the message for an image from elsewhere:

  ```text
  images: container "game" image "busybox:1" is docker.io/library/busybox; use one under example.com/games, docker.io/library/nginx
  ```

  ## Prefixes

  Each entry of `registries` is a prefix of an image's name. The rule reads images and prefixes as a container runtime does. So `nginx`
  is `docker.io/library/nginx`, `index.docker.io` is `docker.io`, and capitals in a registry's name make no difference. A prefix never
  matches just part of a name.

  | Prefix | Allows | Does not allow |
  | --- | --- | --- |
  | `example.com` | `example.com/games/server` | `example.com.example.net/server`, `example.com:5000/server` |
  | `example.com/games` | `example.com/games:1`, `example.com/games/server` | `example.com/games-old` |
  | `example.com/games/` | `example.com/games/server` | `example.com/games:1` |
  | `example.com/games:` | `example.com/games:1` | `example.com/games/server` |
  | `redis` | `redis:7`, `docker.io/library/redis:7` | `redis/redis-stack` |
  | `docker.io/redis` | `redis:7`, `redis/redis-stack` | `redis-old` |

  ## Details

  - The rule judges the images of app containers, init containers, ephemeral containers and image volumes.
  - An image with neither a tag nor a digest has the tag `latest`. If an image has a digest, its tag is ignored.
  - An image that a container runtime cannot read is refused.
  - A Pod that is older than the rule keeps the images that it has. Only a new image is judged.

kinds: workloads

parameters:
  registries:
    type: array
    minItems: 1
    items:
      type: string
      pattern: '^(([A-Za-z0-9][-A-Za-z0-9]*(\.[-A-Za-z0-9]+)*|\[[0-9A-Fa-f:]+\])(:[0-9]+)?|[a-z0-9][-._a-z0-9]*)(/[a-z0-9][-._a-z0-9]*)*[/:]?$'
      hint: "write a registry's host and any path, without a tag or a *, as in example.com/games or docker.io/library/nginx"
    direction: {more: loosens, empty: any, as: images}
    description: The allowed prefixes. If it is left out, images may come from anywhere.
  tags:
    type: string
    enum: [any, no-latest, digest]
    default: any
    "off": any
    direction: {more: tightens}
    description: "`no-latest` refuses the tag `latest`, and `digest` refuses any image without a digest."

judges: variables.podSpec

variables:
  - name: prefixes
    expression: fullPrefixes(params.registries)

  - name: stated
    description: For each list of the Pod that can hold images, those that the request adds. A template may leave one out.
    expression: |-
      ['containers', 'initContainers', 'ephemeralContainers', 'volumes'].map(key,
        joined(listAt(variables.podSpec, key).filter(entry, entry.?image.orValue(null) != null && !isKept(key, entry)),
          patchesOf(key).filter(entry, entry.?image.orValue(null) != null)).map(entry,
          {'owner': key == 'volumes' ? 'volume' : 'container', 'name': nameOf(entry),
           'written': string(key == 'volumes' ? entry.image.?reference.orValue('') : entry.image)})
          .filter(image, image.written != ''))

  - name: images
    description: The same, each with its full reference, which is '' if it is not valid.
    expression: |-
      variables.stated.map(images, images.map(image,
        {'owner': image.owner, 'name': image.name, 'written': image.written, 'full': fullImage(image.written)}))

functions:
  - name: patchesOf
    description: What a custom kind's patches state for one of those lists.
    params: [key]
    expression: "size(variables.podPatches) == 0 ? [] : key == 'containers' ? variables.patchContainers : key == 'volumes' ? variables.patchVolumes : []"

  - name: isKept
    description: Whether a container or volume had its image already, and the update replaces no Pod.
    params: [key, entry]
    expression: |-
      variables.keepsPods && listAt(variables.old_podSpec, key).exists(old, old.?name == entry.?name && old.?image == entry.?image)

  - name: about
    params: [image]
    expression: image.owner + ' "' + image.name + '" image "' + image.written + '" '

validations:
  - id: registry
    description: Each image is under one of `registries`.
    when: registries
    forEach: {images: variables.images, image: images}
    container: &container "image.owner == 'container' ? image.name : ''"
    expression: isUnder(image.full.lowerAscii(), variables.prefixes)
    field: &field "image.owner == 'container' ? ['$container', 'image'] : ['$pod', 'spec', 'volumes', image.name, 'image', 'reference']"
    message: an image's registry is not allowed
    messageExpression: |-
      about(image) + (image.full == '' ? 'is not a valid reference' : 'is ' + repositoryOf(image.full))
        + '; use one under ' + params.registries.join(', ')

  - id: tag
    description: Each image has a digest or, with `no-latest`, any tag but `latest`.
    when: tags
    forEach: {images: variables.images, image: images}
    container: *container
    expression: |-
      image.full.contains('@') || params.tags == 'no-latest' && image.full.matches(':[^/]*$') && !image.full.endsWith(':latest')
    field: *field
    message: an image's tag is not allowed
    messageExpression: |-
      about(image) + (image.full == '' ? 'is not a valid reference; write REGISTRY/NAME:TAG'
        : params.tags == 'digest' ? 'has no digest; add one, as in @sha256:...'
        : 'has the tag latest; name a version')
