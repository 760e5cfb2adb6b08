# What a workload's controller does with a request.
variables:
  - name: controllers
    description: A list that holds the owner reference of the object's controller. It is empty if nothing controls the object.
    expression: object.?metadata.?ownerReferences.orValue([]).filter(owner, isController(owner))

  - name: isControlled
    description: Whether a controller owns the object.
    expression: object.?metadata.?ownerReferences.orValue([]).exists(owner, isController(owner))

  - name: isDerived
    description: Whether a controller made this workload from one that somebody wrote, as a ReplicaSet from a Deployment.
    expression: |-
      isCustom() ? variables.controllers.exists(owner, owner.apiVersion.split('/')[0] + '/' + owner.kind in params.rule.podTemplates)
        : request.kind.kind in ['ReplicaSet', 'Job'] && variables.isControlled

  - name: wantedPods
    private: true
    description: How many Pods a workload asks for, after and before an update. None while it is suspended or paused.
    expression: |-
      isCustom() ? [variables.replicas, variables.old_replicas]
        : [object.spec, oldObject.spec].map(spec, spec.?suspend.or(spec.?paused).orValue(false) == true ? 0
            : !isDecoded() && spec.?replicas.or(spec.?parallelism).orValue(null) == null ? usualReplicas()
            : int(spec.?replicas.or(spec.?parallelism).orValue(usualReplicas())))

  - name: wantsMore
    description: Whether an update asks for more Pods.
    expression: variables.wantedPods[0] > variables.wantedPods[1]

  - name: restarts
    private: true
    description: Whether an update changes the Pod template, and is not the one that stops the workload.
    # Other projects' controllers edit the templates of what they have made, as Argo Rollouts does a ReplicaSet's labels.
    expression: |-
      (isCustom() ? variables.rolls : variables.podTemplate != variables.old_podTemplate)
        && (variables.wantedPods[0] != 0 || variables.wantedPods[1] == 0) && !(size(params.rule.podTemplates) > 0 && variables.isDerived)

  # A controller's own growth does not count. A Deployment that cannot scale its old ReplicaSet up never gets to the
  # rollout that would mend it.
  - name: keepsPods
    description: Whether this is an update, of an object that the rule already applied to, that starts no Pod.
    expression: |-
      variables.wasInScope && !(variables.podTemplate != null && variables.hasLabels
        && (variables.restarts || variables.wantsMore && !variables.isControlled))

  # A custom kind's autoscaler writes to the object itself, and not to /scale, so growth alone does not count there.
  - name: isFinal
    description: |-
      Whether a validation should refuse a missing value now. That is so in a Pod. It is so in a Pod template too, unless the rule
      sets `templates: false`, or a controller owns the object and the request replaces no Pod.
    expression: |-
      variables.isPod || params.rule.templates && (variables.podSpec != null || isBuiltInWorkload() && !params.rule.judgesScale)
        && (oldObject != null && variables.restarts || !variables.isControlled && (oldObject == null || !isCustom() || variables.startsPods))

  - name: templateHint
    description: |-
      Words to add to a message about a missing value. In a Pod template they mention `templates: false`, and in a Pod they are
      empty.
    expression: "variables.isPod ? '' : ', or set templates: false in the rule if a LimitRange or webhook adds it'"

functions:
  - name: isController
    private: true
    description: Whether an owner is the one that controls the object.
    params: [owner]
    expression: owner.?controller.orValue(false) == true

  - name: shrinks
    private: true
    description: Whether an update asks for fewer Pods.
    params: []
    expression: variables.wantedPods[0] < variables.wantedPods[1]

  - name: finishesDeletion
    private: true
    description: Whether an update changes only the metadata of an object that is being deleted, as the removal of a finalizer does.
    params: []
    expression: |-
      has(oldObject.metadata.deletionTimestamp)
        && [object, oldObject].all(o, o.all(key, key in ['metadata', 'status'] || object[?key] == oldObject[?key]))
