description: Images come from the house registry, and in the namespace "stocked" Pods do not run as root.
kinds: workloads
validations:
  - id: registry
    expression: variables.containers.all(c, c.image.startsWith('house.example.com/'))
    judges: variables.containers
    message: take each image from house.example.com
  - id: non-root
    expression: request.namespace != 'stocked' || variables.podSpec.?securityContext.?runAsNonRoot.orValue(false) == true
    judges: variables.podSpec
    message: set runAsNonRoot
