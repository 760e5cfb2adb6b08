# What a workload's controller does after an update.
variables:
  - name: controllers
    description: The owner that controls the object, in a list of none or one.
    expression: object.?metadata.?ownerReferences.orValue([]).filter(owner, owner.?controller.orValue(false) == true)

  - name: isDerived
    description: Whether a controller made this workload from one that somebody wrote, as a ReplicaSet from a Deployment.
    expression: |-
      variables.controllers.exists(owner, variables.kind in ['apps/ReplicaSet', 'batch/Job'] || size(params.rule.podTemplates) > 0
        && variables.kind in params.rule.podTemplates && owner.apiVersion.split('/')[0] + '/' + owner.kind in params.rule.podTemplates)

  - name: wantedPods
    description: How many Pods a workload asks for. None while it is suspended or paused.
    expression: |-
      variables.kind in params.rule.podTemplates ? dyn(variables.replicas)
        : object.spec.?suspend.or(object.spec.?paused).orValue(false) == true ? dyn(0)
        : object.spec.?replicas.or(object.spec.?parallelism).orValue(1)

  - name: restarts
    description: Whether an update changes the Pod template, and is not the one that stops the workload.
    expression: variables.podTemplate != variables.old_podTemplate && (variables.wantedPods != 0 || variables.old_wantedPods == 0)

  # A Deployment that cannot scale its old ReplicaSet up never gets to the rollout that would mend it.
  - name: grows
    description: Whether an update asks for more Pods. A controller's own steps do not count.
    expression: variables.wantedPods != 0 && variables.wantedPods > variables.old_wantedPods && size(variables.controllers) == 0

  - name: keepsPods
    description: Whether this is an update, of an object that the rule already applied to, that starts no Pod that the rule would judge.
    expression: |-
      variables.wasInScope && !(variables.podTemplate != null && variables.hasLabels && (variables.restarts || variables.grows))
