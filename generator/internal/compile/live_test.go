//go:build live

package compile

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

// The parameter object has apiVersion, kind and metadata, all of which a real server must keep in a Constraint.
var sizePolicy = policyYAML(`resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]`,
	`paramKind: {apiVersion: v1, kind: ConfigMap}, validations: [{`+
		`expression: "quantity(object.data.size).compareTo(quantity(params.data.max)) <= 0", `+
		`messageExpression: "object.data.size + ' is over the limit in ' + string(params.metadata.name)"}]`) +
	bindingYAML("b", `validationActions: [Deny], paramRef: {name: limits, namespace: c, parameterNotFoundAction: Deny}, `+
		`matchResources: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: a}}}`) +
	"\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: limits, namespace: c}, data: {max: 1.5Gi}}"

func install(t *testing.T, c *controlplane.Cluster, input string) {
	out, err := Files(t.Context(), []string{"-"}, strings.NewReader(input), "Deny")
	require.NoError(t, err)
	templates, constraints, err := out.YAML()
	require.NoError(t, err)
	c.Create(t, controlplane.Objects(t, string(templates))...)
	c.Create(t, controlplane.Objects(t, string(constraints))...)
}

func checkParameters(t *testing.T, c *controlplane.Cluster) {
	c.CreateNamespaces(t, "a", "b")
	create := func(namespace, size string) error {
		_, err := c.Kubectl("", "create", "configmap", "x", "--dry-run=server", "--namespace", namespace, "--from-literal", "size="+size)
		return err
	}
	c.Eventually(t, "enforcement", func() error {
		if create("a", "1537Mi") == nil {
			return errors.New("admitted")
		}
		return nil
	})
	require.ErrorContains(t, create("a", "1537Mi"), "1537Mi is over the limit in limits")
	require.ErrorContains(t, create("a", "8GB"), "could not be evaluated")
	require.NoError(t, create("a", "1536Mi"))
	require.NoError(t, create("b", "1537Mi"))
}
