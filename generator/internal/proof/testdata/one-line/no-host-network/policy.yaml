description: Keeps Pods off the node's network.
kinds: workloads
validations:
  - id: host-network
    expression: variables.podSpec.?hostNetwork.orValue(false) == false
    message: hostNetwork is not allowed
