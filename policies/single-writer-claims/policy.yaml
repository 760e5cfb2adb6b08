description: Makes claims `ReadWriteOncePod`, so that two Pods on one node cannot write to the same volume.

documentation: |
  ## Example

  ```yaml
  rules:
    saves:
      policy: single-writer-claims
      match: {namespaces: [team-a]}
  ```

  ## Details

  - It judges claims, a StatefulSet's `volumeClaimTemplates`, and the claim template of an `ephemeral` volume.
  - An old claim can still be bound, resized and deleted. An old StatefulSet can restart, since its Pods keep
    their claims, but cannot get more replicas.
  - `ReadWriteOncePod` needs a CSI driver.

kinds: workloads
matchConstraints:
  resourceRules:
    - apiGroups: [""]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [persistentvolumeclaims]
features:
  - name: readWriteOncePod

refuseRestarts: true
judges: "[variables.podSpec, valueAt(object, ['spec', 'accessModes']), valueAt(object, ['spec', 'volumeClaimTemplates'])]"

variables:
  - name: isClaim
    expression: variables.kind == '/PersistentVolumeClaim'

  - name: claims
    description: What to call each claim or template, and its access modes.
    expression: |-
      (variables.isClaim ? [['claim', modesOf(object)]] : [])
        + listAt(variables.kind == 'apps/StatefulSet' ? object.?spec.orValue(dyn(null)) : dyn(null), 'volumeClaimTemplates')
            .map(claim, ['claim template "' + text(claim.?metadata.?name.orValue(dyn(null))) + '"', modesOf(claim)])
        + listAt(variables.podSpec, 'volumes').map(volume,
            ['ephemeral volume "' + nameOf(volume) + '"', modesOf(volume.?ephemeral.?volumeClaimTemplate.orValue(dyn(null)))])

  - name: shared
    description: The claims that could have several writers. A template may leave its modes out, and a claim may not.
    expression: variables.claims.filter(claim, claim[1] != 'ReadWriteOncePod' && (claim[1] != '' || variables.isClaim))

  - name: makesNoClaim
    description: Whether this is an update of a StatefulSet after which its Pods only use the claims that they have.
    expression: |-
      variables.shared.all(claim, claim[0].startsWith('claim template'))
        && variables.wasInScope && variables.shared == variables.old_shared && !variables.grows

functions:
  - name: modesOf
    params: [claim]
    expression: listAt(claim.?spec.orValue(dyn(null)), 'accessModes').map(mode, text(mode)).join(', ')

validations:
  - id: access-modes
    description: "`accessModes` is `[ReadWriteOncePod]`."
    forEach: {claim: variables.shared}
    expression: variables.makesNoClaim
    field: |-
      variables.isClaim ? ['spec', 'accessModes']
        : claim[0].startsWith('claim') ? ['spec', 'volumeClaimTemplates', claim[0].split('"')[1], 'spec', 'accessModes']
        : ['$pod', 'spec', 'volumes', claim[0].split('"')[1], 'ephemeral', 'volumeClaimTemplate', 'spec', 'accessModes']
    judges: variables.shared
    message: accessModes must be [ReadWriteOncePod]
    messageExpression: |-
      claim[0] + ' accessModes is [' + claim[1] + ']; set it to [ReadWriteOncePod]'
