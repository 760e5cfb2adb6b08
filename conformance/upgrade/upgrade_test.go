//go:build history

package upgrade

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"

	"github.com/lockstep/lockstep/internal/testrig/lastrelease"
)

// release is the last one.
type release struct {
	lastrelease.Tree
	lastrelease.Program
}

// TestLastRelease is one test so that the release is built once.
func TestLastRelease(t *testing.T) {
	r := release{Tree: lastrelease.Extract(t)}
	r.Program = r.Build(t)
	t.Run("Go API", r.goAPI)
	t.Run("flags", func(t *testing.T) { r.flags(t) })
	t.Run("values", r.values)
	t.Run("reports", r.reports)
	t.Run("shared CEL", r.sharedCEL)
	t.Run("own policies", r.ownPolicies)
	t.Run("cases", r.cases)
}

func (r release) goAPI(t *testing.T) {
	load := func(dir string) map[string]*packages.Package {
		loaded, err := packages.Load(&packages.Config{Context: t.Context(), Dir: dir, Mode: packages.NeedName | packages.NeedTypes},
			"./generator", "./conformance", "./policies")
		require.NoError(t, err)
		byPath := map[string]*packages.Package{}
		for _, p := range loaded {
			require.Empty(t, p.Errors)
			require.NotEmpty(t, p.Types.Scope().Names(), p.PkgPath)
			byPath[p.PkgPath] = p
		}
		return byPath
	}
	today := load("../..")
	for path, released := range load(string(r.Tree)) {
		require.Contains(t, today, path)
		for _, change := range apidiff.Changes(released.Types, today[path].Types).Changes {
			// No policy admits a violator's restart unless its author asks for that.
			meant := change.Message == "Policy.AdmitsRestarts: removed"
			assert.True(t, change.Compatible || meant, "%s: %s", path, change.Message)
		}
	}
}
