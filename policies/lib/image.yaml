# Image references, and the prefixes that allow them.
# Mirrors ParseDockerRef in github.com/distribution/reference, v0.6, with which container runtimes read a reference.
functions:
  - name: fullImage
    description: An image's reference as a runtime completes it, such as `docker.io/library/nginx:1`, or '' if it is not valid.
    params: [written]
    expression: "ifValid(written, withRegistry(written))"

  - name: repositoryOf
    description: A full reference without its tag and digest.
    params: [full]
    expression: full.find('^[^/]*/[^:@]*')

  # A prefix may name an image or a folder of images, so it is read as both. One word alone, such as `alpine`, is only an
  # image: the Docker Hub account of that name may be a stranger's.
  - name: fullPrefixes
    description: A list of image prefixes, as allowed-images reads them, in the form that `isUnder` takes.
    params: [prefixes]
    expression: |-
      (prefixes + prefixes.filter(prefix, prefix.matches('[/.:]|^localhost$')).map(prefix, prefix + '/'))
        .map(prefix, withRegistry(prefix).lowerAscii())

  - name: isUnder
    description: Whether a full image reference, in lower case, is under one of the prefixes. Get those from `fullPrefixes`.
    params: [full, prefixes]
    expression: |-
      prefixes.exists(prefix, prefix.matches('[/:@]$') ? (full + ':').startsWith(prefix)
        : prefix in [repositoryOf(full), string(full), full + ':latest'])

  # A first part is a registry if it is localhost, or has a dot, a port or a capital.
  - name: withRegistry
    private: true
    description: A name with its registry in front. On Docker Hub, a name of one part is under `library`.
    params: [name]
    expression: |-
      name.matches('^((index[.])?docker[.]io/)?[^/]+$') ? 'docker.io/library/' + name.find('[^/]+$')
        : name.startsWith('index.docker.io/') ? name.substring(size('index.'))
        : name.matches('^(localhost|[^/]*[.:A-Z][^/]*)/') ? string(name)
        : 'docker.io/' + name

  # The patterns check, in order: the registry, where a first part with a `_` counts as path; the path and the tag; the
  # digest; and the path's length. The last refuses 64 hexadecimal digits alone, which are an image's ID on some node.
  - name: ifValid
    private: true
    description: The full reference if a runtime can read it, and otherwise ''.
    params: [written, full]
    expression: |-
      full.matches(r'^(([^\W_]+((-+|[.])[^\W_]+)*|\[[\da-fA-F:]+])(:\d+)?/|[^/]*_)')
        && ('/' + full).matches(r'^(/[^/_]+)?(/[a-z\d]+(([._]|__|-+)[a-z\d]+)*)+(:\w[-.\w]{0,127})?(@|$)')
        && full.matches(r'^[^@]*(@sha(256:[a-f\d]{64}|384:[a-f\d]{96}|512:[a-f\d]{128}))?$')
        && full.matches('^([^/_]*/)?[^:@]{1,255}([:@][^/]*)?$')
        && !written.matches(r'^[a-f\d]{64}$') ? string(full) : ''
