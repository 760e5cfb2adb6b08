//go:build live

package controlplane

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestProgramsRunAndEndWithTheTest(t *testing.T) {
	var c *Cluster
	ok := t.Run("cluster", func(t *testing.T) {
		c = Start(t, Options{})
		c.CreateNamespaces(t, "kept")
		_, err := c.Helm("list")
		require.NoError(t, err)

		c.RestartAPIServer()
		out, err := c.Kubectl("", "get", "namespace", "kept", "-o", "name")
		require.NoError(t, err)
		assert.Equal(t, "namespace/kept\n", out)

		c.StartGatekeeper()
		c.StartControllers(t, "serviceaccount")
		c.Eventually(t, "the controller", func() error { return c.get("/api/v1/namespaces/kept/serviceaccounts/default") })
	})
	require.True(t, ok)
	assert.True(t, c.server.exited())
	assert.True(t, c.gatekeeper.exited())
}
