// Package proof has only tests. They hold the compiler's Rego, on the OPA of the newest and of the oldest supported
// Gatekeeper, against Kubernetes' own CEL evaluator.
package proof
