# Argo Rollouts 1.10. Read from its package rollout.

# A new restartAt evicts every Pod. With workloadRef, the template is that of another workload.
- group: argoproj.io
  kind: Rollout
  resource: rollouts
  podTemplate: [spec, template]
  replicas: [spec, replicas]
  rollsOn: [[spec, template], [spec, restartAt]]
  templateRef: [spec, workloadRef]
