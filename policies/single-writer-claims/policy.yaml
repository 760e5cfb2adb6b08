description: Requires that claims are `ReadWriteOncePod`, so that two Pods on one node cannot write to the same volume.

documentation: |
  ## Example

  This rule applies to the PersistentVolumeClaims of `team-a`.

  ```yaml
  rules:
    saves:
      policy: single-writer-claims
      match: {namespaces: [team-a]}
  ```

  This is the message for a claim with the usual `ReadWriteOnce`, which lets several Pods on one node write:

  ```text
  saves: claim accessModes is [ReadWriteOnce]; set it to [ReadWriteOncePod]
  ```

  ## Details

  - The rule judges PersistentVolumeClaims, a StatefulSet's `volumeClaimTemplates`, and the claim template of an `ephemeral` volume.
  - A claim that is older than the rule can still be bound, resized and deleted. An older StatefulSet can restart, since its
    Pods keep their claims, but it cannot get more replicas.
  - Kubernetes supports `ReadWriteOncePod` only for volumes that have a CSI driver.

kinds: workloads
matchConstraints:
  resourceRules:
    - apiGroups: [""]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [persistentvolumeclaims]
features:
  - name: readWriteOncePod

variables:
  - name: ownClaims
    description: The object itself, if it is a claim.
    expression: "variables.kind == '/PersistentVolumeClaim' ? [summary('claim', '', object)] : []"

  - name: claimTemplates
    expression: |-
      variables.kind != 'apps/StatefulSet' ? []
        : listAt(object.spec, 'volumeClaimTemplates').map(t, summary('claim template', t.?metadata.?name.orValue(''), t))

  - name: ephemeralVolumes
    expression: |-
      listAt(variables.podSpec, 'volumes').filter(v, v.?ephemeral.?volumeClaimTemplate.hasValue())
        .map(v, summary('ephemeral volume', v.name, v.ephemeral.volumeClaimTemplate))

  - name: claims
    expression: variables.ownClaims + variables.claimTemplates + variables.ephemeralVolumes

  - name: reusesClaims
    description: Whether this is an update after which a StatefulSet's Pods only use the claims that they have.
    expression: variables.wasInScope && !variables.wantsMore

functions:
  - name: summary
    params: [place, name, claim]
    expression: "{'place': string(place), 'name': string(name), 'modes': claim.?spec.?accessModes.orValue([]).join(', ')}"

# An old template that cannot be read must not keep its workload from stopping.
judges: "[variables.podSpec, dyn(variables.ownClaims), dyn(variables.claimTemplates)]"

validations:
  - id: access-modes
    description: "`accessModes` is `[ReadWriteOncePod]`."
    forEach: {claim: variables.claims}
    expression: claim.modes == 'ReadWriteOncePod' || variables.reusesClaims && claim in variables.old_claimTemplates
    judges: variables.claims
    field: |-
      claim.place == 'claim' ? ['spec', 'accessModes']
        : claim.place == 'claim template' ? ['spec', 'volumeClaimTemplates', claim.name, 'spec', 'accessModes']
        : ['$pod', 'spec', 'volumes', claim.name, 'ephemeral', 'volumeClaimTemplate', 'spec', 'accessModes']
    message: accessModes must be [ReadWriteOncePod]
    messageExpression: |-
      claim.place + (claim.place == 'claim' ? '' : ' "' + claim.name + '"')
        + ' accessModes is [' + claim.modes + ']; set it to [ReadWriteOncePod]'
