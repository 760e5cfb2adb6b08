description: Allows only the listed Service types and external addresses.

documentation: |
  ## Example

  ```yaml
  rules:
    exposure:
      policy: service-exposure
      params: {types: [ClusterIP, LoadBalancer], externalIPs: [192.0.2.10]}
  ```

  ## Details

  - A Service with an external IP takes that address's traffic from every other Pod of the cluster, so none is allowed by default.
  - An address is compared as it is written. A `LoadBalancer` opens node ports too, unless it says otherwise.
  - An old violator keeps its type and its addresses, and can lose them one by one.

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
    description: The allowed types. A Service with none is `ClusterIP`.
  externalIPs:
    type: array
    items:
      type: string
      pattern: '^((25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])(\.(25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])){3}|[0-9a-f]*:[0-9a-f.:]*:[0-9a-f.]*)$'
      hint: write one address, not a range, and IPv6 in lower case
    description: The addresses that `externalIPs` may hold.

variables:
  - name: type
    expression: text(object.?spec.?type.orValue(dyn(null)))

  - name: addresses
    expression: listAt(object.?spec.orValue(dyn(null)), 'externalIPs')

validations:
  - id: type
    description: The type is in `types`.
    expression: "(variables.type == '' ? 'ClusterIP' : variables.type) in params.types"
    judges: variables.type
    field: "['spec', 'type']"
    message: the Service's type is not allowed
    messageExpression: |-
      'type ' + (variables.type == '' ? 'ClusterIP' : variables.type) + ' is not allowed; '
        + (size(params.types) == 0 ? 'this namespace allows no Service' : 'use ' + params.types.join(' or '))

  - id: external-ips
    description: Each new external IP is in `externalIPs`.
    forEach: {address: variables.addresses}
    expression: address in params.externalIPs || variables.wasInScope && address in variables.old_addresses
    field: "['spec', 'externalIPs', text(address)]"
    message: an external IP is not allowed
    messageExpression: |-
      'externalIP ' + text(address) + ' is not allowed; ' + (size(params.externalIPs) == 0 ? 'remove it' : 'use only ' + params.externalIPs.join(', '))
