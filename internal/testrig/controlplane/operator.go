package controlplane

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// StartOperator stores the CRDs that lie beside another project's controller, in NAME.yaml, and runs that until the test
// ends. The flags must keep it from listening on any interface.
func (c *Cluster) StartOperator(t testing.TB, name string, flags ...string) {
	t.Helper()
	program := Programs(t, name)[0]
	crds, err := os.ReadFile(program + ".yaml")
	require.NoError(t, err)
	c.CreateCRDs(t, Objects(t, string(crds))...)
	c.spawn(t, program, nil, append(flags, "--kubeconfig="+c.Kubeconfig)...)
}
