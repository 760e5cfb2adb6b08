# OpenSandbox, API v1alpha1. Read from kubernetes/internal/controller.

# Running Pods are never replaced, but a new one is made from the template and its patch, as it is after a pause.
- group: sandbox.opensandbox.io
  kind: BatchSandbox
  resource: batchsandboxes
  podTemplate: [spec, template]
  replicas: [spec, replicas]
  rollsOn: [[spec, template, spec]]
  controllerUsers: ["system:serviceaccount:opensandbox-system:opensandbox-controller-manager"]
  podPatches: [spec, shardPatches]
  stopped: {path: [spec, pause], value: true}
  expires: [spec, expireTime]

# A Pool never has fewer Pods than poolMin. It replaces its idle ones when the template changes.
- group: sandbox.opensandbox.io
  kind: Pool
  resource: pools
  podTemplate: [spec, template]
  replicas: [spec, capacitySpec, poolMin]
  noScale: true
