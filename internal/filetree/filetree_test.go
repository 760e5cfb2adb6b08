package filetree

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func folder(t *testing.T, files map[string]string) string {
	root := t.TempDir()
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o666))
	}
	return root
}

func contents(t *testing.T, root string) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content, _ := os.ReadFile(filepath.Join(root, name))
			files[name] = string(content)
		}
		return err
	}))
	return files
}

func TestOnlyGeneratedFilesAreRemoved(t *testing.T) {
	root := folder(t, map[string]string{
		"out/same": Header, "out/changed": Header + "old", "out/gone/stale": Header, "out/mine": "mine", "elsewhere/other": Header,
	})
	tree := Tree{Files: map[string][]byte{"out/same": []byte(Header), "out/changed": []byte(Header), "out/new/file": []byte(Header)}, Sweep: []string{"out"}}
	plan, err := Compare(root, tree)
	require.NoError(t, err)
	require.Equal(t, [][]string{{"out/changed", "out/new/file"}, {"out/gone/stale"}, {"out/mine"}}, [][]string{plan.Changed, plan.Stale, plan.Foreign})
	require.NoError(t, plan.CheckOverwrites())
	require.NoError(t, plan.Apply(t.Context()))
	require.Equal(t, map[string]string{
		"out/same": Header, "out/changed": Header, "out/new/file": Header, "out/mine": "mine", "elsewhere/other": Header,
	}, contents(t, root))
	require.NoDirExists(t, filepath.Join(root, "out/gone"))

	plan, err = Compare(root, Tree{Files: map[string][]byte{"out/mine": nil}})
	require.NoError(t, err)
	require.ErrorContains(t, plan.CheckOverwrites(), "out/mine, and will not replace it")
}

func TestAFailedRunLeavesTheOldOutputWhole(t *testing.T) {
	before := map[string]string{"a/changed": Header + "old", "a/stale": Header}
	root := folder(t, before)
	plan, err := Compare(root, Tree{Files: map[string][]byte{"a/changed": nil, "b/new": nil, "c/blocked": nil}, Sweep: []string{"a"}})
	require.NoError(t, err)
	// A link to nowhere cannot be made a folder, which shows only after the earlier files have moved.
	require.NoError(t, os.Symlink("nowhere", filepath.Join(root, "c")))
	before["c"] = ""

	require.Error(t, plan.Apply(t.Context()))
	require.Equal(t, before, contents(t, root))
	require.NoDirExists(t, filepath.Join(root, "b"))
}

func TestAnInterruptedRunWritesNothing(t *testing.T) {
	root := filepath.Join(t.TempDir(), "out")
	plan, err := Compare(root, Tree{Files: map[string][]byte{"new": nil}})
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorContains(t, plan.Apply(ctx), "interrupted; nothing was written")
	require.NoDirExists(t, root)
}
