package generate

import (
	"encoding/hex"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/values"
)

// That 100 policies do fit is shown with Helm itself, by TestHundredOwnPolicies in conformance/live.
func TestTemplatesPastHelmsSecretAreRefused(t *testing.T) {
	dir, random := t.TempDir(), rand.NewChaCha8([32]byte{})
	for _, name := range []string{"first", "second"} {
		noise := make([]byte, 400<<10)
		_, err := random.Read(noise)
		require.NoError(t, err)
		require.NoError(t, os.Mkdir(filepath.Join(dir, name), 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name, "policy.yaml"), []byte("description: x"+hex.EncodeToString(noise)+`
kinds: workloads
validations: [{id: few, expression: size(variables.containers) < 9, message: too many containers}]`), 0o666))
	}
	set, err := generator.Load(dir)
	require.NoError(t, err)
	v, err := values.Parse("values.yaml", []byte("rules: {few: {policy: first}}"))
	require.NoError(t, err)
	_, err = Tree(set, v)
	require.Regexp(t, `^with your 2 policies the lockstep-templates chart needs 1\d{3} KiB, but Helm keeps a release in one Secret of 1024 KiB; remove`, err)
}
