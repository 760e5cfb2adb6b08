# kubernetes-sigs/agent-sandbox 1.0. Read from controllers and extensions/controllers.

# The template's labels and annotations are copied to the running Pod. Its spec counts for the next Pod.
# A claim or a warm pool gives its Sandboxes no end of their own.
- group: agents.x-k8s.io
  kind: Sandbox
  resource: sandboxes
  podTemplate: [spec, podTemplate]
  rollsOn: [[spec, podTemplate, spec]]
  stopped: {path: [spec, operatingMode], value: Suspended}
  expires: [spec, shutdownTime]
  endsWith: [extensions.agents.x-k8s.io/SandboxClaim, extensions.agents.x-k8s.io/SandboxWarmPool]
  nameSuffix: "-[bcdfghj-np-tv-xz24-9]{5}$"

# A warm pool may replace its idle Sandboxes when any of these changes.
- group: extensions.agents.x-k8s.io
  kind: SandboxTemplate
  resource: sandboxtemplates
  podTemplate: [spec, podTemplate]
  rollsOn: [[spec, podTemplate], [spec, volumeClaimTemplates], [spec, service], [spec, failedPodPolicy]]
  fills: {automountServiceAccountToken: false}

- group: extensions.agents.x-k8s.io
  kind: SandboxClaim
  resource: sandboxclaims
  expires: [spec, lifecycle, shutdownTime]
