package generate

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/values"
)

// TestHundredOwnPolicies in conformance/live shows the same with Helm itself.
func TestHundredOwnPoliciesFit(t *testing.T) {
	dir, tests := t.TempDir(), []string{
		"variables.containers.all(c, !c.image.startsWith('example.com/%d/'))",
		"variables.containers.all(c, quantity(c.resources.?limits.?memory.orValue('0')).isLessThan(quantity('%dGi')))",
		"variables.podSpec.?volumes.orValue([]).all(v, !has(v.hostPath) || v.hostPath.path.matches('^/srv/%d(/|$)'))",
		"variables.containers.all(c, c.?env.orValue([]).all(e, e.name.lowerAscii() != 'secret_%d' || has(e.valueFrom)))",
	}
	const distinct = 5 // enough that a template is far beyond gzip's reach when it comes again
	for i := range distinct {
		folder := filepath.Join(dir, fmt.Sprint("own-", i))
		require.NoError(t, os.Mkdir(folder, 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(folder, "policy.yaml"), fmt.Appendf(nil, `
description: House rule %d.
kinds: workloads
validations:
  - {id: first, expression: %q, message: keep the first half of house rule %[1]d}
  - {id: second, expression: %[3]q, message: keep the second half of house rule %[1]d}`, i, fmt.Sprintf(tests[i%4], i+1), fmt.Sprintf(tests[(i+1+i/4)%4], i+200)), 0o666))
	}
	set, err := generator.Load(dir)
	require.NoError(t, err)
	charts, err := set.Charts()
	require.NoError(t, err)
	own := slices.DeleteFunc(set.Policies(), func(p generator.Policy) bool { return p.Shipped })
	require.Len(t, own, distinct)
	require.NoError(t, checkReleaseSize(append(set.Policies(), slices.Repeat(own, 100/distinct-1)...), charts))
}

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
