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

  It never refuses what could fit, so where the demand is not certain it counts the least:

  | What | Counts as |
  | --- | --- |
  | A Job or a CronJob | One Pod, since a Job that the quota slows down still completes. None while it is suspended. |
  | A DaemonSet | One Pod. |
  | A missing request or limit | Nothing, whatever a LimitRange may fill in. |
  | A claim template with no storage class | Nothing, in a quota for one class. |
  | A request to `/scale` | Its Pod count alone: it has no template. It has no labels either, so a rule with `labels` skips it. |
  | Other workloads in the namespace | Nothing. The ResourceQuota stays the authority on totals; `lockstep explain` reads it. |

  - It judges what people write. A ReplicaSet or a Job that a controller owns passes, and so does a `/scale` by Kubernetes'
    own autoscaler: the ResourceQuota then gives them as many Pods as fit. Exempt the user of any other autoscaler.
  - A workload whose quota was cut can scale down. It cannot restart until it fits, since its new Pods would be refused.
  - The rule applies to tenants only. With no `match`, it applies to all of them.
  - A demand counts as at most 9P, and a Pod whose values for one resource add up to more counts as that.

kinds: scalableWorkloads
matchConstraints:
  resourceRules:
    - apiGroups: [""]
      apiVersions: ["*"]
      operations: [UPDATE]
      resources: [pods/resize]

refuseRestarts: true
judges: "[variables.podSpec, variables.statedReplicas, dyn(variables.pods), variables.claims]"

variables:
  - name: isAutoscaled
    description: Whether this is a step of Kubernetes' own autoscaler.
    expression: |-
      request.?subResource.orValue('') == 'scale'
        && request.userInfo.?username.orValue('').matches('^system:(kube-controller-manager$|serviceaccount:kube-system:)')

  - name: job
    description: The spec of a Job, or of a CronJob's Jobs. Null for other kinds.
    expression: |-
      variables.kind == 'batch/Job' ? object.?spec.orValue(dyn(null))
        : variables.kind == 'batch/CronJob' ? object.?spec.?jobTemplate.?spec.orValue(dyn(null))
        : dyn(null)

  - name: pods
    description: How many Pods must exist at once. A Job that the quota slows down still completes, so it needs one.
    expression: |-
      variables.isDerived || variables.isAutoscaled ? 0
        : variables.job != null && ([object.spec, variables.job].exists(spec, spec.?suspend.orValue(false) == true)
            || ['parallelism', 'completions'].exists(key, variables.job[?key].orValue(dyn(1)) == 0)) ? 0
        : variables.replicas

  - name: claims
    description: The claims that each Pod of a StatefulSet gets.
    expression: |-
      variables.kind == 'apps/StatefulSet' && has(object.spec) ? listAt(object.spec, 'volumeClaimTemplates') : dyn([])

  - name: computeKeys
    description: The quota's keys for compute resources, each with its side and resource. Requests come first.
    expression: |-
      variables.quotaKeys.map(k, k != 'requests.storage' && k.matches('^(cpu$|memory$|ephemeral-storage$|hugepages-|requests[.])'),
          {'key': k, 'side': 'requests', 'resource': k.startsWith('requests.') ? k.substring(9) : k})
        + variables.quotaKeys.map(k, k.startsWith('limits.'), {'key': k, 'side': 'limits', 'resource': k.substring(7)})

  - name: stated
    description: For each of computeKeys, the Pod's statedValues.
    expression: "variables.pods <= 0 ? [] : variables.computeKeys.map(q, [dyn(q), dyn(statedValues(q.side, q.resource))])"

  - name: amounts
    expression: variables.stated.map(entry, [entry[0], dyn(amountsOf(entry[1]))])

  # A sum is a key of the quota, and one Pod's demand in thousandths.
  # Two variables, since the API server limits what each may cost.
  - name: requestSums
    expression: variables.amounts.map(entry, entry[0].side == 'requests', [entry[0].key, dyn(podDemand('requests', entry[1]))])

  - name: limitSums
    expression: variables.amounts.map(entry, entry[0].side == 'limits', [entry[0].key, dyn(podDemand('limits', entry[1]))])

  - name: computeRows
    expression: (variables.requestSums + variables.limitSums).map(sum, rowOf(sum[0], sum[1]))

  - name: claimKeys
    expression: |-
      variables.quotaKeys.filter(k, k.matches('^(count/|.+[.]storageclass[.]storage[.]k8s[.]io/)?(persistentvolumeclaims|requests[.]storage)$'))

  - name: claimSizes
    description: Each claim, and its size in thousandths.
    expression: variables.claims.map(claim, [dyn(claim), dyn(amountOf(claim.?spec.?resources.?requests.?storage.orValue(dyn(null))))])

  - name: claimRows
    expression: |-
      variables.claimKeys.map(k, rowOf(k, variables.claimSizes.map(sized,
        !k.contains('.storageclass.') || k.startsWith(classOf(sized[0]) + '.storageclass.'), k.endsWith('claims') ? 1000 : int(sized[1])
      ).sum()))

  - name: nonsense
    description: What is wrong with the values that the demand is counted from.
    expression: |-
      (variables.replicasReadable ? [] : ['replicas "' + text(variables.statedReplicas) + '" is not a whole number of at least 0'])
        + variables.stated.map(entry, unreadable(entry[1]).map(s, string(entry[0].key) + ' "' + s + '" is not a valid quantity'))
            .map(found, size(found) > 0, found[0])

  - name: whoNeeds
    expression: "variables.pods == 1 ? '1 Pod needs ' : string(variables.pods) + ' replicas need '"

functions:
  - name: forAllPods
    description: One Pod's demand times the Pods, held below what overflows.
    params: [each]
    expression: |-
      variables.pods == 0 ? 0 : each > 9000000000000000000 / variables.pods ? 9000000000000000000 : int(each) * variables.pods

  - name: rowOf
    description: A key of the quota, its hard value, and the demand of all Pods in thousandths.
    params: [key, each]
    expression: "[dyn(key), dyn(hardQuota(key)), dyn(forAllPods(each))]"

  - name: classOf
    description: A claim's storage class. The old annotation wins, as in Kubernetes.
    params: [claim]
    expression: |-
      text(claim.?metadata.?annotations[?'volume.beta.kubernetes.io/storage-class']
        .orValue(claim.?spec.?storageClassName.orValue(dyn(null))))

  - name: isOver
    params: [row]
    expression: quantity(string(row[2]) + 'm').isGreaterThan(quantity(row[1]))

  - name: wasAsHigh
    description: Whether a row's demand was as high, or higher, before this update.
    params: [row, before]
    expression: before.exists(was, was[0] == row[0] && was[2] >= row[2])

  - name: neverFits
    params: [row]
    expression: |-
      variables.whoNeeds + (row[2] == 9000000000000000000 ? 'at least ' : '') + formatAmount(row[2], row[1]) + ' of ' + string(row[0])
        + ', which exceeds the quota of ' + string(row[1])

validations:
  - id: readable
    description: The replica count is a whole number, and each resource that the quota counts is a quantity.
    forEach: {problem: variables.nonsense}
    expression: "false"
    judges: "[variables.podSpec, variables.replicasReadable ? dyn(null) : variables.statedReplicas]"
    message: the workload's demand cannot be read
    messageExpression: problem

  - id: pods
    description: The replicas fit `pods` and `count/pods`. Also judged on `/scale`.
    forEach: {key: "variables.quotaKeys.filter(k, k in ['pods', 'count/pods'])"}
    expression: |-
      !quantity(string(variables.pods)).isGreaterThan(quantity(hardQuota(key))) || variables.keepsPods && variables.pods <= variables.old_pods
    field: "['spec', 'replicas']"
    message: the replicas exceed the quota of Pods
    messageExpression: |-
      (variables.pods == 1 ? '1 Pod exceeds' : string(variables.pods) + ' replicas exceed') + ' the ' + key + ' quota of ' + hardQuota(key)

  - id: compute
    description: The replicas times the Pod's effective request, and its limit, fit the quota.
    forEach: {row: variables.computeRows}
    expression: "!isOver(row) || variables.keepsPods && wasAsHigh(row, variables.old_computeRows)"
    field: "variables.pods > 1 ? ['spec', 'replicas'] : ['$pod', 'spec', 'containers']"
    message: the workload can never fit the quota
    messageExpression: neverFits(row)

  - id: claims
    description: A StatefulSet's claims fit the quota, in number and size, also per storage class. A restart makes no new one.
    forEach: {row: "size(variables.claims) == 0 ? [] : variables.claimRows"}
    expression: "!isOver(row) || variables.wasInScope && wasAsHigh(row, variables.old_claimRows)"
    field: "['spec', 'volumeClaimTemplates']"
    message: the claims can never fit the quota
    messageExpression: neverFits(row)
