apiVersion: v2
name: lockstep
description: Admission rules and tenant quotas, enforced by ValidatingAdmissionPolicy or by Gatekeeper
type: application
kubeVersion: ">=1.21.0-0"
dependencies:
  - {name: compiled, version: 1.0.0}
