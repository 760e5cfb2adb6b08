apiVersion: v2
name: lockstep-templates
description: The Gatekeeper ConstraintTemplates that the lockstep chart's rules need
type: application
kubeVersion: ">=1.21.0-0"
dependencies:
  - {name: compiled, version: 1.0.0}
