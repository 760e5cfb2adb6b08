description: Refuses, when it is applied, a workload that can never fit its tenant's hard quota.

documentation: |
  ## Example

  ```yaml
  tiers:
    standard:
      quota: {requests.cpu: "12", pods: 24}
  tenants:
    team-a: {tier: standard}
  rules:
    budget:
      policy: tenant-quota
  ```

  ```
  budget: 10 replicas need 20 of requests.cpu, which exceeds the quota of 12
  ```

  Without this rule the Deployment would be stored, and its Pods refused later, where nobody looks.

  ## Details

  The rule never refuses what could fit, so where the demand is not certain it counts the least:

  | What | Counts as |
  | --- | --- |
  | A Job or a CronJob | One Pod, since a Job that the quota slows down still completes. None while it is suspended. |
  | A DaemonSet | One Pod. |
  | A missing request or limit | The `containerDefaults` of the namespace, where they are [certain to apply](../values.md). Otherwise nothing. |
  | A claim template with no storage class | Nothing, in a quota for one class. |
  | A request to `/scale` | Its Pod count alone, because it has no template. It has no labels either, so a rule with `labels` skips it. |
  | Other workloads in the namespace | Nothing. The ResourceQuota stays the authority on totals, and `lockstep explain` reads it. |

  - A quota on CPU or memory makes Kubernetes refuse every Pod that lacks that value. The rule refuses the template first.
  - It judges what people write. A ReplicaSet or a Job that a controller owns passes, and so does a `/scale` by Kubernetes'
    own autoscaler. The ResourceQuota then gives them as many Pods as fit. Exempt the user of any other autoscaler.
  - A workload whose quota was cut can scale down. It cannot restart until it fits, since its new Pods would be refused.
  - The rule applies to tenants only. With no `match`, it applies to all of them.
  - Sums are exact up to 70T of a resource, and a demand of more than 9P is refused as an evaluation error.

kinds: scalableWorkloads
podOperations: [CREATE]
matchConstraints:
  resourceRules:
    - apiGroups: [""]
      apiVersions: ["*"]
      operations: [UPDATE]
      resources: [pods/resize]

parameters:
  templates:
    type: boolean
    default: true
    formerDefault: false
    direction: {more: tightens}
    description: Whether a Pod template must have each value that the quota requires of every Pod. Set it to false if your own LimitRange or webhook adds them.

# A new default adds to a Pod's demand, but also supplies a value that the quota requires.
directions:
  quota: {more: loosens, key: tightens}
  containerDefaults: {more: tightens, key: both}

variables:
  - name: asksForNothing
    description: Whether the request adds no Pod and resizes none, is a step of Kubernetes' own autoscaler, or is for a Job that wants no Pod.
    expression: addsNoPod() || isAutoscaled() || isIdleJob()

  - name: pods
    description: How many Pods must fit at once. It is 0 for a request that is not judged.
    expression: "variables.isDerived || variables.asksForNothing ? 0 : variables.replicas"

  - name: computeQuotas
    description: The quota for each compute resource. Its side is `requests` or `limits`.
    expression: |-
      (quotaKeysLike('^((requests[.])?(cpu|memory|ephemeral-storage|hugepages-.+)|requests[.].+/.+)$') + quotaKeysLike('^limits[.]')).map(key,
        {'key': key, 'hard': string(hardQuota(key)), 'side': key.startsWith('limits.') ? 'limits' : 'requests', 'resource': key.substring(key.indexOf('.') + 1)})

  - name: peaks
    description: For each of those, the most that a Pod's containers need at once, in thousandths.
    expression: variables.computeQuotas.map(quota, peak(amounts(quota.side, quota.resource)))

  - name: demands
    description: For each of those, one Pod's demand. Pod-level values and overhead count too.
    expression: |-
      !has(variables.podSpec.resources) && !has(variables.podSpec.overhead) ? variables.peaks
        : variables.computeQuotas.map(quota, podDemand(quota.side, quota.resource, variables.peaks[variables.computeQuotas.indexOf(quota)]))

  - name: claimKeys
    description: The quota's keys for claims, if the request makes a StatefulSet ask for more. A restart makes no new claim.
    expression: |-
      request.kind.kind != 'StatefulSet' || request.kind.group != 'apps'
        || variables.wasInScope && !variables.wantsMore && object.spec.?volumeClaimTemplates == oldObject.spec.?volumeClaimTemplates ? []
        : quotaKeysLike('^(count/|.+[.]storageclass[.]storage[.]k8s[.]io/)?(persistentvolumeclaims|requests[.]storage)$')

  - name: required
    description: The quotas for which Kubernetes wants a value from each container, unless the Pod has resources of its own.
    expression: |-
      variables.isPod || variables.keepsPods || !variables.isFinal
        || variables.podSpec.?resources.?requests.or(variables.podSpec.?resources.?limits).hasValue()
        ? [] : variables.computeQuotas.filter(quota, quota.resource in ['cpu', 'memory'])

functions:
  - name: addsNoPod
    description: Whether an update starts no Pod and resizes none.
    params: []
    expression: "variables.keepsPods && (variables.isPod ? request.?subResource.orValue('') == '' : !variables.wantsMore)"

  - name: isAutoscaled
    description: Whether this is a step of Kubernetes' own autoscaler.
    params: []
    expression: |-
      request.?subResource.orValue('') == 'scale'
        && request.userInfo.?username.orValue('').matches('^system:(kube-controller-manager$|serviceaccount:kube-system:)')

  - name: isIdleJob
    description: Whether a Job or a CronJob wants no Pod. Any other needs one, since a Job that the quota slows down still completes.
    params: []
    expression: |-
      request.kind.group == 'batch' && [object.?spec, object.?spec.?jobTemplate.?spec].exists(spec,
        spec.?suspend.orValue(false) || spec.?parallelism.orValue(1) == 0 || spec.?completions.orValue(1) == 0)

  - name: countsFor
    description: Whether a key counts a claim. The old annotation names its storage class before the field does, as in Kubernetes.
    params: [key, claim]
    expression: |-
      !(key in quotaKeysLike('[.]storageclass[.]')) || key.startsWith(claim.?metadata.?annotations[?'volume.beta.kubernetes.io/storage-class']
        .or(claim.?spec.?storageClassName).orValue('') + '.storageclass.')

  - name: claimDemand
    description: What one Pod's claims take of a quota, in thousandths.
    params: [key]
    expression: |-
      listAt(object.spec, 'volumeClaimTemplates').map(claim, countsFor(key, claim),
        key.endsWith('claims') ? 1000 : demandOf(claim.?spec.?resources.?requests.?storage)).sum()

  - name: neverFits
    params: [pods, key, demand, hard]
    expression: |-
      (pods == 1 ? '1 Pod needs ' : string(pods) + ' replicas need ')
        + formatAmount(demand, hard) + ' of ' + string(key) + ', which exceeds the quota of ' + string(hard)

validations:
  - id: pods
    description: The replicas fit `pods` and `count/pods`. This is also judged on `/scale`.
    forEach: {key: "quotaKeysLike('^(count/)?pods$')"}
    expression: "!quantity(string(variables.pods)).isGreaterThan(quantity(hardQuota(key)))"
    field: "['spec', 'replicas']"
    message: the replicas exceed the quota of Pods
    messageExpression: |-
      (variables.pods == 1 ? '1 Pod exceeds' : string(variables.pods) + ' replicas exceed') + ' the ' + key + ' quota of ' + hardQuota(key)

  - id: compute
    description: The replicas times the Pod's effective request, and its limit, fit the quota.
    forEach: {quota: "variables.pods == 0 || variables.podSpec == null ? [] : variables.computeQuotas"}
    let: {demand: "variables.pods * variables.demands[variables.computeQuotas.indexOf(quota)]"}
    expression: "!exceeds(demand, quota.hard)"
    field: "variables.pods > 1 ? ['spec', 'replicas'] : ['$pod', 'spec', 'containers']"
    message: the workload can never fit the quota
    messageExpression: neverFits(variables.pods, quota.key, demand, quota.hard)

  - id: claims
    description: A StatefulSet's claims fit the quota, in number and size, also for each storage class.
    forEach: {key: variables.claimKeys}
    let: {hard: string(hardQuota(key)), demand: variables.replicas * claimDemand(key)}
    expression: "!exceeds(demand, hard)"
    field: "['spec', 'volumeClaimTemplates']"
    message: the claims can never fit the quota
    messageExpression: neverFits(variables.replicas, key, demand, hard)

  - id: required-values
    description: Each container of a template has the CPU and memory values that the quota requires of every Pod.
    when: templates
    forEach: {quota: variables.required, c: variables.containers}
    container: nameOf(c)
    expression: finalValue(c, quota.side, quota.resource).hasValue()
    field: "['$container', 'resources', quota.side, quota.resource]"
    message: a container lacks a value that the quota requires
    messageExpression: |-
      'container "' + nameOf(c) + '" has no ' + quota.key + ', which the quota requires; set it' + variables.templateHint
