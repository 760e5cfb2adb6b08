description: Allows only the listed Service types and external addresses.

documentation: |
  ## Example

  This rule allows two types of Service, and one address of each sort.

  ```yaml
  rules:
    exposure:
      policy: service-exposure
      params: {types: [ClusterIP, LoadBalancer], externalIPs: [192.0.2.10], loadBalancerIPs: [192.0.2.20]}
  ```

  This is the message for another type:

  ```text
  exposure: type NodePort is not allowed; use ClusterIP or LoadBalancer
  ```

  ## Details

  - A Service with an external IP receives what any Pod of the cluster sends to that address. One with a `loadBalancerIP` can take an
    address that is reserved for someone else. So the rule allows neither by default.
  - Addresses are compared as they are written. An address that a load balancer reads from an annotation is not judged.
  - A `LoadBalancer` opens node ports too, unless it sets `allocateLoadBalancerNodePorts: false`.
  - A Service that is older than the rule keeps its type and its addresses, and can drop the addresses one by one.

matchConstraints:
  resourceRules:
    - apiGroups: [""]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [services]

parameters:
  types:
    type: array
    items: {type: string, enum: [ClusterIP, NodePort, LoadBalancer, ExternalName]}
    required: true
    direction: {more: loosens}
    description: The allowed types. A Service with none is `ClusterIP`.
  externalIPs:
    type: array
    items:
      type: string
      pattern: '^((25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])(\.(25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])){3}|[0-9a-f]*:[0-9a-f.:]*:[0-9a-f.]*)$'
      hint: write one address, not a range, and IPv6 in lower case
    direction: {more: loosens}
    description: The addresses that `externalIPs` may hold.
  loadBalancerIPs:
    type: array
    items:
      type: string
      pattern: '^((25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])(\.(25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])){3}|[0-9a-f]*:[0-9a-f.:]*:[0-9a-f.]*|\*)$'
      hint: write one address, not a range, and IPv6 in lower case; or "*" for any address
    formerDefault: ["*"]
    direction: {more: loosens, wildcard: "*"}
    description: The addresses that `loadBalancerIP` may be. `"*"` allows any.

variables:
  - name: type
    expression: object.?spec.?type.orValue('ClusterIP')

  - name: externalIPs
    expression: listAt(object.?spec.orValue({}), 'externalIPs')

  - name: loadBalancerIP
    expression: text(object.?spec.?loadBalancerIP.orValue(''))

  - name: keepsLoadBalancerIP
    description: Whether an update takes no new address. Only a LoadBalancer holds the address that it names.
    expression: |-
      variables.wasInScope && variables.loadBalancerIP == variables.old_loadBalancerIP
        && (variables.old_type == 'LoadBalancer' || variables.type != 'LoadBalancer')

validations:
  - id: type
    description: The type is in `types`.
    expression: variables.type in params.types
    field: "['spec', 'type']"
    message: the Service's type is not allowed
    messageExpression: |-
      'type ' + variables.type + ' is not allowed; '
        + (size(params.types) == 0 ? 'this namespace allows no Service' : 'use ' + params.types.join(' or '))

  - id: external-ips
    description: Each new external IP is in `externalIPs`.
    forEach: {address: variables.externalIPs}
    expression: address in params.externalIPs || variables.wasInScope && address in variables.old_externalIPs
    field: "['spec', 'externalIPs', string(address)]"
    message: an external IP is not allowed
    messageExpression: |-
      'externalIP ' + address + ' is not allowed; '
        + (size(params.externalIPs) == 0 ? 'remove it' : 'use only ' + params.externalIPs.join(', '))

  - id: load-balancer-ip
    description: A new `loadBalancerIP` is in `loadBalancerIPs`.
    expression: |-
      '*' in params.loadBalancerIPs || variables.loadBalancerIP == '' || variables.loadBalancerIP in params.loadBalancerIPs
        || variables.keepsLoadBalancerIP
    field: "['spec', 'loadBalancerIP']"
    message: the loadBalancerIP is not allowed
    messageExpression: |-
      'loadBalancerIP ' + variables.loadBalancerIP + ' is not allowed; '
        + (size(params.loadBalancerIPs) == 0 ? 'remove it' : 'use one of ' + params.loadBalancerIPs.join(', '))
