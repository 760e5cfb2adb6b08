//go:build live

package check_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

const existing = `
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: never}
spec:
  crd: {spec: {names: {kind: Never}}}
  targets: [{target: admission.k8s.gatekeeper.sh, rego: "package never\nviolation[{\"msg\": \"no\"}] { true }"}]
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: Never
metadata: {name: no-maps}
spec: {match: {kinds: [{apiGroups: [""], kinds: [ConfigMap]}], namespaceSelector: {matchLabels: {tier: gold}}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: no-accounts}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [serviceaccounts]}]}
  validations: [{expression: "!has(namespaceObject.metadata.labels.tier)", message: "no"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: no-accounts}
spec: {policyName: no-accounts, validationActions: [Deny]}`

// The policies say what to list, and the cluster has the Namespaces' labels.
func TestLiveCheckWith(t *testing.T) {
	c := controlplane.Start(t, controlplane.Options{})
	c.Create(t, controlplane.Objects(t, `
{apiVersion: v1, kind: Namespace, metadata: {name: gold, labels: {tier: gold}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: gold}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: default}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: a, namespace: gold}}`)...)
	result, stderr := check(t, 1, existing, "--cluster", "--kubeconfig", c.Kubeconfig, "--with", "-")
	assert.ElementsMatch(t, []finding{
		{Kind: "ConfigMap", Namespace: "gold", Name: "a", Rule: "no-maps", Message: "no-maps: no"},
		{Kind: "ServiceAccount", Namespace: "gold", Name: "a", Rule: "no-accounts", Message: "no-accounts: no"},
	}, result.Violations)
	assert.NotContains(t, stderr, "not judged")
}
