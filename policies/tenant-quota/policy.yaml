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

  - An update that does not raise the demand passes, so a workload can scale down after its quota was cut.
  - The rule applies to tenants only. With no `match`, it applies to all of them.
  - A demand counts as at most 9P, and a Pod whose values for one resource add up to more counts as that.

kinds: scalableWorkloads
matchConstraints:
  resourceRules:
    - apiGroups: [""]
      apiVersions: ["*"]
      operations: [UPDATE]
      resources: [pods/resize]

judges: "[variables.podSpec, variables.statedReplicas, dyn(variables.pods), variables.claims]"

variables:
  - name: job
    description: The spec of a Job, or of a CronJob's Jobs. Null for other kinds.
    expression: |-
      variables.kind == 'batch/Job' ? object.?spec.orValue(dyn(null))
        : variables.kind == 'batch/CronJob' ? object.?spec.?jobTemplate.?spec.orValue(dyn(null))
        : dyn(null)

  - name: pods
    description: How many Pods must exist at once. A Job that the quota slows down still completes, so it needs one.
    expression: |-
      variables.job != null && (object.spec.?suspend.orValue(dyn(null)) == true || variables.job.?suspend.orValue(dyn(null)) == true
          || variables.job.?parallelism.orValue(dyn(null)) == 0 || variables.job.?completions.orValue(dyn(null)) == 0)
        ? 0 : variables.replicas

  - name: claims
    description: The claims that each Pod of a StatefulSet gets.
    expression: |-
      variables.kind == 'apps/StatefulSet' ? listAt(object.?spec.orValue(dyn(null)), 'volumeClaimTemplates') : dyn([])

  - name: others
    description: One less than the number of containers, as digits.
    expression: "size(variables.containers) == 1 ? '' : string(size(variables.containers) - 1)"

  - name: plainlyFits
    description: Whether this is a Pod so far below its quota that its exact demand does not matter, as nearly all are.
    expression: |-
      variables.isPod && !has(object.spec.resources) && !has(object.spec.overhead) && variables.quota.all(q,
        q.key in ['pods', 'count/pods'] ? q.value.matches('^[1-9][0-9]*k?$')
          : q.key in ['persistentvolumeclaims', 'requests.storage'] ? true
          : q.key.startsWith('limits.') ? allSmall(variables.containers.map(c, limitOf(c, q.key.substring(7))), q.value)
          : q.key.startsWith('requests.') ? allSmall(variables.containers.map(c, requestOf(c, q.key.substring(9))), q.value)
          : allSmall(variables.containers.map(c, requestOf(c, q.key)), q.value))

  - name: computeValues
    description: For each compute resource in the quota, its entry there, its side and the Pod's statedValues.
    expression: |-
      variables.quota.map(q,
        variables.pods > 0 && q.key != 'requests.storage'
          && q.key.matches('^(cpu$|memory$|ephemeral-storage$|hugepages-|requests[.]|limits[.])'),
        valuesFor(q, q.key.startsWith('limits.') ? 'limits' : 'requests'))

  - name: computeAmounts
    expression: "variables.computeValues.map(e, {'quota': e.quota, 'side': e.side, 'amounts': dyn(amountsOf(e.stated))})"

  # A row is a key of the quota, its hard value, and the demand in thousandths.
  - name: podRows
    expression: variables.quota.map(q, q.key in ['pods', 'count/pods'], rowOf(q, variables.pods * 1000))

  # The API server's cost limit is for each variable, so the two sides have one each.
  - name: requestRows
    expression: variables.computeAmounts.map(e, e.side == 'requests', rowOf(e.quota, forAllPods(podDemand('requests', e.amounts))))

  - name: limitRows
    expression: variables.computeAmounts.map(e, e.side == 'limits', rowOf(e.quota, forAllPods(podDemand('limits', e.amounts))))

  - name: claimRows
    expression: |-
      variables.quota.map(q,
        q.key.matches('^(count/|.+[.]storageclass[.]storage[.]k8s[.]io/)?(persistentvolumeclaims|requests[.]storage)$'),
        rowOf(q, forAllPods(variables.claims.map(claim,
          !q.key.contains('.storageclass.') || q.key.startsWith(classOf(claim) + '.storageclass.'),
          q.key.endsWith('claims') ? 1000 : amount(text(claim.?spec.?resources.?requests.?storage.orValue(dyn(null))))
        ).sum())))

  - name: podsOver
    expression: over(variables.podRows)

  - name: computeOver
    expression: over(variables.requestRows + variables.limitRows)

  - name: claimsOver
    expression: over(variables.claimRows)

  - name: nonsense
    description: What is wrong with the values that the demand is counted from.
    expression: |-
      (variables.replicasReadable ? [] : ['replicas "' + text(variables.statedReplicas) + '" is not a whole number of at least 0'])
        + variables.computeValues.map(e, unreadable(e.stated).map(s, string(e.quota.key) + ' "' + s + '" is not a valid quantity'))
            .map(found, size(found) > 0, found[0])

functions:
  - name: allSmall
    description: |-
      Whether the containers' values are spelt in a usual way, and would fit if each were the largest. CEL cannot multiply
      a quantity, but writing n - 1 before its digits makes it at least n times as large: 2500m, for 3 times 500m.
    params: [values, hard]
    expression: |-
      values.all(v, v == null || type(v) == string && v.matches('^[1-9][0-9]*(m|[MG]i?)?$')
        && !quantity(variables.others + string(v)).isGreaterThan(quantity(hard)))

  - name: forAllPods
    description: One Pod's demand times the Pods, held below what overflows.
    params: [each]
    expression: |-
      variables.pods == 0 ? 0 : each > 9000000000000000000 / variables.pods ? 9000000000000000000 : int(each) * variables.pods

  - name: valuesFor
    params: [q, side]
    expression: |-
      {'quota': dyn(q), 'side': dyn(side),
       'stated': dyn(statedValues(side, q.key.startsWith(string(side) + '.') ? q.key.substring(size(side) + 1) : string(q.key)))}

  - name: rowOf
    params: [q, demand]
    expression: "[dyn(q.key), dyn(q.value), dyn(demand)]"

  - name: classOf
    description: A claim's storage class. The old annotation wins, as in Kubernetes.
    params: [claim]
    expression: |-
      text(claim.?metadata.?annotations[?'volume.beta.kubernetes.io/storage-class']
        .orValue(claim.?spec.?storageClassName.orValue(dyn(null))))

  - name: over
    description: The rows whose demand is above the quota.
    params: [rows]
    expression: rows.filter(row, quantity(string(row[2]) + 'm').isGreaterThan(quantity(row[1])))

  - name: notRaised
    description: Whether a row was over the quota before this update, by as much or more.
    params: [row, before]
    expression: variables.wasInScope && before.exists(was, was[0] == row[0] && was[2] >= row[2])

  - name: neverFits
    params: [row]
    expression: |-
      (variables.pods == 1 ? '1 Pod needs ' : string(variables.pods) + ' replicas need ')
        + (row[2] == 9000000000000000000 ? 'at least ' : '') + formatAmount(row[2], row[1]) + ' of ' + string(row[0])
        + ', which exceeds the quota of ' + string(row[1])

validations:
  - id: readable
    description: The replica count is a whole number, and each resource that the quota counts is a quantity.
    expression: variables.plainlyFits || size(variables.nonsense) == 0
    judges: variables.nonsense
    message: the workload's demand cannot be read
    messageExpression: variables.nonsense[0]

  - id: pods
    description: The replicas fit `pods` and `count/pods`. Also judged on `/scale`.
    expression: variables.plainlyFits || variables.podsOver.all(row, notRaised(row, variables.old_podsOver))
    message: the replicas exceed the quota of Pods
    messageExpression: |-
      variables.podsOver.map(row, !notRaised(row, variables.old_podsOver),
        (variables.pods == 1 ? '1 Pod exceeds' : string(variables.pods) + ' replicas exceed')
          + ' the ' + string(row[0]) + ' quota of ' + string(row[1]))[0]

  - id: compute
    description: The replicas times the Pod's effective request, and its limit, fit the quota.
    expression: variables.plainlyFits || variables.computeOver.all(row, notRaised(row, variables.old_computeOver))
    message: the workload can never fit the quota
    messageExpression: neverFits(variables.computeOver.filter(row, !notRaised(row, variables.old_computeOver))[0])

  - id: claims
    description: A StatefulSet's claims fit the quota, in number and size, also per storage class.
    expression: size(variables.claims) == 0 || variables.claimsOver.all(row, notRaised(row, variables.old_claimsOver))
    message: the claims can never fit the quota
    messageExpression: neverFits(variables.claimsOver.filter(row, !notRaised(row, variables.old_claimsOver))[0])
