description: Refuses, when it is applied, a workload that can never fit its tenant's hard quota.

documentation: |
  ## Example

  A ResourceQuota refuses Pods, and not the Deployment that makes them. So a Deployment that is too large is stored, and its Pods
  are refused later, where nobody looks. With this rule, the Deployment is refused when someone applies it.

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

  This is the message for ten replicas that request 2 CPUs each:

  ```text
  budget: 10 replicas need 20 of requests.cpu, which exceeds the quota of 12
  ```

  ## What a workload counts as

  The rule never refuses a workload that could fit. So where it cannot be certain what a workload needs, it counts the least.

  | What | How it is counted |
  | --- | --- |
  | A Job or a CronJob | It counts as one Pod, since a Job that the quota slows down still completes. While it is suspended, it counts as none. |
  | A DaemonSet | It counts as one Pod. |
  | A missing request or limit | It counts as the namespace's `containerDefaults`, if those are [certain to apply](../values.md#defaults-that-rules-count-on), and otherwise as nothing. |
  | A claim template with no storage class | It does not count towards the quota of any one storage class. |
  | A request to `/scale` | Only its number of Pods counts, because it has no Pod template. It has no labels either, so a rule with `match.labels` skips it. |
  | The other workloads in the namespace | They do not count. The ResourceQuota enforces the total, and `lockstep explain` shows how much of it is left. |

  ## Details

  - The rule applies only in namespaces that are in a tier. With no `match`, it applies in all of those.
  - A quota on CPU or memory makes Kubernetes refuse every Pod that lacks that value. The rule refuses the Pod template first.
  - The rule judges what people write. It admits a ReplicaSet or a Job that a controller owns, and a request to `/scale` by Kubernetes'
    own autoscaler. The ResourceQuota then gives them as many Pods as fit. If you run another autoscaler, list its user under `exempt.users`.
  - If you cut a quota, a workload that no longer fits can scale down. It cannot restart until it fits, since its new Pods would be refused.
  - Sums are exact up to 70T of a resource. A workload that needs more than 9P is refused with an evaluation error.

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

  - name: needs
    description: For each of `computeQuotas`, what each container needs, in thousandths. It is 0 where there is no value.
    expression: variables.computeQuotas.map(quota, amounts(quota.side, quota.resource))

  - name: peaks
    description: For each of `computeQuotas`, the most that a Pod's containers need at once.
    expression: variables.needs.map(each, peak(each))

  - name: demands
    description: For each of `computeQuotas`, one Pod's demand. Pod-level values and overhead count too.
    expression: |-
      !has(variables.podSpec.resources) && !has(variables.podSpec.overhead) ? variables.peaks
        : variables.computeQuotas.map(quota, podDemand(quota.side, quota.resource, entryFor(quota, variables.peaks)))

  - name: addsClaims
    description: Whether the request makes a StatefulSet ask for more. A restart makes no new claim.
    expression: |-
      request.kind.kind == 'StatefulSet' && request.kind.group == 'apps'
        && (!variables.wasInScope || variables.wantsMore || object.spec.?volumeClaimTemplates != oldObject.spec.?volumeClaimTemplates)

  - name: required
    description: The quotas for which Kubernetes wants a value from each container, if a container may lack one and the Pod has no resources of its own.
    expression: |-
      variables.isPod || variables.keepsPods || !variables.needs.exists(each, 0 in each) || !variables.isFinal
        || variables.podSpec.?resources.?requests.or(variables.podSpec.?resources.?limits).hasValue()
        ? [] : variables.computeQuotas.filter(quota, quota.resource in ['cpu', 'memory'])

functions:
  - name: entryFor
    description: A quota's entry in a list that has one for each of `computeQuotas`.
    params: [quota, entries]
    expression: entries[variables.computeQuotas.indexOf(quota)]

  - name: demandOn
    description: What all the Pods take of a quota, in thousandths.
    params: [quota]
    expression: variables.pods * entryFor(quota, variables.demands)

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
        spec.?suspend.orValue(false) == true || spec.?parallelism.orValue(1) == 0 || spec.?completions.orValue(1) == 0)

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
    expression: "!exceeds(demandOn(quota), hardQuota(quota.key))"
    field: "variables.pods > 1 ? ['spec', 'replicas'] : ['$pod', 'spec', 'containers']"
    message: the workload can never fit the quota
    messageExpression: neverFits(variables.pods, quota.key, demandOn(quota), hardQuota(quota.key))

  - id: claims
    description: A StatefulSet's claims fit the quota, in number and size, also for each storage class.
    forEach:
      key: |-
        !variables.addsClaims ? []
          : quotaKeysLike('^(count/|.+[.]storageclass[.]storage[.]k8s[.]io/)?(persistentvolumeclaims|requests[.]storage)$')
    let: {hard: string(hardQuota(key)), demand: variables.replicas * claimDemand(key)}
    expression: "!exceeds(demand, hard)"
    field: "['spec', 'volumeClaimTemplates']"
    message: the claims can never fit the quota
    messageExpression: neverFits(variables.replicas, key, demand, hard)

  - id: required-values
    description: Each container of a template has the CPU and memory values that the quota requires of every Pod.
    when: templates
    forEach: {quota: variables.required, c: variables.containersInOrder}
    container: nameOf(c)
    expression: finalValue(c, quota.side, quota.resource).hasValue()
    field: "['$container', 'resources', quota.side, quota.resource]"
    message: a container lacks a value that the quota requires
    messageExpression: |-
      'container "' + nameOf(c) + '" has no ' + quota.key + ', which the quota requires; set it' + variables.templateHint
